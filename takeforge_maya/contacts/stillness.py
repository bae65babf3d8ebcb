"""How nearly still each point of each foot is. Heights are in leg lengths, speeds in those a second."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from takeforge_maya.contacts.features import FootMotion
from takeforge_maya.contacts.tracks import ANKLE, Tracks
from takeforge_maya.contacts.treadmill import find_common_slip
from takeforge_maya.maths.arrays import Bools, Floats, dot, length
from takeforge_maya.maths.filters import fit_curve, running_max
from takeforge_maya.model.character import BALL, HEEL, TOE

# A point is still under this speed over the drifting ground, plus a share of the body's.
_STILL = 0.37
_STILL_SHARE = 0.06
# Or, in a sprint, under a share of how much faster than this the body is.
_SPRINT = 3.5
_SPRINT_SHARE = 0.5
_BODY_SPEED_S = 0.1

_SURE = 0.5  # of that limit. Heel and toe tip, whose places are only estimated, are always held to this
_SURE_SHARE = 0.15  # of the body's speed: a foot this much slower is surely down
_TOUCHING = 0.04  # how far over the foot's lowest point heel or tip can be, and bear weight
_END_FRAMES_S = 0.04  # filters distort this much at each end of a take

_ENDS = slice(HEEL, TOE + 1, TOE - HEEL)

_CAPTURED_SLIP = 0.16  # of the limit: the most that the stillest point typically slips in a clean capture,
_FLIGHT_S = 0.1  # looking this far to either side, past a runner's flight
_ROUGHEST = 2.5
_ON_THE_FLOOR = 0.04
_MOST_LEEWAY = 4.0
_FASTEST_SKATE = 2.0  # a faster foot is swinging, however low


@dataclass(frozen=True, eq=False)
class Stillness:
    """One foot, step by step."""

    fps: float
    body_speed: Floats
    limit: Floats  # the speed under which a point is still
    heights: Floats  # (3, steps)
    sole: Floats  # the lower of heel and ball
    slips: Floats  # (3, steps): each point's speed over the ground, as a share of the limit
    ball_velocity: Floats  # (steps, 3)
    spin: Floats  # how fast the sole swings, in radians a second
    rotations: Floats
    roughness: float = 1.0  # by which the limits have been loosened

    @cached_property
    def least_slip(self) -> Floats:
        return self.slips.min(axis=0)

    @cached_property
    def sure(self) -> Bools:
        return self.least_slip < np.maximum(_SURE, _SURE_SHARE * self.body_speed / self.limit)


def judge_stillness(tracks: Tracks, feet: FootMotion) -> list[Stillness]:
    """One for each leg, against limits that suit the take."""
    speed = np.sqrt(feet.root_velocity[:, 0] ** 2 + feet.root_velocity[:, 2] ** 2)
    speed[1:-1] = np.minimum(speed[1:-1], np.maximum(speed[:-2], speed[2:]))  # a cut is no sprint
    body_speed = fit_curve(speed, 1.0, step_weights=(_BODY_SPEED_S * feet.fps) ** 2 / 2)
    drift = find_common_slip(feet, body_speed)
    limit = np.maximum(_STILL + _STILL_SHARE * body_speed, _SPRINT_SHARE * (body_speed - _SPRINT))
    each_foot = [_foot(tracks, feet, leg, body_speed, limit, drift) for leg in range(len(tracks))]
    return _allowing_for_roughness(_allowing_for_skating(each_foot, feet.floor))


def _foot(tracks: Tracks, feet: FootMotion, leg: int, body_speed: Floats, limit: Floats, drift: Floats) -> Stillness:
    velocities, heights = feet.velocities[leg], feet.heights[leg]
    over_drift = velocities - drift
    slips = np.sqrt(np.minimum(dot(velocities, velocities), dot(over_drift, over_drift))) / limit
    # Heel and toe tip are held to a stricter limit, and count only near the sole's lowest point.
    slips[_ENDS] = np.where(heights[_ENDS] <= feet.soles[leg] + _TOUCHING, slips[_ENDS] / _SURE, np.inf)
    if ends := min(int(_END_FRAMES_S * feet.fps), (slips.shape[1] - 1) // 2):
        for outer, inner in ((slice(0, ends), ends), (slice(-ends, None), -ends - 1)):
            stays_down = heights[:, outer] < heights[:, inner, None] + _TOUCHING / 2
            np.minimum(slips[:, outer], slips[:, inner, None], out=slips[:, outer], where=stays_down)
    sole = tracks.character.legs[leg].sole
    spin = length(velocities[HEEL] - velocities[BALL]) * (tracks.character.size_cm / length(sole.ball - sole.heel))
    rotations = tracks[leg].rotations[ANKLE]
    return Stillness(feet.fps, body_speed, limit, heights, feet.soles[leg], slips, velocities[BALL], spin, rotations)


def _allowing_for_roughness(feet: list[Stillness]) -> list[Stillness]:
    """In a take solved from video or made by a network, no foot is ever as still as in a capture."""
    best = np.min([foot.least_slip for foot in feet], axis=0)
    typical = -float(np.median(running_max(-best, round(_FLIGHT_S * feet[0].fps))))
    roughness = min(typical / _CAPTURED_SLIP, _ROUGHEST)
    if roughness <= 1:
        return feet
    limit = feet[0].limit + (roughness - 1) * _STILL
    return [replace(foot, slips=foot.slips * foot.limit / limit, limit=limit, roughness=roughness) for foot in feet]


def _allowing_for_skating(feet: list[Stillness], floor: Floats) -> list[Stillness]:
    """In a loosely keyed cycle, feet lie on the floor without ever being still. There, height has to decide."""
    on_floor = [foot.sole < floor + _ON_THE_FLOOR for foot in feet]
    typical = float(np.median(np.concatenate([foot.least_slip[low] for foot, low in zip(feet, on_floor, strict=True)])))
    if typical <= 1:
        return feet
    leeway = np.clip(_FASTEST_SKATE / feet[0].limit, 1.0, min(2 * typical - 1, _MOST_LEEWAY))
    return [
        replace(foot, slips=foot.slips / np.where(low, leeway, 1.0)) for foot, low in zip(feet, on_floor, strict=True)
    ]
