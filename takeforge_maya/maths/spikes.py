"""Spikes: frames that jump away from a track and straight back."""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, Ints, length

_OVER_NOISE = 6.0  # times the track's median unevenness
_NOISE_SAMPLES = 2000
_OVER_MOTION = 1.5  # times the steps around it, so that a real flick within fast motion is no spike
_BRIEF_S = 0.04  # a spike that lasts longer must be larger, by the square of its length
_LONGEST_SPIKE_S = 0.095  # what two frames at 30 fps can show
_CANCELS = 0.5  # the jump back undoes the jump out to within this share
_CARRIES_ON = 0.35  # and the track goes on as before to within this, unlike a toe that flicks and turns back


def find_spikes(track: Floats, least: float, fps: float) -> Bools:
    """(frames,): where a (frames, n) track is briefly displaced by over `least`."""
    spikes, brief = np.zeros(len(track), dtype=bool), max(2, round(_BRIEF_S * fps))
    if len(track) < brief + 4:
        return spikes
    steps = np.diff(track, axis=0)
    # A step is no further from its median than from its two neighbours together, which rules most out at once.
    changes = np.diff(steps, axis=0)
    squares = np.pad(np.einsum("ij,ij->i", changes, changes), 1, mode="edge")
    rows = np.flatnonzero(squares[1:] + squares[:-1] > least**2)
    usual = _median_of_five(steps, rows)
    excess, sizes, jumps = np.zeros(steps.shape), np.zeros(len(steps)), np.zeros(len(steps), dtype=bool)
    excess[rows] = steps[rows] - usual
    sizes[rows] = length(excess[rows])
    jumps[rows] = sizes[rows] > np.maximum(_OVER_MOTION * length(usual), least)
    if not jumps.any():
        return spikes
    samples = np.arange(0, len(steps), 1 + len(steps) // _NOISE_SAMPLES)
    jumps &= sizes > _OVER_NOISE * np.median(length(steps[samples] - _median_of_five(steps, samples)))
    for width in range(1, longest_spike(fps) + 1):
        out = np.flatnonzero(jumps[:-width] & jumps[width:])
        back = out + width
        jump = np.maximum(sizes[out], sizes[back])
        turn = steps[np.where(back + 1 < len(steps), back + 1, out - 1)] - steps[np.where(out > 0, out - 1, back + 1)]
        returns = (length(excess[out] + excess[back]) < _CANCELS * jump) & (length(turn) < _CARRIES_ON * jump)
        out = out[returns & (jump > least * (width / brief) ** 2)]
        spikes[out[:, None] + np.arange(1, width + 1)] = True
        jumps[out] = jumps[out + width] = False
    return spikes


def longest_spike(fps: float) -> int:
    """In frames. What stays away for longer is a movement."""
    return max(2, int(_LONGEST_SPIKE_S * fps))


def _median_of_five(values: Floats, rows: Ints) -> Floats:
    """Of each of these rows and the two on either side, by a sorting network. The ends are mirrored."""
    last = len(values) - 1
    a, b, c, d, e = (values.take(last - abs(last - abs(rows + shift)), axis=0) for shift in range(-2, 3))
    low, high = np.maximum(np.minimum(a, b), np.minimum(c, d)), np.minimum(np.maximum(a, b), np.maximum(c, d))
    return np.maximum(np.minimum(low, high), np.minimum(np.maximum(low, high), e))
