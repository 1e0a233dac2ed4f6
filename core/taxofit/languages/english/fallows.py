"""Samuel Fallows's dictionary of synonyms and antonyms, as Project Gutenberg transcribed it."""

import re

from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.relations import Relation
from taxofit.lexicon.rules import Rule
from taxofit.resources.catalogue import fetch

_FIELD = re.compile(r"^(KEY|SYN|ANT):(.*?)(?=^(?:KEY|SYN|ANT):|^=|\Z)", re.MULTILINE | re.DOTALL)
_ASIDES = re.compile(r"\[[^\]]*\]|\{[^}]*\}|\([^)]*\)|\\[^\\]*\\")


def _terms(field: str) -> list[str]:
    terms = (" ".join(term.split()) for term in re.split(r"[,.;]", _ASIDES.sub("", field).lower()))
    return [term for term in terms if re.fullmatch(r"[a-z][a-z' -]+", term)]


def parse_fallows(text: str) -> Lexicon:
    rules: list[Rule] = []
    keys: list[str] = []
    for kind, field in _FIELD.findall(text):
        if kind == "KEY":
            keys = _terms(field)
        else:
            relation = Relation.SYNONYM if kind == "SYN" else Relation.ANTONYM
            rules += [Rule(key, term, relation) for key in keys for term in _terms(field)]
    return Lexicon.from_rules("fallows", rules).as_thesaurus()


def fallows() -> Lexicon:
    return parse_fallows(fetch("lexicons", "fallows")[0].read_text(encoding="utf-8"))
