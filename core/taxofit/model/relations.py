"""Name the relation between two words, from the lexicon if it has them and from a classifier if not."""

from typing import NamedTuple, get_args

import numpy as np

from taxofit.arrays import Floats, Ints
from taxofit.choices import RelationName
from taxofit.model.relatives import Kind
from taxofit.network import Network

RELATIONS: tuple[RelationName, ...] = get_args(RelationName)
_NAMES = {Kind.WHOLE: "meronym", Kind.PART: "meronym", Kind.FORBIDDEN: "unrelated"}
CLASS_OF_KIND = np.array([RELATIONS.index(_NAMES.get(kind, kind.name.lower())) for kind in sorted(Kind)[1:]])


class RelationGuess(NamedTuple):
    relation: RelationName  # what the second word is to the first; `meronym` if either is part of the other
    probabilities: dict[str, float]
    stated: bool  # by a lexicon


def features(original_cosine: Floats, fitted_cosine: Floats, first_length: Floats, second_length: Floats) -> Floats:
    table = np.empty((len(fitted_cosine), 4), np.float32)
    table[:, 0], table[:, 1], table[:, 2], table[:, 3] = original_cosine, fitted_cosine, first_length, second_length
    np.log(table[:, 2:].clip(1e-6), out=table[:, 2:])
    return table


def classes(network: Network, pairs: Floats, kinds: Ints) -> Ints:
    return np.where(kinds < 0, network(pairs).argmax(axis=1), CLASS_OF_KIND.take(kinds))


def guess(network: Network, pair: Floats, kind: int) -> RelationGuess:
    logits = network(pair)[0].astype(float)
    probabilities = np.exp(logits - logits.max())
    probabilities /= probabilities.sum()
    if kind != Kind.UNSTATED:
        # The lexicon gets just over half, so it always decides, and the rest still shows what the vectors say.
        probabilities *= 0.49
        probabilities[CLASS_OF_KIND[kind]] += 0.51
    named = dict(zip(RELATIONS, probabilities.tolist(), strict=True))
    return RelationGuess(RELATIONS[probabilities.argmax()], named, kind != Kind.UNSTATED)
