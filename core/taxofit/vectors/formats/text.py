"""Rows of text: GloVe, word2vec and fastText's .vec."""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from taxofit.errors import LimitError
from taxofit.settings import MIB, Settings
from taxofit.support.arrays import Floats
from taxofit.support.cpus import usable_cpus
from taxofit.support.unpacking import UserFile
from taxofit.vectors.embeddings import UNUSABLE, Block, first_unusable, squared_lengths
from taxofit.vectors.layout import DECIMAL, ROW_NUMBER, Layout, word_first


def text_rows(file: UserFile, stream: IO[bytes], layout: Layout, max_words: int | None) -> Iterator[Block]:
    """Parse blocks of lines on several threads, and yield them in order."""
    threads = min(usable_cpus(), 8)
    pending: deque[Future[Block]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for first_line, lines in _lines(file, stream, layout.first_line):
            if max_words:
                # Lines past the last one wanted must not be able to fail the read.
                filled = np.cumsum([bool(line.strip()) for line in lines])
                lines = lines[: np.searchsorted(filled, max_words) + 1]
                max_words -= min(max_words, int(filled[-1]))
            pending.append(pool.submit(_parse, file, layout, first_line, lines))
            if max_words == 0:
                break
            if len(pending) > threads:
                yield pending.popleft().result()
        for block in pending:
            yield block.result()


def _lines(file: UserFile, stream: IO[bytes], first_line: int) -> Iterator[tuple[int, list[bytes]]]:
    settings = Settings.read()
    limit, size = settings.max_line_bytes, 0
    while block := stream.read(MIB):
        block += stream.readline(limit + 1)
        lines = block.splitlines(keepends=True)
        if max(map(len, lines)) > limit:
            raise LimitError(f"A line of {file.name}", limit, "bytes", "max_line_bytes")
        if (size := size + len(block)) > settings.max_unpacked_bytes:
            raise LimitError(file.name, settings.max_unpacked_bytes, "bytes unpacked", "max_unpacked_bytes")
        yield first_line, lines
        first_line += len(lines)


def _parse(file: UserFile, layout: Layout, first_line: int, lines: list[bytes]) -> Block:
    if layout.word_last:
        lines = [word_first(line, layout.numbered) for line in lines]
    if layout.numbered:
        lines = [re.sub(ROW_NUMBER, b"", line) for line in lines]
    words, vectors = _words_and_numbers(file, layout, first_line, lines)
    return Block(list(map(_unquoted, words)) if layout.quoted else words, vectors)


def _words_and_numbers(file: UserFile, layout: Layout, first_line: int, lines: list[bytes]) -> Block:
    """Nearly every file has a word, then numbers, with single spaces. Only other lines need care."""
    parts = [line.rstrip().partition(b" ") for line in lines]
    if (vectors := _to_floats([numbers for _, _, numbers in parts], layout.dimensions)) is not None:
        return Block([word for word, _, _ in parts], vectors)
    rows = {
        number: _split(file, layout, number, line)
        for number, line in enumerate(lines, first_line)
        if line.strip(b" \t\r\n" + layout.separator)
    }
    vectors = _to_floats([numbers for _, numbers in rows.values()], layout.dimensions)
    if vectors is None:
        number = next(n for n, (_, numbers) in rows.items() if _to_floats([numbers], layout.dimensions) is None)
        raise file.error(number, f"expected {layout.dimensions} numbers, but one is missing, or {UNUSABLE}")
    return Block([word for word, _ in rows.values()], vectors)


def _to_floats(rows: list[bytes], dimensions: int) -> Floats | None:
    """The numbers, or None if a row is not `dimensions` usable numbers."""
    fields = pc.split_pattern(pa.array(rows, pa.binary()), " ")
    if (np.diff(fields.offsets) != dimensions).any():
        return None
    try:
        vectors: Floats = fields.values.cast(pa.float32()).to_numpy().reshape(-1, dimensions)
    except pa.ArrowInvalid:
        return None
    return vectors if first_unusable(squared_lengths(vectors)) is None else None


def _split(file: UserFile, layout: Layout, number: int, line: bytes) -> tuple[bytes, bytes]:
    """The last fields are the numbers. What stands before them is the word, spaces and all."""
    spaced = line.replace(layout.separator, b" ")
    word, *numbers = spaced.rsplit(None, layout.dimensions)
    if len(numbers) == layout.dimensions - 1 and line[:1].isspace():
        word, numbers = b"", [word, *numbers]
    if len(numbers) < layout.dimensions:
        cut = "" if line.endswith((b"\n", b"\r")) else " The file is truncated; copy or download it again."
        raise file.error(number, f"found {len(numbers)} numbers where {layout.dimensions} are expected.{cut}")
    if len(word.split()) > 1 and DECIMAL.search(word):
        raise file.error(
            number, f"found more than {layout.dimensions} numbers. If one belongs to the word, join it with `_`."
        )
    word = line[: len(word)].strip()
    if layout.separator != b" " and len(word) > 2 and word.startswith(b'"') and word.endswith(b'"'):
        word = word if layout.quoted else _unquoted(word)
    elif layout.separator != b" " and (layout.separator in word or word.endswith(b'"')) and len(word) > 1:
        raise file.error(number, f"expected one word and {layout.dimensions} numbers. Look for a stray separator.")
    return word, b" ".join(numbers).replace(b",", b".").replace(b'"', b"")


def _unquoted(word: bytes) -> bytes:
    """R escapes a quotation mark with a backslash, and a spreadsheet doubles it."""
    return re.sub(rb'[\\"]"', b'"', word[1:-1]) if len(word) > 2 and word[:1] == word[-1:] == b'"' else word
