"""A space's FAISS index: inverted lists of 4-bit product codes, scanned with SIMD.

FAISS would copy such lists into every process that opens them. They are therefore kept in a file
of their own, in the layout of its on-disk lists, which it maps.
"""

import math
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from taxofit.arrays import Floats, Ints
from taxofit.model.folder import map_array, save_arrays

_THREADS_SHARE_A_QUERY = 15  # one of FAISS's numbered ways to scan
_FEWEST_FOR_THREADS = 200_000
_ID_BYTES = 8
_BLOCK = 32  # codes that FAISS scans at once


def padded(vectors: Floats) -> Floats:
    """Two numbers make a code and two codes a byte, so the width must be a multiple of four."""
    spare = -vectors.shape[1] % 4
    return np.pad(vectors, ((0, 0), (0, spare))) if spare else vectors


def write_index(folder: Path, space: str, index: Any) -> None:
    """Store an `IndexIVFPQFastScan`, emptying it."""
    lists = faiss.downcast_InvertedLists(index.invlists)
    sizes = []
    with (folder / f"{space}.lists").open("wb") as stream:
        for number in range(index.nlist):
            sizes.append(count := lists.list_size(number))
            if room := count + -count % _BLOCK:
                stream.write(faiss.rev_swig_ptr(lists.get_codes(number), room * index.code_size).data)
                stream.write(np.pad(faiss.rev_swig_ptr(lists.get_ids(number), count), (0, room - count)).data)
    index.reset()
    (folder / f"{space}.faiss").write_bytes(faiss.serialize_index(index).data)
    save_arrays(folder, space, {"list_sizes": np.array(sizes, np.int64)})


class Index:
    def __init__(self, folder: Path, space: str) -> None:
        self._index = faiss.deserialize_index(np.fromfile(folder / f"{space}.faiss", np.uint8))
        sizes, path = map_array(folder, f"{space}.list_sizes"), folder / f"{space}.lists"
        self._codes = faiss.OnDiskInvertedLists(self._index.nlist, self._index.code_size, str(path))
        self._codes.read_only, self._codes.prefetch_nthread, self._codes.totsize = (True, 0, path.stat().st_size)
        self._codes.lists.clear()
        entry = faiss.OnDiskOneList()
        entry.offset = 0
        for size in sizes.tolist():
            entry.size, entry.capacity = size, size + -size % _BLOCK
            self._codes.lists.push_back(entry)
            entry.offset += entry.capacity * (self._index.code_size + _ID_BYTES)
        self._codes.do_mmap()
        self._index.replace_invlists(self._codes, False)
        self._index.ntotal = int(sizes.sum())
        if self._index.ntotal >= _FEWEST_FOR_THREADS:
            self._index.implem = _THREADS_SHARE_A_QUERY

    def shortlist(self, direction: Floats, k: int, share: float) -> Ints:
        """Rows that likely include the k nearest, from this share of the lists."""
        depth = faiss.SearchParametersIVF(nprobe=math.ceil(share * self._index.nlist))
        rows = self._index.search(padded(direction[None]), int(100 + 300 * share) + 5 * k, params=depth)[1][0]
        return rows[rows >= 0]
