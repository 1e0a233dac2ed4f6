"""Build a space's index, and tune it until its measured recall meets the target.

Jobs run this module as a process of its own, since FAISS and torch can clash in one.
"""

import json
import sys
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from taxofit.arrays import Floats, Ints, blocks, unit
from taxofit.model.index import padded, write_index
from taxofit.model.space import Space

_RECALL_TARGET = 0.997  # above the 0.995 that users should see, since a sample is noisy
_K = 11  # ten neighbours, and the word itself
_QUERIES = 400
_MOST_NEIGHBORS = 20


def _centroids(sample: Floats, count: int) -> Any:
    clusters = faiss.Kmeans(sample.shape[1], count, niter=5, spherical=True, min_points_per_centroid=1)
    clusters.train(sample)
    return clusters.index


def build_index(space: Space) -> None:
    size, random = len(space.vectors), np.random.default_rng(0)
    lists = int(size**0.5)
    sample = padded(space.directions(random.choice(size, min(size, 32 * lists), replace=False)))
    width, centroids = sample.shape[1], _centroids(sample, lists)
    index = faiss.IndexIVFPQFastScan(centroids, width, lists, width // 2, 4, faiss.METRIC_INNER_PRODUCT)
    index.pq.cp.niter = 6
    index.train(sample[:1500])
    for block in blocks(size, 32_768):
        index.add(padded(space.directions(block)))
    write_index(space.folder, space.name, index)


def _exact_cutoffs(space: Space, queries: Floats) -> Floats:
    """The cosine of each query's k-th nearest row."""
    best = np.full((len(queries), _K), -1, np.float32)
    for block in blocks(len(space.vectors)):
        best = np.partition(np.hstack([best, queries @ space.directions(block).T]), -_K, axis=1)[:, -_K:]
    return best.min(axis=1)


def tune(space: Space) -> dict[str, Any] | None:
    """The cheapest setting that finds enough of the true neighbours, or None if only a scan does."""
    random = np.random.default_rng(1)
    a, b, c = (space.directions(random.integers(len(space.vectors), size=_QUERIES)) for _ in range(3))
    queries = np.vstack([a, unit(b - a + c)[: _QUERIES // 4]])
    cutoffs = _exact_cutoffs(space, queries) - 1e-5
    found = np.zeros(len(queries))
    for share in 0.03, 0.06, 0.1, 0.15, 0.2, 0.27, 0.35, 0.45, 0.6, 0.8, 1.0:
        space.tuning = {"lists": round(share * space.index.lists), "shortlist": round(60 + 500 * share)}
        for place in np.flatnonzero(found < 1):  # searching further does not lose what was found
            found[place] = np.mean(space.nearest(queries[place], _K)[1] >= cutoffs[place])
        if (recall := min(found[:_QUERIES].mean(), found[_QUERIES:].mean())) >= _RECALL_TARGET:
            return space.tuning | {"recall": round(float(recall), 4)}
    return None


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
