"""SKOS thesauri."""

from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.formats.rdf import Statements, is_rdf
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.relations import Scope

recognises = is_rdf


def read(source: LexiconText) -> Lexicon:
    from rdflib import SKOS, Namespace

    rdf, xl = Statements(source), Namespace("http://www.w3.org/2008/05/skos-xl#")

    def texts(kind: str) -> list[tuple[str, str]]:
        return rdf.texts(SKOS[kind], xl[kind] / xl.literalForm)

    for id, label in [*texts("prefLabel"), *texts("altLabel")]:
        if rdf.terms[id].name:
            rdf.terms[id].synonyms.append((label, Scope.EXACT))
        else:
            rdf.terms[id].name = label
    for id, label in texts("hiddenLabel"):
        rdf.terms[id].synonyms.append((label, Scope.RELATED))
    for id, definition in texts("definition"):
        rdf.terms[id].definition = definition
    for narrow, broad in sorted(set(rdf.graph.subject_objects(SKOS.broader | ~SKOS.narrower)), key=str):
        rdf.terms[str(narrow)].parents.append(str(broad))
    return rdf.lexicon("skos:prefLabel")
