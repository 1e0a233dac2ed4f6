"""The names that people give to relations, in cells and in file names."""

import re
from functools import lru_cache
from itertools import pairwise

import numpy as np

from taxofit.errors import InputError
from taxofit.lexicon.graph import Rule
from taxofit.lexicon.pairs import Relation

# For each pattern, the relation and whether the two words must change places.
_NAMES = {
    r"syn(onym(s|y|ous|of)?)?|same(as)?|similar(to)?|equivalent|attract": (Relation.SYNONYM, False),
    r"ant(onym(s|y|ous|of)?)?|opposites?(of)?|repel": (Relation.ANTONYM, False),
    r"hyper(nym[sy]?)?|isa|broader|parents?|kindof|typeof|subclassof|hyponymof": (Relation.HYPERNYM, False),
    r"hypo(nym[sy]?)?|narrower|child(ren)?|hypernymof": (Relation.HYPERNYM, True),
    r"mero(nym(s|y|of)?)?|partof": (Relation.MERONYM, False),
    r"holo(nym[sy]?)?|haspart": (Relation.MERONYM, True),
    r"forbid(den)?|never(expand)?|(do)?not?expand|block(ed|list)?": (Relation.FORBIDDEN, False),
}
_PATTERNS = [(re.compile(pattern), meaning) for pattern, meaning in _NAMES.items()]
KNOWN = "synonym, antonym, hypernym, hyponym, meronym, holonym or forbidden"


@lru_cache(maxsize=256)
def meaning_of(name: str) -> tuple[Relation, bool] | None:
    letters = re.sub(r"[\s_-]", "", name.lower())
    return next((meaning for pattern, meaning in _PATTERNS if pattern.fullmatch(letters)), None)


def relations_in(file_name: str) -> list[str]:
    """The relations that a name such as `wordnet_antonyms.txt` or `NeverExpand.csv` mentions."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", file_name)
    candidates = [*words, *map("".join, pairwise(words))]
    named = {meaning: word for word in candidates if (meaning := meaning_of(word))}
    # `never_expand_synonyms.txt` forbids.
    return [named[Relation.FORBIDDEN, False]] if (Relation.FORBIDDEN, False) in named else list(named.values())


def make_rule(word: str, other: str, relation: str, weight: float = 1.0, margin: float = np.nan) -> Rule:
    if (meaning := meaning_of(relation)) is None:
        raise InputError(f"{relation!r} is not a relation. Use {KNOWN}.")
    return Rule(*((other, word) if meaning[1] else (word, other)), meaning[0], weight, margin)
