"""One matrix of a model, and the search for the rows nearest to a direction."""

from bisect import bisect
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from taxofit.arrays import Floats, Ints, blocks
from taxofit.model.folder import map_array

if TYPE_CHECKING:
    from taxofit.model.index import Index

TUNED_K = 11  # ten neighbours, and the word itself
PROBE_SHARE = 0.04  # of an index's lists
_DEEPEST_INDEXED = 400  # past this many results, a scan is as quick


class Space:
    def __init__(self, folder: Path, name: str, tuning: dict[str, Any] | None = None) -> None:
        self.folder, self.name, self.tuning = folder, name, tuning
        self.vectors: Floats = map_array(folder, name)
        self.lengths: Floats = map_array(folder, f"{name}.lengths")

    @cached_property
    def index(self) -> "Index":
        from taxofit.model.index import Index  # loads FAISS

        return Index(self.folder, self.name)

    @property
    def search_cost(self) -> float:
        """Roughly the bytes that a search reads. A code has a sixteenth of a row's."""
        return self.vectors.nbytes * (max(self.tuning["shares"]) / 16 if self.tuning else 1)

    def directions(self, rows: Ints | slice) -> Floats:
        return self.vectors[rows] / self.lengths[rows, None]

    def cosines(self, direction: Floats, rows: Ints | None = None) -> Floats:
        """Of a unit vector with some rows, or with all."""
        if rows is None:
            return self.vectors @ direction / self.lengths
        if len(rows) > 4096:
            return np.concatenate([self.cosines(direction, rows[block]) for block in blocks(len(rows), 4096)])
        return np.vecdot(self.vectors.take(rows, axis=0), direction) / self.lengths.take(rows)

    def probe(self, direction: Floats, k: int) -> tuple[Ints, Floats]:
        """The best rows of a first, narrow search."""
        return self.nearest(direction, max(k, TUNED_K), among=self.index.shortlist(direction, k, PROBE_SHARE))

    def nearest(self, direction: Floats, k: int, exact: bool = False, among: Ints | None = None) -> tuple[Ints, Floats]:
        """The best rows and their cosines. The index only proposes rows: cosines are always exact."""
        if among is None and self.tuning and not exact and k <= _DEEPEST_INDEXED:
            # Close neighbours lie in the nearest lists. The farther they are, the more lists must be searched.
            rows, scores = self.probe(direction, k)
            share = self.tuning["shares"][bisect(self.tuning["closeness"], closeness(scores, k))]
            if share == PROBE_SHARE and len(rows) >= k:
                return rows[:k], scores[:k]
            among = self.index.shortlist(direction, k, share if len(rows) >= k else 1)
        scores = self.cosines(direction, among)
        places = top(scores, k)
        return places if among is None else among[places], scores[places]


def closeness(probed: Floats, k: int) -> float:
    """How near a query's neighbourhood is: the cosine at its edge."""
    edge = TUNED_K if k <= 3 * TUNED_K else k
    return float(probed[edge - 1]) if len(probed) >= edge else -1.0


def top(scores: Floats, k: int) -> Ints:
    """The places of the k highest scores, highest first."""
    if len(scores) <= max(k, 512):
        return np.argsort(-scores)[:k]
    places = np.argpartition(scores, -k)[-k:]
    return places[np.argsort(-scores[places])]
