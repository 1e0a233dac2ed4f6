"""Set two models against each other on the same rated pairs."""

from typing import Any

import numpy as np

from taxofit.evaluation.correlation import bootstrap, interval, p_value, spearman
from taxofit.evaluation.datasets import Dataset
from taxofit.evaluation.entailment import why_lengths_say_nothing
from taxofit.evaluation.loading import load_benchmarks
from taxofit.queries.entailment import evidence
from taxofit.resources.catalogue import catalogue
from taxofit.search.space import Space
from taxofit.store.data import ModelData
from taxofit.support.arrays import Floats, Ints, pair_cosines

FEWEST_PAIRS = 3
CORRELATED = "similarity", "graded entailment"
_ENTAILMENT = "graded entailment", "direction", "detection"
_FEWEST_OF_MANY = 20  # pairs, if most of a benchmark is unknown


def pair_rows(data: ModelData, pairs: list[tuple[str, str]]) -> Ints:
    return data.vocabulary.find_all([word for pair in pairs for word in pair]).reshape(-1, 2)


def predictions(data: ModelData, space: Space, dataset: Dataset, rows: Ints) -> Floats:
    if dataset.task == "similarity":
        return pair_cosines(space.vectors, rows[:, 0], rows[:, 1])
    return evidence(data, space.vectors[rows[:, 0]], space.vectors[rows[:, 1]], space).score


def why_meaningless(data: ModelData, space: Space, dataset: Dataset, rows: Ints) -> str | None:
    """The reason, if a score of these pairs in this space would only be noise."""
    if len(rows) < FEWEST_PAIRS or len(rows) < min(_FEWEST_OF_MANY, len(dataset.pairs) / 2):
        return f"The model has both words of only {len(rows)} of its {len(dataset.pairs):,} pairs."
    if len(set(dataset.gold)) == 1 and dataset.task != "direction":
        return "All its pairs have the same answer."
    by_length = dataset.task in _ENTAILMENT and not (space is data.fitted and "hypernym" in data.projections)
    return why_lengths_say_nothing(*space.lengths[rows.T]) if by_length else None


def paired_tests(data: ModelData, other: ModelData, datasets: list[Dataset]) -> dict[str, Any]:
    """For each correlation, the model's lead over the other on the pairs that both know."""
    tests = {}
    for dataset in datasets:
        rows = [pair_rows(each, dataset.pairs) for each in (data, other)]
        known = (np.hstack(rows) >= 0).all(axis=1)
        reasons = (why_meaningless(m, m.fitted, dataset, r[known]) for m, r in zip((data, other), rows, strict=True))
        if dataset.task in CORRELATED and not any(reasons):
            gold = np.array(dataset.gold)[known]
            ours, theirs = (
                predictions(m, m.fitted, dataset, r[known]) for m, r in zip((data, other), rows, strict=True)
            )
            differences = bootstrap(ours, gold) - bootstrap(theirs, gold)
            tests[dataset.name] = {
                "difference": round(spearman(ours, gold) - spearman(theirs, gold), 4),
                "interval": interval(differences),
                "p_value": p_value(differences),
                "pairs": len(gold),
            }
    return tests


def compare_models(models: dict[str, ModelData]) -> dict[str, Any]:
    """The scores in the models' reports, and paired tests of each model against the first."""
    names = list(dict.fromkeys(name for data in models.values() for name in data.report["scores"]))
    known = catalogue()["benchmarks"]
    datasets, _ = load_benchmarks([name for name in names if name in known and known[name]["task"] in CORRELATED], {})
    first = next(iter(models.values()))
    return {
        "benchmarks": names,
        "models": [
            {"id": id, "method": data.report["method"], "embeddings": data.report["embeddings"]["name"]}
            | {
                "scores": data.report["scores"],
                "against_first": {} if data is first else paired_tests(data, first, datasets),
            }
            for id, data in models.items()
        ],
    }
