"""What taxofit knows of each language. The rest of the library asks a `Language`, and assumes nothing."""

from collections.abc import Sequence

from taxofit.languages.base import Language
from taxofit.languages.english.language import English

NEUTRAL, ENGLISH = Language(), English("en")


def language_named(tag: str) -> Language:
    """For a tag such as `it` or `en-GB`."""
    code = tag.lower().split("-")[0]
    return ENGLISH if code in ("en", "eng") else Language(code)


def language_of(words: Sequence[str]) -> Language:
    return ENGLISH if ENGLISH.recognises(words) else NEUTRAL
