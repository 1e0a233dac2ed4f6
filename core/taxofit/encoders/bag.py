"""A text as the weighted sum of its tokens' directions. Lengths carry entailment, and so stay out of the sum."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from taxofit.choices import LONGEST_TEXT
from taxofit.support.arrays import Floats, Ints, blocks, lengths, spans

_TEXTS_AT_ONCE = 131_072


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> Floats:
        """One unit row for each text, or zeros for a text in which nothing is known."""


class Splitter(ABC):
    """Turns texts into numbered tokens. Most words recur, so each distinct one is looked up once."""

    size: int  # the number of tokens that there are

    @abstractmethod
    def units(self, text: str) -> list[str]:
        """The stretches of a text that can be tokenised apart."""

    @abstractmethod
    def tokens_of(self, units: list[str]) -> list[list[int]]: ...

    def count(self, texts: Sequence[str]) -> sparse.csr_array:
        """Texts by tokens."""
        units_by_text = [self.units(text[:LONGEST_TEXT]) for text in texts]
        units = list(chain.from_iterable(units_by_text))
        numbers = {unit: number for number, unit in enumerate(dict.fromkeys(units))}
        tokens_by_unit = self.tokens_of(list(numbers))
        sizes = np.fromiter(map(len, tokens_by_unit), int, len(numbers))
        occurrences = np.fromiter(map(numbers.__getitem__, units), int, len(units))
        places = spans((np.cumsum(sizes) - sizes)[occurrences], sizes[occurrences])
        tokens = np.fromiter(chain.from_iterable(tokens_by_unit), np.int32)[places]
        ends = np.concatenate([[0], np.cumsum(sizes[occurrences])])[np.cumsum([0, *map(len, units_by_text)])]
        return sparse.csr_array((np.ones(len(tokens), np.float32), tokens, ends), shape=(len(texts), self.size))


class BagOfTokens(NamedTuple):
    splitter: Splitter
    token_vectors: Callable[[Ints], Floats]  # each token's direction times its weight

    def encode(self, texts: Sequence[str]) -> Floats:
        parts = [self._encode(texts[block]) for block in blocks(len(texts), _TEXTS_AT_ONCE)] or [self._encode([])]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _encode(self, texts: Sequence[str]) -> Floats:
        counts = self.splitter.count(texts)
        if len(texts) == 1:
            sums = self.token_vectors(counts.indices).sum(axis=0, keepdims=True)
        else:
            used, places = np.unique(counts.indices, return_inverse=True)
            counts = sparse.csr_array((counts.data, places, counts.indptr), (len(texts), len(used)))
            sums = counts @ self.token_vectors(used)
        sums /= lengths(sums)[:, None]
        return sums
