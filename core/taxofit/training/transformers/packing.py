"""Run short texts through a transformer several to a row, so that one pass wastes little on padding."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import Tensor

from taxofit.support.arrays import spans

_ROW = 32  # tokens; attention costs the square of it
_MASKED = -1e4


class Packer:
    def __init__(self, model: Any, padding: int, probe: list[int]) -> None:
        """An architecture that would read the `probe` otherwise beside another text gets a row for each text."""
        self._model, self._padding, self._shares_rows = model, padding, False
        # RoBERTa and its kin count positions from beyond their padding token.
        self._first_position = getattr(getattr(model, "embeddings", None), "padding_idx", -1) + 1
        with torch.no_grad(), suppress(TypeError, ValueError, RuntimeError, IndexError):
            texts = [probe, probe[:-1]]
            alone, shared = self._pass(texts, [[0], [1]], False), self._pass(texts, [[1, 0]], True)
            self._shares_rows = torch.allclose(alone, shared, atol=1e-3)

    def states(self, ids: list[list[int]]) -> Tensor:
        """The last state of each token, text after text. The texts come shortest first."""
        short = sum(len(each) <= _ROW for each in ids)
        return torch.cat([self._of_group(group) for group in (ids[:short], ids[short:]) if group])

    def _of_group(self, ids: list[list[int]]) -> Tensor:
        if self._shares_rows:
            return self._pass(ids, list(_rows([len(each) for each in ids])), True)
        return self._pass(ids, [[text] for text in range(len(ids))], False)

    def _pass(self, ids: list[list[int]], rows: list[list[int]], is_shared: bool) -> Tensor:
        sizes, starts = np.array([len(each) for each in ids]), np.zeros(len(ids), int)
        width = max(sizes[row].sum() for row in rows)
        for number, row in enumerate(rows):
            starts[row] = number * width + np.cumsum(sizes[row]) - sizes[row]
        places = spans(starts, sizes)

        def laid_out(values: Any, filler: int) -> Tensor:
            grid = np.full(len(rows) * width, filler)
            grid[places] = values
            return torch.as_tensor(grid.reshape(-1, width), device=self._model.device)

        owners = laid_out(np.repeat(np.arange(len(ids)), sizes), -1)
        layout = {"attention_mask": (owners >= 0).long()}
        if is_shared:
            layout["attention_mask"] = _MASKED * (owners[:, None, :, None] != owners[:, None, None])
            layout["position_ids"] = laid_out(spans(np.zeros_like(sizes), sizes), 0) + self._first_position
        states = self._model(input_ids=laid_out(np.concatenate(ids), self._padding), **layout).last_hidden_state
        return states.flatten(0, 1).index_select(0, torch.as_tensor(places, device=states.device)).float()


def _rows(sizes: list[int]) -> Iterator[list[int]]:
    """Each row takes the longest texts that still fit. `sizes` ascend."""
    left, width = list(reversed(range(len(sizes)))), max(_ROW, sizes[-1])
    while left:
        row, room = [], width
        for text in left:
            if sizes[text] <= room:
                row.append(text)
                room -= sizes[text]
        left = [text for text in left if text not in row]
        yield row
