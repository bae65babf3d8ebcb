"""Smoothing joints without lag."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, dot, unit
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.maths.spikes import find_spikes, longest_spike
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.carry import laps_of, with_leading_frames

_SPIKE_RADIANS = math.radians(4.0)
_SPIKE_SIZES = 0.02  # of the character's size, for translations
_FLIP_COSINE = 0.5  # of half the angle: over 120 degrees in a frame
_SETTLING_PERIODS = 4.0  # of the cut-off: the filter forgets an end within these
_FAINTEST_STIFFNESS = 1e-6  # changes nothing, but still bridges a spike


@dataclass(frozen=True, eq=False)
class Smoothed:
    take: Take
    spikes: Bools  # (frames, joints)
    swings: Floats  # (2, joints): the RMS angle of each joint about its mean, spikes aside, before and after


def low_passed(motion: Motion, joints: Sequence[int], cutoff_hz: float, remove_spikes: bool) -> Smoothed:
    """The joints' rotations and translations with a gain of 1 / (1 + 0.41 (f / cutoff)^4): 3 dB down at the cut-off.

    That is a second-order Butterworth filter run both ways, but posed as a least-squares fit, so that a spike is
    simply a frame without weight and the ends need no padding. A loop is filtered among its neighbouring laps.
    """
    take, loop, first = motion.take, motion.loop, motion.first_frame
    frames = take.frames - first
    margin = math.ceil(_SETTLING_PERIODS * take.fps / min(cutoff_hz, take.fps / 4)) if loop else 0
    if loop:
        source = laps_of(take, loop, motion.carriers.travellers, np.arange(-margin, frames + margin))
    else:
        source = take.pick(slice(first, None))
    own, stiffness = slice(margin, margin + frames), cutoff_stiffness(cutoff_hz / take.fps)
    longest = longest_spike(take.fps) * remove_spikes
    # A quaternion moves by half the angle.
    least_turn, least_move = _SPIKE_RADIANS / 2, _SPIKE_SIZES * motion.character.size_cm
    if not remove_spikes:
        least_turn = least_move = math.inf
    rotations, translations = source.rotations[own].copy(), source.translations[own].copy()
    spikes, swings = np.zeros((take.frames, len(take.skeleton)), dtype=bool), np.zeros((2, len(take.skeleton)))
    for joint in joints:
        track = continuous_across_flips(source.rotations[:, joint], longest)
        smooth, jolts = _filtered(track, stiffness, least_turn, take.fps)
        rotations[:, joint] = unit(smooth[own])
        sound = ~jolts[own]
        swings[:, joint] = _swing(track[own][sound]), _swing(rotations[sound, joint])
        smooth, jumps = _filtered(source.translations[:, joint], stiffness, least_move, take.fps)
        translations[:, joint] = smooth[own]
        spikes[first:, joint] = (jolts | jumps)[own]
    made = replace(take.pick(slice(first, None)), rotations=rotations, translations=translations)
    return Smoothed(with_leading_frames(motion, made), spikes, swings)


def cutoff_stiffness(cycles_per_frame: float) -> float:
    if cycles_per_frame >= 0.5:
        return _FAINTEST_STIFFNESS
    return (math.sqrt(2) - 1) / (2 * math.sin(math.pi * cycles_per_frame)) ** 4


def continuous_across_flips(rotations: Floats, longest: int) -> Floats:
    """A joint that flips half round and back can return with the other sign, which would hide the spike."""
    track = quaternions.continuous(rotations)
    leaps = np.flatnonzero(dot(track[1:], track[:-1]) < _FLIP_COSINE)
    out, back = leaps[:-1], leaps[1:] + 1
    signs = np.ones(len(track))
    signs[back[(back - out <= longest + 1) & (dot(track[out], track[back]) < -_FLIP_COSINE)]] = -1.0
    return track * np.cumprod(signs)[:, None]


def _filtered(track: Floats, stiffness: float, least_spike: float, fps: float) -> tuple[Floats, Bools]:
    changes = track - track[0]  # so that a channel that never changes stays exactly as it is
    if not changes.any():
        return track, np.zeros(len(track), dtype=bool)
    spikes = find_spikes(changes, least_spike, fps)
    return track[0] + fit_curve(changes, 1.0 - spikes, stiffness=stiffness), spikes


def _swing(rotations: Floats) -> float:
    return 2 * math.sqrt(rotations.var(axis=0).sum()) if len(rotations) else 0.0
