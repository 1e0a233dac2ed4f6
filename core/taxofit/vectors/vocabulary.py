"""Find a word's row. Everything is in flat arrays, so that processes share one mapped copy."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from taxofit.support.arrays import Ints, spans

MISSING = -1
_SUGGESTION_POOL = 50_000  # frequent words come first, and are the likely ones
_TURKISH_CAPITALS = str.maketrans({"I": "\u0131", "\u0130": "i\u0307"})
_SUGGESTIONS_RANKED = 40
_SOUNDS = {"ph": "f", "c(?=[eiy])|z": "s", "ck?|q": "k", "y": "i", r"(.)\1": r"\1"}


def _spaced(word: str) -> str:
    return word.replace("_", " ").replace("-", " ")


def _lower(word: str) -> str:
    """Unicode would keep the dot of a Turkish capital as a mark of its own."""
    return word.replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i").lower()


def fold(word: str) -> str:
    """What stays of a word when letter case and the choice of separator are ignored."""
    return unicodedata.normalize("NFC", " ".join(_lower(_spaced(word)).casefold().split()) or word)


def _in_turkish(word: str) -> str:
    """There `I` is the capital of a dotless letter. Python's `lower`, and format 1, keep the dotted one's dot."""
    return word.translate(_TURKISH_CAPITALS)


def _utf8(word: str) -> bytes:
    return word.encode(errors="surrogatepass")


def _hashes(words: Iterable[bytes]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxh3_64_intdigest, words), np.uint64)


class Vocabulary:
    """Words in row order, with sorted 64-bit hashes of their exact and their folded spellings."""

    ARRAYS = ("text", "offsets", "exact_hashes", "exact_rows", "folded_hashes", "folded_rows")

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = arrays
        # Indexing a memoryview is several times faster than indexing an array.
        self._text, self._offsets, self._exact, self._exact_rows, self._folded, self._folded_rows = (
            arrays[name].data for name in self.ARRAYS
        )

    @classmethod
    def of(cls, words: Sequence[str]) -> Self:
        encoded = list(map(_utf8, words))
        arrays: dict[str, NDArray[Any]] = {
            "text": np.frombuffer(b"".join(encoded), np.uint8),
            "offsets": np.cumsum([0, *map(len, encoded)], dtype=np.int64),
        }
        for kind, spellings in ("exact", encoded), ("folded", map(_utf8, map(fold, words))):
            hashes = _hashes(spellings)
            rows = np.argsort(hashes, kind="stable").astype(np.int32)
            arrays[f"{kind}_hashes"], arrays[f"{kind}_rows"] = hashes[rows], rows
        return cls(arrays)

    def __len__(self) -> int:
        return len(self._exact)

    def __getitem__(self, row: int) -> str:
        return str(self._text[self._offsets[row] : self._offsets[row + 1]], "utf-8", "surrogatepass")

    def words(self, rows: Iterable[int]) -> list[str]:
        return [self[row] for row in rows]

    def spellings(self, word: str) -> list[int]:
        """The rows of every word that differs from this one at most in case and separators."""
        key = xxh3_64_intdigest(_utf8(fold(word)))
        start = end = bisect_left(self._folded, key)
        while end < len(self._folded) and self._folded[end] == key:
            end += 1
        return list(self._folded_rows[start:end])

    def respellings(self, rows: Ints) -> tuple[Ints, Ints]:
        """The other spellings of these rows' words: a place in `rows`, and a row, for each."""
        hashes, keys = self.arrays["folded_hashes"], np.empty(len(self), np.uint64)
        keys[self.arrays["folded_rows"]] = hashes
        starts = np.searchsorted(hashes, keys[rows])
        counts = np.searchsorted(hashes, keys[rows], "right") - starts
        places, others = np.repeat(np.arange(len(rows)), counts), self.arrays["folded_rows"][spans(starts, counts)]
        return places[others != rows[places]], others[others != rows[places]]

    def spelling_groups(self) -> Ints:
        """For each row, the first row that differs from it at most in case and separators."""
        hashes, rows = self.arrays["folded_hashes"], self.arrays["folded_rows"]
        groups = np.empty(len(self), np.int32)
        groups[rows] = rows[np.searchsorted(hashes, hashes)]
        return groups

    def find(self, word: str) -> int:
        """The row of the exact form, else of another letter case, else of other separators."""
        key = xxh3_64_intdigest(_utf8(word))
        place = bisect_left(self._exact, key)
        if place < len(self._exact) and self._exact[place] == key:
            return self._exact_rows[place]

        def distance(row: int) -> tuple[bool, ...]:
            form = self[row]
            # Folding also takes `ß` for `ss`, and so joins different words.
            same_letters = _lower(_spaced(form)) == _lower(_spaced(word))
            return (
                not same_letters,
                form.casefold() != word.casefold(),
                _spaced(form) != _spaced(word),
                not form.islower(),
            )

        rows = self.spellings(word) or (self.spellings(other) if (other := _in_turkish(word)) != word else [])
        return min(rows, key=distance, default=MISSING)

    def _look_up(self, kind: str, words: Iterable[str]) -> Ints:
        hashes, keys = self.arrays[f"{kind}_hashes"], _hashes([word.encode("utf-8", "surrogatepass") for word in words])
        if not len(hashes):
            return np.full(len(keys), MISSING)
        # Searching in ascending order keeps to the same cache lines.
        order, places = np.argsort(keys), np.empty(len(keys), np.intp)
        places[order] = np.minimum(np.searchsorted(hashes, keys[order]), len(hashes) - 1)
        return np.where(hashes[places] == keys, self.arrays[f"{kind}_rows"][places], MISSING)

    def find_exact(self, words: Iterable[str]) -> Ints:
        return self._look_up("exact", words)

    def find_all(self, words: Sequence[str]) -> Ints:
        """`find` for many words at once."""
        rows = self.find_exact(words)
        inexact = np.flatnonzero(rows == MISSING)
        respelled = self._look_up("folded", (fold(words[place]) for place in inexact.tolist())) != MISSING
        respelled |= np.array([_in_turkish(words[place]) != words[place] for place in inexact.tolist()], bool)
        rows[inexact[respelled]] = [self.find(words[place]) for place in inexact[respelled].tolist()]
        return rows

    def has_spelling(self, words: Sequence[str]) -> list[bool]:
        """Whether `spellings` would find any, for many words at once."""
        return (self._look_up("folded", map(fold, words)) != MISSING).tolist()

    def rows_containing(self, characters: bytes) -> Ints:
        places = np.flatnonzero(np.isin(self.arrays["text"], list(characters)))
        return np.unique(np.searchsorted(self.arrays["offsets"], places, "right") - 1)

    @cached_property
    def _frequent(self) -> list[str]:
        return self.words(range(min(_SUGGESTION_POOL, len(self))))

    def suggest(self, word: str) -> list[str]:
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        word = word.lower()
        close = extract(word, self._frequent, scorer=OSA.distance, score_cutoff=2, limit=_SUGGESTIONS_RANKED)
        # People misspell by ear, so `elephant` is nearer to `elefant` than `element` is.
        close.sort(key=lambda each: each[1] + OSA.distance(_by_ear(word), _by_ear(each[0].lower())))
        return [near for near, _, _ in close[:3]]


def _by_ear(word: str) -> str:
    for spelling, sound in _SOUNDS.items():
        word = re.sub(spelling, sound, word)
    return word
