"""Read a user's own benchmark: rated or labelled pairs, analogies, mentions, or texts to choose or search."""

import re
from collections import Counter
from itertools import compress, dropwhile, takewhile

from taxofit.errors import InputError
from taxofit.evaluation.datasets import Dataset, Entry, Task
from taxofit.support.delimited import Row, read_rows, to_number
from taxofit.support.text_files import read_text
from taxofit.support.unpacking import UserFile

_FEWEST_ROWS = 3
_SENTENCE_SPACES = 2
_ID = re.compile(r"[A-Za-z][\w.+-]*:\S+|\d{8}-[nvar]")  # a prefix and a name, an address, or a synset
_RATING_HEADING = re.compile(r"(?i)^(score|rating|sim(ilarity)?|relatedness|gold|human.*|mean|avg.*|label|relation)$")
_RATING_WORD = re.compile(r"(?i)^(?!.*(sd|std|dev|var))(.*(score|rating|sim|related|gold|mean|average))")
_ROW_NUMBER = re.compile(r"(?i)(.*[ _])?(id|index|no\.?|#|)")
_TEXT_HEADINGS = (
    re.compile(r"(?i)query|question|request|anchor|text|sentence|input"),
    re.compile(r"(?i)document|doc|passage|answer|paraphrase|positive"),
    re.compile(r"(?i)opposite|negative|wrong"),
)
_WORD_HEADING = re.compile(r"(?i)(word|term|w|sentence|text)[ _]?[1-4a-d]|[a-d]")


def read_benchmark(file: UserFile) -> Dataset:
    """Two words or sentences and a rating, two words and a label, an analogy's four words, or a mention and an id."""
    rows = read_rows(file, read_text(file))
    if mentions := _mentions(rows):
        return Dataset(file.name, "linking", mentions)
    rows = _rated_by_heading(file, rows) or rows
    are_sentences = 2 * sum(max(cell.count(" ") for cell in row.cells) >= _SENTENCE_SPACES for row in rows) > len(rows)
    if are_sentences and (unrated := _unrated_texts(file, rows)):
        return unrated
    if not are_sentences:
        rows = [Row(line, [cell.lower() for cell in cells]) for line, cells in rows]
    rows = [row for row in rows if not row.cells[0].startswith(":")]  # word2vec's section headings
    if _mostly_numbers(rows, 0) and not _rating_column(rows):  # the rating comes first
        rows = [Row(line, cells[1:] + cells[:1]) for line, cells in rows]
    elif _mostly_numbers(rows, 0):  # a row number does
        rows = [Row(line, cells[1:] or cells) for line, cells in rows]
    column = _rating_column(rows)
    rows = _body(rows, column)
    if len(rows) < _FEWEST_ROWS:
        raise InputError(f"{file.name} is empty or too short for a benchmark: it needs {_FEWEST_ROWS} rows or more.")
    width = column + 1 if column else 4 if len(rows[0].cells) == 4 else 3
    for line, cells in rows:
        if len(cells) < width or not all(cells[:2]) or (column and to_number(cells[column]) is None):
            expected = "two words and a number" if column else "four words" if width == 4 else "two words and a label"
            raise file.error(line, f"expected {expected}, found {cells[:5]}.")
    table = [row.cells for row in rows]
    if width == 4 and not column:
        return Dataset(file.name, "analogy", questions=[(a, b, Entry.of(c, d)) for a, b, c, d, *_ in table])
    gold = [to_number(cells[column]) if column else cells[2] for cells in table]
    task: Task = "classification" if not column else "sentences" if are_sentences else "similarity"
    return Dataset(file.name, task, [(c[0], c[1]) for c in table], gold)


