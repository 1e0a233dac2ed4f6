"""Rows of word2vec's binary format: a word, a space, float32 numbers, and perhaps a line break."""

from collections.abc import Iterator
from typing import IO

from taxofit.errors import InputError
from taxofit.settings import MIB
from taxofit.unpacking import UserFile
from taxofit.vectors.embeddings import Block

_LONGEST_WORD = 4096


def binary_rows(file: UserFile, stream: IO[bytes], dimensions: int) -> Iterator[Block]:
    width = 4 * dimensions
    data, count = b"", 0
    while block := stream.read(MIB):
        data += block
        view, words, numbers = memoryview(data), [], []
        start, last_space = 0, len(data) - width - 1
        while 0 <= (space := data.find(b" ", start)) <= last_space:
            words.append(data[start:space].lstrip(b"\r\n"))
            start = space + 1 + width
            numbers.append(view[space + 1 : start])
        data = data[start:]
        count += len(words)
        if max(map(len, words), default=0) > _LONGEST_WORD or len(data) > width + _LONGEST_WORD:
            raise InputError(f"{file.name} is damaged near row {count + 1:,}, or is not word2vec binary.")
        yield Block(words, b"".join(numbers))
    if data.strip():
        raise InputError(f"{file.name} is truncated in row {count + 1:,}. Copy or download it again.")
