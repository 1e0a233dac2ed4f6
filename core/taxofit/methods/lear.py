from typing import ClassVar

from taxofit.lexicon.pairs import Pairs, Relation, only
from taxofit.methods.attract_repel import AttractRepel
from taxofit.methods.base import BatchSize, Direction, Margin, Method, term
from taxofit.training.plan import Term


class Lear(AttractRepel):
    """LEAR (Vulić and Mrkšić 2018): Attract-Repel, with hypernyms attracted and made longer."""

    relations: ClassVar[tuple[Relation, ...]] = Method.relations

    batch_size: BatchSize = 128
    hypernym_margin: Margin = 0.6
    direction: Direction = True

    def terms(self, constraints: Pairs, seed: int) -> list[Term]:
        hypernyms = only(constraints, Relation.HYPERNYM)
        direction = self.direction * hypernyms["weight"]
        ranked = term(hypernyms, "hypernym", self.hypernym_margin, random_rivals=0.5, direction=direction)
        return [*super().terms(constraints, seed), ranked]
