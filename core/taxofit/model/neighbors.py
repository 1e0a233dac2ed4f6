"""A word's nearest words, and its broader and narrower ones."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from taxofit.arrays import Floats, Ints, lengths
from taxofit.model.lookup import Word
from taxofit.model.relations import CLASS_OF_KIND, RELATIONS, RelationName, classes, features
from taxofit.model.relatives import Kind, shunned
from taxofit.model.space import Space, top

if TYPE_CHECKING:
    from taxofit.model.model import Model

_SPARE = 3  # results fetched beyond k, to stand in for those left out
_FILTERED = 200  # nearest words that a search for one relation considers, besides the lexicon's


class Neighbor(NamedTuple):
    word: str
    score: float
    relation: RelationName
    stated: bool  # the relation is a lexicon's, and not the classifier's


def nearest_allowed(
    model: "Model", space: Space, word: Word, k: int, among: Ints | None, include_antonyms: bool, exact: bool
) -> tuple[Ints, Floats, Ints]:
    """The k nearest rows, without the word itself and those that it shuns, with their cosines and kinds."""
    direction, wanted = word.direction(space), k + _SPARE
    while True:
        rows, scores = space.nearest(direction, wanted, exact, among)
        kinds = model.relatives.kinds_of(word.row, rows)
        kept = (rows != word.row) & ~(kinds == Kind.FORBIDDEN if include_antonyms else shunned(kinds))
        if np.count_nonzero(kept) >= k or len(rows) < wanted:
            return rows[kept][:k], scores[kept][:k], kinds[kept][:k]
        wanted *= 4


def find_neighbors(
    model: "Model",
    space: Space,
    word: Word,
    k: int,
    among: Ints | None,
    min_score: float | None,
    relation: RelationName | None,
    include_antonyms: bool,
    exact: bool,
) -> list[Neighbor]:
    if relation:
        include_antonyms |= relation == "antonym"
        stated = [
            model.relatives.entries(word.row, Kind(kind))
            for kind in np.flatnonzero(RELATIONS.index(relation) == CLASS_OF_KIND).tolist()
        ]
        rows = model.relatives.rows[np.concatenate(stated)]
        rows = rows if among is None else np.intersect1d(rows, among)
        # Fitting sends antonyms far away, so it is the original space that has them near.
        near = model.original if relation == "antonym" else space
        among = np.union1d(rows, near.nearest(word.direction(near), k + _FILTERED, exact, among)[0])
    count = len(among) if relation and among is not None else k
    rows, scores, kinds = nearest_allowed(model, space, word, count, among, include_antonyms, exact)
    labels = classes(model.classifier, pair_features(model, word, rows), kinds)
    kept = np.ones(len(rows), bool) if min_score is None else scores >= min_score
    if relation:
        kept &= labels == RELATIONS.index(relation)
    chosen = np.flatnonzero(kept)
    if relation == "antonym":  # the best antonym is the one that was most easily confused with the word
        chosen = chosen[top(model.original.cosines(word.direction(model.original), rows[chosen]), k)]
    return _listed(model, rows, scores.clip(-1, 1), labels, kinds, chosen[:k])


def pair_features(model: "Model", word: Word, rows: Ints) -> Floats:
    original, fitted = (space.cosines(word.direction(space), rows) for space in (model.original, model.fitted))
    return features(original, fitted, lengths(word.vector(model.fitted)), model.fitted.lengths.take(rows))


def find_ranked(model: "Model", word: Word, kind: Kind, k: int) -> list[Neighbor]:
    """The lexicon's hypernyms or hyponyms, closest first, then those that the vectors suggest."""
    relatives, space = model.relatives, model.fitted
    entries = relatives.entries(word.row, kind)
    stated = relatives.rows[entries]
    stated = stated[top(space.cosines(word.direction(space), stated) - 0.02 * relatives.steps[entries], k)]
    rows, _, kinds = nearest_allowed(model, space, word, _FILTERED, None, False, False)
    rows = np.concatenate([stated, rows[kinds == Kind.UNSTATED]])
    pair = np.broadcast_to(word.vector(space), (len(rows), space.vectors.shape[1])), space.vectors[rows]
    evidence = model.evidence(*(pair if kind == Kind.HYPERNYM else pair[::-1]), space)
    likely = evidence.forward & (evidence.score >= model.thresholds.get(space.name, np.inf))
    likely[: len(stated)] = False
    suggested = np.flatnonzero(likely)  # still in order of cosine
    kinds = np.where(np.arange(len(rows)) < len(stated), kind, Kind.UNSTATED)
    labels = np.full(len(rows), CLASS_OF_KIND[kind])
    return _listed(model, rows, evidence.score, labels, kinds, np.r_[np.arange(len(stated)), suggested][:k])


def _listed(model: "Model", rows: Ints, scores: Floats, labels: Ints, kinds: Ints, chosen: Ints) -> list[Neighbor]:
    columns = (column.take(chosen).tolist() for column in (rows, scores, labels, kinds))
    return [
        Neighbor(model.vocabulary[row], score, RELATIONS[label], kind >= 0)
        for row, score, label, kind in zip(*columns, strict=True)
    ]
