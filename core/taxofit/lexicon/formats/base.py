"""What a reader is given, and what it must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.options import ReadAs
from taxofit.support.delimited import first_lines
from taxofit.support.unpacking import UserFile

_SAMPLE_LINES, _HEAD_LINES, _HEAD = 500, 5000, 65_536


@dataclass
class LexiconText:
    """A file's content, and what its user said about it."""

    file: UserFile
    text: str
    stated: ReadAs
    language: str

    @cached_property
    def head(self) -> str:
        return "\n".join(first_lines(self.text, _HEAD_LINES)).lstrip()[:_HEAD]

    @cached_property
    def sample(self) -> list[str]:
        """Its first lines that are neither empty nor comments."""
        return first_lines(self.text, _SAMPLE_LINES)

    def speaks(self, tag: str) -> bool:
        """Whether a tag names the job's language, or a regional form of it."""
        return self.language.lower() in (tag.lower(), tag.lower().split("-")[0])


class LexiconFormat(NamedTuple):
    """A library that is slow to import belongs inside `read`, so that only its own files pay for it."""

    title: str
    recognises: Callable[[LexiconText], bool]
    read: Callable[[LexiconText], Lexicon]
    is_general: bool = False  # its files cover a whole language, and so are thesauri unless stated otherwise
