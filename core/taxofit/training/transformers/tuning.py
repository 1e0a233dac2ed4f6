"""Tune a sentence transformer on contrasts, while ordinary texts stay where they were."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.linalg import vecdot
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import normalize, relu

from taxofit.support.arrays import Floats
from taxofit.training.device import has_bfloat16
from taxofit.training.tokens import one_cycle
from taxofit.training.transformers.packing import Packer
from taxofit.training.transformers.transformer import Transformer

_TOKEN_RATE = 12  # times the rate of the layers, since each token is seen in few steps
_WORD_WEIGHT, _HOLD_WEIGHT, _SHAPE_WEIGHT = 2.0, 2.0, 30.0
_PASSAGE_WEIGHT, _SUBJECT_WEIGHT = 0.8, 0.25


class Targets(NamedTuple):
    texts: Sequence[str]
    vectors: Floats


class Step(NamedTuple):
    """Each text's `near` must pass its `far` by a margin, and reach a floor."""

    texts: Sequence[str]
    near: Sequence[str]
    far: Sequence[str]
    margins: Floats
    floors: Floats
    subjects: Floats  # where the middle of a text and its opposite must stay; zeros where `far` is no opposite
    words: Targets  # where the fit of the table put them
    ordinary: Targets  # where they were
    passages: Targets  # likewise


class Tuner:
    def __init__(self, source: Transformer, centre: Floats, preservation: float) -> None:
        """Cosines are taken about `centre`, so that margins mean the same in a model whose vectors all lie close."""
        self._source, self._preservation, self._device = source, preservation, source.device
        self._centre = torch.as_tensor(centre, device=self._device)
        self._model = deepcopy(source.model).requires_grad_()
        probe = source.tokenizer("a few words")["input_ids"]
        self._packer = Packer(self._model, source.tokenizer.pad_token_id or 0, probe)
        tokens = self._model.get_input_embeddings()
        tokens.sparse = True
        self._layers = [each for each in self._model.parameters() if each is not tokens.weight]
        self._optimisers = {
            torch.optim.Adam(self._layers, betas=(0.9, 0.98), fused=True): 1,
            torch.optim.SparseAdam([tokens.weight], betas=(0.9, 0.98), eps=1e-5): _TOKEN_RATE,
        }

    def run(
        self, steps: Iterator[Step], count: int, peak_rate: float, on_progress: Callable[[float], None]
    ) -> list[dict[str, float]]:
        """Returns each step's losses."""
        history = []
        for rate, step in zip(one_cycle(peak_rate, count, lambda share: None), steps, strict=False):
            losses = self._losses(step)
            torch.stack(list(losses.values())).sum().backward()
            torch.nn.utils.clip_grad_norm_(self._layers, 1.0)
            for optimiser, factor in self._optimisers.items():
                optimiser.param_groups[0]["lr"] = factor * rate
                optimiser.step()
                optimiser.zero_grad()
            history.append({name: loss.item() for name, loss in losses.items()})
            on_progress(len(history) / count)
        return history

    @torch.no_grad()
    def checkpoint(self, share: float) -> Transformer:
        """With weights that lie this share of the way from the source's to the tuned ones."""
        model = deepcopy(self._source.model)
        for weights, tuned in zip(model.parameters(), self._model.parameters(), strict=True):
            weights.lerp_(tuned, share)
        return self._source.with_model(model)

    def _losses(self, step: Step) -> dict[str, Tensor]:
        kept = step.words, step.ordinary, step.passages
        groups = step.texts, step.near, step.far, *(each.texts for each in kept)
        vectors = self._centred(self._vectors([text for group in groups for text in group]))
        texts, near, far, words, ordinary, passages = vectors.split([len(group) for group in groups])
        margins, floors, subjects = (self._tensor(each) for each in (step.margins, step.floors, step.subjects))
        word_targets, originals, passage_targets = (self._centred(self._tensor(each.vectors)) for each in kept)

        closeness = vecdot(texts, near)
        contrast = relu(margins + vecdot(texts, far) - closeness) + relu(floors - closeness)
        strayed = (1 - vecdot(normalize(texts + far), self._centred(subjects))) * subjects.any(dim=1)
        preservation = (
            _HOLD_WEIGHT * (1 - vecdot(ordinary, originals)).mean()
            + _SHAPE_WEIGHT * (ordinary @ ordinary.T - originals @ originals.T).square().mean()
            + _PASSAGE_WEIGHT * (1 - vecdot(passages, passage_targets)).sum()
            + _SUBJECT_WEIGHT * strayed.mean()
        )
        return {
            "contrast": contrast.mean(),
            "words": _WORD_WEIGHT * (1 - vecdot(words, word_targets)).mean(),
            "preservation": self._preservation * preservation,
        }

    def _tensor(self, array: Floats) -> Tensor:
        return torch.as_tensor(array, device=self._device)

    def _centred(self, vectors: Tensor) -> Tensor:
        return normalize(normalize(vectors) - self._centre)

    def _vectors(self, texts: list[str]) -> Tensor:
        source = self._source
        ids = [each.ids for each in source.sentence_tokenizer.encode_batch_fast(texts)]
        order = np.argsort([len(each) for each in ids], kind="stable")
        # On short texts, a CPU's fused attention has a backward pass several times slower than the plain one.
        attention = sdpa_kernel(SDPBackend.MATH) if self._device.type == "cpu" else nullcontext()
        with attention, torch.autocast(self._device.type, torch.bfloat16, enabled=has_bfloat16(self._device)):
            states = self._packer.states([ids[text] for text in order])
        sizes, counts = np.unique([len(each) for each in ids], return_counts=True)
        vectors = [
            source.sentence_model.vectors(some.unflatten(0, (count, -1)), source.prompt_tokens)
            for count, some in zip(counts.tolist(), states.split((sizes * counts).tolist()), strict=True)
        ]
        return torch.cat(vectors)[torch.as_tensor(np.argsort(order), device=self._device)]
