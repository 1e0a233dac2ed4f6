"""The four arguments of TextAttack's `WordEmbedding`, in a zip archive."""

from collections.abc import Iterable, Iterator

import numpy as np
import orjson

from taxofit.constraints.relatives import Relatives
from taxofit.exports.options import Export, Output
from taxofit.exports.selection import BLOCK, Selection
from taxofit.queries.neighbors import first_allowed
from taxofit.search.space import Nearest
from taxofit.store.data import ModelData
from taxofit.support.arrays import Ints, blocks, is_in
from taxofit.vectors.writing import encodable, npy_chunks, zip_chunks

_NEIGHBORS = 50


def write(data: ModelData, export: Export) -> Output:
    selection = Selection.of(data, export, "unit").distinct(_key)
    words = [_key(word) for block in selection.words() for word in block]
    rankings: Iterator[Iterator[Nearest]]
    if export.terms is None and selection.space.is_indexed:
        rankings = (_indexed_rankings(selection, row) for row in selection.rows)
    else:
        rankings = selection.space.rankings_of_each(selection.rows, _NEIGHBORS)
    neighbors = _neighbor_table(data.relatives, selection.rows, rankings)
    members: dict[str, Iterable[bytes]] = {
        "embedding_matrix.npy": npy_chunks(selection.shape, "<f4", selection.vectors()),
        "word2index.json": [orjson.dumps({word: place for place, word in enumerate(words)})],
        "index2word.json": [orjson.dumps(words)],
        "nn_matrix.npy": npy_chunks((len(words), _NEIGHBORS + 1), "<i4", neighbors),
    }
    return Output(zip_chunks(members))


def _key(word: str) -> str:
    """TextAttack looks a word up in lower case, and gives each swap the case of the word that it replaces."""
    return encodable(word.lower())


def _indexed_rankings(selection: Selection, row: Ints) -> Iterator[Nearest]:
    """The index covers the whole space, so it also finds the spellings that are not exported."""
    for rows, cosines in selection.space.rankings(selection.space.directions(row), _NEIGHBORS, False, None):
        exported = is_in(rows, selection.rows)
        yield Nearest(rows[exported], cosines[exported])


def _neighbor_table(relatives: Relatives, rows: Ints, rankings: Iterator[Iterator[Nearest]]) -> Iterator[Ints]:
    for block in blocks(len(rows), BLOCK):
        # With too few words to go round, a row is filled up with the word itself, which swaps nothing.
        table = np.repeat(rows[block, None], _NEIGHBORS + 1, axis=1)
        for line in table:
            near = first_allowed(relatives, line[0], _NEIGHBORS, next(rankings)).rows
            line[1 : len(near) + 1] = near
        yield np.searchsorted(rows, table)
