"""A space's FAISS index: words sorted into lists by centroid, as 4-bit product codes that are scanned with SIMD.

A code stands for a word's offset from its centroid. FAISS would copy the lists into every process
that opens them, so they are kept in the layout of its on-disk lists, which it maps.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# Read as FAISS loads. Its idle threads would otherwise spin, and quarter the rate of processes that share cores.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

import faiss
import numpy as np

from taxofit.support.array_files import map_arrays
from taxofit.support.arrays import Floats, Ints, lengths

BLOCK = 32  # codes that FAISS scans at once
LANES = 1, 2, 4, 8
_WORDS_PER_LANE = 150_000
# Codes rank roughly, so the shortlist grows with the root of the vocabulary, and with the results wanted.
_SHORTLIST_PER_ROOT, _SHORTLIST_PER_RESULT = 3, 4
_CHECKS, _CHECKED_SHARE = 16, 0.1
_ID_BYTES = 8
_QUERY_BY_QUERY = 11  # one of FAISS's numbered ways to scan


class Probe(NamedTuple):
    """The lists in the order that suits a query."""

    lists: Ints
    dots: Floats  # of the query with their centroids
    focus: float  # how far the first stands out. A query that fits no list has its neighbours in any.


class Index:
    def __init__(self, folder: Path, space: str) -> None:
        arrays = map_arrays(folder, f"{space}.index")
        self._centroids, codebook, sizes = arrays["centroids"], arrays["codebook"], arrays["sizes"]
        self._centroid_lengths = lengths(self._centroids)
        codes, _, code_width = codebook.shape
        width = codes * code_width
        words = int(sizes.sum())
        # A query's lists are dealt into lanes, which FAISS takes for queries of their own and scans side by side.
        self._lanes = max(lanes for lanes in LANES if lanes == 1 or words >= lanes * _WORDS_PER_LANE)
        self._depth = int(_SHORTLIST_PER_ROOT * words**0.5) // self._lanes
        index = faiss.IndexIVFPQFastScan(
            faiss.IndexFlatIP(width), width, len(sizes), codes, 4, faiss.METRIC_INNER_PRODUCT
        )
        faiss.copy_array_to_vector(codebook.ravel(), index.pq.centroids)
        index.by_residual, index.is_trained, index.implem = True, True, _QUERY_BY_QUERY
        index.ntotal, index.nprobe = words, len(sizes) // self._lanes
        self._index, self._lists = index, _mapped_lists(folder / f"{space}.lists", sizes, index.code_size)
        index.replace_invlists(self._lists, False)

    def check(self, directions: Callable[[Ints], Floats]) -> None:
        """The layout is FAISS's own, and may change. Read in another, the codes no longer lead a word to itself."""
        rows = np.linspace(0, self._index.ntotal - 1, _CHECKS).astype(int)
        shortlists = (self.shortlist(each, self.probe(each), 1, _CHECKED_SHARE)[0] for each in directions(rows))
        if 2 * sum(row in shortlist for row, shortlist in zip(rows, shortlists, strict=True)) < _CHECKS:
            raise ValueError("it does not find its own words")

    def probe(self, direction: Floats) -> Probe:
        dots = np.vecdot(self._centroids, direction)
        cosines = dots / self._centroid_lengths
        lists = np.argsort(-cosines)
        return Probe(lists, dots.take(lists), float(cosines[lists[0]] - cosines[lists[len(lists) // 2]]))

    def shortlist(self, direction: Floats, probe: Probe, k: int, share: float) -> tuple[Ints, Floats]:
        """The likeliest rows in the first share of the lists, and how far the codes put each behind the k-th best."""
        queries = np.zeros((self._lanes, self._index.d), np.float32)
        queries[:, : len(direction)], queries[:, -1] = direction, 1
        lists = probe.lists.copy()
        lists[round(share * len(lists)) :] = -1
        dealt = (column.reshape(-1, self._lanes).T for column in (lists, probe.dots))
        estimates, rows = self._index.search_preassigned(queries, self._depth + _SHORTLIST_PER_RESULT * k, *dealt)
        found = (rows >= 0) & (rows < self._index.ntotal)
        return rows[found], np.sort(estimates[:, :k], axis=None)[-k] - estimates[found]


def _mapped_lists(path: Path, sizes: Ints, code_bytes: int) -> faiss.OnDiskInvertedLists:
    lists = faiss.OnDiskInvertedLists(len(sizes), code_bytes, str(path))
    lists.read_only, lists.prefetch_nthread, lists.totsize = True, 0, path.stat().st_size
    lists.lists.clear()
    entry = faiss.OnDiskOneList()
    entry.offset = 0
    for size in sizes.tolist():
        entry.size, entry.capacity = size, size + -size % BLOCK
        lists.lists.push_back(entry)
        entry.offset += entry.capacity * (code_bytes + _ID_BYTES)
    if entry.offset != lists.totsize:
        raise ValueError("its lists have another size than this FAISS expects")
    lists.do_mmap()
    return lists
