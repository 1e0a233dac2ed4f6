"""What the lexicons say about each word, stored so that a query finds it without a scan."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from taxofit.lexicon.pairs import Pairs, having
from taxofit.lexicon.relations import Relation
from taxofit.support.arrays import Ints

# Below this a pair rests on senses so rare (a `dog` is a `person`) that the vectors are the better judge.
LEAST_SALIENCE = 0.05


_INVERSES = np.array([Relation(number).inverse for number in range(max(Relation) + 1)], np.int8)
_OPPOSED = np.isin(np.arange(max(Relation) + 1), [Relation.ANTONYM, Relation.FORBIDDEN])
# One number orders the entries. Below the word and its relative it holds a grade of doubt, and then the relation.
_DOUBT_BITS, _RELATION_BITS = 6, 3
_STRONGEST_EVIDENCE, _GRADES_PER_UNIT = 3, 20


class Relatives:
    """Every constraint from both of its ends, sorted by word, then relative, then weight of evidence."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.arrays = arrays
        self.starts, self.rows, self.relations = arrays["starts"], arrays["rows"], arrays["relations"]
        self.steps, self.salience = arrays["steps"], arrays["salience"]
        self.from_user = arrays["from_user"]
        self.expands = arrays["expands"]  # false against a one-way rule
        self.lemmas = arrays["lemmas"]  # for each word, the word that it is a form of, or itself

    @classmethod
    def of(cls, constraints: Pairs, lemmas: Ints) -> Self:
        pairs = constraints.compress(~having(constraints, Relation.GLOSS))

        def twice(name: str) -> NDArray[Any]:
            return np.tile(pairs[name], 2)

        words, rows = np.r_[pairs["first"], pairs["second"]], np.r_[pairs["second"], pairs["first"]]
        relations = np.r_[pairs["relation"], _INVERSES[pairs["relation"]]]
        # An opposite outranks the user's other pairs, which outrank a dictionary's, usual senses first.
        evidence = np.where(opposed(relations), _STRONGEST_EVIDENCE, twice("salience").clip(max=1) + twice("from_user"))
        doubt = ((_STRONGEST_EVIDENCE - evidence) * _GRADES_PER_UNIT).astype(np.int64)
        order = np.argsort(
            ((words.astype(np.int64) * len(lemmas) + rows) << _DOUBT_BITS | doubt) << _RELATION_BITS | relations
        )
        columns = {"rows": rows, "relations": relations, "expands": np.r_[np.ones(len(pairs), bool), ~pairs["one_way"]]}
        columns |= {name: twice(name) for name in ("steps", "salience", "from_user")}
        starts = np.r_[0, np.cumsum(np.bincount(words, minlength=len(lemmas)))]
        sorted_columns = {name: column[order] for name, column in columns.items()}
        return cls(sorted_columns | {"starts": starts, "lemmas": lemmas.astype(np.int32)})

    def subjects(self) -> Ints:
        """For each entry, the word whose relative it lists."""
        return np.repeat(np.arange(len(self.lemmas)), np.diff(self.starts))

    def _credible(self, entries: Ints) -> Ints:
        return entries[(self.salience[entries] >= LEAST_SALIENCE) | opposed(self.relations[entries])]

    def entries(self, row: int, relation: Relation) -> Ints:
        """The places in the arrays of a word's relatives of one relation, or else of its lemma's."""
        if row < 0:
            return np.empty(0, int)
        start, stop = self.starts[row : row + 2]
        found = self._credible(start + np.flatnonzero(self.relations[start:stop] == relation))
        return found if len(found) or self.lemmas[row] == row else self.entries(self.lemmas[row], relation)

    def between(self, row: int, other: int) -> Ints:
        """The entries that link two words, or else their lemmas."""
        if row >= 0 and other >= 0:
            for a, b in dict.fromkeys([(row, other), (self.lemmas[row], self.lemmas[other])]):
                start, stop = self.starts[a : a + 2]
                first, last = start + self.rows[start:stop].searchsorted(np.array([b, b + 1], np.int32))
                if last > first and len(found := self._credible(np.arange(first, last))):
                    return found
        return np.empty(0, int)

    def links_in_any_sense(self, row: int, other: int, relation: Relation) -> bool:
        span = self._span(row)
        return bool(((self.relations[span] == relation) & (self.lemmas[self.rows[span]] == self.lemmas[other])).any())

    def _span(self, row: int) -> slice:
        lemma = row if self.starts[row + 1] > self.starts[row] else self.lemmas[row]
        return slice(*self.starts[lemma : lemma + 2])

    def in_user_hierarchy(self, row: int) -> bool:
        span = self._span(row)
        return bool((self.from_user[span] & np.isin(self.relations[span], [Relation.HYPERNYM, Relation.HYPONYM])).any())

    def relations_to(self, row: int, others: Ints) -> Ints:
        """What each of the others is to a word. A word's own forms count as its synonyms."""
        if row < 0:
            return np.full(len(others), Relation.UNSTATED, np.int8)
        lemma, lemmas = self.lemmas[row], self.lemmas.take(others)
        if self.starts[lemma] == self.starts[lemma + 1] and lemma == row:  # most words of a large table
            return np.where(lemmas == lemma, np.int8(Relation.SYNONYM), np.int8(Relation.UNSTATED))
        inherited = np.where(lemmas == lemma, np.int8(Relation.SYNONYM), self._stated(lemma, lemmas))
        relations = self._stated(row, others)
        # What is said of the lemma stands, if nothing is said of the form or if it forbids.
        return np.where((relations < 0) | (inherited == Relation.FORBIDDEN), inherited, relations)

    def _stated(self, row: int, others: Ints) -> Ints:
        start, stop = self.starts[row : row + 2].tolist()
        if start == stop:
            return np.full(len(others), Relation.UNSTATED, np.int8)
        entries = self.rows[start : stop - 1].searchsorted(others.astype(np.int32)) + start
        relations = self.relations.take(entries)
        credible = (self.salience.take(entries) >= LEAST_SALIENCE) | opposed(relations)
        return np.where((self.rows.take(entries) == others) & credible, relations, np.int8(Relation.UNSTATED))


def opposed(relations: Ints) -> NDArray[np.bool_]:
    """The relatives that must not be offered in place of a word."""
    return _OPPOSED.take(relations)
