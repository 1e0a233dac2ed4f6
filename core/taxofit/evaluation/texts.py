"""Benchmarks of whole texts: rated pairs, choices of a paraphrase, searches, and mentions with their ids."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from taxofit.evaluation.correlation import bootstrap, interval, spearman
from taxofit.evaluation.datasets import Dataset
from taxofit.evaluation.linking import score_mentions
from taxofit.evaluation.paired import FEWEST_PAIRS
from taxofit.queries.linking import Linker
from taxofit.store.data import ModelData
from taxofit.support.arrays import Floats, unit
from taxofit.vectors.vocabulary import MISSING

Embed = Callable[[Sequence[str]], Floats]
_SPACES = {"before": "original", "after": "fitted"}
_RANKS = 10
_LEAST_COVERAGE = 0.5


def sentence_cosines(embed: Embed, dataset: Dataset) -> Floats:
    """NaN where nothing in a sentence is known."""
    vectors = unit(embed([text for pair in dataset.pairs for text in pair]))
    known = vectors[::2].any(axis=1) & vectors[1::2].any(axis=1)
    return np.where(known, np.vecdot(vectors[::2], vectors[1::2]), np.nan)


def score_sentences(data: ModelData, dataset: Dataset, transformer: Embed | None) -> dict[str, Any]:
    """`transformer` is the source itself, which reads word order as a bag of tokens cannot."""
    embedders = {when: data.encoder(space).encode for when, space in _SPACES.items()}
    cosines = {when: sentence_cosines(embed, dataset) for when, embed in embedders.items()}
    known = ~np.isnan(cosines["before"] + cosines["after"])
    result: dict[str, Any] = {"metric": "spearman", "pairs": len(known), "coverage": round(float(known.mean()), 4)}
    if known.sum() < FEWEST_PAIRS or known.mean() < _LEAST_COVERAGE:
        return result | {"before": None, "after": None, "left_out": "The model knows no word of most of its sentences."}
    if transformer:
        cosines["transformer"] = np.nan_to_num(sentence_cosines(transformer, dataset))
    gold = np.array(dataset.gold)[known]
    for when, found in cosines.items():
        result[when] = round(spearman(found[known], gold), 4)
        result[f"{when}_interval"] = interval(bootstrap(found[known], gold))
    return result


def _each_encoder(data: ModelData, transformer: Embed | None, score: Callable[[Embed], float]) -> dict[str, Any]:
    embedders: dict[str, Embed] = {when: data.encoder(space).encode for when, space in _SPACES.items()}
    embedders |= {"transformer": transformer} if transformer else {}
    return {"coverage": 1.0} | {when: round(score(embed), 4) for when, embed in embedders.items()}


def score_choices(data: ModelData, dataset: Dataset, transformer: Embed | None) -> dict[str, Any]:
    """The share of texts whose paraphrase is the nearest choice. A tie earns what a random pick would."""
    questions = [[*pair, *wrong] for pair, wrong in zip(dataset.pairs, dataset.gold, strict=True)]
    texts, places = np.unique(np.array(questions, object), return_inverse=True)

    def accuracy(embed: Embed) -> float:
        vectors = unit(embed(texts.tolist()))[places.reshape(len(questions), -1)]
        cosines = np.vecdot(vectors[:, :1], vectors[:, 1:])
        is_best = cosines >= cosines.max(axis=1, keepdims=True) - 1e-6
        return float(np.mean(is_best[:, 0] / is_best.sum(axis=1)))

    return {"metric": "accuracy", "pairs": len(questions)} | _each_encoder(data, transformer, accuracy)


def score_retrieval(data: ModelData, dataset: Dataset, transformer: Embed | None) -> dict[str, Any]:
    answers = defaultdict(set)
    for query, document in dataset.pairs:
        answers[query].add(document)
    documents = list(dict.fromkeys([*dataset.documents, *(document for _, document in dataset.pairs)]))
    discounts = 1 / np.log2(np.arange(_RANKS) + 2)

    def ndcg(embed: Embed) -> float:
        vectors, gains = unit(embed(documents)), []
        for query, right in zip(embed(list(answers)), answers.values(), strict=True):
            ranked = np.argsort(-(vectors @ query))[: _RANKS if query.any() else 0]
            hits = [rank for rank, place in enumerate(ranked) if documents[place] in right]
            gains.append(discounts[hits].sum() / discounts[: len(right)].sum())
        return float(np.mean(gains))

    return {"metric": f"nDCG@{_RANKS}", "pairs": len(answers)} | _each_encoder(data, transformer, ndcg)


def score_linking(data: ModelData, dataset: Dataset, transformer: Embed | None) -> dict[str, Any]:
    """With a `transformer`, `before` is its own vectors of the mentions and the labels."""
    known = [(text, id) for text, id in dataset.pairs if data.concepts.find(id) != MISSING]
    result: dict[str, Any] = {"metric": "top 1", "pairs": len(dataset.pairs)}
    result["coverage"] = round(len(known) / len(dataset.pairs), 4)
    if len(known) < FEWEST_PAIRS:
        reason = f"Its ids, such as {dataset.pairs[0][1]!r}, are not those of the model's concepts."
        return result | {"before": None, "after": None, "left_out": reason}
    texts, ids = zip(*known, strict=True)
    for when, space in _SPACES.items():
        embed = transformer if transformer and when == "before" else data.encoder(space).encode
        rates = score_mentions(Linker.of(data, space), unit(embed(texts)), ids)
        result |= {when: rates["top_1"], f"{when}_top_5": rates["top_5"]}
    return result


SCORERS = {
    "sentences": score_sentences,
    "choice": score_choices,
    "retrieval": score_retrieval,
    "linking": score_linking,
}
