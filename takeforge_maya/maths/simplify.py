"""Fewer keys, within a stated error."""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths.arrays import Floats, Ints


def needed_keys(values: Floats, tolerance: float) -> Ints:
    """Rows of (frames, channels) values such that straight lines between them miss no row by over `tolerance`.

    This is Douglas and Peucker's method: keep the worst row, then look at either side of it.
    """
    kept = np.zeros(len(values), dtype=bool)
    kept[[0, -1]] = True
    spans = [(0, len(values) - 1)]
    while spans:
        first, last = spans.pop()
        misses = np.abs(values[first : last + 1] - np.linspace(values[first], values[last], last + 1 - first))
        worst = first + int(misses.max(axis=1).argmax())
        if misses.max() > tolerance and first < worst < last:
            kept[worst] = True
            spans += [(first, worst), (worst, last)]
    return np.flatnonzero(kept)
