"""The transformer of an `hf:` source, as something to ask. It is loaded only if the cache lacks an answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from tokenizers import Tokenizer
from xxhash import xxh3_128_hexdigest

from taxofit.errors import InputError
from taxofit.pipeline.spec import JobSpec
from taxofit.resources.cache import COMPUTED, cached
from taxofit.settings import Settings
from taxofit.support.arrays import Floats
from taxofit.training.transformers.mentions import Mention

if TYPE_CHECKING:
    from taxofit.training.transformers.transformer import Transformer

OnProgress = Callable[[float], None]

# Raise this whenever the same spec comes to give other vectors, so that those in the cache are passed over.
_RECIPE = 3
_RIDGE = 0.1


@dataclass
class Teacher:
    name: str  # as the user gave it
    spec: JobSpec  # with the commit, the pooling and the layer filled in
    folder: Path
    centre: Floats | float = 0.0  # what was taken from the table's words

    @cached_property
    def transformer(self) -> "Transformer":
        from taxofit.training.device import choose_device
        from taxofit.training.transformers.transformer import Transformer  # transformers is slow to import

        return Transformer(self.name, self.folder, choose_device(Settings.read().device_for(self.spec.device)))

    def remembered(self, question: object, compute: Callable[[], Floats]) -> Floats:
        def build(draft: Path) -> None:
            if not np.isfinite(answer := compute()).all():
                raise InputError(
                    f"{self.name} gives NaN or infinite numbers, so its weights are damaged. Choose another revision."
                )
            with draft.open("wb") as stream:
                np.save(stream, answer)

        return np.load(cached(self._cache_name(question, "npy"), build))

    def _cache_name(self, question: object, suffix: str) -> str:
        recipe = repr((_RECIPE, self.spec.embeddings, self.spec.layer, self.spec.pooling, question))
        return f"{COMPUTED}/{xxh3_128_hexdigest(recipe.encode())}.{suffix}"

    def tokenizer(self) -> Tokenizer:
        def build(draft: Path) -> None:
            self.transformer.tokenizer.backend_tokenizer.save(str(draft))

        return Tokenizer.from_file(str(cached(self._cache_name("tokenizer", "json"), build)))

    def embed(self, texts: Sequence[str], on_progress: OnProgress = lambda share: None) -> Floats:
        """Pooled as the table's words are, and not centred."""
        return self.remembered(("texts", list(texts)), lambda: self.pool(texts, on_progress))

    def pool(self, texts: Sequence[str], on_progress: OnProgress) -> Floats:
        if self.spec.pooling == "model":
            return self.transformer.embed(texts, on_progress, as_words=True)
        mentions = [Mention(place, place, 0, len(text)) for place, text in enumerate(texts)]
        layer = -1 if self.spec.layer is None else self.spec.layer
        return self.transformer.pool_mentions(texts, mentions, len(texts), layer, self.spec.pooling, on_progress)[0]

    def extend(self, pieces: Any, vectors: Floats) -> Floats:
        """A vector for every piece, by regression of the known ones' `vectors` on the input embeddings."""

        def compute() -> Floats:
            inputs = self.transformer.input_embeddings()
            inputs = (inputs - inputs.mean(axis=0)) / inputs.std()
            known = inputs[pieces]
            return inputs @ np.linalg.solve(
                known.T @ known + _RIDGE * inputs.shape[1] * np.eye(inputs.shape[1], dtype=np.float32),
                known.T @ vectors,
            )

        return self.remembered(("pieces", xxh3_128_hexdigest(pieces.tobytes() + vectors.tobytes())), compute)
