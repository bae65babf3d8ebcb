"""Values between frames."""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths.arrays import Floats

_NUMBERS_PER_BLOCK = 1 << 15  # so that the temporaries stay in the cache


def cubic(values: Floats, frames: Floats) -> Floats:
    """A Catmull-Rom curve through (frames, ...) values, at fractional frames. It runs straight on at its ends."""
    last = len(values) - 1
    result = np.empty((len(frames), *values.shape[1:]))
    rows = max(1, _NUMBERS_PER_BLOCK // values[0].size)
    for start in range(0, len(frames), rows):
        at = np.clip(frames[start : start + rows], 0, last)
        index = np.minimum(at.astype(np.intp), max(last - 1, 0))
        t = (at - index).reshape(-1, *[1] * (values.ndim - 1))
        before, here, there, after = (values[np.clip(index + shift, 0, last)] for shift in range(-1, 3))
        step = there - here
        # How far each tangent departs from the chord.
        leaving = (here - before - step) * (index > 0).reshape(t.shape) / 2
        arriving = (after - there - step) * (index + 1 < last).reshape(t.shape) / 2
        result[start : start + rows] = here + t * (step + (1 - t) * ((1 - t) * leaving - t * arriving))
    return result
