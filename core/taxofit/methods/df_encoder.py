from typing import ClassVar

from pydantic import Field

from taxofit.methods.base import Margin, Rate, Weight
from taxofit.methods.df_plus import DynamicFittingPlus

_DICTIONARY_STEPS, _FEWEST_STEPS, _STEPS_PER_PAIR = 1900, 100, 3


class DynamicFittingEncoder(DynamicFittingPlus):
    """Dynamic Fitting of a sentence transformer itself, so that it reads opposites, negation and your synonyms."""

    tunes_encoder: ClassVar[bool] = True

    steps: int = Field(
        0, ge=0, le=1_000_000, description="Of tuning the transformer. 0 chooses by the size of the lexicons."
    )
    encoder_rate: Rate = Field(2.2e-4, description="The transformer's peak learning rate.")
    opposite_margin: Margin = Field(0.58, description="How much nearer a paraphrase must be than an opposite.")
    preservation: Weight = Field(3.0, description="The pull of ordinary sentences back to their original vectors.")
    drift_budget: float = Field(
        0.35, gt=0, le=1, description="The share of ordinary sentences' ten nearest neighbours that may change."
    )

    def steps_for(self, pairs: int) -> int:
        return self.steps or min(max(_STEPS_PER_PAIR * pairs, _FEWEST_STEPS), _DICTIONARY_STEPS)
