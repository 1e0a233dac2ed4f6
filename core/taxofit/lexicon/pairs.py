"""One record type for related pairs, whether of terms, of concepts or of vocabulary rows."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from taxofit.arrays import Ints, Mask, run_starts


class Relation(IntEnum):
    """Models store these numbers."""

    SYNONYM = 0
    ANTONYM = 1
    HYPERNYM = 2  # the second word is the broader
    MERONYM = 3  # the first word is the part
    FORBIDDEN = 4  # never to be offered for each other
    GLOSS = 5  # the second word helps to define the first

    @property
    def label(self) -> str:
        return self.name.lower()


Pairs = NDArray[np.void]

PAIR = np.dtype(
    [
        ("first", "<i4"),
        ("second", "<i4"),
        ("relation", "i1"),
        ("one_way", "?"),  # a search rule that expands only the first word
        ("own", "?"),  # from the user's lexicon, and so beyond doubt
        ("steps", "<i2"),  # 1 if stated, more if inherited
        ("weight", "<f4"),  # the user's
        ("margin", "<f4"),  # the user's, or NaN
        ("salience", "<f4"),  # 1 for the words' usual senses, near 0 for obscure ones
        ("similarity", "<f4"),  # Wu-Palmer, or NaN with no common ancestor
    ]
)
_DEFAULTS = np.array((0, 0, 0, False, False, 1, 1, np.nan, 1, np.nan), PAIR)


def make_pairs(first: ArrayLike, second: ArrayLike, relation: ArrayLike, **columns: ArrayLike) -> Pairs:
    pairs = np.repeat(_DEFAULTS, np.size(first))
    for name, values in {"first": first, "second": second, "relation": relation, **columns}.items():
        pairs[name] = values
    return pairs


def pairs_of(rows: ArrayLike, relation: Relation = Relation.SYNONYM, **columns: ArrayLike) -> Pairs:
    """From two columns; the inverse of `ends`."""
    first, second = np.reshape(rows, (-1, 2)).T
    return make_pairs(first, second, relation, **columns)


def join(parts: Iterable[Pairs]) -> Pairs:
    # As plain bytes, records are copied whole and not field by field.
    raw = np.dtype((np.void, PAIR.itemsize))
    return np.concatenate([np.empty(0, raw), *(part.view(raw) for part in parts)]).view(PAIR)


def having(pairs: Pairs, *relations: Relation) -> Mask:
    return np.isin(pairs["relation"], relations, kind="sort")


def only(pairs: Pairs, *relations: Relation) -> Pairs:
    return pairs.compress(having(pairs, *relations))


def ends(pairs: Pairs) -> Ints:
    """Both members of every pair, as two columns."""
    return np.stack([pairs["first"], pairs["second"]], axis=1)


def couples(pairs: Pairs) -> Ints:
    """One number for the two members of each pair, whatever their order."""
    first, second = pairs["first"].astype(np.int64), pairs["second"].astype(np.int64)
    return np.minimum(first, second) << 29 | np.maximum(first, second)


def resolve(pairs: Pairs, rank: Ints | int = 0) -> tuple[Pairs, Pairs]:
    """Drop self-pairs and repeats, and settle conflicts. Returns the pairs kept and those overruled.

    A forbidden pair always stands. Otherwise the higher `rank` wins, and at equal rank an antonym.
    Repeats merge into the most direct statement, and order is kept.
    """
    ranks = np.broadcast_to(rank, len(pairs)).astype(np.int16)
    directed = having(pairs, Relation.HYPERNYM, Relation.MERONYM)
    descending = pairs["first"] > pairs["second"]
    keys = couples(pairs) << 4 | pairs["relation"] << 1 | (descending & directed)
    order = np.flatnonzero(pairs["first"] != pairs["second"])
    if not len(order):
        return pairs[:0], pairs[:0]
    order = order[np.lexsort((pairs["steps"][order], -ranks[order], keys[order]))]
    repeats = np.flatnonzero(run_starts(keys[order]))
    best = order[repeats]
    latest = np.zeros(len(pairs), bool)  # of the same rank as the statement that is kept
    latest[order] = ranks[order] == np.repeat(ranks[best], np.diff(repeats, append=len(order)))
    merged, ranks = pairs.take(best), ranks[best]

    def over_repeats(combine: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        return combine.reduceat(values[order], repeats)

    merged["salience"] = over_repeats(np.maximum, pairs["salience"])
    merged["similarity"] = over_repeats(np.fmax, pairs["similarity"])
    merged["own"] = over_repeats(np.logical_or, pairs["own"])
    up, down = (over_repeats(np.logical_or, latest & (~pairs["one_way"] | way)) for way in (~descending, descending))
    merged["one_way"] = ~(up & down)

    lost = _overruled(merged, ranks, run_starts(keys[best] >> 4))
    restore = np.argsort(best)
    return merged.take(restore[~lost[restore]]), merged.compress(lost)


def _overruled(pairs: Pairs, ranks: Ints, new_couple: Mask) -> Mask:
    couple, starts = np.cumsum(new_couple) - 1, np.flatnonzero(new_couple)

    def top_rank(among: Mask) -> Ints:
        return np.maximum.reduceat(np.where(among, ranks, -1), starts)[couple]

    antonym, forbidden = having(pairs, Relation.ANTONYM), having(pairs, Relation.FORBIDDEN)
    close = ~antonym & ~forbidden
    hypernym, ascending = having(pairs, Relation.HYPERNYM), pairs["first"] < pairs["second"]
    reverse_rank = np.where(ascending, top_rank(hypernym & ~ascending), top_rank(hypernym & ascending))
    antonym_rank, close_rank = top_rank(antonym), top_rank(close & ~having(pairs, Relation.GLOSS))
    return (
        (close & ((top_rank(forbidden) >= 0) | (antonym_rank >= np.maximum(close_rank, 0))))
        | (antonym & (close_rank > ranks))
        | (hypernym & (reverse_rank > ranks))
    )
