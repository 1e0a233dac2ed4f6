"""A table of word vectors, and the rules that every file format shares."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from taxofit.errors import InputError, LimitError
from taxofit.settings import Settings
from taxofit.support.arrays import Floats
from taxofit.support.text_files import decode
from taxofit.support.unpacking import UserFile
from taxofit.vectors.layout import DECIMAL

# A float32 sum of squares overflows well before the numbers themselves do.
_LARGEST = 1e15
UNUSABLE = "a number is NaN, infinite or absurdly large. Mend or remove the row."
_LANGUAGE_PREFIX = re.compile(r"/c/[a-z]{2,3}/|[a-z]{2}_")


@dataclass
class Embeddings:
    """A table of word vectors, for `fit`.

    Args:
        words: One for each row. A repeated word keeps its first row.
        vectors: A matrix, which is kept as float32.
        notes: What reading mended or dropped.
        name: What reports call the table.
        prefix: One that was stripped from every word, and that an export can put back.
    """

    words: list[str]
    vectors: Floats
    notes: list[str] = field(default_factory=list)
    name: str = "embeddings"
    prefix: str = ""

    def __post_init__(self) -> None:
        self.vectors = np.ascontiguousarray(self.vectors, np.float32)
        if self.vectors.ndim != 2 or len(self.vectors) != len(self.words) or not self.vectors.size:
            raise InputError(
                f"{self.name} needs one row for each of its {len(self.words):,} words, "
                f"but its vectors have the shape {self.vectors.shape}."
            )
        check_size(self.name, len(self.words), self.vectors.shape[1], Settings.read())
        self.words = list(map(str, self.words))
        squares = squared_lengths(self.vectors)
        if (row := first_unusable(squares)) is not None:
            raise InputError(f"{self.name}, row {row + 1} ({self.words[row]!r}): {UNUSABLE}")
        self._note("all-zero vectors, kept", [self.words[row] for row in np.flatnonzero(squares == 0)])
        self._drop_repeats()

    def _note(self, what: str, words: list[str]) -> None:
        if words and not any(note.startswith(what) for note in self.notes):
            self.notes.append(f"{what}: {len(words):,}, such as {words[0]!r}")

    def _drop_repeats(self) -> None:
        distinct = set(self.words)
        if len(distinct) == len(self.words) and "" not in distinct:
            return
        rows: dict[str, int] = {}
        repeats = [word for row, word in enumerate(self.words) if rows.setdefault(word, row) != row]
        self._note("duplicate words, dropped in favour of their first row", repeats)
        if rows.pop("", None) is not None:
            self.notes.append("rows with no word, dropped")
        if not rows:
            raise InputError(f"{self.name} has numbers but no words. Start each row with its word.")
        self.words, self.vectors = list(rows), self.vectors[list(rows.values())]


class Block(NamedTuple):
    """Consecutive rows of a file: the words, undecoded, and their vectors."""

    words: list[bytes]
    vectors: Floats


def squared_lengths(vectors: Floats) -> Floats:
    with np.errstate(all="ignore"):
        return np.vecdot(vectors, vectors)


def first_unusable(squares: Floats) -> int | None:
    rows = np.flatnonzero(~(squares < _LARGEST**2))
    return int(rows[0]) if len(rows) else None


def check_size(name: str, words: int, dimensions: int, settings: Settings) -> None:
    if dimensions > settings.max_dimensions:
        raise LimitError(name, settings.max_dimensions, "dimensions", "max_dimensions")
    if words > settings.max_words:
        raise LimitError(name, settings.max_words, "words", "max_words", "Set `max_words`")
    if words * dimensions * 4 > settings.max_unpacked_bytes:
        raise LimitError(name, settings.max_unpacked_bytes, "bytes", "max_unpacked_bytes", "Set `max_words`")


def shared_prefix(words: list[str]) -> str:
    """A language tag such as `/c/en/` or `en_`, if every word has the same one."""
    tag = _LANGUAGE_PREFIX.match(words[0]) if len(words) > 1 else None
    return tag[0] if tag and all(word.startswith(tag[0]) for word in words) else ""


def without_prefix(name: str, words: list[str], vectors: Floats, notes: list[str]) -> Embeddings:
    if prefix := shared_prefix(words):
        words = [word[len(prefix) :] for word in words]
        notes.append(f"the prefix {prefix!r} was removed from every word")
    return Embeddings(words, vectors, notes, name, prefix)


def collect(
    file: UserFile, rows: Iterable[Block], dimensions: int, promised: int | None, max_words: int | None
) -> Embeddings:
    """Join a file's blocks. A header's count reserves no more memory than the file's own size."""
    name, settings = file.name, Settings.read()
    expected = min(promised or 0, max_words or settings.max_words + 1)
    check_size(name, expected, dimensions, settings)
    raw_words: list[bytes] = []
    # Room made at once comes in huge pages, which are quicker to fill.
    vectors = np.empty((min(expected, file.path.stat().st_size // (4 * dimensions)), dimensions), np.float32)
    notes = []
    for block in rows:
        raw_words += block.words
        if len(raw_words) > len(vectors):
            vectors.resize((len(raw_words) * 9 // 8, dimensions), refcheck=False)
        vectors[len(raw_words) - len(block.words) : len(raw_words)] = block.vectors
        if max_words and len(raw_words) >= max_words:
            del raw_words[max_words:]
            notes.append(f"reading stopped after the first {max_words:,} words")
            promised = None
            break
        check_size(name, len(raw_words), dimensions, settings)
    if not raw_words:
        raise InputError(f"{name} is empty: it has no vectors{' after its header' if promised else ''}.")
    if promised is not None and promised != len(raw_words):
        mismatch = f"the header promises {promised:,} rows, and {len(raw_words):,} follow"
        if promised > len(raw_words) + 1:
            raise InputError(f"{name} is truncated: {mismatch}. Copy or download it again.")
        notes.append(mismatch)
    words = _decoded(file, raw_words, notes)
    if 2 * sum(bool(DECIMAL.fullmatch(word)) for word in raw_words[:100]) > min(len(words), 100):
        raise InputError(f"{name} has numbers but no words. Start each row with its word.")
    last = len(words) - 1
    if last > 1 and words[last].lower() in ("total", "sum") and np.allclose(vectors[:last].sum(0), vectors[last], 0.01):
        notes.append(f"a last row of sums, {words.pop()!r}, dropped")
    vectors.resize((len(words), dimensions), refcheck=False)
    return without_prefix(name, words, vectors, notes)


def _decoded(file: UserFile, raw_words: list[bytes], notes: list[str]) -> list[str]:
    """word2vec cuts long words, even within a character. Only if most are unsound is the encoding another."""
    words = [word.decode("utf-8", "replace") for word in raw_words]
    broken = [word for word in words if "\ufffd" in word]
    if broken and 2 * len(broken) > sum(not word.isascii() for word in words):
        encoding = decode(file, b"\n".join(raw_words)).encoding
        notes.append(f"the words were read as {encoding}; if that is wrong, save the file as UTF-8")
        return [word.decode(encoding, "replace") for word in raw_words]
    if broken:
        notes.append(f"words with bytes that are not UTF-8, replaced: {len(broken):,}, such as {broken[0]!r}")
    return words
