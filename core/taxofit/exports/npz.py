"""NumPy's archive, with `words` and `vectors` and no pickle."""

from taxofit.errors import InputError
from taxofit.exports.options import Export, Output
from taxofit.exports.selection import Selection
from taxofit.store.data import ModelData
from taxofit.vectors.writing import npy_chunks, zip_chunks

_ALWAYS_FITS, _MOST_PER_DIMENSION, _SLACK = 256, 4, 2**22  # characters


def write(data: ModelData, export: Export) -> Output:
    selection = Selection.of(data, export)
    longest = max(max(map(len, block)) for block in selection.words())
    # npz gives every word the room of the longest.
    if longest > _ALWAYS_FITS and (longest - _MOST_PER_DIMENSION * selection.shape[1]) * selection.shape[0] > _SLACK:
        raise InputError(
            f"One word has {longest:,} characters, and in npz every word would take as much room. "
            "Use another format, or leave it out with `terms`."
        )
    words = npy_chunks(selection.shape[:1], f"<U{longest}", selection.words())
    vectors = npy_chunks(selection.shape, "<f4", selection.vectors())
    return Output(zip_chunks({"words.npy": words, "vectors.npy": vectors}))
