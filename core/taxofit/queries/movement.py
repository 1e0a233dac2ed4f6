"""A flat map of where a word's neighbours were, and where they went."""

from typing import TypedDict

import numpy as np

from taxofit.queries.base import Answer, Query
from taxofit.queries.lookup import WordLike, look_up
from taxofit.queries.neighbors import neighbors
from taxofit.store.data import ModelData

_NEIGHBORS = 7


class Point(TypedDict):
    word: str
    before: list[float]
    after: list[float]


class MovementAnswer(Answer):
    word: str
    points: list[Point]


def movement(data: ModelData, word: WordLike) -> list[Point]:
    """A flat map of a word's neighbours, before and after fitting.

    The word is at the origin. A neighbour's distance from it is 1 - cosine, exactly; its bearing
    is the same in both spaces, and follows the first two principal components of the neighbours.
    """
    centre = look_up(data, word)
    found = (
        neighbors(data, centre, _NEIGHBORS, space=space, include_antonyms=True) for space in ("original", "fitted")
    )
    names = list(dict.fromkeys(near.word for some in found for near in some))
    if not names:
        return []
    rows = data.vocabulary.find_exact(names)
    directions = data.fitted.directions(rows)
    components = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False).U
    # Even bearings, in the components' order, keep labels from piling up.
    order = np.arctan2(components[:, min(1, len(rows) - 1)], components[:, 0]).argsort().argsort()
    angles = 2 * np.pi * order / len(rows)
    bearings = np.column_stack([np.cos(angles), np.sin(angles)])
    before, after = (
        (1 - space.cosines(centre.direction(space), rows))[:, None] * bearings for space in (data.original, data.fitted)
    )
    return [
        {"word": name, "before": old, "after": new}
        for name, old, new in zip(names, before.round(4).tolist(), after.round(4).tolist(), strict=True)
    ]


MOVEMENT = Query(
    "movement",
    movement,
    examples=("cheap",),
    answer_type=MovementAnswer,
    fields=lambda points: {"points": points},
    summary=lambda answer: "\n".join(
        f"{each['word']}: {each['before']} → {each['after']}" for each in answer["points"]
    ),
    is_slow=lambda _: True,
)
