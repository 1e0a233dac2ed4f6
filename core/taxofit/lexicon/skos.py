"""SKOS thesauri in Turtle, N-Triples or RDF/XML."""

from collections import defaultdict

from rdflib import SKOS, Graph, Literal, Namespace

from taxofit.errors import InputError
from taxofit.lexicon.graph import Lexicon
from taxofit.lexicon.pairs import Relation
from taxofit.unpacking import UserFile

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")


def read_skos(file: UserFile, text: str, syntax: str, language: str) -> Lexicon:
    """Labels count if they are in `language`, in one of its regional forms, or untagged."""
    graph = Graph(store="SimpleMemory")
    try:
        graph.parse(data=text, format=syntax)
    except Exception as error:  # rdflib's parsers share no base class
        raise InputError(f"{file.name} is not valid RDF: {' '.join(str(error).split())[:200]}") from None
    labels: dict[str, list[str]] = defaultdict(list)
    languages = set()
    for kind in "prefLabel", "altLabel":
        found = [*graph.subject_objects(SKOS[kind]), *graph.subject_objects(_XL[kind] / _XL.literalForm)]
        for concept, label in sorted(found, key=str):
            if isinstance(label, Literal) and label.strip():
                tag = (label.language or language).lower()
                languages.add(tag)
                if language.lower() in (tag, tag.split("-")[0]):
                    labels[str(concept)].append(" ".join(label.split()))
    if not labels:
        advice = f"Set `language` to one of {sorted(languages)}." if languages else "Is it a SKOS thesaurus?"
        raise InputError(f"{file.name} has no skos:prefLabel in the language {language!r}. {advice}")
    broader = {*graph.subject_objects(SKOS.broader), *(pair[::-1] for pair in graph.subject_objects(SKOS.narrower))}
    is_a = sorted((str(narrow), str(broad), Relation.HYPERNYM) for narrow, broad in broader)
    return Lexicon.from_concepts(file.name, labels, is_a)
