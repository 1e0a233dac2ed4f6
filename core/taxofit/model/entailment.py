"""Whether one word is a kind of another."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from taxofit.arrays import Floats, Mask, cosine, lengths
from taxofit.choices import Direction
from taxofit.model.relatives import Kind, Relatives


class Entailment(NamedTuple):
    hyperscore: float
    entails: bool | None  # None if the model was fitted with no hypernym pairs
    direction: Direction
    stated: bool  # a lexicon gave the answer, and not the threshold
    chain: list[str]  # the lexicon's broader terms, from the narrower word to the broader


class Evidence(NamedTuple):
    score: Floats  # that the first word entails the second
    strength: Floats  # the score in whichever direction is the likelier
    forward: Mask  # whether that is from the first to the second


def hyperscore(hyponyms: Floats, hypernyms: Floats, subspaces: Mapping[str, Floats] | None = None) -> Evidence:
    """Cosine times the ratio of lengths (Yang et al. 2025, Eq. 7), or the cosine in LexSub's own subspace.

    Pass vectors as fitted: generality is stored in their length, and normalising erases it.
    """
    if subspaces and "hypernym" in subspaces:
        a, b = hyponyms @ subspaces["hypernym"], hypernyms @ subspaces["hypernym"]
        rotation, shift = subspaces["hypernym_rotation"], subspaces["hypernym_shift"]
        up, down = cosine(a @ rotation + shift, b), cosine(b @ rotation + shift, a)
        return Evidence(up, np.maximum(up, down), up > down)
    cosines, ratio = cosine(hyponyms, hypernyms), lengths(hypernyms) / lengths(hyponyms)
    return Evidence(cosines * ratio, cosines * np.maximum(ratio, 1 / ratio), ratio > 1)


def stated_direction(relatives: Relatives, row: int, other: int) -> Direction | None:
    """The lexicon's answer. Words that it relates in some other way are no kinds of each other."""
    kinds = relatives.kinds[relatives.between(row, other)].tolist()
    ranked = [kind for kind in kinds if kind in (Kind.HYPERNYM, Kind.HYPONYM)]
    if ranked:
        return "forward" if ranked[0] == Kind.HYPERNYM else "reverse"
    if kinds or min(row, other) < 0:
        return "none" if kinds else None
    # A user's hierarchy that has both words, and no path between them, has answered.
    settled = relatives.lemmas[row] == relatives.lemmas[other] or all(map(relatives.in_own_hierarchy, (row, other)))
    return "none" if settled else None


def chain(relatives: Relatives, narrow: int, broad: int) -> list[int]:
    """The rows on the way up, one for each level at which the vocabulary has a word."""

    def steps(row: int, other: int) -> int:
        entries = relatives.between(row, other)
        return int(relatives.steps[entries[relatives.kinds[entries] == Kind.HYPERNYM]].sum())

    path, left = [narrow], steps(narrow, broad)
    above_start = relatives.rows[relatives.entries(narrow, Kind.HYPERNYM)]
    while left > 1:
        above = relatives.entries(path[-1], Kind.HYPERNYM)
        above = above[(relatives.steps[above] < left) & np.isin(relatives.rows[above], above_start)]
        for entry in above[np.lexsort((-relatives.salience[above], relatives.steps[above]))]:
            if steps(relatives.rows[entry], broad) == left - relatives.steps[entry]:
                path.append(int(relatives.rows[entry]))
                left -= int(relatives.steps[entry])
                break
        else:
            break
    return [*path, broad]
