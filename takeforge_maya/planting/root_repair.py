"""The root's path, put right from what the body stands on, before any limb is bent.

Whatever bears the weight should be still, so its slip is the root's error. But a healthy foot creeps too, and summing
that up would spoil a good path. So the slip is explained by as little as will do: one scale, one steady drift, and a
wander about the path. Each is applied only if it is more than a healthy take shows. In the air nothing can be seen,
and the correction coasts on at the speed that it has.

Lengths are in leg lengths, and speeds in those a second.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.balance import centre_of_mass
from takeforge_maya.contacts.support import GRAVITY_CM_S2
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, dot, length
from takeforge_maya.maths.filters import fit_curve, gaussian, lower_envelope
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL
from takeforge_maya.model.ground import GroundKind
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.underside import Underside

_TOUCHING = 0.03  # a point this far over the lowest has a third of its say
_OFF_THE_FLOOR = 0.06  # and so has a body this far over the floor
_FLOOR_SLOPE = 0.15
_SCATTERS = (1.0, 0.5, 0.25, 0.12, 0.08)  # of the votes about the slip, in each round
_SCATTER_SHARE = 0.03
_SLIP_S = 0.04  # the slip is smoothed over this long
_TREND_S = 0.12  # a slip that lasts this long is the root's, and a quicker one the foot's

_CREEP = 0.03  # the slip of a healthy take at a standstill,
_CREEP_SHARE = 0.04  # plus this share of its speed
_LEAST_SCALE = 0.07
_HEALTHY_RATIO = 1.02
_EXPLAINED = 0.6
_FASTEST_SLIP = 0.7
_SMOOTH_S = 0.05
_BODY_S = 0.08
_SURE = 2.0  # standard errors
_WANDER_S = 0.5  # a wander keeps its direction for about this long
_ANCHOR = 1.0
_STILL_ROOT = 1e-3
_FLIGHT_BLUR_S = 0.02
_LEAST_FLIGHT = 0.04
_HIGHEST = 16.0
_PULL = 1e-3
_RISE_S = 0.4
_PINNED_S = 0.03


@dataclass(frozen=True, eq=False)
class RootRepair:
    offsets: Floats  # (rows, 3) in cm
    rebuilt: bool = False  # the root had no translation
    scale: float = 1.0  # by which its travel was multiplied
    drift_cm_s: float = 0.0  # taken out
    wander_cm: float = 0.0  # taken out, RMS


class _Slip(NamedTuple):
    velocity: Floats  # (steps, 3): of the ground, as the body has it
    weights: Floats  # (steps,): from 0 in the air to 1


def repair_root(motion: Motion) -> RootRepair:
    """How to move the root so that what bears the weight stands still. The offsets are zero for a good path."""
    underside = Underside.of(motion)
    if is_pinned(motion):
        return _rebuilt(motion, underside)
    size, fps = motion.character.size_cm, motion.fps
    ground = motion.ground_steps * (fps / size)
    root = np.diff(motion.tracks.root, axis=0) * (fps / size) - ground
    speed = length(gaussian(root * HORIZONTAL, _TREND_S * fps))
    support = _support(motion, underside)
    support /= 1 + (length(underside.velocities - ground) / (_FASTEST_SLIP + 0.3 * speed)) ** 6
    slip = _common_slip(underside.velocities - ground, support, speed, fps)
    if not slip.weights.any():
        return RootRepair(np.zeros((len(root) + 1, 3)))
    scale = 1.0 if motion.in_place else _scale(motion, slip, root)
    steady = (scale - 1) * root * HORIZONTAL
    if scale != 1.0:
        slip = _common_slip(underside.velocities - ground + steady, support, speed, fps)
    drift = _drift(motion, slip, speed) * (not motion.in_place)
    slip = _Slip(slip.velocity + drift, slip.weights)
    wander = _wander(motion, slip, speed)
    offsets = (_summed(steady + drift, motion) + wander) * size
    wander_cm = float(np.sqrt(dot(wander, wander).mean())) * size
    return RootRepair(offsets, False, scale, float(length(drift)) * size, wander_cm)


def is_pinned(motion: Motion) -> bool:
    """Whether the root never moves at all, while the feet do."""
    limit = _STILL_ROOT * motion.character.size_cm
    if np.ptp(motion.tracks.root[:, 1]) > limit or np.ptp(motion.tracks.root, axis=0).max() > limit:
        return False
    return bool(min(np.ptp(track.points[BALL], axis=0).max() for track in motion.tracks) > limit)


def _near_the_lowest(underside: Underside) -> Floats:
    return underside.trust * np.exp(-(((underside.heights - underside.heights.min(axis=0)) / _TOUCHING) ** 2))


def _support(motion: Motion, underside: Underside) -> Floats:
    """(points, steps): how likely each is to bear weight. On terrain, where height says little, only plants do."""
    held = underside.at_rest(motion.contacts.to_hold)
    if motion.ground.kind is GroundKind.TERRAIN:
        return held * underside.trust
    lowest = underside.heights.min(axis=0)
    aloft = lowest - lower_envelope(lowest, _FLOOR_SLOPE / motion.fps)
    gliding = underside.at_rest(motion.contacts) & ~held
    return _near_the_lowest(underside) * np.exp(-((aloft / _OFF_THE_FLOOR) ** 2)) * ~gliding


def _common_slip(
    velocities: Floats,
    support: Floats,
    speed: Floats,
    fps: float,
    start: Floats | None = None,
    smooth_s: float = _SLIP_S,
) -> _Slip:
    """The smooth velocity that the supporting points agree on. They vote loosely, and then ever more strictly."""
    slip = np.zeros(velocities.shape[1:]) if start is None else start
    for scatter in _SCATTERS:
        misses = velocities - slip
        says = support / (1 + dot(misses, misses) / (scatter + _SCATTER_SHARE * speed) ** 2) ** 2
        total = says.sum(axis=0)
        votes = np.einsum("ps,psa->sa", says, velocities) / (total[:, None] + 1e-300)
        weights = np.minimum(total, 1.0)
        slip = fit_curve(votes, weights + 1e-9, step_weights=(smooth_s * fps) ** 2 * 0.25)
    return _Slip(slip, weights)


def _trend(values: Floats, weights: Floats, fps: float) -> Floats:
    return fit_curve(values, weights + 1e-9, step_weights=(_TREND_S * fps) ** 2 * weights.mean())


def _independent_samples(motion: Motion) -> float:
    return max((motion.take.frames - motion.first_frame) / motion.fps / _WANDER_S, 1.0)


def _scale(motion: Motion, slip: _Slip, root: Floats) -> float:
    """By which to multiply the travel. The root is regressed on what the feet walk, which has none of its wander."""
    given, walked = (_trend(each * HORIZONTAL, slip.weights, motion.fps) for each in (root, root - slip.velocity))
    power = slip.weights @ dot(walked, walked) + 1e-12
    ratio = slip.weights @ dot(given, walked) / power
    left = given - ratio * walked
    doubt = np.sqrt(slip.weights @ dot(left, left) / power / (2 * _independent_samples(motion)))
    is_clear = min(abs(ratio - _HEALTHY_RATIO), ratio) > max(_LEAST_SCALE, _SURE * doubt)
    is_clear &= slip.weights @ dot(left, left) < _EXPLAINED * slip.weights @ dot(given - walked, given - walked)
    travels = np.sqrt(power / slip.weights.sum()) > _CREEP
    return float(_HEALTHY_RATIO / ratio) if is_clear and travels else 1.0


def _healthy(speed: Floats) -> Floats:
    return _CREEP + _CREEP_SHARE * speed


def _drift(motion: Motion, slip: _Slip, speed: Floats) -> Floats:
    """(3,): the velocity that cancels a slip which is the same all through the take."""
    weights = slip.weights / _healthy(speed) ** 2
    mean = np.average(slip.velocity, axis=0, weights=weights) * HORIZONTAL
    left = _trend(slip.velocity * HORIZONTAL, slip.weights, motion.fps) - mean
    doubt = np.sqrt(np.average(dot(left, left), weights=weights) / _independent_samples(motion))
    return -mean * (length(mean) > _SURE * max(np.average(_healthy(speed), weights=weights), doubt))


def _wander(motion: Motion, slip: _Slip, speed: Floats) -> Floats:
    """(rows, 3): offsets that cancel the slip, and yet die away before creep could add up in them."""
    fps, healthy = motion.fps, _healthy(speed)
    trend = _trend(slip.velocity * HORIZONTAL, slip.weights, fps)
    ratio = float(np.sqrt(np.average(dot(trend, trend) / healthy**2, weights=slip.weights)))
    offsets = np.zeros((len(speed) + 1, 3))
    if ratio > 1:
        grip = (slip.weights + _PULL) * (_ANCHOR * _CREEP / healthy * ratio * fps) ** 2
        offsets = fit_curve(
            offsets,
            1.0,
            steps=-slip.velocity / fps,
            step_weights=grip,
            stiffness=(_SMOOTH_S * fps) ** 2 * gaussian(np.append(grip, grip[-1]), fps / 4),
        )
        rises = -slip.velocity[:, 1] * slip.weights / fps
        offsets[:, 1] = fit_curve(
            np.zeros(len(offsets)),
            1.0,
            steps=rises,
            step_weights=(_RISE_S * fps) ** 2,
            stiffness=(_RISE_S * _SMOOTH_S * fps**2) ** 2,
        )
    return offsets


def _summed(velocities: Floats, motion: Motion) -> Floats:
    """(rows, 3): the path of these velocities, from zero in the take's first frame."""
    path = np.cumsum(np.vstack([np.zeros(3), velocities]), axis=0) / motion.fps
    return path - path[motion.timeline.own.start]


