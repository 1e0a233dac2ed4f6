"""What taxofit may know of a language. This default knows nothing, and so suits any."""

from collections.abc import Collection, Iterable, Iterator
from random import Random
from typing import NamedTuple, Protocol

import numpy as np

from taxofit.support.arrays import Floats, Ints, Mask
from taxofit.vectors.vocabulary import Vocabulary


class Inflections(NamedTuple):
    """The rows that may be inflected forms of other rows. A form that has several lemmas is listed for each."""

    rows: Ints
    lemmas: Ints
    uses: Floats  # how often the row occurs as that form, roughly
    other_uses: Floats  # how often it occurs as a word of its own, on the same scale; 0 if it is none


class Contrast(NamedTuple):
    """A text, one that means about the same, and one that does not."""

    kind: str
    text: str
    near: str
    far: str
    similarity: float | None = None  # Wu-Palmer, of the words swapped for `near`; None where `far` is an opposite


class Senses(Protocol):
    """How a vocabulary's words divide among their senses."""

    names: Mask  # the rows that mostly stand for a name
    numbers: Mask

    def shared(self, rows: Ints, others: Ints) -> Floats:
        """For each pair, the share of a word's uses that the other can stand for: the lesser of the two ways."""


class Language:
    function_words: frozenset[str] = frozenset()
    glue_words: frozenset[str] = frozenset()  # those, and others that say little in a definition or a search rule

    def __init__(self, code: str = "und") -> None:
        self.code = code

    @property
    def capitals_mark_names(self) -> bool:
        return self.code not in ("de", "lb")  # which give every noun one

    def recognises(self, words: Iterable[str]) -> bool:
        """Whether a vocabulary, frequent words first, could be of this language."""
        return True

    def is_ordinary(self, word: str) -> bool:
        """Whether a lower-case word is an everyday one, whose row no name or abbreviation may take."""
        return False

    def is_offensive(self, term: str) -> bool:
        return False

    def stem(self, word: str) -> str:
        """What a word's regular forms share."""
        return word

    def common_words(self) -> list[str]:
        """Words to ask a transformer for, frequent ones first."""
        return []

    def sentences(self) -> list[str]:
        """Ordinary text, from which an encoder learns how much each word says."""
        return []

    def contrasts(self, relations: Collection[int], random: Random) -> Iterator[Contrast]:
        """Sentences that differ by these relations, without end."""
        return iter(())

    def invites_contrast(self, text: str) -> bool:
        """Whether a text is like those that `contrasts` sets against an opposite."""
        return False

    def long_questions(self, count: int, random: Random) -> list[str]:
        """Such as people put to a search engine."""
        return []

    def negation_in(self, text: str) -> str | None:
        """The first word that negates."""
        return None

    def inflections(self, vocabulary: Vocabulary, user_rows: Ints) -> Inflections:
        """`user_rows` are the user's own terms, which no dictionary may have."""
        return Inflections(np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0))

    def senses(self, vocabulary: Vocabulary) -> Senses | None:
        return None
