"""The opposites of everyday requests and opinions."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from taxofit.languages.english.words import NEGATION

_LONGEST_REQUEST, _COMMONEST_PAIRS = 9, 3  # words; and of a group
_MOSTLY_SOMETHING_ELSE = {"in", "on", "do", "make", "take", "get", "go", "have", "let"}
_STATEMENT_OPENINGS = {"he", "she", "they", "it", "the", "we", "i", "his", "her", "this"}


@cache
def everyday_opposites() -> dict[str, list[list[list[str]]]]:
    """For each part of speech, groups of pairs. The first words of a group's pairs are alike, as are the second."""
    lists = tomllib.loads((files(__package__) / "opposites.toml").read_text("utf-8"))
    return {
        part: [[pair.split("/") for pair in line.split(", ")] for line in text.splitlines()]
        for part, text in lists.items()
    }


@cache
def _opposable() -> set[str]:
    groups = (group for each in everyday_opposites().values() for group in each)
    words = {word for group in groups for pair in group[:_COMMONEST_PAIRS] for word in pair}
    return {word + ending for word in words for ending in ("", "s", "d", "ed", "ing")} - _MOSTLY_SOMETHING_ELSE


def invites_contrast(text: str) -> bool:
    """A short text that is negated, or that has such a word and is no plain statement."""
    words = re.findall(r"[\w'-]+", text.lower())
    is_request = not _opposable().isdisjoint(words) and words[0] not in _STATEMENT_OPENINGS
    return len(words) <= _LONGEST_REQUEST and (is_request or bool(NEGATION.search(text)))
