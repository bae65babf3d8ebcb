"""Stretches of consecutive frames, reduced all at once."""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, Ints
from takeforge_maya.maths.core import kernels


class Runs:
    """The half-open ranges over which a one-dimensional mask is true."""

    def __init__(self, bounds: Ints) -> None:
        self._bounds = bounds  # 0, then the edges, then the size
        self.edges: Ints = bounds[1:-1]  # start, stop, start, stop...
        self.starts: Ints = bounds[1:-1:2]
        self.stops: Ints = bounds[2::2]
        self.size = int(bounds[-1])

    @classmethod
    def of(cls, mask: Bools) -> Runs:
        bounds = np.empty(len(mask) + 3, dtype=np.intp)
        return cls(bounds[: kernels.find_bounds(np.ascontiguousarray(mask, dtype=bool).view(np.uint8), bounds)].copy())

    @property
    def lengths(self) -> Ints:
        return self.stops - self.starts

    def min(self, values: Floats) -> Floats:
        return self._reduce(np.minimum, values)

    def max(self, values: Floats) -> Floats:
        return self._reduce(np.maximum, values)

    def sum(self, values: Floats) -> Floats:
        return self._reduce(np.add, values)

    def mean(self, values: Floats, weights: Floats) -> Floats:
        return self.sum(values * weights) / self.sum(weights)

    def spread(self, values: Floats) -> Floats:
        """A value per run, in each of its frames; zero or false elsewhere."""
        levels = np.zeros((len(self.edges) + 1, *values.shape[1:]), dtype=values.dtype)
        levels[1::2] = values
        return levels.repeat(self._bounds[1:] - self._bounds[:-1], axis=0)

    def _reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        if not len(self.edges):
            return values[:0]
        return operation.reduceat(values, self.edges[: -1 if self.edges[-1] == self.size else None])[::2]
