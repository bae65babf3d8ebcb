"""The root's path, put right from what the body stands on, before any limb is bent.

Whatever bears the weight should be still, so its slip is the root's error. But a healthy foot creeps too, and summing
that up would spoil a good path. So the slip is explained by as little as will do: one scale, one steady slide, and a
wander about the path. Each is applied only if it is more than a healthy take shows. In the air nothing can be seen,
and the correction coasts on, so a flight keeps its arc.

Lengths are in leg lengths, and speeds in those a second.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths.arrays import HORIZONTAL, Floats, dot, length
from takeforge_maya.maths.filters import fit_curve, gaussian, lower_envelope
from takeforge_maya.model.contact import held_phases, is_down
from takeforge_maya.model.ground import GroundKind
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.pinned_root import is_pinned, unpinning_offsets
from takeforge_maya.planting.slip import Slip, agreed_slip, path_of, trend_of
from takeforge_maya.planting.underside import Underside

_SPEED_S = 0.12
_OFF_THE_FLOOR = 0.06  # a body this far over the floor has a third of its say
_FLOOR_SLOPE = 0.15
_LYING = 0.5  # of the greatest height of the hips over the feet
_FASTEST_SLIP = 0.7  # plus this share of the body's speed: a faster point glides on purpose, or swings
_FASTEST_SLIP_SHARE = 0.3

_CREEP = 0.03  # the slip of a healthy take at a standstill,
_CREEP_SHARE = 0.04  # plus this share of its speed
_SURE = 2.0  # standard errors
_WANDER_S = 0.5  # a wander keeps its direction for about this long

_TRAVELLING = 0.1  # the speed (RMS) under which a take has no travel to scale
_LEAST_SCALE = 0.06
_FORWARD_CREEP = 0.015  # of its travel: what a capture gains over its feet, as shoes and soft tissue give
_EXPLAINED = 0.6  # of the slip's power: the most that a scale may leave

_LEAST_WANDER = 1.3  # times the healthy slip
_ANCHOR_S = 1.0  # at a standstill, a correction lasts this long for each time that the slip is over a healthy one
_RISE_S = 0.4  # and one of height, this long
_SMOOTH_S = 0.05
_COASTING = 1e-3
_SPOILT = 2.0  # times their slide: a correction that gives the plants more came from feet that were not planted


@dataclass(frozen=True, eq=False)
class RootRepair:
    offsets: Floats  # (rows, 3) in cm
    rebuilt: bool = False  # the root had no translation
    scale: float = 1.0  # by which its travel was multiplied
    slide_cm_s: float = 0.0  # the steady one that was taken out
    wander_cm: float = 0.0  # taken out, RMS


def repair_root(motion: Motion) -> RootRepair:
    """How to move the root so that what bears the weight stands still. The offsets are zero for a good path."""
    if is_pinned(motion):
        return RootRepair(unpinning_offsets(motion), rebuilt=True)
    if motion.in_place:  # a treadmill is fitted to the feet, so it cannot judge them
        return RootRepair(np.zeros((motion.timeline.rows, 3)))
    size, fps, underside = motion.character.size_cm, motion.fps, Underside.of(motion)
    root = np.diff(motion.tracks.root, axis=0) * (fps / size) * HORIZONTAL
    speed, support = length(gaussian(root, _SPEED_S * fps)), _support(motion, underside)
    velocities = underside.velocities
    support /= 1 + (length(velocities) / (_FASTEST_SLIP + _FASTEST_SLIP_SHARE * speed)) ** 6
    slip = agreed_slip(velocities, support, speed, fps)
    if slip.weights.sum() < 1:
        return RootRepair(np.zeros((len(root) + 1, 3)))
    shows_habits = len(motion.contacts.to_hold) != 1  # a lone plant that slides may just be a bad one
    scale = _scale(motion, slip, root) if shows_habits else 1.0
    if scale != 1.0 and _plants_slide(motion, (scale - 1) * root * size) > _plants_slide(motion, 0 * root):
        scale = 1.0  # it came from feet that were not planted
    if scale != 1.0:
        velocities += (scale - 1) * root
        slip = agreed_slip(velocities, support, speed, fps)
    slide = _steady_slide(motion, slip, scale * root, speed) * shows_habits
    wander = _wander(motion, Slip(slip.velocity - slide, slip.weights), speed) * size
    offsets = path_of((scale - 1) * root - slide, fps, motion.timeline.own.start) * size + wander
    if _plants_slide(motion, np.diff(offsets, axis=0) * HORIZONTAL * fps) > _SPOILT * _plants_slide(motion, 0 * root):
        return RootRepair(np.zeros(offsets.shape))  # the plants were held already
    return RootRepair(offsets, False, scale, float(length(slide)) * size, float(np.sqrt(dot(wander, wander).mean())))


def _support(motion: Motion, underside: Underside) -> Floats:
    """(points, steps): how likely each is to bear weight. On terrain, where height says little, only plants do."""
    held = underside.at_rest(motion.contacts.to_hold)
    if motion.ground.kind is GroundKind.TERRAIN:
        return held * underside.trust
    lowest = underside.heights.min(axis=0)
    aloft = lowest - lower_envelope(lowest, _FLOOR_SLOPE / motion.fps)
    gliding = underside.at_rest(motion.contacts) & ~held
    support = underside.near_the_lowest() * np.exp(-((aloft / _OFF_THE_FLOOR) ** 2)) * ~gliding
    if not motion.whole_character.supports:  # an animal that lies on its side bears on a trunk that is not followed
        hips = motion.tracks.root[1:, 1] / motion.character.size_cm - lowest
        support *= hips >= _LYING * hips.max()
    return support


def _independent_samples(motion: Motion) -> float:
    return max((motion.take.frames - motion.first_frame) / motion.fps / _WANDER_S, 1.0)


def _healthy(speed: Floats) -> Floats:
    return _CREEP + _CREEP_SHARE * speed


def _scale(motion: Motion, slip: Slip, root: Floats) -> float:
    """By which to multiply the travel. The root is regressed on what the feet walk, which has none of its wander."""
    weights = slip.weights / slip.weights.sum()
    given, walked = (trend_of(each, slip.weights, motion.fps) for each in (root, root - slip.velocity * HORIZONTAL))

    def power(velocities: Floats) -> float:
        return float(weights @ dot(velocities, velocities))

    if power(walked) < _TRAVELLING**2:
        return 1.0
    ratio = float(weights @ dot(given, walked)) / power(walked)
    left = power(given - ratio * walked)
    scatter = np.sqrt(left / power(walked))
    creep = min(scatter, _FORWARD_CREEP)  # feet that were keyed still have neither
    doubt = scatter / np.sqrt(2 * _independent_samples(motion))
    is_clear = min(abs(ratio - 1 - creep), ratio) > max(_LEAST_SCALE + creep, _SURE * doubt)
    return float((1 + creep) / ratio) if is_clear and left < _EXPLAINED * power(given - walked) else 1.0


def _plants_slide(motion: Motion, added_cm_s: Floats) -> float:
    """The sum of the speeds of the planted feet, with a velocity added to the body's."""
    speeds = {leg: length(velocities + added_cm_s) for leg, velocities in motion.slide_velocities.items()}
    return sum(float(each @ is_down(held_phases(motion.contacts.to_hold.phases(leg)))) for leg, each in speeds.items())


