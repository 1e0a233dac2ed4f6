"""MyThes, the thesauri of LibreOffice: a headword with its number of senses, and then a line for each sense."""

import re

from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.relations import Relation
from taxofit.lexicon.rules import Rule, oriented

_ASIDE = re.compile(r"\([^()]*\)")
# An aside is mostly a register or a subject. These say that the word is no synonym.
_MARKS = {
    re.compile(r"(?i)\((ant[oóô]n[iy]|антоним|gegen(teil|wort)|contr[aá]ri|ellentét)"): Relation.ANTONYM,
    re.compile(r"(?i)\((generic term|oberbegriff|pojęcie (szersze|nadrzędne)|nadpomenka|hyper)"): Relation.HYPERNYM,
    re.compile(r"(?i)\((unterbegriff|pojęcie (węższe|podrzędne)|podpomenka|hypon)"): Relation.HYPONYM,
    re.compile(r"(?i)\((related term|связанный|wyraz pokrewny)"): Relation.UNRELATED,
}


def recognises(source: LexiconText) -> bool:
    return bool(re.match(r"[\w-]+[ \t]*\n[^|\n]*\|\d+[ \t]*\n.*\|", source.head))


def _relation(text: str, default: Relation) -> Relation:
    return (
        next((relation for mark, relation in _MARKS.items() if mark.search(text)), default) if "(" in text else default
    )


def _term(text: str) -> str:
    return " ".join(_ASIDE.sub("", text).split())


def read(source: LexiconText) -> Lexicon:
    rules, word, senses_left = [], "", 0
    for number, line in enumerate(source.text.lstrip().split("\n")[1:], 2):
        first, *others = line.strip().split("|")
        if senses_left:
            senses_left -= 1
            of_sense = _relation(first, Relation.SYNONYM)
            relatives = [(_term(other), _relation(other, of_sense)) for other in others]
            # Headwords are in lower case, and a sense may spell its own as it is written.
            spelled = next((other for other, _ in relatives if other.lower() == word.lower()), word)
            rules += [
                Rule(*oriented(spelled, other, relation))
                for other, relation in relatives
                if word and other and other.lower() != word.lower() and relation != Relation.UNRELATED
            ]
        elif len(others) == 1 and others[0].isdecimal() and len(others[0]) < 6:
            word, senses_left = _term(first), int(others[0])
        elif first or others:
            raise source.file.error(number, f"MyThes expects a word, `|` and its number of senses, not {line[:60]!r}.")
    return Lexicon.from_rules(source.file.name, rules)
