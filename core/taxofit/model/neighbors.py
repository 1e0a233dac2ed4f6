"""A word's nearest words, and its broader and narrower ones."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from taxofit.arrays import Floats, Ints, Mask
from taxofit.choices import RelationName
from taxofit.model.lookup import Word
from taxofit.model.relations import CLASS_OF_KIND, RELATIONS, classes, features
from taxofit.model.relatives import Kind, Relatives, shunned
from taxofit.model.space import Nearest, Space, top

if TYPE_CHECKING:
    from taxofit.model.model import Model

_FILTERED = 200  # nearest words that a search for one relation considers, besides the lexicon's
_COSINE_PER_STEP = 0.02  # what a stated relative loses for each level that it is away


class Neighbor(NamedTuple):
    word: str
    score: float
    relation: RelationName
    stated: bool  # the relation is a lexicon's, and not the classifier's


class Search(NamedTuple):
    """Where to look for a word's neighbours."""

    space: Space
    among: Ints | None = None
    include_antonyms: bool = False
    exact: bool = False


def nearest_allowed(model: "Model", word: Word, k: int, search: Search) -> tuple[Ints, Floats, Ints]:
    """The k nearest rows, without the word itself and those that it shuns, with their cosines and kinds."""
    rankings = search.space.widening(word.direction(search.space), k, search.exact, search.among)
    return first_allowed(model.relatives, word.row, k, rankings, search.include_antonyms)


def first_allowed(
    relatives: Relatives, row: int, k: int, rankings: Iterable[Nearest], include_antonyms: bool = False
) -> tuple[Ints, Floats, Ints]:
    for found in rankings:
        kinds = relatives.kinds_of(row, found.rows)
        barred = kinds == Kind.FORBIDDEN if include_antonyms else shunned(kinds)
        if len(kept := np.flatnonzero((found.rows != row) & ~barred)[:k]) == k:
            break
    return found.rows.take(kept), found.cosines.take(kept), kinds.take(kept)


def find_neighbors(model: "Model", word: Word, k: int, search: Search, min_score: float) -> list[Neighbor]:
    rows, scores, kinds = nearest_allowed(model, word, k, search)
    return _listed(model, rows, scores.clip(-1, 1), classify(model, word, rows, kinds), kinds, scores >= min_score)


def find_related(
    model: "Model", word: Word, k: int, search: Search, min_score: float, relation: RelationName
) -> list[Neighbor]:
    """The neighbours that have one relation: the lexicon's, however far, and those near that are judged to."""
    label, opposites = RELATIONS.index(relation), relation == "antonym"
    entries = [
        model.relatives.entries(word.row, Kind(kind)) for kind in np.flatnonzero(label == CLASS_OF_KIND).tolist()
    ]
    stated = model.relatives.rows[np.concatenate(entries)]
    stated = stated if search.among is None else np.intersect1d(stated, search.among)
    # Fitting sends antonyms far away, so it is the original space that has them near.
    near = model.original if opposites else search.space
    pool = np.union1d(stated, near.nearest(word.direction(near), k + _FILTERED, search.exact, search.among).rows)
    search = search._replace(among=pool, include_antonyms=search.include_antonyms or opposites)
    rows, scores, kinds = nearest_allowed(model, word, len(pool), search)
    labels = classify(model, word, rows, kinds)
    chosen = np.flatnonzero((labels == label) & (scores >= min_score))
    # The best antonym is the one that was most easily confused with the word.
    chosen = chosen[top(near.cosines(word.direction(near), rows[chosen]), k)]
    return _listed(model, rows, scores.clip(-1, 1), labels, kinds, chosen)


def classify(model: "Model", word: Word, rows: Ints, kinds: Ints) -> Ints:
    """What each row is to the word, as a place in `RELATIONS`."""
    original, fitted = (space.cosines(word.direction(space), rows) for space in (model.original, model.fitted))
    pairs = features(original, fitted, word.length(model.fitted), model.fitted.lengths.take(rows))
    return classes(model.classifier, pairs, kinds)


def find_ranked(model: "Model", word: Word, kind: Kind, k: int) -> list[Neighbor]:
    """The lexicon's hypernyms or hyponyms, closest first, then those that the vectors suggest."""
    relatives, space = model.relatives, model.fitted
    entries = relatives.entries(word.row, kind)
    stated = relatives.rows[entries]
    stated = stated[top(space.cosines(word.direction(space), stated) - _COSINE_PER_STEP * relatives.steps[entries], k)]
    rows = stated
    if len(stated) < k:
        near, _, kinds = nearest_allowed(model, word, _FILTERED, Search(space))
        rows = np.concatenate([stated, near[kinds == Kind.UNSTATED]])
    own, others = word.vector(space), space.vectors[rows]
    evidence = model.evidence(own, others, space) if kind == Kind.HYPERNYM else model.evidence(others, own, space)
    kinds = np.where(np.arange(len(rows)) < len(stated), kind, Kind.UNSTATED)
    likely = (kinds == kind) | (evidence.forward & (evidence.score >= model.thresholds.get(space.name, np.inf)))
    labels = np.full(len(rows), CLASS_OF_KIND[kind])
    return _listed(model, rows, evidence.score, labels, kinds, np.flatnonzero(likely)[:k])


def _listed(
    model: "Model", rows: Ints, scores: Floats, labels: Ints, kinds: Ints, chosen: Ints | Mask
) -> list[Neighbor]:
    columns = (column[chosen].tolist() for column in (rows, scores, labels, kinds))
    return [
        Neighbor(model.vocabulary[row], score, RELATIONS[label], kind >= 0)
        for row, score, label, kind in zip(*columns, strict=True)
    ]
