"""Score a model on benchmarks, before and after fitting."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from taxofit.arrays import Floats, Ints, is_in, pair_cosines
from taxofit.evaluation.analogy import score_analogies
from taxofit.evaluation.classification import classify, paper_features, two_space_features
from taxofit.evaluation.correlation import bootstrap, interval, p_value, spearman
from taxofit.evaluation.datasets import Dataset, load_benchmarks
from taxofit.evaluation.entailment import detection_accuracy
from taxofit.lexicon.pairs import Pairs, Relation, couples, having, make_pairs
from taxofit.model.model import Model
from taxofit.model.space import Space
from taxofit.resources.catalogue import catalogue
from taxofit.spec import DEFAULT_BENCHMARKS
from taxofit.unpacking import UserFile

_FEWEST_PAIRS = 3
_CORRELATED = "similarity", "graded entailment"


def evaluate(
    model: Model, benchmarks: Sequence[str | Path] = DEFAULT_BENCHMARKS, *, against: Model | None = None
) -> dict[str, Any]:
    """Score a model on catalogue names or files. With `against`, also test each correlation against that model's."""
    names = list(map(str, benchmarks))
    datasets, missing = load_benchmarks(names, {n: UserFile.of(n) for n in names if n not in catalogue()["benchmarks"]})
    result = {"scores": score_benchmarks(model, datasets), "missing_benchmarks": missing}
    return result | ({"against": paired_tests(model, against, datasets)} if against else {})


def compare_models(models: dict[str, Model]) -> dict[str, Any]:
    """The scores in the models' reports, and paired tests of each model against the first."""
    names = list(dict.fromkeys(name for model in models.values() for name in model.report["scores"]))
    known = catalogue()["benchmarks"]
    datasets, _ = load_benchmarks([name for name in names if name in known and known[name]["task"] in _CORRELATED], {})
    first = next(iter(models.values()))
    return {
        "benchmarks": names,
        "models": [
            {"id": id, "method": model.report["method"], "embeddings": model.report["embeddings"]["name"]}
            | {
                "scores": model.report["scores"],
                "against_first": {} if model is first else paired_tests(model, first, datasets),
            }
            for id, model in models.items()
        ],
    }


def score_benchmarks(
    model: Model,
    datasets: list[Dataset],
    fitted_pairs: Pairs | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> dict[str, Any]:
    seen = None if fitted_pairs is None else np.sort(couples(fitted_pairs)[~having(fitted_pairs, Relation.GLOSS)])
    scores: dict[str, Any] = {}
    for dataset in datasets:
        scores[dataset.name] = (
            score_analogies(model, dataset) if dataset.task == "analogy" else _score_pairs(model, dataset)
        )
        if seen is not None:
            asked = couples(make_pairs(*_rows(model, dataset.test_pairs()).T, 0))
            scores[dataset.name]["in_constraints"] = int(is_in(asked, seen).sum())
        if on_progress:
            on_progress(len(scores) / len(datasets))
    return scores


def _rows(model: Model, pairs: list[tuple[str, str]]) -> Ints:
    return model.vocabulary.find_all([word for pair in pairs for word in pair]).reshape(-1, 2)


def _predictions(model: Model, space: Space, dataset: Dataset, rows: Ints) -> Floats:
    if dataset.task == "similarity":
        return pair_cosines(space.vectors, rows[:, 0], rows[:, 1])
    return model.evidence(space.vectors[rows[:, 0]], space.vectors[rows[:, 1]], space).score


def _score_pairs(model: Model, dataset: Dataset) -> dict[str, Any]:
    """A pair with an unknown word is skipped, and `coverage` is the share that is left."""
    rows = _rows(model, dataset.pairs)
    known = (rows >= 0).all(axis=1)
    rows, gold = rows[known], np.array(dataset.gold)[known]
    metric = "spearman" if dataset.task in _CORRELATED else "f1" if dataset.task == "classification" else "accuracy"
    result: dict[str, Any] = {"metric": metric, "pairs": len(known), "coverage": round(float(known.mean()), 4)}
    result |= {"before": None, "after": None}
    training_size = int(known[: dataset.training_size].sum())
    if min(len(rows) - training_size, training_size if dataset.training_size else len(rows)) < _FEWEST_PAIRS:
        return result
    spaces = {"before": model.original, "after": model.fitted}
    if dataset.task == "similarity" and "subspace" in model.spaces:
        spaces["subspace"] = model.spaces["subspace"]
    details = {}
    for when, space in spaces.items():
        first, second = space.vectors[rows[:, 0]], space.vectors[rows[:, 1]]
        if dataset.task in _CORRELATED:
            predicted = _predictions(model, space, dataset, rows)
            score, result[f"{when}_interval"] = (spearman(predicted, gold), interval(bootstrap(predicted, gold)))
        elif dataset.task == "classification":
            details[when] = classify(paper_features(first, second), gold.tolist(), training_size)
            score = details[when]["subtask2"]
        else:
            evidence = model.evidence(first, second, space)
            score = evidence.forward.mean() if dataset.task == "direction" else detection_accuracy(evidence, gold)
        result[when] = round(float(score), 4)
    if details:
        before = pair_cosines(model.original.vectors, rows[:, 0], rows[:, 1])
        details["both_spaces"] = classify(two_space_features(before, first, second), gold.tolist(), training_size)
        result |= {"both_spaces": details["both_spaces"]["subtask2"], "details": details}
    return result


def paired_tests(model: Model, other: Model, datasets: list[Dataset]) -> dict[str, Any]:
    """For each correlation, the model's lead over the other on the pairs that both know."""
    tests = {}
    for dataset in datasets:
        rows = [_rows(each, dataset.pairs) for each in (model, other)]
        known = (np.hstack(rows) >= 0).all(axis=1)
        if dataset.task in _CORRELATED and known.sum() >= _FEWEST_PAIRS:
            gold = np.array(dataset.gold)[known]
            ours, theirs = (
                _predictions(m, m.fitted, dataset, r[known]) for m, r in zip((model, other), rows, strict=True)
            )
            differences = bootstrap(ours, gold) - bootstrap(theirs, gold)
            tests[dataset.name] = {
                "difference": round(spearman(ours, gold) - spearman(theirs, gold), 4),
                "interval": interval(differences),
                "p_value": p_value(differences),
                "pairs": len(gold),
            }
    return tests
