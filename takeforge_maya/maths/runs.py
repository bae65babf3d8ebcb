"""Stretches of consecutive frames, reduced all at once."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, Ints


class Runs:
    """The half-open ranges over which a one-dimensional mask is true."""

    def __init__(self, edges: Ints, size: int) -> None:
        self.edges: Ints = edges  # start, stop, start, stop...
        self.starts: Ints = edges[::2]
        self.stops: Ints = edges[1::2]
        self.size = size  # of the mask

    @classmethod
    def of(cls, mask: Bools) -> Runs:
        padded = np.zeros(len(mask) + 2, dtype=bool)
        padded[1:-1] = mask
        return cls((padded[1:] != padded[:-1]).nonzero()[0], len(mask))

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[tuple[int, int]]:
        return zip(self.starts.tolist(), self.stops.tolist(), strict=True)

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
        bounds = np.concatenate(([0], self.edges, [self.size]))
        return levels.repeat(bounds[1:] - bounds[:-1], axis=0)

    def _reduce(self, operation: np.ufunc, values: Floats) -> Floats:
        if not len(self.edges):
            return values[:0]
        return operation.reduceat(values, self.edges[: -1 if self.edges[-1] == self.size else None])[::2]
