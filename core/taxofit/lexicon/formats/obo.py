"""OBO ontologies, versions 1.0 to 1.4: ids, names, synonyms, definitions and is_a links.

fastobo reads only 1.4, and obonet drops lines that it cannot match. A test holds this reader to fastobo's results.
"""

import re
from collections.abc import Iterator

from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.formats.ontology import Term, ontology
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.relations import Scope

_STANZA = re.compile(r"\[(\w+)\]\s*(!.*)?")
_QUOTED = re.compile(r'"((?:\\.|[^"\\])*)"\s*(?i:(EXACT|NARROW|BROAD|RELATED)\b)?')
_ID = re.compile(r"(?:\\.|[^\s!{\\])+")
_AFTER_NAME = re.compile(r"\s(!.*|\{[\w:/.#-]+ ?=.*\}\s*(!.*)?)$")  # a comment, or qualifiers
_SYNONYM_TAGS = {"synonym": Scope.RELATED} | {f"{scope.label}_synonym": scope for scope in Scope}


def recognises(source: LexiconText) -> bool:
    return bool(re.search(r"(?m)^[ \t]*\[Term\]", source.text))


def read(source: LexiconText) -> Lexicon:
    terms: dict[str, Term] = {}
    for start, clauses in _term_stanzas(source):
        id = next((found[0] for _, tag, value in clauses if tag == "id" and (found := _ID.match(value))), None)
        if id is None:
            raise source.file.error(start, "this term has no `id`.")
        term = terms.setdefault(_unescape(id), Term())  # stanzas with one id add up
        for number, tag, value in clauses:
            if not _add(term, tag, value):
                raise source.file.error(number, f"`{tag}` cannot be {value[:60]!r}.")
    return ontology(source.file.name, terms)


def _term_stanzas(source: LexiconText) -> Iterator[tuple[int, list[tuple[int, str, str]]]]:
    """Each one's line, and the line, tag and value of its clauses."""
    start, clauses = 0, list[tuple[int, str, str]]()
    for number, line in enumerate(map(str.strip, [*source.text.split("\n"), "[End]"]), 1):
        if line.startswith("[") and (stanza := _STANZA.fullmatch(line)):
            if start:
                yield start, clauses
            start, clauses = number if stanza[1] == "Term" else 0, []
        elif start and line and not line.startswith("!"):
            tag, colon, value = line.partition(":")
            if not colon:
                raise source.file.error(number, f"OBO expects `tag: value`, not {line[:60]!r}.")
            clauses.append((number, tag.strip(), value.strip()))


def _add(term: Term, tag: str, value: str) -> bool:
    """False if the value is malformed."""
    if tag == "name":
        term.name = _unescape(_AFTER_NAME.sub("", value))
    elif tag == "is_obsolete":
        term.is_obsolete = value.lower().startswith("true")
    elif tag == "def":
        term.definition = _unescape(found[1] if (found := _QUOTED.match(value)) else value)
    elif tag == "is_a":
        if not (found := _ID.match(value)):
            return False
        term.parents.append(_unescape(found[0]))
    elif tag in _SYNONYM_TAGS:
        if not (found := _QUOTED.match(value)):
            return False
        term.synonyms.append((_unescape(found[1]), Scope[found[2].upper()] if found[2] else _SYNONYM_TAGS[tag]))
    return True


def _unescape(text: str) -> str:
    return " ".join(re.sub(r"\\(.)", lambda found: " " if found[1] in "nWt" else found[1], text).split())
