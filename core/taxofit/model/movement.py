"""A flat map of where a word's neighbours were, and where they went."""

from typing import Any

import numpy as np

from taxofit.model.model import Model

_NEIGHBORS = 7


def movement(model: Model, word: str) -> list[dict[str, Any]]:
    """The word is at the origin. A neighbour's distance from it is 1 - cosine, exactly; its bearing
    is the same in both spaces, and follows the first two principal components of the neighbours.
    """
    centre = model.look_up(word)
    found = (
        model.neighbors(centre, _NEIGHBORS, space=space, include_antonyms=True) for space in ("original", "fitted")
    )
    names = list(dict.fromkeys(near.word for neighbors in found for near in neighbors))
    if not names:
        return []
    rows = model.vocabulary.find_exact(names)
    directions = model.fitted.directions(rows)
    components = np.linalg.svd(directions - directions.mean(axis=0), full_matrices=False).U
    # Even bearings, in the components' order, keep labels from piling up.
    order = np.arctan2(components[:, min(1, len(rows) - 1)], components[:, 0]).argsort().argsort()
    angles = 2 * np.pi * order / len(rows)
    bearings = np.column_stack([np.cos(angles), np.sin(angles)])
    before, after = (
        (1 - space.cosines(centre.direction(space), rows))[:, None] * bearings
        for space in (model.original, model.fitted)
    )
    return [
        {"word": name, "before": old, "after": new}
        for name, old, new in zip(names, before.round(4).tolist(), after.round(4).tolist(), strict=True)
    ]
