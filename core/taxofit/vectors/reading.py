"""Read a vector file of any supported kind."""

from pathlib import Path

from taxofit.errors import InputError
from taxofit.settings import MIB
from taxofit.unpacking import ZIP, UserFile, peek, unpacked
from taxofit.vectors.binary import binary_rows
from taxofit.vectors.embeddings import Embeddings, collect
from taxofit.vectors.layout import detect_layout, looks_like_vectors
from taxofit.vectors.npz import read_npz


def read_embeddings(
    path: str | Path | UserFile, *, max_words: int | None = None, member: str | None = None
) -> Embeddings:
    """Read GloVe or word2vec text, word2vec binary or npz, plain or in gz, bz2, xz or zip.

    `max_words` keeps the first rows only. `member` names the file to read in a zip that has several.
    """
    if max_words is not None and max_words < 1:
        raise InputError(f"max_words must be 1 or more, not {max_words}.")
    file = UserFile.of(path)
    with unpacked(file, member, looks_like_vectors) as stream:
        head = peek(stream, MIB // 4)
        if head.startswith(ZIP):
            return read_npz(file, stream, max_words)
        layout = detect_layout(file.name, head)
        stream.seek(layout.start)
        if layout.binary:
            rows = binary_rows(file, stream, layout.dimensions)
        else:
            from taxofit.vectors.text import text_rows  # pyarrow is slow to import

            rows = text_rows(file, stream, layout, max_words)
        embeddings = collect(file, rows, layout.dimensions, layout.promised, max_words)
    if layout.titles:
        embeddings.notes.append(f"title lines above the first vector, skipped: {layout.titles}")
    return embeddings
