"""Work out from its first bytes how a vector file is laid out."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from dataclasses import dataclass, replace
from itertools import takewhile

from taxofit.errors import InputError

_NUMBER = re.compile(rb"(?i)[-+]?(\d+[.,]?\d*(e[-+]?\d+)?|[.,]\d+(e[-+]?\d+)?|nan|inf(inity)?)")
_HEADER = re.compile(rb"\s*(\d{1,18})[ \t,;]+(\d{1,18})[\s,;]*")
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")
DECIMAL = re.compile(rb"(^|[\s,;])[-+]?\d*[.,]\d+([eE][-+]?\d+)?$")
ROW_NUMBER = rb'^"?\d+"?[ \t,;]'
_TEXT_AFTER_NUMBERS = re.compile(rb'([\t ,;]-?\d{1,9}[.,]\d[-\de]{0,30}){2}[\t ,;]"?[^\W\d]')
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
    numbered: bool = False  # each row starts with its number, as pandas and R write it
    word_last: bool = False  # as in a data frame that was given its words after its numbers
    quoted: bool = False  # every word is in quotation marks, as R writes it


def _numbers(line: bytes, separator: bytes) -> list[bytes]:
    """The numbers that end a line, last first. The first field is the word, whatever it looks like."""
    fields = [field.strip(b'"') for field in line.replace(separator, b" ").split()]
    return list(takewhile(_NUMBER.fullmatch, reversed(fields if line.startswith(separator) else fields[1:])))


def _usual_width(lines: list[bytes], separator: bytes) -> int:
    widths = Counter(width for line in lines if (width := len(_numbers(line, separator))))
    return widths.most_common(1)[0][0] if widths else 0


def _is_title(line: bytes, separator: bytes, dimensions: int, has_decimals: bool) -> bool:
    """A line of prose or of column names, which may be 0, 1, 2 and so on."""
    numbers = _numbers(line, separator)[::-1]
    if (separator != b" " or has_decimals) and numbers == [b"%d" % column for column in range(dimensions)]:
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
    if dimensions < 2 and (layout := _with_word_last(name, lines, start)):
        return layout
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
            body = filled[titles:]
            if not _is_title(line, separator, dimensions, bool(DECIMAL.search(body[-1].strip()))):
                layout = Layout(dimensions, start, number, separator=separator, titles=titles)
                return _with_habits(layout, body)
            titles += 1
        start += len(line)
    if any(map(_TEXT_AFTER_NUMBERS.search, filled)):
        raise InputError(f"{name} has text after its numbers. Keep one column of words, and remove the others.")
    raise InputError(
        f"{name}, line 1: expected a word and its numbers, found {filled[0][:40].strip()!r}. "
        "Give GloVe or word2vec text, word2vec binary, or an npz file."
    )


def word_first(line: bytes, numbered: bool) -> bytes:
    """Move the last field of a line to its start, or to just after its row number."""
    pattern = rb'^((?:"?\d*"?[\t,;])%s)(.*?)([\t,;])("(?:[^"]|"")*"|[^\t,;\r\n]*)(\s*)$' % (b"" if numbered else b"{0}")
    return re.sub(pattern, rb"\1\4\3\2\5", line)


def _with_word_last(name: str, lines: list[bytes], start: int) -> Layout | None:
    body = [line for line in lines[1:_SAMPLE_LINES] if line.strip()]
    if not body or not all(re.match(rb'"?-?\d[^\t;]*[\t,;]"?-?\d', line) for line in body):
        return None
    numbered = bool(re.match(rb'("")?[\t,;]', lines[0]))  # the column of row numbers has no heading
    turned = [word_first(line, numbered) for line in lines[:_SAMPLE_LINES]]
    if not DECIMAL.search(turned[-1].strip()) or turned == lines[:_SAMPLE_LINES]:
        return None
    layout = detect_layout(name, b"".join(turned))
    return replace(layout, start=start + layout.start, word_last=True, numbered=numbered)


def _with_habits(layout: Layout, lines: list[bytes]) -> Layout:
    words = [line.replace(layout.separator, b" ").rsplit(None, layout.dimensions)[0] for line in lines]
    numbered = len(words) > 1 and all(re.match(ROW_NUMBER + rb"\S", word) for word in words)
    words = [re.sub(ROW_NUMBER, b"", word) for word in words] if numbered else words
    quoted = all(re.fullmatch(rb'".+"', word.strip()) for word in words)
    return replace(layout, numbered=numbered, quoted=quoted)


def looks_like_vectors(head: bytes) -> bool:
    try:
        detect_layout("", head)
    except InputError:
        return False
    return True
