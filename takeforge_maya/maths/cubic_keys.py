"""Few smooth keys for channels that have one on every frame, within an error that the caller measures.

Channels are judged on their frames and at the thirds between, where keys on every frame would play a straight line.
Such a row is a sample: n frames have 3 n - 2. Four samples fix a cubic, so nothing hides between them.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, Ints, floats, indices, length
from takeforge_maya.maths.core import kernels

SAMPLES_PER_FRAME = 3  # as in the kernels

_THINNING_STRIDE = 3  # keys that are tried without at once are this far apart, so that they hardly affect each other
_THINNING_ROUNDS = 6
_CONSTANT = 1e-8


@dataclass(frozen=True, eq=False)
class CubicKeys:
    """Hermite curves whose channels share their key frames. Slopes are per frame."""

    frames: Ints  # ascending, from 0 to the last frame
    values: Floats  # (keys, channels)
    arriving: Floats  # the same as `leaving`, except beside a straight span
    leaving: Floats

    def columns(self, which: slice) -> CubicKeys:
        return CubicKeys(self.frames, self.values[:, which], self.arriving[:, which], self.leaving[:, which])

    def tidied(self) -> CubicKeys:
        """With only the two end keys, if the channels are constant."""
        if np.ptp(self.values, axis=0).max() > _CONSTANT or np.abs(self.leaving).max() > _CONSTANT:
            return self
        return flat_keys(self.values[0], int(self.frames[-1]))

    def samples(self) -> Floats:
        """(samples, channels)."""
        samples = np.empty((SAMPLES_PER_FRAME * int(self.frames[-1]) + 1, self.values.shape[1]))
        values, arriving, leaving = map(floats, (self.values, self.arriving, self.leaving))
        kernels.sample_keys(indices(self.frames), values, arriving, leaving, samples)
        return samples


@dataclass(frozen=True, eq=False)
class KeyGoal:
    """What a fit has to meet."""

    samples: Floats  # (samples, channels)
    misses: Callable[[Floats], Floats]  # from fitted samples to each one's error, as a share of what is allowed
    weights: Floats  # (samples,): how much each counts in the least squares
    keyed: Bools  # (frames,): those that must have a key
    held: Bools | None = None  # (frames - 1,): the steps that are straight, with no key between them
    quaternion: slice | None = None  # channels whose keys must have length 1


def flat_keys(value: Floats, last_frame: int) -> CubicKeys:
    values = np.tile(value, (2, 1))
    return CubicKeys(np.array([0, last_frame]), values, np.zeros_like(values), np.zeros_like(values))


def samples_of(values: Floats) -> Floats:
    """The samples of (frames, ...) values."""
    samples, steps = np.repeat(values, SAMPLES_PER_FRAME, axis=0)[: 1 - SAMPLES_PER_FRAME], np.diff(values, axis=0)
    for part in range(1, SAMPLES_PER_FRAME):
        samples[part::SAMPLES_PER_FRAME] += steps * (part / SAMPLES_PER_FRAME)
    return samples


def extremes(channels: Floats, least_swing: float) -> Bools:
    """(frames,): where the liveliest of (frames, n) channels turns round, between swings of at least this size."""
    marks = np.zeros(channels.shape[::-1], np.uint8)
    for curve, row in zip(floats(channels.T), marks, strict=True):
        kernels.mark_extremes(curve, least_swing, row)
    turns = marks.view(bool)
    swings = [np.abs(curve[row] - curve.mean()).sum() for curve, row in zip(channels.T, turns, strict=True)]
    return turns[np.argmax(swings)]


def fit_cubic_keys(goal: KeyGoal) -> CubicKeys:
    """Add keys where the curves miss, and then take out those that have become needless. Needs two frames or more.

    The first and last frames are met exactly. Where keys on neighbouring frames still miss, as at a jolt, the span
    between them is made straight and exact. So the fit meets any goal that the samples themselves meet.
    """
    keyed = goal.keyed.copy()
    straight = np.zeros(len(keyed) - 1, bool) if goal.held is None else goal.held.copy()
    keyed[1:-1] = np.where(straight[1:] == straight[:-1], keyed[1:-1] & ~straight[1:], True)
    keyed[[0, -1]] = True
    required = keyed.copy()
    keys = _refined(goal, keyed, straight)
    required[:-1] |= straight & keyed[:-1]
    required[1:] |= straight & keyed[1:]
    for attempt in range(_THINNING_ROUNDS):
        spare = keys.frames[attempt % _THINNING_STRIDE :: _THINNING_STRIDE]
        spare = spare[~required[spare]]
        if len(spare):
            keys = _thinned(goal, keys, spare, straight)
    return keys


def fit_slopes(goal: KeyGoal) -> CubicKeys:
    """Keys on the required frames alone, which must include both ends. Their values are exact, whatever misses."""
    straight = np.zeros(len(goal.keyed) - 1, bool) if goal.held is None else goal.held
    return _least_squares(goal, np.flatnonzero(goal.keyed), straight, is_exact=True)


def _refined(goal: KeyGoal, keyed: Bools, straight: Bools) -> CubicKeys:
    """Fit, with more keys until nothing misses. Adds to `keyed` and `straight`."""
    while True:
        keys = _least_squares(goal, np.flatnonzero(keyed), straight)
        misses = goal.misses(keys.samples())
        frames, starts, ends = keys.frames, keys.frames[:-1], keys.frames[1:]
        worst = _worst_of_spans(misses, frames)
        failing = (worst > 1) & ~straight[starts]
        if not failing.any():
            return keys
        # A new key also helps the spans beside it, so the lesser of two neighbours waits.
        beside = np.pad(np.where(failing, worst, 0), 1)
        failing &= (worst >= beside[:-2]) & (worst > beside[2:])
        is_short = ends - starts == 1
        straight[starts[failing & is_short]] = True
        split = failing & ~is_short
        # At the middle of the error, which unlike its peak never lies at a span's very end.
        squares = misses**2
        places, totals = (
            np.add.reduceat(each, SAMPLES_PER_FRAME * starts) for each in (squares * np.arange(len(misses)), squares)
        )
        middles = np.rint(places[split] / totals[split] / SAMPLES_PER_FRAME).astype(int)
        keyed[middles.clip(starts[split] + 1, ends[split] - 1)] = True


def _thinned(goal: KeyGoal, keys: CubicKeys, spare: Ints, straight: Bools) -> CubicKeys:
    """Without as many of the spare keys as can go. Each miss puts back the nearest one."""
    while len(spare):
        fewer = _least_squares(goal, np.setdiff1d(keys.frames, spare, assume_unique=True), straight)
        missed = np.flatnonzero(goal.misses(fewer.samples()) > 1)
        if not len(missed):
            return fewer
        spare = np.delete(spare, np.searchsorted((spare[:-1] + spare[1:]) / 2, missed / SAMPLES_PER_FRAME))
    return keys


def _worst_of_spans(misses: Floats, frames: Ints) -> Floats:
    """A key counts in the spans on both its sides."""
    rows = SAMPLES_PER_FRAME * frames
    return np.maximum(np.maximum.reduceat(misses, rows[:-1]), misses[rows[1:]])


def _least_squares(goal: KeyGoal, frames: Ints, straight: Bools, *, is_exact: bool = False) -> CubicKeys:
    lines = straight[frames[:-1]]
    pinned = np.append(True, lines) | np.append(lines, True) | is_exact
    band, solved = np.zeros((2 * len(frames), 4)), np.zeros((2 * len(frames), goal.samples.shape[1]))
    kernels.fit_keys(
        goal.samples, goal.weights, indices(frames), pinned.view(np.uint8), lines.view(np.uint8), band, solved
    )
    values, slopes = solved[::2], solved[1::2]
    values[pinned] = goal.samples[SAMPLES_PER_FRAME * frames[pinned]]
    if goal.quaternion:
        sizes = np.maximum(length(values[:, goal.quaternion]), 1e-9)[:, None]
        values[:, goal.quaternion] /= sizes
        slopes[:, goal.quaternion] /= sizes
    arriving, leaving = slopes.copy(), slopes.copy()
    chords = (np.diff(values, axis=0) / np.diff(frames)[:, None])[lines]
    leaving[:-1][lines], arriving[1:][lines] = chords, chords
    arriving[0], leaving[-1] = leaving[0], arriving[-1]
    return CubicKeys(frames, values, arriving, leaving)
