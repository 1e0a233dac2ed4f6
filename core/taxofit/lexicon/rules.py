"""What a lexicon states about two terms, and the names that people give to relations in cells and file names."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from taxofit.errors import InputError
from taxofit.lexicon.relations import PAIR_RELATIONS, Relation


class Rule(NamedTuple):
    word: str
    other: str
    relation: Relation
    weight: float = 1.0
    margin: float = np.nan
    one_way: bool = False  # a search rule that expands only the first word


_NAMES = {
    r"syn(onym(s|y|ous|of)?)?|same(as)?|similar(to)?|equivalent|attract"
    r"|synonyme[ns]?|synoniem(en)?|sin[oóô]nim(os?|i)|синонимы?|[同近]义词|同義語": Relation.SYNONYM,
    r"ant(onym(s|y|ous|of)?)?|opposites?(of)?|repel"
    r"|antonyme[ns]?|antoniem(en)?|ant[oóô]nim(os?|i)|contrari(os?)?|gegenteil"
    r"|антонимы?|反义词|対義語": Relation.ANTONYM,
    r"hyper(nym[sy]?)?|isa|broader|parents?|kindof|typeof|subclassof|hyponymof": Relation.HYPERNYM,
    r"hypo(nym[sy]?)?|narrower|child(ren)?|hypernymof": Relation.HYPONYM,
    r"mero(nym(s|y|of)?)?|partof": Relation.MERONYM,
    r"holo(nym[sy]?)?|haspart": Relation.HOLONYM,
    r"forbid(den)?|never(expand)?|(do)?not?expand|block(ed|list)?": Relation.FORBIDDEN,
}
_PATTERNS = [(re.compile(pattern), meaning) for pattern, meaning in _NAMES.items()]
_PLAIN = re.compile(r"\b((?:syno|anto|hyper|hypo|mero|holo)nym(?:e?s|e|y)?|opposites|is ?a|part of|broader|narrower)\b")
_FORBIDDING = re.compile(r"\b(forbidden|(never|(do )?not?) ?expand|block ?list)\b")
_NEGATED = re.compile(r"\b(no|not|non|never|false|bad|wrong|without|except|excluded?|rejected|anti)\b")
KNOWN = "synonym, antonym, hypernym, hyponym, meronym, holonym or forbidden"


@lru_cache(maxsize=256)
def meaning_of(name: str) -> Relation | None:
    letters = re.sub(r"[\s_-]", "", name.lower())
    return next((meaning for pattern, meaning in _PATTERNS if pattern.fullmatch(letters)), None)


def relation_in_name(file_name: str) -> str | None:
    """The one relation that a name such as `wordnet_antonyms.txt` or `NeverExpand.csv` plainly states."""
    words = " ".join(_words_of_name(file_name))
    if _FORBIDDING.search(words):  # `never_expand_synonyms.txt` too
        return Relation.FORBIDDEN.label
    named = {meaning.label for word in _PLAIN.findall(words) if (meaning := meaning_of(word)) is not None}
    return named.pop() if len(named) == 1 and not _NEGATED.search(words) else None


def hints_at_relation(file_name: str) -> bool:
    """Whether a name such as `wordnet_ant.txt` or `not_synonyms.txt` casts doubt on its lists being synonyms."""
    words = _words_of_name(file_name.partition(".")[0])
    return bool(_PLAIN.search(" ".join(words))) or meaning_of("".join(words[-1:])) not in (None, Relation.SYNONYM)


def _words_of_name(file_name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", file_name)]


def make_rule(word: str, other: str, relation: str, weight: float = 1.0, margin: float = np.nan) -> Rule:
    if (meaning := meaning_of(relation)) is None:
        raise InputError(f"{relation!r} is not a relation. Use {KNOWN}.")
    return Rule(*oriented(word, other, meaning), weight, margin)


def oriented(first: str, second: str, relation: Relation) -> tuple[str, str, Relation]:
    """The same statement as pairs are written: from the narrower to the broader, and from the part to the whole."""
    return (first, second, relation) if relation in PAIR_RELATIONS else (second, first, relation.inverse)


def names_relation(name: str) -> bool:
    return meaning_of(name) is not None
