"""Lexicons as tables: one pair to a row, or a word and a column for each relation."""

import re
from collections.abc import Iterator

import numpy as np

from taxofit.errors import InputError
from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.formats.columns import Table, find_table, named_roles, relation_columns, stated_table
from taxofit.lexicon.formats.plain import OTHER_COMMAS, are_terms, flat_lexicon, relation_of
from taxofit.lexicon.formats.review_table import is_review_header, unmarked
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.rules import Rule, make_rule, relation_in_name
from taxofit.support.delimited import Row, delimiter_of, read_rows, to_number

_LINE_BREAK = "\N{SYMBOL FOR NEWLINE}"  # stands for one within a cell
_BETWEEN_ITEMS = re.compile(rf"[;|\uff1b\u061b{OTHER_COMMAS}{_LINE_BREAK}]| / |(?:(?<!\d),|,(?!\d))(?![^(),]*\))")
_MOST_SPARE_COLUMNS = 2
_NOTHING = re.compile(r"(?i)[-\u2013\u2014]*|n/a|#n/a|\[\]")


def _rows(source: LexiconText, text: str) -> list[Row]:
    if delimiter_of(text) in ", " and re.search(f"[{OTHER_COMMAS}]", text):
        lines = text.split("\n")
        text = "\n".join(line if "," in line else re.sub(f"[{OTHER_COMMAS}]", ",", line) for line in lines)
    return read_rows(source.file, text, _LINE_BREAK)


def _table(source: LexiconText, rows: list[Row]) -> Table | None:
    relation = source.stated.relation or relation_in_name(source.file.name)
    if source.stated.columns:
        return stated_table(rows, source.stated.columns, relation)
    return find_table(rows, relation) if rows else None


def recognises(source: LexiconText) -> bool:
    if re.search(r'(?m)^[^#\n\t"]*=>', source.head):
        return False
    # Without its quotation marks, a table that leaves one open is still known, and its reader can name the line.
    text = re.sub(r'"[^"\n]*"|"', lambda found: found[0] if len(found[0]) > 1 else "'", "\n".join(source.sample))
    try:
        table = _table(source, _rows(source, text))
    except InputError:
        return False
    if table is None:
        return False
    if not table.header:
        return "relation" in table.roles.values() or are_terms([row.cells[:2] for row in table.body])
    # Where spaces part the cells, a line of prose could pass for a header.
    widest = max(map(len, [table.header, *(row.cells for row in table.body)]))
    return delimiter_of(text) != " " or widest == len(table.header) <= len(table.roles) + _MOST_SPARE_COLUMNS


def read(source: LexiconText) -> Lexicon:
    file, rows = source.file, _rows(source, source.text)
    table = _table(source, rows)
    held = set(table.roles.values()) if table else set()
    if not table or "word" not in held or not ("other" in held or relation_columns(table.roles)):
        start = rows[0].cells[:8] if rows else []
        raise InputError(
            f"{file.name} does not say which columns hold the words: it starts with {start}. "
            "Head them word1, word2 and relation, or state its `columns`."
        )
    read_as = {"relation": relation_of(source)} if "other" in held and "relation" not in held else {}
    reader, rules = _RowReader(table, read_as.get("relation")), list[Rule]()
    for line, cells in table.body:
        try:
            rules += reader.rules(list(map(unmarked, cells)) if reader.is_marked else cells)
        except InputError as error:
            raise file.error(line, str(error)) from None
    skipped = {"titles and repeated headers, skipped": len(rows) - len(table.body) - bool(table.header)}
    lexicon = flat_lexicon(source, rules, read_as | {"columns": named_roles(table)}, skipped)
    if unread := [cell for place, cell in enumerate(table.header) if cell and place not in table.roles]:
        lexicon.notes.append(f"columns that were not read: {', '.join(unread[:20])}")
    return lexicon


class _RowReader:
    def __init__(self, table: Table, relation: str | None) -> None:
        self.is_marked = is_review_header(table.header)
        self._relation, self._related = relation, relation_columns(table.roles)
        self._places = {role: place for place, role in table.roles.items()}
        self._lists = {place for place in self._related if _holds_lists(table, place)}
        self._width = len(table.header)

    def rules(self, row: list[str]) -> Iterator[Rule]:
        cells = {role: _one_line(row[place]) for role, place in self._places.items() if place < len(row)}
        weight = _number(cells.get("weight"), "weight", 1.0, 1000)
        margin = _number(cells.get("margin"), "margin", np.nan, 2)
        relatives = list(self._relatives(row))
        if "other" in self._places:
            relatives.append((cells.get("other", ""), self._relation or cells.get("relation", "")))
        for other, relation in relatives:
            if not (cells.get("word") and other and relation):
                raise InputError(f"a row needs two words and a relation, but has {row[:5]}.")
            yield make_rule(cells["word"], other, relation, weight, margin)

    def _relatives(self, row: list[str]) -> Iterator[tuple[str, str]]:
        related = self._related
        if related and len(row) > self._width > 0:  # a list that ran on into further cells
            if len(set(related.values())) > 1 or self._width - 1 not in related:
                raise InputError(f"{len(row)} cells have {self._width} headings. Put each list in quotation marks.")
            related = related | dict.fromkeys(range(self._width, len(row)), related[self._width - 1])
        for place, relation in related.items():
            cell = row[place] if place < len(row) else ""
            for item in _items(cell) if place in self._lists else [_one_line(cell)]:
                if not _NOTHING.fullmatch(item):
                    yield item, relation


def _one_line(cell: str) -> str:
    return " ".join(cell.replace(_LINE_BREAK, " ").split()) if _LINE_BREAK in cell else cell


def _holds_lists(table: Table, place: int) -> bool:
    """Under a plural heading they are lists. Under another, `Korea, Republic of` may well be one term."""
    if any(re.search(r"(?i)s\b|children|list|[eiы词語]$", heading) for heading in table.header[place : place + 1]):
        return True
    cells = [cell for row in table.body[:200] for cell in row.cells[place : place + 1] if cell]
    is_ranked = table.roles[place] not in ("synonym", "antonym")
    return not is_ranked and 3 * sum(len(_items(cell)) > 1 for cell in cells) >= len(cells)


def _items(cell: str) -> list[str]:
    if cell.startswith(("['", '["')) and cell.endswith("]"):  # as pandas saves a list
        return [single or double for single, double in re.findall("'([^']*)'|\"([^\"]*)\"", cell)]
    return [item.strip() for item in _BETWEEN_ITEMS.split(cell)]


def _number(cell: str | None, name: str, default: float, most: float) -> float:
    if not cell:
        return default
    if (number := to_number(cell)) is None or not 0 <= number <= most:
        raise InputError(f"the {name} {cell!r} is not a number from 0 to {most}.")
    return number
