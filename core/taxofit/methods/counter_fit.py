from typing import ClassVar

import numpy as np
from pydantic import Field

from taxofit.arrays import Floats, pair_cosines
from taxofit.lexicon.pairs import Pairs, Relation, couples, ends, only, pairs_of, resolve
from taxofit.methods.base import Epochs, Method, Rate, term
from taxofit.training.plan import FullBatchPlan


class CounterFit(Method):
    """Counter-fitting (Mrkšić et al. 2016): synonyms together, antonyms apart, old neighbours kept."""

    relations: ClassVar[tuple[Relation, ...]] = Relation.SYNONYM, Relation.ANTONYM

    epochs: Epochs = 20
    rate: Rate = 0.1
    neighbor_cosine: float = Field(0.8, gt=0, le=1, description="Pairs at least this close may not drift apart.")

    def plan(self, constraints: Pairs, vectors: Floats, seed: int) -> FullBatchPlan:
        from taxofit.vectors.close_pairs import close_pairs  # loads FAISS

        close = close_pairs(vectors, np.unique(ends(constraints)), self.neighbor_cosine)
        neighbors, _ = resolve(pairs_of(close))
        neighbors = neighbors[~np.isin(couples(neighbors), couples(constraints))]
        terms = [
            term(only(constraints, Relation.SYNONYM), "synonym", 1.0, rival="none"),
            term(only(constraints, Relation.ANTONYM), "antonym", 0.0, repel=True, rival="none"),
            term(neighbors, "neighbor", pair_cosines(vectors, neighbors["first"], neighbors["second"]), rival="none"),
        ]
        return FullBatchPlan(terms, self.epochs, self.rate)
