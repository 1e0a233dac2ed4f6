"""One record type for related pairs, whether of terms, of concepts or of vocabulary rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from taxofit.lexicon.relations import Relation
from taxofit.support.arrays import Ints, Mask, run_starts

Pairs = NDArray[np.void]

PAIR = np.dtype(
    [
        ("first", "<i4"),
        ("second", "<i4"),
        ("relation", "i1"),
        ("one_way", "?"),  # a search rule that expands only the first word
        ("from_user", "?"),  # not a dictionary's, and so beyond doubt
        ("steps", "<i2"),  # 1 if stated, more if inherited
        ("weight", "<f4"),  # the user's
        ("margin", "<f4"),  # the user's, or NaN
        ("salience", "<f4"),  # 1 for the words' usual senses, near 0 for obscure ones
        ("similarity", "<f4"),  # Wu-Palmer, or NaN with no common ancestor
    ]
)
_DEFAULTS = {"steps": 1, "weight": 1, "margin": np.nan, "salience": 1, "similarity": np.nan}

# Sorting one 64-bit number is several times quicker than sorting by four columns. From its highest bits down it holds
# the lower member, the higher member, the relation, and whether a directed pair runs from the higher to the lower.
_MEMBER_BITS, _RELATION_BITS, _DIRECTION_BITS = 29, 3, 1


def make_pairs(first: ArrayLike, second: ArrayLike, relation: ArrayLike, **columns: ArrayLike) -> Pairs:
    blank = np.zeros(1, PAIR)
    for name, default in _DEFAULTS.items():
        blank[name] = default
    pairs = np.repeat(blank, np.size(first))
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


def pair_keys(pairs: Pairs) -> Ints:
    """One number for the two members of each pair, whatever their order."""
    first, second = pairs["first"].astype(np.int64), pairs["second"].astype(np.int64)
    return np.minimum(first, second) << _MEMBER_BITS | np.maximum(first, second)


def resolve(pairs: Pairs, priority: Ints | int = 0) -> tuple[Pairs, Pairs]:
    """Drop self-pairs and repeats, and settle conflicts. Returns the pairs kept and those overruled.

    A forbidden pair always stands. Otherwise the higher `priority` wins, and between equals an antonym.
    Repeats merge into the most direct statement, and order is kept.
    """
    priorities = np.broadcast_to(priority, len(pairs)).astype(np.int16)
    reversed_direction = (pairs["first"] > pairs["second"]) & having(pairs, Relation.HYPERNYM, Relation.MERONYM)
    keys = pair_keys(pairs) << _RELATION_BITS | pairs["relation"].astype(np.int64)
    keys = keys << _DIRECTION_BITS | reversed_direction
    order = np.flatnonzero(pairs["first"] != pairs["second"])
    if not len(order):
        return pairs[:0], pairs[:0]
    order = order[np.lexsort((pairs["steps"][order], -priorities[order], keys[order]))]
    starts = np.flatnonzero(run_starts(keys[order]))
    merged, best = _merge_repeats(pairs, priorities, order, starts), order[starts]
    lost = _overruled(merged, priorities[best], run_starts(keys[best] >> _RELATION_BITS + _DIRECTION_BITS))
    restore = np.argsort(best)
    return merged.take(restore[~lost[restore]]), merged.compress(lost)


def _merge_repeats(pairs: Pairs, priorities: Ints, order: Ints, starts: Ints) -> Pairs:
    """One pair for each run of repeats in `order`: its first, with the strongest evidence of any."""

    def over_repeats(combine: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        return combine.reduceat(values[order], starts)

    merged = pairs.take(order[starts])
    merged["salience"] = over_repeats(np.maximum, pairs["salience"])
    merged["similarity"] = over_repeats(np.fmax, pairs["similarity"])
    merged["from_user"] = over_repeats(np.logical_or, pairs["from_user"])
    # A rule stays one-way unless repeats of the winning priority expand in both directions.
    counts = np.zeros(len(pairs), bool)
    counts[order] = priorities[order] == np.repeat(priorities[order[starts]], np.diff(starts, append=len(order)))
    ascending, two_way = pairs["first"] < pairs["second"], ~pairs["one_way"]
    expands_lower = over_repeats(np.logical_or, counts & (two_way | ascending))
    expands_higher = over_repeats(np.logical_or, counts & (two_way | ~ascending))
    merged["one_way"] = ~(expands_lower & expands_higher)
    return merged


def _overruled(pairs: Pairs, priorities: Ints, new_members: Mask) -> Mask:
    """Which pairs lose to another about the same two members. `new_members` marks the first of each such group."""
    group, starts = np.cumsum(new_members) - 1, np.flatnonzero(new_members)

    def top_priority(among: Mask) -> Ints:
        return np.maximum.reduceat(np.where(among, priorities, -1), starts)[group]

    antonym, forbidden = having(pairs, Relation.ANTONYM), having(pairs, Relation.FORBIDDEN)
    close = ~antonym & ~forbidden
    hypernym, ascending = having(pairs, Relation.HYPERNYM), pairs["first"] < pairs["second"]
    reverse_priority = np.where(ascending, top_priority(hypernym & ~ascending), top_priority(hypernym & ascending))
    antonym_priority, close_priority = top_priority(antonym), top_priority(close & ~having(pairs, Relation.GLOSS))
    return (
        (close & ((top_priority(forbidden) >= 0) | (antonym_priority >= np.maximum(close_priority, 0))))
        | (antonym & (close_priority > priorities))
        | (hypernym & (reverse_priority > priorities))
    )
