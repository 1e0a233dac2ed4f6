"""Read a vector file of any supported kind, told apart by content."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

from taxofit.errors import InputError, checks_arguments
from taxofit.settings import MIB
from taxofit.support.unpacking import UserFile, is_workbook, peek, unpacked
from taxofit.vectors.embeddings import Embeddings
from taxofit.vectors.formats import npz, word2vec
from taxofit.vectors.layout import looks_like_vectors


class VectorFormat(NamedTuple):
    recognises: Callable[[bytes], bool]  # by the file's first bytes
    read: Callable[[UserFile, IO[bytes], int | None], Embeddings]


# The first that recognises a file reads it. The last takes any, so that it can name the line that is wrong.
FORMATS = {"npz": VectorFormat(npz.recognises, npz.read), "word2vec": VectorFormat(lambda head: True, word2vec.read)}


@checks_arguments
def read_embeddings(
    path: str | Path | UserFile, *, max_words: int | None = None, member: str | None = None
) -> Embeddings:
    """Read GloVe or word2vec text, word2vec binary or npz.

    Args:
        path: The file, which may be in gz, bz2, xz or zip.
        max_words: Keep only this many first rows.
        member: The file to read in a zip that has several.

    Returns:
        The `words`, their float32 `vectors`, and `notes` on what was mended or dropped.
    """
    if max_words is not None and not (isinstance(max_words, int) and max_words >= 1):
        raise InputError(f"max_words must be 1 or more, not {max_words!r}.")
    file = UserFile.of(path)
    with unpacked(file, member, looks_like_vectors) as stream:
        if is_workbook(stream):
            raise InputError(f"{file.name} is an Excel workbook. Save its vectors as CSV.")
        head = peek(stream, MIB // 4)
        return next(format for format in FORMATS.values() if format.recognises(head)).read(file, stream, max_words)
