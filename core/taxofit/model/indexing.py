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
from taxofit.model.space import PROBE_SHARE, TUNED_K, Space, closeness

_SHARES = np.array([PROBE_SHARE, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.75, 1])  # of the lists
_BANDS = 5  # of closeness, each with a share of its own
_RECALL_TARGET = 0.998  # above the 0.995 that users should see, since a sample is noisy
_MOST_LISTS = 768  # so that building grows no faster than the vocabulary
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
    best = np.full((len(queries), TUNED_K), -1, np.float32)
    for block in blocks(len(space.vectors)):
        cosines = queries @ space.directions(block).T
        changed = cosines.max(axis=1) > best.min(axis=1)
        best[changed] = np.partition(np.hstack([best[changed], cosines[changed]]), -TUNED_K, axis=1)[:, -TUNED_K:]
    return best.min(axis=1)


def tune(space: Space) -> dict[str, Any] | None:
    """The cheapest setting that finds enough of the true neighbours, or None if only a scan does."""
    random = np.random.default_rng(1)
    a, b, c = (space.directions(random.integers(len(space.vectors), size=_QUERIES)) for _ in range(3))
    queries = np.vstack([a, unit(b - a + c)[: _QUERIES // 4]])
    cutoffs = _exact_cutoffs(space, queries) - 1e-5
    found, misses = np.zeros(len(queries)), np.empty((len(queries), len(_SHARES)))
    for column, share in enumerate(_SHARES):
        for place in np.flatnonzero(found < 1):  # searching further does not lose what was found
            scores = space.cosines(queries[place], space.index.shortlist(queries[place], TUNED_K, share))
            found[place] = min((scores >= cutoffs[place]).sum() / TUNED_K, 1)
        misses[:, column] = 1 - found

    near = np.array([closeness(space.probe(query, TUNED_K)[1], TUNED_K) for query in queries])
    edges = np.quantile(near, np.arange(1, _BANDS) / _BANDS)
    bands = np.searchsorted(edges, near, "right")
    miss_rates = np.array([misses[bands == band].sum(axis=0) for band in range(_BANDS)]) * _BANDS / len(queries)
    # Raise the price of a miss until there are few enough. No band searches less than a closer one.
    for price in np.geomspace(1, 1e5, 60):
        choices = np.maximum.accumulate((_SHARES + price * miss_rates).argmin(axis=1)[::-1])[::-1]
        missed = misses[np.arange(len(queries)), choices[bands]]
        if (recall := 1 - max(missed[:_QUERIES].mean(), missed[_QUERIES:].mean())) >= _RECALL_TARGET:
            return {"closeness": edges.tolist(), "shares": _SHARES[choices].tolist(), "recall": round(float(recall), 4)}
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