def _steady_slide(motion: Motion, slip: Slip, root: Floats, speed: Floats) -> Floats:
    """(3,): the slip that is the same all through the take, if there clearly is one.

    A root that drifts gets somewhere. Feet that slip under one that stays put are gliding on purpose, as in a dance.
    """
    weights = slip.weights / _healthy(speed) ** 2
    mean = np.average(slip.velocity, axis=0, weights=weights) * HORIZONTAL
    left = trend_of(slip.velocity * HORIZONTAL, slip.weights, motion.fps) - mean
    doubt = np.sqrt(np.average(dot(left, left), weights=weights) / _independent_samples(motion))
    is_clear = length(mean) > _SURE * max(np.average(_healthy(speed), weights=weights), doubt)
    return mean * (is_clear and length(root.mean(axis=0)) > length(mean) / 2)


def _wander(motion: Motion, slip: Slip, speed: Floats) -> Floats:
    """(rows, 3): offsets that cancel the slip, and yet die away before creep could add up in them."""
    fps, healthy, still = motion.fps, _healthy(speed), np.zeros((len(speed) + 1, 3))
    trend = trend_of(slip.velocity * HORIZONTAL, slip.weights, fps)
    excess = float(np.sqrt(np.average(dot(trend, trend) / healthy**2, weights=slip.weights)))
    if excess < _LEAST_WANDER:
        return still
    grip, blur = (slip.weights + _COASTING) * (_ANCHOR_S * fps * excess * _CREEP / healthy) ** 2, (_SMOOTH_S * fps) ** 2
    stiffness = blur * gaussian(np.append(grip, grip[-1]), _WANDER_S / 2 * fps)
    offsets = fit_curve(still, 1.0, steps=-slip.velocity / fps, step_weights=grip, stiffness=stiffness)
    rises, hold = -slip.velocity[:, 1] * slip.weights / fps, (_RISE_S * fps) ** 2
    offsets[:, 1] = fit_curve(still[:, 1], 1.0, steps=rises, step_weights=hold, stiffness=hold * blur)
    return offsets
