"""Taking out spikes, flips and jitter, and leaving the rest of each curve as it is."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Bools, Floats, copied, dot, floats, length, unit
from takeforge_maya.maths.filters import fit_curve, gaussian, widened
from takeforge_maya.maths.runs import Runs
from takeforge_maya.maths.spikes import find_spikes, longest_spike
from takeforge_maya.model.character import BALL
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.tools.smooth.low_pass import continuous_across_flips, cutoff_stiffness

_SPIKE_RADIANS = math.radians(12.0)  # a lesser one is jitter, or a heel strike
_SPIKE_LEGS = 0.05
_FLIP_RADIANS = math.radians(60.0)  # in one frame,
_FLIP_OVER_MOTION = 4.0  # and this many times the steps on either side
_LONGEST_FLIP_S = 0.5
_ROUGHER_LEGS = 0.01  # how much a bridge may add to the sharpest kink of a path

_ROUNDING = 1e-18
_CUTOFF_HZ = 3.3
_TREMBLE_S = 0.012, 0.05  # a foot's tremble lies between these two blurs
_LOUDNESS_S = 0.08  # the power of the detail is averaged over this long,
_LOUDNESS_HZ = 30.0  # and kept at about this rate
_QUIET = 0.25  # the share of a take in which nothing but noise is taken to go on
_OVER_NOISE = 6.0  # in power: detail that is this much louder than the noise is motion
_NOISIEST = 2.0  # of the typical joint's noise; one that seems noisier is never at rest


def without_spikes(motion: Motion) -> tuple[Take, Bools]:
    """The take with its spikes and flips bridged, and the (frames, joints) in which that was done."""
    take, first, joints = motion.take, motion.first_frame, _editable(motion)
    turned, moved = _wrong_rotations(motion, joints), _wrong_translations(motion, joints)
    bridged = turned | moved
    if not bridged.any():
        return take, bridged
    rotations, translations = copied(take.rotations), copied(take.translations) if moved.any() else take.translations
    for joint in joints:
        if (wrong := turned[first:, joint]).any():
            track = take.rotations[first:, joint].copy()
            track[~wrong] = quaternions.continuous(track[~wrong])
            rotations[first:, joint][wrong] = unit(_bridge(track, wrong))
        if (wrong := moved[first:, joint]).any():
            translations[first:, joint][wrong] = _bridge(take.translations[first:, joint], wrong)
    while (meant := bridged & _roughened(motion, rotations, translations, bridged)).any():
        rotations[meant] = take.rotations[meant]
        if moved.any():
            translations[meant] = take.translations[meant]
        bridged &= ~meant
    return replace(take, rotations=rotations, translations=translations) if bridged.any() else take, bridged


def _roughened(motion: Motion, rotations: Floats, translations: Floats, bridged: Bools) -> Bools:
    """(frames, joints): the keys above any joint whose path in the world these bridged poses make rougher.

    A real spike is a kink that its bridge takes out. A quick keyed move is not: other joints make up for it, as the
    knee does for the hip over a planted foot, and to bridge some of them throws the limb about.
    """
    take, skeleton, roughened = motion.take, motion.take.skeleton, np.zeros_like(bridged)
    for start, stop in Runs.of(widened(bridged.sum(axis=1) > 0, 2)):
        frames = slice(max(start, motion.first_frame), stop)
        before, after = (
            length(np.diff(kinematics.forward(skeleton.parents, turns[frames], moves[frames])[0], 2, axis=0)).max(0)
            for turns, moves in ((take.rotations, take.translations), (rotations, translations))
        )
        for joint in np.flatnonzero(after > before + _ROUGHER_LEGS * motion.character.size_cm).tolist():
            roughened[frames, [joint, *skeleton.ancestors(joint)]] = True
    return roughened


def _wrong_translations(motion: Motion, joints: list[int]) -> Bools:
    """(frames, joints)."""
    take, first, least = motion.take, motion.first_frame, _SPIKE_LEGS * motion.character.size_cm
    wrong = np.zeros(take.translations.shape[:2], dtype=bool)
    for joint in joints:
        path = floats(take.translations[first:, joint])
        if length(np.diff(path, axis=0)).max() > least / 2:
            wrong[first:, joint] = find_spikes(path, least, take.fps)
    return wrong


def _wrong_rotations(motion: Motion, joints: list[int]) -> Bools:
    """(frames, joints). The rest of a limb makes up for a joint that flips, so it is bridged along with that."""
    take, first, longest = motion.take, motion.first_frame, longest_spike(motion.fps)
    wrong = np.zeros(take.rotations.shape[:2], dtype=bool)
    for joint in joints:
        track = floats(take.rotations[first:, joint])
        if abs(dot(track[1:], track[:-1])).min() < math.cos(_SPIKE_RADIANS / 4):
            track = continuous_across_flips(track, longest)
            wrong[first:, joint] |= find_spikes(track, _SPIKE_RADIANS / 2, take.fps)
            if (flips := _flips(track, take.fps)).any():
                legs = (leg.joints for leg in motion.character.legs if joint in leg.chain[:-1])
                limb = next(legs, (joint, *take.skeleton.children[joint]))
                wrong[first:, sorted(set(limb) & set(joints))] |= flips[:, None]
    return wrong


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


def swing_cm_s(motion: Motion) -> float:
    """How fast the feet typically move under the body. They are blurred first, or jitter would count as swing."""
    paths = (gaussian(track.points[BALL] - motion.tracks.root, _TREMBLE_S[0] * motion.fps) for track in motion.tracks)
    return float(np.mean([np.median(length(np.diff(path, axis=0))) for path in paths])) * motion.fps


def without_jitter(motion: Motion) -> Take:
    """The take smoothed, and its detail given back wherever that stands out from the noise: a local Wiener filter.

    The quick moves of hips and legs cancel at a planted foot, so those joints keep their detail or lose it together.
    """
    take, timeline, character = motion.take, motion.timeline, motion.character
    own, first, stiffness = timeline.own, motion.first_frame, cutoff_stiffness(_CUTOFF_HZ / take.fps)
    sources, paths = timeline.lay_out_poses(take.skeleton.parents, take.rotations, take.translations)
    rotations, translations, powers = copied(take.rotations), copied(take.translations), {}
    block = max(1, int(take.fps / _LOUDNESS_HZ))
    blocks, blur = np.arange(0, timeline.rows, block), _LOUDNESS_S * take.fps / block
    for joint in _editable(motion):
        if (path := floats(paths[:, joint]) - paths[0, joint]).any():
            translations[first:, joint] = paths[0, joint] + fit_curve(path, 1.0, stiffness=stiffness)[own]
        track = quaternions.continuous(floats(sources[:, joint]))
        smooth = fit_curve(track, 1.0, stiffness=stiffness)
        rotations[first:, joint] = unit(smooth[own])
        track -= smooth
        powers[joint] = gaussian(np.add.reduceat(dot(track, track), blocks), blur)

    noises = {joint: noise for joint, power in powers.items() if (noise := np.quantile(power, _QUIET)) > _ROUNDING}
    most = _NOISIEST * np.median(list(noises.values()) or [1.0])
    lower = {character.root, character.pelvis, *(joint for leg in character.legs for joint in leg.joints)} & set(noises)
    for joint in set(powers) - set(noises):  # it has no noise to lose
        rotations[:, joint] = take.rotations[:, joint]
    for group in filter(None, [lower, *({joint} for joint in set(noises) - lower)]):
        levels = [np.log(powers[joint] / min(noises[joint], most) + _ROUNDING) for joint in group]
        kept = gaussian((1 - _OVER_NOISE / np.exp(np.mean(levels, axis=0))).clip(0), blur / 2)
        kept = timeline.gather(np.interp(np.arange(timeline.rows), blocks + (block - 1) / 2, kept))
        frames = np.flatnonzero(kept)
        for joint in group:
            smooth, source = rotations[frames, joint], take.rotations[frames, joint]
            rotations[frames, joint] = quaternions.slerp(smooth, source, kept[frames])
            translations[frames, joint] += (take.translations[frames, joint] - translations[frames, joint]) * kept[
                frames, None
            ]
    return replace(take, rotations=rotations, translations=translations)


def _editable(motion: Motion) -> list[int]:
    """The character's joints that move."""
    take, first = motion.take, motion.first_frame
    moving = moving_joints(take.rotations[first:], take.translations[first:])
    return [joint for joint in moving if joint not in take.skeleton.fixed and joint not in motion.carriers.others]
