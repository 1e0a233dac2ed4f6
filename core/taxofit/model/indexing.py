"""Build a space's index, and tune it until its measured recall meets the target.

Jobs run this module as a process of its own, since FAISS and torch can clash in one.
"""

import json
import sys
from itertools import combinations, product
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from taxofit.arrays import Floats, Ints, blocks, unit
from taxofit.model.index import padded, write_index
from taxofit.model.space import Space

_SHARES = 0.04, 0.08, 0.15, 0.25, 0.4, 0.6, 1.0  # of the lists
_CALL_COST = 0.05  # of a search of them all
_RECALL_TARGET = 0.998  # above the 0.995 that users should see, since a sample is noisy
_MOST_LISTS = 768  # so that building grows no faster than the vocabulary
_K = 11  # ten neighbours, and the word itself
_QUERIES = 600
_MOST_NEIGHBORS = 20


def _centroids(sample: Floats, count: int) -> Any:
    clusters = faiss.Kmeans(sample.shape[1], count, niter=5, spherical=True, min_points_per_centroid=1)
    clusters.train(sample)
    return clusters.index


def build_index(space: Space) -> None:
    size, random = len(space.vectors), np.random.default_rng(0)
    lists = min(int(size**0.5), _MOST_LISTS)
    sample = padded(space.directions(random.choice(size, min(size, 32 * lists), replace=False)))
    width, centroids = sample.shape[1], _centroids(sample, lists)
    codes = width if width < 128 else width // 2  # with few dimensions, each needs a code of its own
    index = faiss.IndexIVFPQFastScan(centroids, width, lists, codes, 4, faiss.METRIC_INNER_PRODUCT)
    index.pq.cp.niter = 6
    index.train(sample[:1500])
    for block in blocks(size, 32_768):
        index.add(padded(space.directions(block)))
    write_index(space.folder, space.name, index)


def _exact_cutoffs(space: Space, queries: Floats) -> Floats:
    """The cosine of each query's k-th nearest row."""
    best = np.full((len(queries), _K), -1, np.float32)
    for block in blocks(len(space.vectors)):
        cosines = queries @ space.directions(block).T
        changed = cosines.max(axis=1) > best.min(axis=1)
        best[changed] = np.partition(np.hstack([best[changed], cosines[changed]]), -_K, axis=1)[:, -_K:]
    return best.min(axis=1)


def tune(space: Space) -> dict[str, Any] | None:
    """The cheapest setting that finds enough of the true neighbours, or None if only a scan does."""
    random = np.random.default_rng(1)
    a, b, c = (space.directions(random.integers(len(space.vectors), size=_QUERIES)) for _ in range(3))
    queries = np.vstack([a, unit(b - a + c)[: _QUERIES // 4]])
    cutoffs = _exact_cutoffs(space, queries) - 1e-5
    found, recalls = np.zeros(len(queries)), {}
    for share in _SHARES:
        for place in np.flatnonzero(found < 1):  # searching further does not lose what was found
            scores = space.cosines(queries[place], space.index.shortlist(queries[place], _K, share))
            found[place] = min((scores >= cutoffs[place]).sum() / _K, 1)
        recalls[share] = found.copy()

    settings = []
    for (narrow, wide), close in product(combinations(_SHARES, 2), np.quantile(cutoffs, np.linspace(0, 1, 21))):
        widened = cutoffs < close
        found = np.where(widened, recalls[wide], recalls[narrow])
        if (recall := min(found[:_QUERIES].mean(), found[_QUERIES:].mean())) >= _RECALL_TARGET:
            setting = {"narrow": narrow, "wide": wide, "close": float(close), "recall": round(float(recall), 4)}
            settings.append((narrow + widened.mean() * (wide + _CALL_COST), setting))
    return min(settings, key=lambda priced: priced[0])[1] if settings else None


def close_pairs(vectors: Floats, rows: Ints, least_cosine: float) -> Ints:
    """Pairs of any word and one of `rows` that are at least this close, found without a full matrix."""
    targets = unit(vectors[rows])
    width = targets.shape[1]
    index = faiss.IndexFlatIP(width)
    if len(rows) > 2000:
        centroids = _centroids(targets, int(len(rows) ** 0.5))
        index = faiss.IndexIVFFlat(centroids, width, centroids.ntotal, faiss.METRIC_INNER_PRODUCT)
        index.nprobe = 4
    index.add(targets)
    pairs = []
    for block in blocks(len(vectors)):
        cosines, places = index.search(unit(vectors[block]), _MOST_NEIGHBORS)
        word, rank = np.nonzero(cosines >= least_cosine)
        pairs.append(np.column_stack([block.start + word, rows[places[word, rank]]]))
    return np.concatenate(pairs)


def main(folder: str, name: str) -> None:
    space = Space(Path(folder), name)
    build_index(space)
    print(json.dumps(tune(space)))


if __name__ == "__main__":
    main(*sys.argv[1:])
