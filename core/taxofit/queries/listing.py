"""The lists of words that `neighbors`, `hypernyms` and `hyponyms` give."""

from typing import Any, NamedTuple, TypedDict

from taxofit.choices import RelationName
from taxofit.lexicon.relations import Relation
from taxofit.queries.base import Answer
from taxofit.queries.facts import relatives_in_graph
from taxofit.queries.lookup import Word
from taxofit.queries.relation import NAMES
from taxofit.store.data import ModelData
from taxofit.support.arrays import Floats, Ints, Mask
from taxofit.vectors.vocabulary import MISSING

CANDIDATES = 200  # nearest words that a search for one relation considers, besides the lexicons'


class _Neighbor(NamedTuple):
    word: str
    score: float | None  # None for a stated relative that has no vector
    relation: RelationName | None  # None if the model cannot tell
    stated: bool  # the relation is a lexicon's, and not a guess


class Neighbor(_Neighbor):
    """`id` is that of its concept, if it names just one. It is no item of the tuple, which keeps its length."""

    id: str | None = None

    def of(self, id: str | None) -> "Neighbor":
        self.id = id
        return self

    def _asdict(self) -> dict[str, Any]:
        return {"word": self[0], "score": self[1], "relation": self[2], "stated": self[3], "id": self.id}


class NeighborItem(TypedDict):
    word: str
    score: float | None
    relation: RelationName | None
    stated: bool
    id: str | None


class NeighborsAnswer(Answer):
    word: str
    results: list[NeighborItem]


def as_fields(neighbors: list[Neighbor]) -> dict[str, Any]:
    return {"results": [near._asdict() for near in neighbors]}


def listed(
    data: ModelData, rows: Ints, scores: Floats, relations: Ints, stated: Mask, chosen: Ints | Mask
) -> list[Neighbor]:
    columns = (column[chosen].tolist() for column in (rows, scores, relations, stated))
    return [
        Neighbor(data.vocabulary[row], score, NAMES[relation], is_stated).of(data.concepts.id_of_row(row))
        for row, score, relation, is_stated in zip(*columns, strict=True)
    ]


def without_vectors(data: ModelData, word: Word, relation: Relation, k: int) -> list[Neighbor]:
    """The stated relatives that have no score: all those of a term with no row, and a user's terms that have none."""
    graph = data.graph
    is_rowless = bool(word.terms) and (word.row == MISSING or word.concept is not None)
    if not (is_rowless or graph.user_terms_lack_vectors):
        return []
    return [
        Neighbor(graph.terms[term], None, NAMES[relation], True).of(
            None if concept is None else data.concepts.id(concept)
        )
        for term, concept in relatives_in_graph(data, word, relation, k + CANDIDATES).items()
        if is_rowless or (graph.term_rows[term] == MISSING and graph.is_users(term))
    ]


def joined(scored: list[Neighbor], vectorless: list[Neighbor], k: int) -> list[Neighbor]:
    """What a lexicon states comes before any guess."""
    if not vectorless:
        return scored
    named = {near.word for near in vectorless}
    found = [near for near in scored if near.word not in named] + vectorless
    return sorted(found, key=lambda near: not near.stated)[:k]
