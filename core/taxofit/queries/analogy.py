"""a is to b as c is to what?"""

from collections.abc import Callable
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from pydantic import Field

from taxofit.choices import DEFAULT_K, DEFAULT_SPACE, AnalogyMethod, SpaceName
from taxofit.lexicon.relations import Relation
from taxofit.queries.base import Answer, ExactOption, KOption, Query
from taxofit.queries.lookup import Word, WordLike, look_up
from taxofit.search.space import Space, top
from taxofit.store.data import ModelData
from taxofit.support.arrays import Floats, Ints, Mask, blocks, cosine, unit

_FITTED_RELATIONS = Relation.SYNONYM, Relation.HYPERNYM, Relation.HYPONYM
# What being stated adds to a candidate's cosine. Most things are parts of many wholes, so that says little.
_BONUSES = dict.fromkeys(_FITTED_RELATIONS, 0.8) | {Relation.ANTONYM: 0.4, Relation.MERONYM: 0.1, Relation.HOLONYM: 0.1}
# Between these cosines of the two offsets, the original vectors' own answer comes to count as a stated one.
_PARALLEL_OFFSETS = 0.35, 0.55
_SALIENCE_POWER = 0.1
_DETOUR_COST = 0.25  # for each doubling of the levels between c and its relative, against those between a and b
_GUIDE_NAMES = {Relation.UNSTATED: None, Relation.MERONYM: "whole", Relation.HOLONYM: "part"}


class Scored(NamedTuple):
    word: str
    score: float


class AnalogyResults(list[Scored]):
    """The results, best first, and how they were found."""

    method: str
    space: str
    relation: str | None = None  # what b is to a, if it guided the search


class ScoredItem(TypedDict):
    word: str
    score: float


class AnalogyAnswer(Answer):
    a: str
    b: str
    c: str
    results: list[ScoredItem]
    method: str
    space: str
    relation: str | None


def cos_mul(to_a: Floats, to_b: Floats, to_c: Floats) -> Floats:
    """3CosMul (Levy and Goldberg 2014), on cosines shifted to lie between 0 and 1."""
    return (1 + to_b) * (1 + to_c) / (2 * (1 + to_a) + 4e-6)


SCORINGS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "3cosadd": lambda to_a, to_b, to_c: to_b - to_a + to_c,
    "3cosmul": cos_mul,
}


def analogy(
    data: ModelData,
    a: WordLike,
    b: WordLike,
    c: WordLike,
    k: KOption = DEFAULT_K,
    *,
    method: Annotated[AnalogyMethod, Field(description="`auto`, or plain `3cosadd` or `3cosmul`.")] = "auto",
    space: Annotated[SpaceName | None, Field(description="`fitted` or `original`, for a plain method.")] = None,
    exact: ExactOption = False,
) -> AnalogyResults:
    """a is to b as c is to what?

    By default what the lexicons say b is to a guides the search. Naming a method or a space turns that off.
    """
    words, results = [look_up(data, word) for word in (a, b, c)], AnalogyResults()
    given = np.array([row for word in words for row in word.parts], int)
    if method == "auto" and space is None:
        table, rows, scores, relation = _guided(data, words, given, k, exact)
        results.method = "3cosadd-lemmas" if relation == Relation.UNSTATED else "3cosadd-lexicon"
        results.relation = _GUIDE_NAMES.get(relation, relation.label)
    else:
        table = data.space(space or DEFAULT_SPACE)
        rows, scores = _plain(table, words, given, method, k, exact)
        results.method = "3cosadd" if method == "auto" else method
    results.space = table.name
    results += map(Scored, data.vocabulary.words(rows[:k].tolist()), scores[:k].tolist())
    return results


def _among(rows: Ints, few: Ints) -> Mask:
    return (rows[:, None] == few).any(axis=1)


def _target(space: Space, words: list[Word]) -> Floats:
    a, b, c = (word.direction(space) for word in words)
    return unit(b - a + c)


def _nearest(space: Space, target: Floats, allowed: Callable[[Ints], Mask], k: int, exact: bool) -> tuple[Ints, Floats]:
    for found in space.rankings(target, k, exact, None):
        if np.count_nonzero(kept := allowed(found.rows)) >= k:
            break
    return found.rows[kept], found.cosines[kept]