def _rebuilt(motion: Motion, underside: Underside) -> RootRepair:
    """A path for a root that has none. It is that of the centre of mass which is smooth, and which falls in the air."""
    size, fps = motion.character.size_cm, motion.fps
    centre = centre_of_mass(motion.tracks, motion.body_tracks) / size
    gravity = GRAVITY_CM_S2 / size / fps**2
    lowest = underside.heights.min(axis=0)
    standing = centre[:, 1] - np.interp(np.arange(len(centre)), np.arange(len(lowest)) + 0.5, lowest)
    clearance = _thrown(gaussian(standing, _FLIGHT_BLUR_S * fps), gravity)
    aloft = clearance > _TOUCHING / 3
    heights = fit_curve(
        standing + clearance, 1.0 - 0.99 * aloft, bends=-gravity * aloft, stiffness=(_PINNED_S * fps) ** 4
    )
    sway = np.diff(centre, axis=0) * fps
    velocities = underside.velocities - sway
    support = _near_the_lowest(underside) * ~(aloft[1:] & aloft[:-1])
    votes = np.einsum("ps,psa->sa", support, velocities) / (support.sum(axis=0)[:, None] + 1e-300)
    start = _trend(votes * HORIZONTAL, np.minimum(support.sum(axis=0), 1.0), fps)
    speed = length(start)
    start[:, 1] = -np.diff(heights) * fps
    slip = _common_slip(velocities, support, speed, fps, start, _BODY_S)
    offsets = _summed(-(slip.velocity + sway) * HORIZONTAL, motion) * (motion.given_in_place is not True)
    return RootRepair((offsets + np.outer(heights - centre[:, 1], UP)) * size, rebuilt=True)


