"""Run a transformer over texts, for a vector of each text or of the words in it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from copy import copy, deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import normalizers

from taxofit.choices import Pooling
from taxofit.errors import InputError
from taxofit.support.arrays import Floats, Ints, Mask, blocks
from taxofit.training.device import has_bfloat16
from taxofit.training.transformers.cpu_speed import AttentionInFloat32, in_lanes
from taxofit.training.transformers.loading import load_transformer
from taxofit.training.transformers.mentions import Mention
from taxofit.training.transformers.sentence_model import SentenceModel, read_sentence_model

_LONGEST_CONTEXT = 128
_FEWEST_FOR_BFLOAT16 = 250  # texts
_TOKENS_PER_BATCH = {"cpu": 1024, "cuda": 32_768}


class Transformer:
    """The model in `folder`, which errors call `name`. `tokenizer` is its own, as transformers loads it."""

    def __init__(self, name: str, folder: Path, device: torch.device) -> None:
        self.name, self.folder, self.device = name, folder, device
        self.tokenizer, model = load_transformer(name, folder)
        self.model = model.to(device)

    def with_model(self, model: Any) -> "Transformer":
        other = copy(self)
        other.model = model
        vars(other).pop("_in_bfloat16", None)
        return other

    @cached_property
    def sentence_model(self) -> SentenceModel:
        with torch.inference_mode(False), torch.no_grad():  # its layers are also run in training
            steps = read_sentence_model(self.name, self.folder, self.model.config, self._width(-1))
            steps.layers.to(self.device).requires_grad_(False)
        return steps

    @cached_property
    def sentence_tokenizer(self) -> Any:
        """It adds the model's prompt, and cuts a text where sentence-transformers does."""
        steps = self.sentence_model
        backend = self._backend(steps.max_tokens or self.tokenizer.model_max_length, steps.lower_case)
        if steps.prompt:
            _normalise_first(backend, normalizers.Prepend(steps.prompt))
        return backend

    @torch.inference_mode()
    def embed(
        self, texts: Sequence[str], on_progress: Callable[[float], None] = lambda share: None, *, as_words: bool = False
    ) -> Floats:
        """One row for each text, as sentence-transformers gives it, and so not centred.

        With `as_words`, a byte-level tokenizer gets each text with a leading space, which sentence-transformers does
        not add. Without it, a lone word falls into fragments. A text of no tokens gets zeros.
        """
        steps = self.sentence_model
        space = _leading_space(self._backend(_LONGEST_CONTEXT)) if as_words and not steps.prompt.endswith(" ") else ""
        ids = [each.ids for each in self.sentence_tokenizer.encode_batch_fast([space + text for text in texts])]
        dimensions = steps.vectors(torch.ones(1, 1, self._width(-1), device=self.device), 0).shape[1]
        vectors = np.zeros((len(texts), dimensions), np.float32)
        is_long, batches = len(texts) >= _FEWEST_FOR_BFLOAT16, list(self._batches(ids, lambda share: None))
        model, prompt_tokens = self._in_bfloat16 if is_long else self.model, self.prompt_tokens

        @torch.inference_mode()
        def pooled(batch: Ints) -> Floats:
            with AttentionInFloat32():
                states = self._states([ids[text] for text in batch], -1, model)
            return steps.vectors(states, prompt_tokens).cpu().numpy()

        with closing(in_lanes(pooled, batches, self.device)) as results:
            for done, (batch, found) in enumerate(zip(batches, results, strict=True), 1):
                vectors[batch] = found
                on_progress(done / len(batches))
        return vectors

    @torch.inference_mode()
    def pool_mentions(
        self,
        texts: Sequence[str],
        mentions: list[Mention],
        size: int,
        layer: int,
        pooling: Pooling,
        on_progress: Callable[[float], None],
    ) -> tuple[Floats, Ints]:
        """For each of `size` rows, the sum of its mentions' pooled states and their number.

        Mentions come in the order of their texts.
        """
        sums, counts = np.zeros((size, self._width(layer)), np.float32), np.zeros(size, int)
        if not mentions:
            return sums, counts
        opening = self._opening_ids()
        backend = self._backend(min(_LONGEST_CONTEXT, self.tokenizer.model_max_length), reserved=len(opening))
        space = _leading_space(backend)
        encoded = backend.encode_batch([space + text for text in texts])
        ids = [opening + each.ids for each in encoded]
        rows, text_of_mention, starts, ends = np.array(mentions).T
        firsts = np.searchsorted(text_of_mention, np.arange(len(texts) + 1))
        for batch in self._batches(ids, on_progress):
            some = np.concatenate([np.arange(firsts[text], firsts[text + 1]) for text in batch])
            places = np.searchsorted(batch, text_of_mention[some])
            offsets = np.array([[(0, 0)] * len(opening) + encoded[text].offsets for text in batch])[places] - len(space)
            inside = (offsets[..., 1] > starts[some, None]) & (offsets[..., 0] < ends[some, None])
            weights = _token_weights(inside, pooling)
            states = self._states([ids[text] for text in batch], layer)[torch.as_tensor(places, device=self.device)]
            pooled = torch.as_tensor(weights, device=self.device)[:, None] @ states
            np.add.at(sums, rows[some], pooled[:, 0].cpu().numpy())
            np.add.at(counts, rows[some], weights.any(axis=1))
        return sums, counts

    def input_embeddings(self) -> Floats:
        return self.model.get_input_embeddings().weight.detach().float().cpu().numpy()

    def _backend(self, max_tokens: int, lower_case: bool = False, reserved: int = 0) -> Any:
        """A copy of the fast tokenizer that never pads, and cuts texts to what the model can take."""
        backend = deepcopy(self.tokenizer.backend_tokenizer)
        backend.no_padding()
        positions = getattr(self.model.config, "max_position_embeddings", -1)
        # A tokenizer with no limit states one of 1e30.
        limit = min(max_tokens, positions if positions > 0 else 2**31)
        backend.enable_truncation(limit - reserved, direction=self.tokenizer.truncation_side)
        if lower_case:
            _normalise_first(backend, normalizers.Lowercase())
        return backend

    def _opening_ids(self) -> list[int]:
        """GPT-2 and Qwen add no opening token, though the state at their first position is an outlier."""
        if self.tokenizer("")["input_ids"]:
            return []
        # A chat model's own opening token starts a turn, so the word after it would be read as a role.
        separator = self.tokenizer.get_added_vocab().get("<|endoftext|>")
        known = [separator, self.tokenizer.bos_token_id, self.tokenizer.eos_token_id]
        return [token for token in known if token is not None][:1]

    @cached_property
    def prompt_tokens(self) -> int:
        """With the opening token, and without the closing one."""
        steps = self.sentence_model
        ids = self._backend(_LONGEST_CONTEXT, steps.lower_case).encode(steps.prompt).ids if steps.prompt else []
        return len(ids) - 1 if ids and ids[-1] in self.tokenizer.all_special_ids else len(ids)

    def _batches(self, ids: list[list[int]], on_progress: Callable[[float], None]) -> Iterator[Ints]:
        """The places of texts that have one token count, ascending, so that nothing is spent on padding."""
        sizes = np.array([len(each) for each in ids], int)
        done, total = 0, int(sizes.sum())
        for tokens in np.unique(sizes[sizes > 0]).tolist():
            group = np.flatnonzero(sizes == tokens)
            for block in blocks(len(group), max(1, _TOKENS_PER_BATCH[self.device.type] // tokens)):
                yield group[block]
                done += tokens * len(group[block])
                on_progress(done / total)

    @cached_property
    def _in_bfloat16(self) -> Any:
        """Where the hardware has it, it halves the time. MiniLM's vectors keep a cosine of 0.9998."""
        return deepcopy(self.model).bfloat16() if has_bfloat16(self.device) else self.model

    def _width(self, layer: int) -> int:
        """Measured, because some models project their last layer to another size than `hidden_size`."""
        return self._states([self.tokenizer("a word")["input_ids"]], layer).shape[-1]

    def _states(self, ids: list[list[int]], layer: int, model: Any = None) -> torch.Tensor:
        output = (model or self.model)(
            input_ids=torch.tensor(ids, device=self.device), output_hidden_states=layer != -1
        )
        if layer == -1:
            return output.last_hidden_state.float()
        count = len(output.hidden_states)
        if not -count <= layer < count:
            raise InputError(f"{self.name} has the layers 0 to {count - 1}, so `layer` cannot be {layer}.")
        return output.hidden_states[layer]


def _normalise_first(backend: Any, step: Any) -> None:
    backend.normalizer = normalizers.Sequence([step, *([] if backend.normalizer is None else [backend.normalizer])])


def _leading_space(backend: Any) -> str:
    """What to put before a text so that its first word is spelled as it would be further on.

    Byte-level tokenizers make the space a part of the word, and most add none at the start.
    """
    first, bare, spaced, both = (
        backend.encode(text, add_special_tokens=False).ids for text in ("in", "the", " the", "in the")
    )
    return " " if both != first + bare and both == first + spaced else ""


def _token_weights(inside: Mask, pooling: Pooling) -> Floats:
    """Each token's share in a mention's vector, given which tokens lie inside the mention."""
    if pooling == "all":
        inside = np.ones_like(inside)
    elif pooling != "word":
        piece = 1 if pooling == "first" else inside.sum(axis=1, keepdims=True)
        inside = inside & (inside.cumsum(axis=1) == piece)
    return (inside / np.maximum(inside.sum(axis=1, keepdims=True), 1)).astype(np.float32)
