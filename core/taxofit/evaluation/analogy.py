"""Analogy benchmarks. The plain methods search the whole vocabulary exactly."""

from collections.abc import Callable
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from taxofit.arrays import Floats, Ints, blocks, unit
from taxofit.evaluation.datasets import Dataset, Entry
from taxofit.model.analogies import SCORINGS
from taxofit.model.lookup import Word
from taxofit.model.model import Model
from taxofit.model.space import Space

_RANDOM_NEGATIVES = 50


class Known(NamedTuple):
    """An entry as rows, with the answers that the vocabulary has."""

    word: int
    answers: list[int]


def _known(model: Model, entry: Entry) -> Known | None:
    word, *answers = map(model.vocabulary.find, [entry.word, *entry.answers])
    answers = [row for row in answers if row >= 0]
    return Known(word, answers) if word >= 0 and answers else None


def _best_rows(space: Space, probes: Floats, score: Callable[[Floats, slice], Floats], excluded: Ints) -> Ints:
    """For each question, its best row. `score` gets each probe's dot products with a block of the vocabulary."""
    best, winners = np.full(len(excluded), -np.inf), np.zeros(len(excluded), int)
    for block in blocks(len(space.vectors), 2048):
        dots = probes @ space.directions(block).T
        for some in blocks(len(excluded), 32):
            scores = score(dots, some)
            question, place = np.nonzero((excluded[some] >= block.start) & (excluded[some] < block.stop))
            scores[question, excluded[some][question, place] - block.start] = -np.inf
            rows = scores.argmax(axis=1)
            tops = scores[np.arange(len(rows)), rows]
            winners[some] = np.where(tops > best[some], rows + block.start, winners[some])
            best[some] = np.maximum(best[some], tops)
    return winners


def pair_answers(space: Space, questions: Ints, method: str) -> Ints:
    """`questions` has the rows of a, b and c."""
    rows, places = np.unique(questions, return_inverse=True)
    probes, places = space.directions(rows), places.reshape(-1, 3)
    a, b, c = places.T
    along = np.vecdot(probes[c], probes[b] - probes[a])[:, None]

    def score(dots: Floats, some: slice) -> Floats:
        to_a, to_b, to_c = dots[a[some]], dots[b[some]], dots[c[some]]
        if method == "pairdistance":  # cos(x - c, b - a), less a factor that is the same for every x
            return (to_b - to_a - along[some]) / np.sqrt(np.maximum(1 - to_c, 1e-6))
        return SCORINGS[method](to_a, to_b, to_c)

    return _best_rows(space, probes, score, questions)


def set_answers(space: Space, entries: list[Known], method: str) -> Ints:
    """3CosAvg and LRCos (Drozd et al. 2016): answer for each entry from all the other entries."""
    count, words = len(entries), np.array([entry.word for entry in entries])
    sources, targets = (space.directions(words), space.directions(np.array([entry.answers[0] for entry in entries])))
    if method == "3cosavg":
        offsets = ((targets - sources).sum(axis=0) - (targets - sources)) / (count - 1)
        return _best_rows(space, unit(sources + offsets), lambda dots, some: dots[some].copy(), words[:, None])
    from scipy.special import expit
    from sklearn.linear_model import LogisticRegression

    strangers = space.directions(np.random.default_rng(0).integers(len(space.vectors), size=_RANDOM_NEGATIVES))
    fits = []
    for place in range(count):
        examples = np.vstack([np.delete(targets, place, 0), np.delete(sources, place, 0), strangers])
        fits.append(
            LogisticRegression(class_weight="balanced", solver="liblinear", random_state=0).fit(
                examples, np.arange(len(examples)) < count - 1
            )
        )
    biases = np.array([fit.intercept_ for fit in fits], np.float32)
    probes = np.vstack([sources, *(fit.coef_ for fit in fits)]).astype(np.float32)
    return _best_rows(
        space, probes, lambda dots, some: dots[some] * expit(dots[count:][some] + biases[some]), words[:, None]
    )


def _default_answers(model: Model, questions: Ints) -> list[int]:
    words = {row: Word(model.vocabulary[row], "exact", row, [row]) for row in np.unique(questions).tolist()}
    results = (model.analogy(words[a], words[b], words[c], 1) for a, b, c in questions.tolist())
    return [model.vocabulary.find(answers[0].word) if answers else -1 for answers in results]


def _accuracy(answers: Ints | list[int], entries: list[Known]) -> float:
    return round(float(np.mean([answer in entry.answers for answer, entry in zip(answers, entries, strict=True)])), 4)


def _score_category(model: Model, asked: list[tuple[int, int, Known]], entries: list[Known]) -> dict[str, Any]:
    questions, wanted = (np.array([(a, b, entry.word) for a, b, entry in asked]), [entry for _, _, entry in asked])
    scores: dict[str, Any] = {"default": {"after": _accuracy(_default_answers(model, questions), wanted)}}
    for when, space in {"before": model.original, "after": model.fitted}.items():
        for method in (*SCORINGS, "pairdistance"):
            scores.setdefault(method, {})[when] = _accuracy(pair_answers(space, questions, method), wanted)
        for method in ("3cosavg", "lrcos") if entries else ():
            scores.setdefault(method, {})[when] = _accuracy(set_answers(space, entries, method), entries)
    return scores


def score_analogies(model: Model, dataset: Dataset) -> dict[str, Any]:
    """`before` and `after` are plain 3CosAdd. `default` consults the lexicon, and is not comparable with them."""
    categories, answerable = {}, 0
    for name, listed in dataset.categories.items():
        entries = [known for entry in listed if (known := _known(model, entry))]
        if asked := [(given.word, given.answers[0], entry) for given, entry in permutations(entries, 2)]:
            categories[name], answerable = _score_category(model, asked, entries), answerable + len(asked)
    found = ((model.vocabulary.find(a), model.vocabulary.find(b), _known(model, c)) for a, b, c in dataset.questions)
    if asked := [(a, b, entry) for a, b, entry in found if entry and min(a, b) >= 0]:
        categories["all"], answerable = _score_category(model, asked, []), answerable + len(asked)
    total = len(dataset.questions) + sum(len(each) * (len(each) - 1) for each in dataset.categories.values())
    result = {
        "metric": "accuracy",
        "pairs": total,
        "coverage": round(answerable / total, 4),
        "before": None,
        "after": None,
    }
    if not categories:
        return result
    means = {
        method: {
            when: round(float(np.mean([each[method][when] for each in categories.values()])), 4) for when in scores
        }
        for method, scores in next(iter(categories.values())).items()
    }
    return (
        result | means["3cosadd"] | {"default": means["default"]["after"], "methods": means, "categories": categories}
    )
