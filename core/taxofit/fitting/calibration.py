"""Learn from the lexicon's own pairs an entailment threshold and a relation classifier."""

from typing import Any

import numpy as np

from taxofit.arrays import Floats, Ints, pair_cosines
from taxofit.lexicon.pairs import Pairs, Relation, couples, ends, only, pairs_of
from taxofit.model.entailment import Evidence
from taxofit.model.relations import RELATIONS, features
from taxofit.model.space import Space
from taxofit.network import Network
from taxofit.training.networks import train_classifier, warm_then_fade

_PER_CLASS = 3000
_FREQUENT = 30_000
_HIDDEN, _STEPS, _BATCH, _RATE = 32, 300, 256, 0.03
_NEVER = -1e4


def labelled_examples(constraints: Pairs, original: Space, seed: int) -> dict[str, Ints]:
    """Pairs of rows for each relation. Unrelated ones are random, or siblings, or merely associated."""
    random = np.random.default_rng(seed)

    def sample(relation: Relation) -> Ints:
        pairs = only(constraints, relation)
        # Weighted sampling without replacement: common senses and direct pairs are the ones that users ask about.
        keys = random.exponential(size=len(pairs)) * np.sqrt(pairs["steps"]) / (pairs["salience"].clip(max=1) + 1e-6)
        return ends(pairs[np.argsort(keys)[:_PER_CLASS]])

    def both_ways(pairs: Ints) -> Ints:
        return random.permuted(pairs, axis=1)

    synonyms, antonyms, hypernyms, meronyms = map(sample, list(Relation)[:4])
    count = 2 * max(len(synonyms), len(antonyms), len(hypernyms), 50)
    frequent = min(_FREQUENT, len(original.vectors))
    kin = hypernyms[np.argsort(hypernyms[:, 1], kind="stable")]
    siblings = np.column_stack([kin[1:, 0], kin[:-1, 0]])[kin[1:, 1] == kin[:-1, 1]]
    anchors, pool = random.integers(frequent, size=count // 4), random.integers(frequent, size=2000)
    associates = pool[(original.directions(anchors) @ original.directions(pool).T).argmax(axis=1)]
    strangers = [
        random.integers(frequent, size=(count // 2, 2)),
        both_ways(np.column_stack([hypernyms[:, 0], random.permutation(hypernyms[:, 1])])),
        random.permutation(siblings)[: count // 4],
        both_ways(np.column_stack([anchors, associates])),
    ]
    unrelated = pairs_of(np.concatenate(strangers))
    stated = couples(only(constraints, *list(Relation)[:4]))
    unrelated = unrelated[~np.isin(couples(unrelated), stated) & (unrelated["first"] != unrelated["second"])]
    found = (
        both_ways(synonyms),
        both_ways(antonyms),
        hypernyms,
        hypernyms[:, ::-1],
        both_ways(meronyms),
        ends(unrelated),
    )
    return dict(zip(RELATIONS, found, strict=True))


def entailment_threshold(true: Evidence, false: Evidence) -> tuple[float, float]:
    """The HyperScore that best parts hypernym pairs from others, and its balanced accuracy."""
    scores = np.concatenate([np.where(each.forward, each.score, 0) for each in (true, false)])
    gains = np.r_[
        np.full(len(true.score), 1 / len(true.score)), np.full(len(false.score), -1 / max(len(false.score), 1))
    ]
    order = np.argsort(-scores, kind="stable")
    scores, totals = np.r_[scores[order].clip(0), 0], np.cumsum(gains[order])
    best = int(np.where(scores[:-1] > scores[1:], totals, -1).argmax())
    return max(float(scores[best] + scores[best + 1]) / 2, 1e-3), (1 + float(totals[best])) / 2


def relation_classifier(
    examples: dict[str, Ints], original: Space, fitted: Space, seed: int
) -> tuple[Network, dict[str, Any]]:
    first, second = np.concatenate(list(examples.values())).T
    labels = np.repeat(np.arange(len(RELATIONS)), [len(pairs) for pairs in examples.values()])
    before, after = (pair_cosines(space.vectors, first, second) for space in (original, fitted))
    table: Floats = features(before, after, fitted.lengths[first], fitted.lengths[second])
    if not len(labels):  # a vocabulary of one word
        table, labels = np.zeros((1, table.shape[1]), np.float32), np.array([len(RELATIONS) - 1])
    random = np.random.default_rng(seed)
    test, train = np.split(random.permutation(len(labels)), [len(labels) // 10])
    centre, spread = table.mean(axis=0), table.std(axis=0) + 0.05
    batches, rates = random.choice(train, (_STEPS, _BATCH)), warm_then_fade(_RATE, _STEPS)
    network = train_classifier((table - centre) / spread, labels, (_HIDDEN, len(RELATIONS)), batches, rates, seed)
    network = network.on_raw_inputs(centre, spread)
    network.output_bias[np.bincount(labels, minlength=len(RELATIONS)) == 0] = _NEVER
    right = network(table[test]).argmax(axis=1) == labels[test]
    counts = {name: len(pairs) for name, pairs in examples.items()}
    return network, {"examples": counts, "accuracy": round(float(right.mean()), 4) if len(test) else None}
