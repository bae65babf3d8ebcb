"""Filters and fits along the first axis, which is time. Widths are in frames; all run in linear time."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, floats
from takeforge_maya.maths.core import kernels

_NO_ROWS = np.empty((0, 1))
_STAGE, _MOST_ROUNDS = 6.0, 60


def gaussian(values: Floats, sigma: float) -> Floats:
    """A zero-lag blur. The first and last frames are held beyond the ends."""
    if sigma < 0.25 or len(values) == 0:
        return floats(values)
    result = np.empty(values.shape)
    kernels.convolve_symmetric(_columns(values), _gaussian_taps(sigma), _columns(result))
    return result


def running_max(values: Floats, reach: int) -> Floats:
    """The largest of each one-dimensional value and its `reach` neighbours on either side."""
    return _running_max(floats(values), reach, -np.inf)


def widened(mask: Bools, reach: int) -> Bools:
    """True within `reach` frames of wherever a one-dimensional mask is."""
    return _running_max(mask, reach, False)


def _running_max(values: Floats, reach: int, least: float) -> Floats:
    result = np.full(len(values) + 2 * reach, least, dtype=values.dtype)
    result[reach : reach + len(values)] = values
    covered, width = 1, 2 * reach + 1
    while covered < width:
        shift = min(covered, width - covered)
        result = np.maximum(result[:-shift], result[shift:])
        covered += shift
    return result


def lower_envelope(values: Floats, slope: Floats | float) -> Floats:
    """The highest one-dimensional curve under `values` that changes by at most `slope` between frames.

    With a slope per frame, the larger of two neighbours' holds between them.
    """
    envelope = np.array(values, dtype=np.float64).reshape(len(values))
    kernels.lower_to_envelope(_weights(slope, len(values)), envelope)
    return envelope


def fit_curve(
    values: Floats,
    value_weights: Floats | float,
    *,
    steps: Floats | None = None,
    step_weights: Floats | float = 0.0,
    bends: Floats | None = None,
    stiffness: Floats | float = 0.0,
) -> Floats:
    """The curve x, shaped like `values`, that minimises over the whole take

        sum value_weights (x[f] - values[f])^2  +  sum step_weights (x[f+1] - x[f] - steps[f])^2
                                                +  sum stiffness (x[f+1] - 2 x[f] + x[f-1] - bends[f])^2

    Weights are one per frame, or per step between frames, and shared by all columns. `steps` and `bends`
    default to zeros. The value weights must pin the curve down: at least a little weight somewhere.
    """
    if values.size == 0:
        return np.empty(values.shape)
    columns = _columns(values)
    frames, width = columns.shape
    padded = np.empty((frames + 4, width))
    padded[:2] = padded[-2:] = 0.0
    kernels.fit_banded(
        columns,
        _weights(value_weights, frames),
        _NO_ROWS if steps is None else floats(steps).reshape(frames - 1, width),
        _weights(step_weights, frames - 1),
        _NO_ROWS if bends is None else floats(bends).reshape(frames, width),
        _weights(stiffness, frames),
        np.empty((frames, 2)),
        padded,
    )
    return padded[2:-2].reshape(values.shape)


def fit_above(lowest: Floats, weights: Floats, stiffness: Floats | float, firmness: float) -> Floats:
    """A one-dimensional `fit_curve` along zero, pushed up by `firmness` wherever it is under `lowest`.

    The push grows in stages, since a stiff curve lets go of only a frame or two in each round.
    """
    curve, push = np.zeros(len(lowest)), min(float(weights.min()) * _STAGE, firmness)
    pushed = lowest > 0
    for _ in range(_MOST_ROUNDS if pushed.any() else 0):
        total = weights + push * pushed
        curve = fit_curve(np.where(pushed, lowest, 0.0) * push / total, total, stiffness=stiffness)
        was, pushed = pushed, lowest > curve
        if push == firmness and np.array_equal(was, pushed):
            break
        push = min(push * _STAGE, firmness)
    return curve


def smoothstep(fraction: Floats) -> Floats:
    """0 up to 0, 1 from 1, and an S with level ends in between."""
    fraction = np.clip(fraction, 0.0, 1.0)
    return fraction * fraction * (3 - 2 * fraction)


@lru_cache(maxsize=64)
def _gaussian_taps(sigma: float) -> Floats:
    """From the centre outwards, to three sigmas, and zeros to fill the kernel's last three."""
    taps = np.exp(-0.5 * (np.arange(math.ceil(3 * sigma) + 1) / sigma) ** 2)
    return np.append(taps / (2 * taps.sum() - 1), np.zeros((1 - len(taps)) % 3))


def _columns(values: Floats) -> Floats:
    return floats(values).reshape(len(values), -1)


def _weights(weights: Floats | float, count: int) -> Floats:
    """One for each of `count`, or a single one for all."""
    return floats(weights).reshape(count if isinstance(weights, np.ndarray) else 1)
