"""Run a transformer over texts, and pool the states of the words in them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging

from taxofit.arrays import Floats, Ints, blocks
from taxofit.choices import Pooling
from taxofit.distill.vocabulary import Mention
from taxofit.errors import InputError

_LONGEST_TEXT = 128
_TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 32_768}


class Encoder:
    def __init__(self, name: str, folder: Path, layer: int, pooling: Pooling, device: torch.device) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self.tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            model = AutoModel.from_pretrained(
                folder, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
            )
        except (OSError, ValueError, KeyError, ImportError) as error:
            raise InputError(
                f"{name} cannot be used ({type(error).__name__}). It must be a text model with safetensors "
                "weights that needs no code of its own."
            ) from error
        layers, self.width = model.config.num_hidden_layers, model.config.hidden_size
        if not -layers - 1 <= layer <= layers:
            raise InputError(f"{name} has the layers 0 to {layers}, so `layer` cannot be {layer}.")
        self.model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(device).eval()
        self.model.config.use_cache = False
        self.layer, self.pooling, self.device = layer, pooling, device
        # GPT-2 adds no opening token, though its first position is an outlier, and spells a word with its space.
        bare = not self.tokenizer("")["input_ids"] and self.tokenizer.bos_token
        self.opening = f"{self.tokenizer.bos_token} " if bare else ""

    def encode(
        self, texts: list[str], mentions: list[Mention], size: int, on_progress: Callable[[float], None]
    ) -> tuple[Floats, Ints]:
        """The sum of each row's pooled states, and how many mentions went into it."""
        sums, counts = np.zeros((size, self.width), np.float32), np.zeros(size, int)
        if not mentions:
            return sums, counts
        backend = self.tokenizer.backend_tokenizer
        backend.no_padding()
        backend.enable_truncation(_LONGEST_TEXT)
        encoded = backend.encode_batch([self.opening + text for text in texts])
        sizes = np.array([len(each) for each in encoded])
        rows, places, starts, ends = np.array(mentions).T
        done = 0
        # Texts of one token count share batches, so nothing is spent on padding.
        for tokens in np.unique(sizes[sizes > 0]).tolist():
            group, within = np.flatnonzero(sizes == tokens), np.flatnonzero(sizes[places] == tokens)
            for block in blocks(len(group), max(1, _TOKENS_PER_BATCH[self.device.type] // tokens)):
                batch = [encoded[text] for text in group[block]]
                first, last = np.searchsorted(places[within], [group[block][0], group[block][-1] + 1])
                some = within[first:last]
                text = np.searchsorted(group[block], places[some])
                offsets = np.array([each.offsets for each in batch])[text] - len(self.opening)
                weights = self._weights((offsets[..., 1] > starts[some, None]) & (offsets[..., 0] < ends[some, None]))
                np.add.at(sums, rows[some], self._pool([each.ids for each in batch], text, weights))
                np.add.at(counts, rows[some], weights.any(axis=1))
                done += tokens * len(batch)
                on_progress(done / sizes.sum())
        return sums, counts

    def _weights(self, inside: Any) -> Floats:
        if self.pooling == "all":
            inside = np.ones_like(inside)
        elif self.pooling != "word":
            piece = 1 if self.pooling == "first" else inside.sum(axis=1, keepdims=True)
            inside = inside & (inside.cumsum(axis=1) == piece)
        return (inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)).astype(np.float32)

    @torch.inference_mode()
    def _pool(self, ids: list[list[int]], text: Ints, weights: Floats) -> Floats:
        output = self.model(input_ids=torch.tensor(ids, device=self.device), output_hidden_states=self.layer != -1)
        states = output.last_hidden_state if self.layer == -1 else output.hidden_states[self.layer]
        shares, places = (torch.as_tensor(each, device=self.device) for each in (weights, text))
        return (shares[:, None] @ states[places])[:, 0].cpu().numpy()
