from typing import ClassVar

import numpy as np
from pydantic import Field

from taxofit.arrays import Floats, is_in, pair_cosines, unit
from taxofit.lexicon.pairs import Pairs, Relation, couples, ends, having, make_pairs, only
from taxofit.methods.base import BatchSize, Direction, Epochs, Margin, Method, Rate, UseMap, Weight, term
from taxofit.training.plan import Ladder, Plan, Term

_FLAT_SIMILARITY = 0.7  # stands in for Wu-Palmer where two words share no ancestor
_SMALL_LEXICON = 5000
_OWN_SYNONYM_COSINE = 0.95
_OWN_SHARE = 0.8  # of the Wu-Palmer similarity, as the cosine that other pairs of a user's are pulled to
_TUNED_DIMENSIONS = 300
_COMMON_WORDS = 12_000
_ASSOCIATES = 12
_ASSOCIATE_MARGIN = 0.4


class DynamicFittingPlus(Method):
    """Dynamic Fitting that weighs senses, keeps relatedness, and moves every word into one space."""

    relations: ClassVar[tuple[Relation, ...]] = (*Method.relations, Relation.MERONYM, Relation.GLOSS)

    map: UseMap = True
    epochs: Epochs = 3
    rate: Rate = 0.05
    batch_size: BatchSize = 32
    direction: Direction = True
    synonym_weight: Weight = 2.0
    antonym_weight: Weight = 3.5
    antonym_margin: Margin = Field(0.25, description="Antonyms are pushed down to a cosine of minus this.")
    hypernym_weight: Weight = 3.0
    hypernym_margin: Margin = Field(0.45, description="Multiplies the Wu-Palmer similarity.")
    associate_weight: Weight = Field(2.0, description="The push that puts a synonym before a merely related word.")
    gloss_weight: Weight = Field(0.8, description="The pull from a word to the words that define it.")
    gloss_margin: Margin = 0.3
    smoothing: float = Field(0.25, ge=0, le=1, description="The share of a fitted direction taken from the map.")

    def weigh(self, constraints: Pairs, vectors: Floats) -> Pairs:
        """Doubt a dictionary's pair if its senses are rare, or if its two vectors have little in common."""
        doubted = np.flatnonzero(~constraints["own"])
        cosines = pair_cosines(vectors, constraints["first"][doubted], constraints["second"][doubted])
        weighed = constraints.copy()
        weighed["weight"] *= 2
        weighed["weight"][doubted] *= (cosines + 0.2).clip(0.1, 1) * weighed["salience"][doubted].clip(1e-4, 1) ** 0.25
        weighed["similarity"] = np.nan_to_num(weighed["similarity"], nan=_FLAT_SIMILARITY)
        return weighed

    def plan(self, constraints: Pairs, vectors: Floats, seed: int) -> Plan:
        # In a user's small lexicon the nearest other word of a batch is usually a relative too, and no rival.
        few = np.count_nonzero(constraints["own"]) < _SMALL_LEXICON
        unrivalled = constraints["own"] & having(
            constraints, Relation.SYNONYM, Relation.MERONYM, *[Relation.HYPERNYM] * int(few)
        )
        own, rest = constraints.compress(unrivalled), constraints.compress(~unrivalled)
        own_margins = np.where(having(own, Relation.SYNONYM), _OWN_SYNONYM_COSINE, _OWN_SHARE * own["similarity"])
        synonyms, antonyms, hypernyms, _, glosses = (only(rest, kind) for kind in self.relations)
        closeness, apart = hypernyms["similarity"], self.antonym_weight / antonyms["steps"]
        terms = [
            term(synonyms, "synonym", synonyms["similarity"], self.synonym_weight, random_rivals=0.5),
            term(antonyms, "antonym", self.antonym_margin, apart, repel=True, rival="none"),
            term(hypernyms, "hypernym", self.hypernym_margin * closeness, self.hypernym_weight * closeness**2),
            term(own, "own", own_margins, self.synonym_weight, rival="none"),
            term(glosses, "gloss", self.gloss_margin, self.gloss_weight),
            _before_associates(synonyms, constraints, vectors, self.associate_weight, np.random.default_rng(seed)),
        ]
        # AdaGrad's steps grow with the root of the dimension, and its accumulators shrink with it.
        scale = _TUNED_DIMENSIONS / vectors.shape[1]
        return Plan(terms, self.epochs, self.rate * scale**0.5, self.batch_size, initial_accumulator=0.05 * scale)

    def ladder(self, constraints: Pairs) -> Ladder:
        """A whole is no broader than its part, though their lengths would otherwise often say so."""
        hypernyms = only(constraints, *[Relation.HYPERNYM] * self.direction)
        peers = only(constraints, Relation.SYNONYM, Relation.MERONYM)
        levelling = np.where(having(peers, Relation.SYNONYM), 0.7, 2.0)
        return Ladder(ends(hypernyms), hypernyms["weight"], ends(peers), levelling * peers["weight"])

    @property
    def map_share(self) -> float:
        return self.smoothing


def _before_associates(
    synonyms: Pairs, constraints: Pairs, vectors: Floats, weight: float, random: np.random.Generator
) -> Term:
    """Set each synonym against an original neighbour that the lexicon knows, but does not link to the pair.

    A rival mined from a batch is nearly always a stranger, so it cannot teach `cup` from `coffee`.
    Only a dictionary is complete enough for its silence to mean anything.
    """
    pool = np.flatnonzero(np.bincount(ends(constraints).ravel()))[:_COMMON_WORDS]
    pool = random.permutation(pool)[: len(pool) // _ASSOCIATES * _ASSOCIATES]
    pairs, weights = np.r_[ends(synonyms), ends(synonyms)[:, ::-1]], np.tile(synonyms["weight"], 2)
    common = np.isin(pairs[:, 0], pool)
    pairs, weights = pairs[common], weights[common]
    # The nearest word in one random part of the pool is one of the nearest few, at a fraction of the cost.
    parts, part_of = pool.reshape(_ASSOCIATES, -1), random.integers(_ASSOCIATES, size=len(pairs))
    rivals = np.empty(len(pairs), int)
    for number in np.unique(part_of):
        words, places = np.unique(pairs[part_of == number, 0], return_inverse=True)
        cosines = vectors[words] @ unit(vectors[parts[number]]).T
        rivals[part_of == number] = parts[number][cosines.argmax(axis=1)][places]
    linked = np.sort(couples(only(constraints, Relation.SYNONYM, Relation.HYPERNYM)))
    free = np.ones(len(pairs), bool)
    for word in pairs.T:
        free &= (word != rivals) & ~is_in(couples(make_pairs(word, rivals, 0)), linked)
    triples = np.column_stack([pairs, rivals])[free]
    return Term("associate", triples, _ASSOCIATE_MARGIN, weight * weights[free], rival="given")
