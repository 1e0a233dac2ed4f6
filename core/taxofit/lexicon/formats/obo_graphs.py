"""Ontologies in OBO Graphs JSON."""

import re
from collections import defaultdict
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ValidationError

from taxofit.errors import InputError, explain
from taxofit.lexicon.formats.base import LexiconText
from taxofit.lexicon.formats.ontology import OBO_IN_OWL_SCOPES, Term, ontology
from taxofit.lexicon.lexicon import Lexicon
from taxofit.lexicon.relations import Scope

_IS_A = "is_a", "rdfs:subClassOf", "http://www.w3.org/2000/01/rdf-schema#subClassOf"
_Text = Annotated[str, AfterValidator(lambda text: " ".join(text.split()))]


class _Value(BaseModel):
    val: _Text = ""
    pred: str = ""


class _Meta(BaseModel):
    definition: _Value | None = None
    synonyms: list[_Value] = []
    deprecated: bool = False


class _Node(BaseModel):
    id: str
    lbl: _Text | None = None
    type: str = "CLASS"
    meta: _Meta | None = None


class _Edge(BaseModel):
    sub: str
    pred: str
    obj: str


class _Graph(BaseModel):
    nodes: list[_Node] = []
    edges: list[_Edge] = []


class _Document(BaseModel):
    graphs: list[_Graph]


def recognises(source: LexiconText) -> bool:
    return source.head.startswith("{") and bool(re.search(r'"graphs"\s*:\s*\[', source.text))


def read(source: LexiconText) -> Lexicon:
    try:
        graphs = _Document.model_validate_json(source.text).graphs
    except ValidationError as error:
        raise InputError(f"{source.file.name} is not valid OBO Graphs JSON: {explain(error.errors()[:1])}.") from None
    terms: dict[str, Term] = defaultdict(Term)
    for node in (node for graph in graphs for node in graph.nodes if node.type == "CLASS"):
        term, meta = terms[node.id], node.meta or _Meta()
        term.name, term.is_obsolete = node.lbl or term.name, meta.deprecated or term.is_obsolete
        term.definition = meta.definition.val if meta.definition else term.definition
        term.synonyms += [(each.val, OBO_IN_OWL_SCOPES.get(each.pred, Scope.RELATED)) for each in meta.synonyms]
    for edge in (edge for graph in graphs for edge in graph.edges if edge.pred in _IS_A):
        terms[edge.sub].parents.append(edge.obj)
    return ontology(source.file.name, terms)