def _plain(
    space: Space, words: list[Word], given: Ints, method: AnalogyMethod, k: int, exact: bool
) -> tuple[Ints, Floats]:
    if method != "3cosmul":
        return _nearest(space, _target(space, words), lambda rows: ~_among(rows, given), k, exact)
    directions = np.stack([word.direction(space) for word in words])
    # A block stays in the cache for the second and third word.
    scores = np.concatenate(
        [
            cos_mul(*np.matvec(space.vectors[block], directions) / space.lengths[block])
            for block in blocks(len(space.vectors), 4096)
        ]
    )
    rows = top(scores, k + len(given))
    rows = rows[~_among(rows, given)]
    return rows, scores[rows]


def _guided(
    data: ModelData, words: list[Word], given: Ints, k: int, exact: bool
) -> tuple[Space, Ints, Floats, Relation]:
    """Let what b is to a choose the space, and favour the words that the lexicon relates so to c.

    Fitting serves synonyms and hypernyms, but it erases the offsets between antonyms, and between
    words that the lexicon knows nothing of, so those are looked for in the original space.
    """
    a, b, c = words
    relatives = data.relatives
    inflected = min(a.row, b.row) >= 0 and _is_inflection(data, a, b)
    link = np.empty(0, int) if inflected else relatives.between(a.row, b.row)
    relation = Relation(relatives.relations[link[0]]) if len(link) else Relation.UNSTATED
    relation = Relation.UNSTATED if relation == Relation.FORBIDDEN else relation
    space = data.space("fitted" if relation in _FITTED_RELATIONS else "original")
    target = _target(space, words)
    # `dogs` is no answer to `dog : canine :: cat`, but `cats` is the answer to `dog : dogs :: cat`.
    shut_out = relatives.lemmas[[row for word in (words[:2] if inflected else words) for row in word.parts]]

    def allowed(rows: Ints) -> Mask:
        return ~_among(rows, given) & ~_among(relatives.lemmas[rows], shut_out)

    rows, scores = _nearest(space, target, allowed, k, exact)
    if relation == Relation.UNSTATED:
        return space, rows, scores, relation
    entries = relatives.entries(c.row, relation)
    entries = entries[allowed(relatives.rows[entries])]
    detour = np.abs(np.log2(relatives.steps[entries] / relatives.steps[link[0]]))
    stated = relatives.rows[entries]
    support = relatives.salience[entries].clip(max=1) ** _SALIENCE_POWER / (1 + _DETOUR_COST * detour)

    # The lexicon's relation may not be the point: it has a puppy as a kind of dog, but no kitten as a kind of cat.
    original_target = _target(data.original, words)
    plain = rows if space is data.original else _nearest(data.original, original_target, allowed, k, exact)[0]
    candidates = np.unique(np.concatenate([rows, plain, stated]))
    # Of several stated relatives, the original space knows best which is the usual word.
    scores = (space.cosines(target, candidates) + data.original.cosines(original_target, candidates)) / 2
    bonuses = np.zeros(len(candidates))
    bonuses[np.searchsorted(candidates, stated)] = support
    if len(plain):
        best = np.searchsorted(candidates, plain[0])
        parallel = np.interp(_offset_cosine(data.original, words, plain[0]), _PARALLEL_OFFSETS, (0, 1))
        bonuses[best] = max(bonuses[best], parallel)
    scores += _BONUSES[relation] * bonuses
    order = top(scores, k)
    return space, candidates[order], scores[order], relation


def _offset_cosine(space: Space, words: list[Word], answer: int) -> float:
    """How nearly the way from c to the answer is the way from a to b."""
    a, b, c = (word.direction(space) for word in words)
    return float(cosine(space.directions(np.array(answer)) - c, b - a))


def _is_inflection(data: ModelData, a: Word, b: Word) -> bool:
    """Many forms, such as `dancing`, are also words of their own, so lemmas alone do not tell."""
    relatives = data.relatives
    if relatives.lemmas[a.row] == relatives.lemmas[b.row] or data.language.stem(a.form) == data.language.stem(b.form):
        return True
    # In any language, two words that start alike and that no lexicon relates may be forms of one.
    shorter, longer = sorted([a.form, b.form], key=len)
    starts_alike = len(shorter) > 2 and longer.startswith(shorter[: max(3, len(shorter) - 1)])
    return starts_alike and not len(relatives.between(a.row, b.row))


ANALOGY = Query(
    "analogy",
    analogy,
    examples=("dog", "canine", "cat"),
    answer_type=AnalogyAnswer,
    fields=lambda results: {
        "results": [result._asdict() for result in results],
        "method": results.method,
        "space": results.space,
        "relation": results.relation,
    },
    summary=lambda answer: f"By {answer['method']}, in the {answer['space']} space:",
    is_slow=lambda options: options["exact"] or options["method"] == "3cosmul",
)