def _rated_by_heading(file: UserFile, rows: list[Row]) -> list[Row]:
    """Just the two texts and the rating, if a header stands over columns of numbers."""
    width, sample = max((len(row.cells) for row in rows), default=0), rows[:200]
    numeric = [column for column in range(min(width, 100)) if _mostly_numbers(sample, column)]
    for place, (_, header) in enumerate(takewhile(lambda row: not any(map(to_number, row.cells)), rows[:10])):
        if not numeric or len(header) <= max(2, numeric[-1]):
            continue
        texts = [column for column in range(len(header)) if column not in numeric]
        headed = sorted((column for column in texts if _WORD_HEADING.fullmatch(header[column])), key=header.__getitem__)
        texts = (headed if len(headed) > 1 else texts)[:2]
        numeric = [column for column in numeric if not _ROW_NUMBER.fullmatch(header[column])]
        rated = [column for column in numeric if _RATING_HEADING.search(header[column])]
        rated = rated or [column for column in numeric if _RATING_WORD.search(header[column])] or numeric
        if len(rated) > 1:
            names = [header[column] for column in rated]
            raise InputError(f"{file.name} has several columns that could be its rating: {names}. Head one `rating`.")
        if len(texts) == 2 and rated:
            body = [row for row in rows[place + 1 :] if row.cells != header]
            return [Row(line, [cells[at] for at in (*texts, rated[0]) if at < len(cells)]) for line, cells in body]
    return []


def _unrated_texts(file: UserFile, rows: list[Row]) -> Dataset | None:
    """A query and a document that answers it; or a text, its paraphrase, and a text that is none."""
    headed = _by_heading(rows)
    if any(_mostly_numbers(rows, column) for column in range(2 if headed else 0, 6)):  # they are rated
        return None
    rows = headed or rows
    rows = list(dropwhile(lambda row: len(row.cells) < 2, rows))
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0] if len(rows) >= _FEWEST_ROWS else 0
    if width not in (2, 3) or 2 * sum(" " in row.cells[-1] for row in rows) <= len(rows):
        return None
    for line, cells in rows:
        if len(cells) != width or not all(cells):
            raise file.error(line, f"expected {width} texts, found {cells[:5]}.")
    pairs = [(row.cells[0], row.cells[1]) for row in rows]
    return Dataset(file.name, "choice" if width == 3 else "retrieval", pairs, [row.cells[2:] for row in rows])


def _by_heading(rows: list[Row]) -> list[Row]:
    """Just the columns of texts, in their order, if a header names them."""
    for place, (_, header) in enumerate(rows[:10]):
        found = ([at for at, cell in enumerate(header) if heading.fullmatch(cell)] for heading in _TEXT_HEADINGS)
        if len(columns := [some[0] for some in takewhile(bool, found)]) > 1:
            return [Row(line, [cells[at] for at in columns if at < len(cells)]) for line, cells in rows[place + 1 :]]
    return []


def _mentions(rows: list[Row]) -> list[tuple[str, str]]:
    """Each (text, id), if one of the first two columns mostly holds ids and the other does not."""
    ids, texts = ([len(cells) > 1 and bool(_ID.fullmatch(cells[column])) for _, cells in rows] for column in (1, 0))
    for id_column, is_id, other_is_id in (1, ids, texts), (0, texts, ids):
        if 2 * sum(is_id) > len(rows) > 2 * sum(other_is_id):
            return [(cells[1 - id_column], cells[id_column]) for _, cells in compress(rows, is_id)]
    return []


def _mostly_numbers(rows: list[Row], column: int) -> bool:
    return 2 * sum(len(cells) > column and to_number(cells[column]) is not None for _, cells in rows) > len(rows)


def _rating_column(rows: list[Row]) -> int:
    """The first column after the words that mostly holds numbers, or 0."""
    return next((column for column in range(2, 6) if _mostly_numbers(rows, column)), 0)


def _body(rows: list[Row], column: int) -> list[Row]:
    """Skip titles, and a header if there is one. Every later row must be sound."""
    for place, (_, cells) in enumerate(rows[:10]):
        if (
            len(cells) > 2
            and not (column and to_number("".join(cells[column : column + 1])) is not None)
            and (all(map(_WORD_HEADING.fullmatch, cells[:2])) or _RATING_HEADING.search(cells[column or 2]))
        ):
            return rows[place + 1 :]
    return list(dropwhile(lambda row: len(row.cells) < 2, rows))
