"""What OBO, OBO Graphs, OWL and SKOS have in common: named concepts, their synonyms, and their parents."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.relations import Relation, Scope

OBO_IN_OWL_SCOPES = {f"has{scope.name.title()}Synonym": scope for scope in Scope}


@dataclass
class Term:
    name: str = ""
    definition: str = ""
    synonyms: list[tuple[str, Scope]] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    is_obsolete: bool = False


def ontology(name: str, terms: Mapping[str, Term]) -> Lexicon:
    """A parent that the file does not describe is kept with no label, since it still joins its children."""
    live = {id: term for id, term in terms.items() if not term.is_obsolete}
    named = {id: term for id, term in live.items() if term.name}
    labels = {
        id: [term.name, *(text for text, scope in term.synonyms if text and scope == Scope.EXACT)]
        for id, term in named.items()
    }
    loose = [
        (id, text, scope)
        for id, term in named.items()
        for text, scope in term.synonyms
        if text and scope != Scope.EXACT
    ]
    is_a = [
        (id, parent, Relation.HYPERNYM)
        for id, term in live.items()
        for parent in term.parents
        if parent != id and (parent in live or parent not in terms)
    ]
    definitions = {id: term.definition for id, term in named.items() if term.definition}
    lexicon = Lexicon.from_concepts(name, labels, is_a, loose_synonyms=loose, definitions=definitions)
    if obsolete := len(terms) - len(live):
        lexicon.notes.append(f"obsolete concepts, left out: {obsolete:,}")
    return lexicon