def _thrown(standing: Floats, gravity: float) -> Floats:
    """The rows in which a body that is this high over its lowest point cannot be standing on it.

    To stay down it would have to fall faster than gravity pulls it, with time running either way.
    """
    forwards, backwards = _clearance(standing, gravity), _clearance(standing[::-1], gravity)[::-1]
    flights = Runs.of(forwards + backwards > 0)
    return np.maximum(forwards, backwards) * flights.spread(flights.max(forwards + backwards) > _LEAST_FLIGHT)


def _clearance(standing: Floats, gravity: float) -> Floats:
    """How far over these heights a body flies that they push up, and that only gravity pulls down."""
    clearance, landed, rows = np.zeros(len(standing)), 0, np.arange(1, round(np.sqrt(_HIGHEST / gravity)))
    for start in (np.flatnonzero(np.diff(standing, 2) < -gravity) + 1).tolist():
        if start >= landed:
            ahead = standing[start + 1 : start + 1 + len(rows)]
            arc = standing[start] + rows * (standing[start] - standing[start - 1]) - gravity * rows * (rows + 1) / 2
            gaps = arc[: len(ahead)] - ahead
            landed = start + 1 + int(np.append(gaps <= 0, True).argmax())
            clearance[start + 1 : landed] = gaps[: landed - start - 1]
    return clearance
