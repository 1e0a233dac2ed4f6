"""Build a space's index. Jobs run this module as a process of its own, since FAISS and torch can clash in one."""

import json
import sys
from pathlib import Path

import faiss
import numpy as np

from taxofit.search.index import BLOCK, LANES
from taxofit.search.index_tuning import tune
from taxofit.search.space import Space
from taxofit.support.array_files import save_arrays
from taxofit.support.arrays import Floats, Ints, blocks, lengths

_MOST_LISTS = 768  # so that building grows no faster than the vocabulary
_WORDS_PER_LIST = 256
_CODEBOOK_SAMPLE = 2000
# Codes shrink an offset, and so underrate most the words that are far from their centroid.
# The last code gives this much of the squared offset back, which halves the shortlist that is needed.
_ALLOWANCE = 0.06


def _centroids(sample: Floats, count: int) -> Floats:
    """Clusters by angle, which prune better, each as long as its members reach along it."""
    clusters = faiss.Kmeans(sample.shape[1], count, niter=5, spherical=True, min_points_per_centroid=1)
    clusters.train(sample)
    cosines, nearest = clusters.assign(sample)
    reach = np.bincount(nearest, cosines, count) / np.bincount(nearest, minlength=count).clip(1)
    return clusters.centroids * reach[:, None].astype(np.float32)


def _nearest_centroids(space: Space, centroids: Floats) -> Ints:
    nearest, half_squares = np.empty(len(space.vectors), np.int16), lengths(centroids) ** 2 / 2
    for block in blocks(len(nearest), 512):
        closeness = space.directions(block) @ centroids.T
        closeness -= half_squares
        nearest[block] = closeness.argmax(axis=1)
    return nearest


def build_index(space: Space) -> Ints:
    """Write the index beside the space's matrix. Returns each row's list."""
    (size, dimensions), random = space.vectors.shape, np.random.default_rng(0)
    count = min(size // _WORDS_PER_LIST, _MOST_LISTS) // LANES[-1] * LANES[-1]
    sample = random.choice(size, 32 * count, replace=False).astype(np.int64)
    centroids = _centroids(space.directions(sample), count)
    list_of = _nearest_centroids(space, centroids)
    code_width = min(max(dimensions // 100, 1), 4)  # with few dimensions, each needs a code of its own
    codes = -(-dimensions // code_width) + 1
    codes += codes % 2  # two to a byte

    def offsets(rows: Ints) -> Floats:
        table = np.zeros((len(rows), codes * code_width), np.float32)
        np.subtract(space.directions(rows), centroids[list_of[rows]], out=table[:, :dimensions])
        table[:, -1] = _ALLOWANCE * np.vecdot(table, table)
        return table

    coder = faiss.IndexPQFastScan(codes * code_width, codes, 4, faiss.METRIC_INNER_PRODUCT)
    coder.pq.cp.niter = 6
    coder.train(offsets(sample[:_CODEBOOK_SAMPLE]))
    sizes = np.bincount(list_of, minlength=count)
    with (space.folder / f"{space.name}.lists").open("wb") as stream:
        for rows in np.split(np.argsort(list_of, kind="stable"), np.cumsum(sizes)[:-1]):
            for block in blocks(len(rows), 32 * BLOCK):
                coder.reset()
                coder.add(offsets(rows[block]))
                stream.write(faiss.AlignedTable_to_array(coder.codes).data)
            stream.write(np.pad(rows.astype("<i8"), (0, -len(rows) % BLOCK)).data)
    codebook = faiss.vector_to_array(coder.pq.centroids).reshape(codes, -1, code_width)
    save_arrays(space.folder, f"{space.name}.index", {"centroids": centroids, "codebook": codebook, "sizes": sizes})
    return list_of


def main(folder: str, name: str) -> None:
    space = Space(Path(folder), name)
    print(json.dumps(tune(space, build_index(space))))


if __name__ == "__main__":
    main(*sys.argv[1:])
