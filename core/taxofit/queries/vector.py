"""A word's own numbers."""

from taxofit.choices import DEFAULT_SPACE
from taxofit.queries.base import Answer, Query, SpaceOption
from taxofit.queries.lookup import WordLike, look_up
from taxofit.store.data import ModelData
from taxofit.support.arrays import Floats


class VectorAnswer(Answer):
    word: str
    vector: list[float]


def vector(data: ModelData, word: WordLike, *, space: SpaceOption = DEFAULT_SPACE) -> Floats:
    """A word's vector, at its own length. A fitted vector is the longer, the broader its word."""
    return look_up(data, word).vector(data.space(space)).copy()


VECTOR = Query(
    "vectors",
    vector,
    examples=("tiger",),
    answer_type=VectorAnswer,
    fields=lambda numbers: {"vector": numbers.tolist()},
    gives_vector=True,
    summary=lambda answer: " ".join(f"{number:.6g}" for number in answer["vector"]),
)
