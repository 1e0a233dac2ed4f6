"""The hierarchy of an OWL or RDFS ontology's named classes. No reasoner runs, and imports are not followed."""

import re
from urllib.parse import unquote

from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.formats.ontology import OBO_IN_OWL_SCOPES
from taxofit.lexicon.formats.rdf import Statements, is_rdf
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.relations import Scope


def recognises(source: LexiconText) -> bool:
    """Many an ontology takes its labels from SKOS, and many a thesaurus declares a class or two."""
    count = source.text.count
    return is_rdf(source) and (not count("prefLabel") or count("subClassOf") > count("broader") + count("narrower"))


def read(source: LexiconText) -> Lexicon:
    from rdflib import OWL, RDF, RDFS, SKOS, Namespace, URIRef

    rdf, obo = Statements(source), Namespace("http://purl.obolibrary.org/obo/")
    in_owl = Namespace("http://www.geneontology.org/formats/oboInOwl#")
    links = sorted(rdf.graph.subject_objects(RDFS.subClassOf), key=str)
    declared = {id for kind in (OWL.Class, RDFS.Class) for id in rdf.graph.subjects(RDF.type, kind)}
    named = {id for id in declared.union(*links) - {OWL.Thing, OWL.Nothing} if isinstance(id, URIRef)}
    classes = {id: rdf.terms[id] for id in sorted(map(str, named))}

    for id, label in rdf.texts(SKOS.prefLabel, RDFS.label):
        if id in classes and classes[id].name:
            classes[id].synonyms.append((label, Scope.EXACT))
        elif id in classes:
            classes[id].name = label
    for id in named - set(rdf.graph.subjects(RDFS.label | SKOS.prefLabel)):
        classes[str(id)].name = _name_in(str(id))
    scopes = {in_owl[name]: scope for name, scope in OBO_IN_OWL_SCOPES.items()}
    for path, scope in (scopes | dict.fromkeys([SKOS.altLabel, obo.IAO_0000118], Scope.EXACT)).items():
        for id, label in rdf.texts(path):
            if id in classes:
                classes[id].synonyms.append((label, scope))
    for id, definition in rdf.texts(SKOS.definition, obo.IAO_0000115):
        if id in classes:
            classes[id].definition = definition
    for child, parent in links:
        if child in named and parent in named:
            classes[str(child)].parents.append(str(parent))
    return rdf.lexicon("class with a label")


def _name_in(address: str) -> str:
    """Of a class with no label: `RedWine` is red wine, but `GO_0005575` is only a number."""
    name = unquote(re.split(r"[#/:]", address)[-1])
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_", " ", name).split()
    return "" if re.search(r"\d{3}", name) else " ".join(word.lower() if word.istitle() else word for word in words)
