"""A trained perceptron as plain arrays, so that using one needs neither torch nor pickle."""

from typing import NamedTuple

import numpy as np

from taxofit.support.arrays import Floats


class Perceptron(NamedTuple):
    """One hidden layer of rectified units."""

    hidden_weights: Floats
    hidden_bias: Floats
    output_weights: Floats
    output_bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        hidden = inputs @ self.hidden_weights
        hidden += self.hidden_bias
        return np.maximum(hidden, 0, out=hidden) @ self.output_weights + self.output_bias

    def on_raw_inputs(self, centre: Floats, spread: Floats | np.floating) -> "Perceptron":
        """Fold in the standardisation, (x - centre) / spread, that the network was trained behind."""
        weights = self.hidden_weights / np.reshape(spread, (-1, 1))
        return self._replace(hidden_weights=weights, hidden_bias=self.hidden_bias - centre @ weights)
