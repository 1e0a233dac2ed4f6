"""Read benchmarks: the catalogue's, and a user's own rated pairs, labelled pairs or analogies."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import compress, dropwhile, takewhile
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

from taxofit.errors import InputError, UnavailableError
from taxofit.evaluation.text_formats import read_cranfield, read_semantoneg
from taxofit.resources.catalogue import catalogue, fetch
from taxofit.support.delimited import Row, read_rows, to_number
from taxofit.support.text_files import read_text
from taxofit.support.unpacking import UserFile

TextTask = Literal["sentences", "linking", "choice", "retrieval"]
Task = Literal["similarity", "graded entailment", "direction", "detection", "classification", "analogy"] | TextTask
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


class Entry(NamedTuple):
    """A word and its accepted answers, as in BATS."""

    word: str
    answers: list[str]


@dataclass
class Dataset:
    name: str
    task: Task
    pairs: list[tuple[str, str]] = field(default_factory=list)
    gold: list[Any] = field(default_factory=list)  # for a choice, the wrong answers to each pair's first text
    training_size: int = 0  # the first pairs train a classifier; 0 means cross-validation
    categories: dict[str, list[Entry]] = field(default_factory=dict)  # every two entries make a question
    questions: list[tuple[str, str, Entry]] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)  # to search, besides those in the pairs

    def _answer_pairs(self) -> list[tuple[str, str]]:
        entries = [entry for each in self.categories.values() for entry in each] + [q[2] for q in self.questions]
        return [(entry.word, answer) for entry in entries for answer in entry.answers]

    @property
    def is_of_texts(self) -> bool:
        return self.task in get_args(TextTask)

    def test_pairs(self) -> list[tuple[str, str]]:
        return self.pairs[self.training_size :] + self._answer_pairs()

    def words(self) -> list[str]:
        if self.is_of_texts:
            return []
        pairs = [*self.pairs, *self._answer_pairs(), *(question[:2] for question in self.questions)]
        return [word for pair in pairs for word in pair]


def load_benchmarks(names: Sequence[str], given: Mapping[str, Any]) -> tuple[list[Dataset], dict[str, str]]:
    """The datasets, and the reason for each that cannot be had. Downloads time out side by side."""

    def load(name: str) -> Dataset | str:
        try:
            return read_benchmark(given[name]) if name in given else _from_catalogue(name)
        except UnavailableError as error:
            return str(error)

    with ThreadPoolExecutor(max(len(names), 1)) as pool:
        loaded = dict(zip(names, pool.map(load, names), strict=True))
    datasets = [each for each in loaded.values() if isinstance(each, Dataset)]
    if len({dataset.name for dataset in datasets}) < len(datasets):
        raise InputError("Two benchmarks have the same file name, and a report could not tell them apart. Rename one.")
    return datasets, {name: reason for name, reason in loaded.items() if isinstance(reason, str)}


def _fields(path: Path) -> list[list[str]]:
    lines = path.read_text(encoding="utf-8").lower().splitlines()
    return [line.split() for line in lines if line.strip() and not line.startswith(("#", "word1"))]


def _entry(word: str, answers: str) -> Entry:
    return Entry(word, [answer.strip() for answer in answers.split("/") if answer.strip()])


def _from_catalogue(name: str) -> Dataset:
    about, paths = catalogue()["benchmarks"][name], fetch("benchmarks", name)
    task, column = about["task"], about.get("column", 2)
    if task == "sentences" or "language" in about:
        return replace(read_benchmark(UserFile(paths[0], name)), task=task)
    if task == "choice":
        return Dataset(name, task, *read_semantoneg(paths[0]))
    if task == "retrieval":
        pairs, documents = read_cranfield(paths)
        return Dataset(name, task, pairs, documents=documents)
    files = [_fields(path) for path in paths]
    if task == "analogy":
        entries = ([_entry(row[0], "/".join(row[1:])) for row in rows] for rows in files)
        return Dataset(name, task, categories=dict(zip((path.name[:3] for path in paths), entries, strict=True)))
    rows = [row for each in files for row in each]
    if task == "direction":  # BLESS has many relations, and tags each word with its part of speech
        rows = [[row[0][:-2], row[3][:-2], row[2]] for row in rows if row[2] == "hyper"]
    gold = [float(row[column]) if task in ("similarity", "graded entailment") else row[column] for row in rows]
    return Dataset(name, task, [(row[0], row[1]) for row in rows], gold, len(files[0]) if len(files) > 1 else 0)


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
        return Dataset(file.name, "analogy", questions=[(a, b, _entry(c, d)) for a, b, c, d, *_ in table])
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
