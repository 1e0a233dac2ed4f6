"""Work out from its first bytes how a vector file is laid out."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from dataclasses import dataclass
from itertools import takewhile

from taxofit.errors import InputError

_NUMBER = re.compile(rb"(?i)[-+]?(\d+[.,]?\d*(e[-+]?\d+)?|[.,]\d+(e[-+]?\d+)?|nan|inf(inity)?)")
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t,;]+(\d{1,18})[\s,;]*")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")
DECIMAL = re.compile(rb"(^|[\s,;])[-+]?\d*[.,]\d+([eE][-+]?\d+)?$")
_SAMPLE_LINES = 20


@dataclass(frozen=True)
class Layout:
    dimensions: int
    start: int  # the offset of the first row
    first_line: int = 1
    promised: int | None = None  # rows, according to a header
    binary: bool = False
    separator: bytes = b" "
    titles: int = 0


def _numbers(line: bytes, separator: bytes) -> list[bytes]:
    """The numbers that end a line, last first. The first field is the word, whatever it looks like."""
    fields = [field.strip(b'"') for field in line.replace(separator, b" ").split()]
    return list(takewhile(_NUMBER.fullmatch, reversed(fields if line.startswith(separator) else fields[1:])))


def _usual_width(lines: list[bytes], separator: bytes) -> int:
    widths = Counter(width for line in lines if (width := len(_numbers(line, separator))))
    return widths.most_common(1)[0][0] if widths else 0


def _is_title(line: bytes, separator: bytes, dimensions: int) -> bool:
    """A line of prose or of column names, which may be 0, 1, 2 and so on."""
    numbers = _numbers(line, separator)[::-1]
    if separator != b" " and numbers == [b"%d" % column for column in range(dimensions)]:
        return True
    return len(numbers) < max(2, dimensions // 2) and not any(map(DECIMAL.search, line.split()))


def detect_layout(name: str, head: bytes) -> Layout:
    if head.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        raise InputError(f"{name} is UTF-16 text. Save it as UTF-8.")
    start = len(BOM_UTF8) if head.startswith(BOM_UTF8) else 0
    lines = head[start:].splitlines(keepends=True)[: 10 * _SAMPLE_LINES]
    filled = [line for line in lines if line.strip(b" \t\r\n,;")][:_SAMPLE_LINES]
    if not filled:
        raise InputError(f"{name} is empty: it has no vectors.")
    # Decimal commas would pass for separators, so a separator that stands between them goes first.
    separator = next((mark for mark in (b";", b" ", b",") if _usual_width(filled, mark) > 1), b" ")
    dimensions = _usual_width(filled, separator)
    titles = 0
    for number, line in enumerate(lines, 1):
        if header := _HEADER.fullmatch(line):
            start += len(line)
            promised, stated = int(header[1]), int(header[2])
            if not stated:
                raise InputError(f"{name}, line {number}: the header gives vectors of 0 dimensions.")
            binary = dimensions < 2 and bool(_NOT_TEXT.search(head[start:][:4096].decode(errors="replace")))
            return Layout(stated, start, number + 1, promised, binary, separator, titles)
        if line.strip(b" \t\r\n,;"):
            if dimensions < 2:
                break
            if not _is_title(line, separator, dimensions):
                return Layout(dimensions, start, number, separator=separator, titles=titles)
            titles += 1
        start += len(line)
    raise InputError(
        f"{name}, line 1: expected a word and its numbers, found {filled[0][:40].strip()!r}. "
        "Give GloVe or word2vec text, word2vec binary, or an npz file."
    )


def looks_like_vectors(head: bytes) -> bool:
    try:
        detect_layout("", head)
    except InputError:
        return False
    return True
