"""Array types, and the few operations on them that every part needs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from taxofit.support import cancellation

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

TINY = 1e-12


def lengths(vectors: Floats) -> Floats:
    """Euclidean lengths, kept above zero so that a padding row scores 0 and never NaN."""
    return np.maximum(np.sqrt(np.vecdot(vectors, vectors)), TINY)


def equal_lengths(first: Floats, second: Floats) -> Mask:
    """Whether only rounding could tell which is the longer."""
    return np.abs(first - second) <= 1e-4 * first


def unit(vectors: Floats) -> Floats:
    return vectors / lengths(vectors)[..., None]


def cosine(first: Floats, second: Floats) -> Floats:
    return np.clip(np.vecdot(first, second) / (lengths(first) * lengths(second)), -1, 1)


def blocks(count: int, size: int = 8192) -> Iterator[slice]:
    """Slices that cover `count` rows, so that temporaries stay small however large the table.

    Between two, work that nobody waits for is stopped.
    """
    for start in range(0, count, size):
        cancellation.check()
        yield slice(start, min(start + size, count))


def pair_cosines(vectors: Floats, first: Ints, second: Ints, row_lengths: Floats | None = None) -> Floats:
    """The cosine of each pair of rows."""
    if row_lengths is None and len(first) > len(vectors):
        row_lengths = lengths(vectors)
    combine = cosine if row_lengths is None else np.vecdot
    result = np.empty(len(first), np.float32)
    for block in blocks(len(first), 128):
        result[block] = combine(vectors.take(first[block], axis=0), vectors.take(second[block], axis=0))
    return result if row_lengths is None else (result / (row_lengths[first] * row_lengths[second])).clip(-1, 1)


def spans(starts: Ints, counts: Ints) -> Ints:
    """Every `range(start, start + count)`, joined."""
    return np.repeat(starts - (np.cumsum(counts) - counts), counts) + np.arange(counts.sum())


def run_starts(keys: Ints) -> Mask:
    """Mark the first of each run of equal keys."""
    starts = np.ones(len(keys), bool)
    starts[1:] = keys[1:] != keys[:-1]
    return starts


def is_in(keys: Ints, ascending: Ints) -> Mask:
    """`np.isin` for a table that is already sorted."""
    if not len(ascending):
        return np.zeros(len(keys), bool)
    return ascending.take(np.searchsorted(ascending, keys), mode="clip") == keys


def heaviest(matrix: Any, count: int) -> tuple[Ints, Ints, Ints]:
    """The greatest few entries in each row of a sparse matrix: their rows, their columns, and their ranks from 0."""
    listed = matrix.tocsr().tocoo()
    order = np.lexsort((-listed.data, listed.row))
    starts = np.flatnonzero(run_starts(listed.row))
    ranks = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
    kept = order[ranks < count]
    return listed.row[kept], listed.col[kept], ranks[ranks < count]
