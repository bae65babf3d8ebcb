"""Taking out spikes, flips and jitter, and leaving the rest of each curve as it is."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, dot, length, unit
from takeforge_maya.maths.filters import fit_curve, gaussian
from takeforge_maya.maths.spikes import find_spikes, longest_spike
from takeforge_maya.model.character import BALL
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.tools.smooth.low_pass import continuous_across_flips, low_passed

_SPIKE_RADIANS = math.radians(12.0)  # a lesser one is jitter, or a heel strike
_SPIKE_LEGS = 0.05
_FLIP_RADIANS = math.radians(60.0)  # in one frame,
_FLIP_OVER_MOTION = 4.0  # and this many times the steps on either side
_LONGEST_FLIP_S = 0.5

_CUTOFF_HZ = 3.0
_TREMBLE_S = 0.012, 0.05  # a foot's tremble lies between these two blurs
_LOUDNESS_S = 0.08
_QUIET = 0.25  # the share of a take in which nothing but noise is taken to go on
_OVER_NOISE = 5.0  # in power: detail that is this much louder than the noise is motion
_NOISIEST = 2.0  # of the typical joint's noise; one that seems noisier is never at rest


def without_spikes(motion: Motion) -> tuple[Take, Bools]:
    """The take with its spikes and flips bridged, and the (frames, joints) in which that was done."""
    take, first = motion.take, motion.first_frame
    longest, bridged = longest_spike(take.fps), np.zeros(take.rotations.shape[:2], dtype=bool)
    rotations, translations = take.rotations, take.translations
    for joint in _editable(motion):
        track = continuous_across_flips(take.rotations[first:, joint], longest)
        wrong = find_spikes(track, _SPIKE_RADIANS / 2, longest) | _flips(track, take.fps)
        if wrong.any():
            rotations = rotations if rotations.flags.writeable else rotations.copy()
            track[~wrong] = quaternions.continuous(track[~wrong])
            rotations[first:, joint][wrong] = unit(_bridge(track, wrong))
        path = take.translations[first:, joint]
        jumps = find_spikes(path, _SPIKE_LEGS * motion.character.size_cm, longest)
        if jumps.any():
            translations = translations if translations.flags.writeable else translations.copy()
            translations[first:, joint][jumps] = _bridge(path, jumps)
        bridged[first:, joint] = wrong | jumps
    return replace(take, rotations=rotations, translations=translations) if bridged.any() else take, bridged


def _flips(track: Floats, fps: float) -> Bools:
    """The frames between a leap to a far rotation and a leap back, as where a solver twisted a limb round."""
    steps = np.pad(2 * np.arccos(abs(dot(track[1:], track[:-1])).clip(max=1.0)), 1)
    leaps = np.flatnonzero(
        steps[1:-1] > np.maximum(_FLIP_RADIANS, _FLIP_OVER_MOTION * np.minimum(steps[2:], steps[:-2]))
    )
    flipped = np.zeros(len(track), dtype=bool)
    for out, back in pairwise(leaps):
        returns = quaternions.angle_between(track[out], track[back + 1]) < min(steps[out + 1], steps[back + 1]) / 2
        flipped[out + 1 : back + 1] = returns and back - out <= _LONGEST_FLIP_S * fps and not flipped[out]
    return flipped


def _bridge(track: Floats, wrong: Bools) -> Floats:
    return fit_curve(track, 1e6 * ~wrong, step_weights=0.1, stiffness=1.0)[wrong]


def tremble_cm_s(motion: Motion) -> float:
    """How fast the stillest foot shakes at its quiet times. Real motion, however quick, leaves a planted foot still."""
    shakes = []
    for track in motion.tracks:
        velocity = np.diff(track.points[BALL], axis=0) * motion.fps
        quick, slow = (gaussian(velocity, seconds * motion.fps) for seconds in _TREMBLE_S)
        shakes.append(gaussian(length(quick - slow), _TREMBLE_S[1] / 2 * motion.fps))
    return float(np.quantile(np.min(shakes, axis=0), _QUIET))


def without_jitter(motion: Motion) -> Take:
    """The take smoothed, and its detail given back wherever that stands out from the noise: a local Wiener filter."""
    take, joints = motion.take, _editable(motion)
    smooth = low_passed(motion, joints, _CUTOFF_HZ, remove_spikes=False).take
    rotations, translations = smooth.rotations.copy(), smooth.translations.copy()
    del smooth
    for values, source, is_rotation in ((rotations, take.rotations, True), (translations, take.translations, False)):

        def detail(joint: int, values: Floats = values, source: Floats = source, signed: bool = is_rotation) -> Floats:
            signs = np.sign(dot(source[:, joint], values[:, joint]))[:, None] if signed else 1.0
            return source[:, joint] * signs - values[:, joint]

        noises = {joint: float(np.quantile(_power(motion, detail(joint)), _QUIET)) for joint in joints}
        typical = np.median([noise for noise in noises.values() if noise > 1e-18] or [0.0])
        for joint, noise in noises.items():
            lost = detail(joint)
            kept = 1 - _OVER_NOISE * min(noise, _NOISIEST * typical) / (_power(motion, lost) + 1e-300)
            values[:, joint] += (
                lost * motion.timeline.gather(gaussian(kept.clip(0), _LOUDNESS_S / 2 * take.fps))[:, None]
            )
            if is_rotation:
                values[:, joint] = unit(values[:, joint])
    return replace(take, rotations=rotations, translations=translations)


def _power(motion: Motion, detail: Floats) -> Floats:
    return gaussian(motion.timeline.lay_out(dot(detail, detail)), _LOUDNESS_S * motion.fps)


def _editable(motion: Motion) -> list[int]:
    """The character's joints that move."""
    take, first = motion.take, motion.first_frame
    moving = moving_joints(take.rotations[first:], take.translations[first:])
    return [joint for joint in moving if joint not in take.skeleton.fixed and joint not in motion.carriers.others]
