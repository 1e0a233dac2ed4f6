"""One matrix of a model, and the search for the rows nearest to a direction."""

import logging
import sys
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from taxofit.support import cancellation
from taxofit.support.array_files import map_array
from taxofit.support.arrays import Floats, Ints, blocks

if TYPE_CHECKING:
    from taxofit.search.index import Index

_SPARE = 3  # results beyond k, to stand in for the words of the question
TUNED_K = 10 + _SPARE
_DEEPEST_INDEXED = 400  # past this many results, a scan is as quick
_ROWS_IN_CACHE = 256
_QUERIES_AT_ONCE = 256

log = logging.getLogger(__name__)


class Nearest(NamedTuple):
    rows: Ints  # best first
    cosines: Floats


class Space:
    def __init__(self, folder: Path, name: str, tuning: dict[str, Any] | None = None) -> None:
        self.folder, self.name, self.tuning = folder, name, tuning
        self.vectors: Floats = map_array(folder, name)
        self.lengths: Floats = map_array(folder, f"{name}.lengths")

    @cached_property
    def index(self) -> "Index":
        from taxofit.search.index import Index  # loads FAISS

        return Index(self.folder, self.name)

    @cached_property
    def is_indexed(self) -> bool:
        """An index that this machine's FAISS cannot read is passed over, since a scan gives the same answers."""
        # On macOS, FAISS and torch each bring an OpenMP runtime, and the two crash in one process.
        if not self.tuning or (sys.platform == "darwin" and "torch" in sys.modules):
            return False
        try:
            self.index.check(self.directions)
        except Exception as error:  # FAISS has no errors of its own
            log.warning("The %s index of %s cannot be read, so searches scan: %r", self.name, self.folder.name, error)
            return False
        return True

    @property
    def search_cost(self) -> float:
        """Roughly the bytes that a search reads. A code has a twentieth of a row's."""
        return self.vectors.nbytes * (max(self.tuning["shares"]) / 20 if self.tuning and self.is_indexed else 1)

    def directions(self, rows: Ints | slice) -> Floats:
        return self.vectors[rows] / self.lengths[rows][..., None]

    def cosines(self, direction: Floats, rows: Ints | None = None) -> Floats:
        """Of a unit vector with some rows, or with all."""
        if rows is None:
            return self.vectors @ direction / self.lengths
        if len(rows) > _ROWS_IN_CACHE:
            if len(rows) > len(self.vectors) / 4:  # reading every row in order is then the quicker
                return self.cosines(direction).take(rows)
            return np.concatenate([self.cosines(direction, rows[block]) for block in blocks(len(rows), _ROWS_IN_CACHE)])
        return np.vecdot(self.vectors.take(rows, axis=0), direction) / self.lengths.take(rows)

    def nearest(self, direction: Floats, k: int, exact: bool = False, among: Ints | None = None) -> Nearest:
        """The best rows and their cosines. The index only proposes rows: cosines are always exact."""
        rows, scores = next(self.rankings(direction, k, exact, among))
        return Nearest(rows[:k], scores[:k])

    def rankings(self, direction: Floats, k: int, exact: bool, among: Ints | None) -> Iterator[Nearest]:
        """Ever more of the best rows, for a caller that drops some and needs k of the rest."""
        cancellation.check()
        wanted = k + _SPARE
        while among is None and not exact and (rows := self._shortlist(direction, wanted)) is not None:
            yield _best(self.cosines(direction, rows), 2 * wanted, rows)
            wanted *= 4
        yield from _ever_more(self.cosines(direction, among), 2 * wanted, among)

    def rankings_of_each(self, rows: Ints, k: int) -> Iterator[Iterator[Nearest]]:
        """`rankings` for each of these rows in turn, among them."""
        if len(rows) == len(self.vectors) and self.is_indexed:
            yield from (self.rankings(self.directions(row), k, False, None) for row in rows)
            return
        for block in blocks(len(rows), _QUERIES_AT_ONCE):
            queries = self.directions(rows[block])
            cosines = np.hstack([queries @ self.directions(rows[some]).T for some in blocks(len(rows), 1024)])
            yield from (_ever_more(line, 2 * (k + _SPARE), rows) for line in cosines)

    def _shortlist(self, direction: Floats, k: int) -> Ints | None:
        """Rows that likely include the k nearest, or None if all must be scanned."""
        if not self.tuning or k > _DEEPEST_INDEXED or not self.is_indexed:
            return None
        probe = self.index.probe(direction)
        band = bisect(self.tuning["focus"], probe.focus)
        share = self.tuning["shares"][band] * max(k / TUNED_K, 1) ** 0.5
        rows, lags = self.index.shortlist(direction, probe, k, share)
        rows = rows[lags <= self.tuning["margins"][band]]
        return rows if len(rows) >= k else None


def _ever_more(scores: Floats, count: int, rows: Ints | None) -> Iterator[Nearest]:
    while count < len(scores):
        yield _best(scores, count, rows)
        count *= 4
    yield _best(scores, len(scores), rows)


def _best(scores: Floats, count: int, rows: Ints | None) -> Nearest:
    places = top(scores, count)
    return Nearest(places if rows is None else rows.take(places), scores.take(places))


def top(scores: Floats, k: int) -> Ints:
    """The places of the k highest scores, highest first."""
    if len(scores) <= max(k, 256):
        return np.argsort(-scores)[:k]
    places = np.argpartition(scores, -k)[-k:]
    return places[np.argsort(-scores[places])]
