"""Rows of a table as spreadsheets save it or people type it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from taxofit.errors import InputError
from taxofit.support.text_files import read_text
from taxofit.support.unpacking import UserFile

_SAMPLE = 200
_TITLE_ROWS = 3
_SPACED = re.compile(r'"([^"\s](?:[^"]*[^"\s])?)"(?!\S)|(\S+)')


class Row(NamedTuple):
    line: int
    cells: list[str]


def delimiter_of(text: str) -> str:
    """The mark that most lines have, or a space if there is none. A tab or a semicolon beats a comma."""
    if hint := re.match(r'"?sep=(.)', text):
        return hint[1]
    lines = [re.sub(r'(?<![^\s,;|])"[^"]*"(?![^\s,;|])', "x", line) for line in first_lines(text, _SAMPLE)]
    shares = Counter({mark: sum(mark in line.strip(" ") for line in lines) for mark in "\t;|,"})
    mark, count = shares.most_common(1)[0]
    # A lone word says nothing against a mark.
    return mark if count and 2 * count >= sum(mark in line or " " in line.strip() for line in lines) else " "


def first_lines(text: str, count: int) -> list[str]:
    """Those that are neither empty nor comments."""
    lines = (found[0] for found in re.finditer(r".+", text))
    return list(islice((line for line in lines if line.strip() and not is_comment(line)), count))


def is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def read_rows(file: UserFile, text: str, line_break: str = " ") -> list[Row]:
    """The rows that hold anything, with cells trimmed, and no empty columns at either side."""
    rows, delimiter = [], delimiter_of(text)
    for line, raw in _spaced_rows(text) if delimiter == " " else _delimited_rows(file, text, delimiter):
        cells = [" ".join((cell.strip().replace("\n", line_break)).split()) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not is_comment(cells[0]) and not cells[0].startswith("sep="):
            rows.append(Row(line, cells))
    margin = min((next(place for place, cell in enumerate(row.cells) if cell) for row in rows), default=0)
    return [Row(row.line, row.cells[margin:]) for row in rows] if margin else rows


def _spaced_rows(text: str) -> Iterator[Row]:
    """Quotation marks join the words between them. One that is alone is a word."""
    for number, line in enumerate(text.split("\n"), 1):
        yield Row(number, [quoted or bare for quoted, bare in _SPACED.findall(line)] if '"' in line else line.split())


def _delimited_rows(file: UserFile, text: str, delimiter: str) -> Iterator[Row]:
    if delimiter == "\t":  # programs that write tabs seldom quote
        text = re.sub(r'(?<![^\t\n])"(?![^\t\n])', '""""', text)
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any("\n" in cell and cell.count(delimiter) > 1 for cell in cells[:3]):
                raise file.error(line, 'a quotation mark is not closed. Close it, or write it as "".')
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise file.error(line, f"{error}. Look for a quotation mark that is not closed.") from None


def to_number(cell: str) -> float | None:
    """A finite number with a decimal point or comma. `nan` and `inf` are words."""
    if re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", cell := cell.replace("\N{MINUS SIGN}", "-")):
        return float(cell.replace(",", "."))
    return None


def read_terms(file: UserFile) -> list[str]:
    """One term to a line. What follows a tab, such as a count, is ignored."""
    terms = (line.partition("\t")[0].strip() for line in read_text(file).split("\n"))
    return [term for term in terms if term]


def inert(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    return f"'{cell}" if re.match(r"\s*[=+\-@]", cell) and not re.fullmatch(r"-[\d.]+", cell) else cell


def read_column(file: UserFile, heading: re.Pattern[str], required: bool = False) -> list[str]:
    """The cells under a heading. A file with no such heading has one to a line, unless it is plainly a table."""
    text = read_text(file)
    lines = [line.strip(" ") for line in text.split("\n") if line.strip(" \t,;")]
    if not lines:
        raise InputError(f"{file.name} is empty.")
    delimiter = delimiter_of(text)
    # Texts have commas of their own, so it is a table only if its lines agree on the number of cells.
    widths = Counter(len(cells) for cells in csv.reader(lines[:_SAMPLE], delimiter=delimiter))
    width, count = widths.most_common(1)[0]
    is_table = delimiter != " " and width > 1 and count > max(1, 0.9 * widths.total() - _TITLE_ROWS)
    rows = [row.cells for row in read_rows(file, text)] if is_table else [[_unquoted(line)] for line in lines]
    for place, cells in enumerate(rows[: _TITLE_ROWS + 1]):
        if columns := [column for column, cell in enumerate(cells) if heading.fullmatch(cell)]:
            return [row[columns[0]] for row in rows[place + 1 :] if any(row[columns[0] : columns[0] + 1])]
    if required or is_table:
        raise InputError(
            f"{file.name} does not say which column to read: its first row is {rows[0][:6]}. "
            "Name a heading with --column, head the column `text`, or give one text to a line in quotation marks."
        )
    return [cells[0] for cells in rows]


def _unquoted(line: str) -> str:
    """A spreadsheet quotes a lone cell that has a comma."""
    return line[1:-1].replace('""', '"') if len(line) > 2 and line[0] == line[-1] == '"' else line
