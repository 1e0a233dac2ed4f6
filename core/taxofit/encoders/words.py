"""The tokens of a model from a vector file: the words and phrases of its table."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

import numpy as np

from taxofit.encoders.bag import BagOfTokens, Splitter
from taxofit.languages.base import Language
from taxofit.support.arrays import Floats, Ints, lengths
from taxofit.vectors.vocabulary import MISSING, Vocabulary

WORD = r"[^\W_]+[+#]*"  # `c++` and `c#` keep their signs
_COMPOUND = re.compile(rf"{WORD}(?:-{WORD})*")
_MOST_PHRASES, _LONGEST_PHRASE = 100_000, 12  # from each end of the table: its frequent ones, and the user's

# A word of probability p has the weight a / (a + p) (Arora et al. 2017), with p from its rank by Zipf's law.
_SMOOTHING, _ZIPF_SCALE, _ZIPF_OFFSET = 1e-3, 0.1, 2.7
_FEWEST_RANKED = 5000  # the order of a smaller table says little
_FUNCTION_WORD_WEIGHT = 0.1


def weight_of_probability(probabilities: Floats) -> Floats:
    return (_SMOOTHING / (_SMOOTHING + probabilities)).astype(np.float32)


def weight_of_rank(ranks: Ints) -> Floats:
    return weight_of_probability(_ZIPF_SCALE / (ranks + _ZIPF_OFFSET))


def words_in(text: str) -> list[str]:
    """Without punctuation. A word with hyphens stays whole."""
    return _COMPOUND.findall(text)


class WordSplitter(Splitter):
    def __init__(self, vocabulary: Vocabulary, language: Language, hidden: Iterable[int] = ()) -> None:
        """The phrases in the `hidden` rows are read word by word, as if the table lacked them."""
        self.vocabulary, self.size = vocabulary, len(vocabulary)
        self._language, self._hidden = language, set(hidden)

    @cached_property
    def phrases(self) -> dict[str, int]:
        """The rows of several words, each by those words in lower case."""
        rows = self.vocabulary.rows_containing(b" _").tolist()
        rows = rows if len(rows) <= 2 * _MOST_PHRASES else rows[:_MOST_PHRASES] + rows[-_MOST_PHRASES:]
        spelled = ((words_in(self.vocabulary[row].lower()), row) for row in reversed(rows) if row not in self._hidden)
        return {" ".join(words): row for words, row in spelled if 1 < len(words) <= _LONGEST_PHRASE}

    @cached_property
    def _openings(self) -> set[tuple[str, ...]]:
        return {tuple(phrase.split(" ", 2)[:2]) for phrase in self.phrases}

    def units(self, text: str) -> list[str]:
        words = words_in(text)
        if not self.phrases or self._openings.isdisjoint(pairwise(lowered := list(map(str.lower, words)))):
            return words
        units, start = [], 0
        while start < len(words):
            end = self._end_of_phrase(lowered, start)
            units.append(" ".join(lowered[start:end]) if end else words[start])
            start = end or start + 1
        return units

    def _end_of_phrase(self, words: list[str], start: int) -> int | None:
        """Of the longest that starts there."""
        if tuple(words[start : start + 2]) not in self._openings:
            return None
        ends = range(min(start + _LONGEST_PHRASE, len(words)), start + 1, -1)
        return next((end for end in ends if " ".join(words[start:end]) in self.phrases), None)

    def tokens_of(self, units: list[str]) -> list[list[int]]:
        tokens = []
        for unit, row in zip(units, self.vocabulary.find_all(units).tolist(), strict=True):
            if (row := self.phrases.get(unit, row)) != MISSING and row not in self._hidden:
                tokens.append([row])
            else:
                parts = re.findall(r"[^\W_]+", unit)
                tokens.append(
                    [row for part in parts if part != unit and (row := self.vocabulary.find(part)) != MISSING]
                )
        return tokens

    @cached_property
    def _function_rows(self) -> Ints:
        rows = self.vocabulary.find_exact(self._language.function_words)
        return np.sort(rows[rows != MISSING])

    @cached_property
    def _is_by_frequency(self) -> bool:
        """Vector files usually start with the commonest words, but some are sorted by spelling or not at all."""
        if self.size < _FEWEST_RANKED:
            return False
        if len(self._function_rows):
            return bool(np.median(self._function_rows) < _FEWEST_RANKED / 4)
        sample = self.vocabulary.words(range(0, _FEWEST_RANKED, 50))
        return bool(np.mean([a.lower() <= b.lower() for a, b in pairwise(sample)]) < 0.8)

    def weights(self, rows: Ints) -> Floats:
        if self._is_by_frequency:
            return weight_of_rank(rows)
        return np.where(np.isin(rows, self._function_rows), np.float32(_FUNCTION_WORD_WEIGHT), np.float32(1))

    def bag(self, vectors: Floats) -> BagOfTokens:
        def token_vectors(rows: Ints) -> Floats:
            found = vectors[rows]
            return found * (self.weights(rows) / lengths(found))[:, None]

        return BagOfTokens(self, token_vectors)
