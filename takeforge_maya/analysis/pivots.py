"""Which part of each foot stands still, frame by frame. Heights are in leg lengths, speeds in those a second."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from takeforge_maya.analysis.foot_motion import FootMotion
from takeforge_maya.analysis.ground import find_belt, find_drift, typical_velocity
from takeforge_maya.analysis.support import bearing_weight
from takeforge_maya.analysis.tracks import ANKLE, BALL, HEEL, TOE, LegMotion
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, Ints, length, median
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve, lower_envelope, running_max
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import Pivot

# A point is still under this speed over the drifting ground, plus a share of the body's.
_STILL = 0.37
_STILL_SHARE = 0.06
_SPRINT = 3.5  # or, in a sprint, this share of how much faster than this the body is:
_SPRINT_SHARE = 0.5
_SURE = 0.5  # of that limit: a plant needs such a moment, and heel and toe tip are held to it throughout
_SURE_SHARE = 0.15  # of the body's speed: in a sprint, a foot this much slower is surely down
_BALL_AT_REST = 0.5  # of that limit: a faster ball is the pivot only if heel and tip are faster still
_UNSURE_S = 0.1  # how far a plant reaches from one
_BODY_SPEED_S = 0.1
_CAPTURED_SLIP = 0.16  # of that limit: the most that the stillest point typically slips in a clean capture,
_FLIGHT_S = 0.1  # looking this far to either side, past a runner's flight
_ROUGHEST = 2.5
_TOUCHING = 0.04  # how far over the foot's lowest point heel or tip can be, and bear weight
_PLANT_DEPTH = 0.06  # how far a foot can rise within one plant,
_PLANT_SLOPE = 0.05  # besides drifting at this speed
_LONGEST_GAP_S = 0.05
_SHORTEST_PLANT_S = 0.04
_END_FRAMES_S = 0.04  # filters distort this much at each end of a take

# A foot is flat while it swings under this many radians a second, plus some for each unit of the body's speed.
_FLAT = 0.75
_FLAT_SHARE = 0.15
_SHORTEST_FLAT_S = 0.05
_SLOW_TURN = np.radians(12.0)  # unless, for all its slowness, it turns this far
_SLOW_TURN_S = 0.4  # within this long on either side
_NOT_TURNING = 0.3

# A foot lands before it has stopped, and leaves after it has started.
_SKIM_S = 0.035
_SKIM_HEIGHT = 0.035
_SKIM_SHARE = 0.75  # of the body's speed

_PIVOT_OF_POINT = np.array([Pivot.HEEL, Pivot.BALL, Pivot.TOE], dtype=np.uint8)


class Stances(NamedTuple):
    pivots: list[Ints]  # per leg, a Pivot for each frame of the timeline
    ground_velocity: Floats  # (frames, 3) in cm/s


class _Foot(NamedTuple):
    """One foot, step by step."""

    fps: float
    body_speed: Floats
    limit: Floats  # the speed under which a point is still
    heights: Floats  # (3, steps)
    slips: Floats  # (3, steps): each point's speed over the ground, as a share of the limit
    spin: Floats  # how fast the sole swings, in radians a second
    rotations: Floats
    roughness: float = 1.0  # by which the limits have been loosened

    @property
    def sure(self) -> Bools:
        return self.slips.min(axis=0) < np.maximum(_SURE, _SURE_SHARE * self.body_speed / self.limit)


def find_stances(motion: LegMotion, in_place: bool | None, given: Mapping[str, Bools]) -> Stances:
    """`given` holds, for some legs, the frames of the timeline in which they are known to be down."""
    frames = len(motion.root)
    if frames < 2:
        return Stances([np.zeros(frames, np.uint8) for _ in motion.tracks], np.zeros((frames, 3)))
    feet = FootMotion.of(motion)
    belt = find_belt(feet, in_place)
    if belt is not None:
        feet = feet.over(belt)
    speed = np.hypot(feet.root_velocity[:, 0], feet.root_velocity[:, 2])
    body_speed = fit_curve(speed, 1.0, step_weights=(_BODY_SPEED_S * feet.fps) ** 2 / 2)
    drift = find_drift(feet, body_speed)
    found = []
    each_foot = _allowing_for_roughness(
        [_foot(motion, feet, leg, body_speed, drift) for leg in range(len(motion.tracks))]
    )
    for leg, (track, foot) in enumerate(zip(motion.tracks, each_foot, strict=True)):
        if (known := given.get(track.leg.name)) is not None:
            found.append(np.maximum(_on_frames(_pivots(foot, known[1:] & known[:-1])), known * np.uint8(Pivot.SKIM)))
            continue
        stills = Runs.of(_still_steps(foot))
        plants = bearing_weight(motion, feet, leg, stills) & (stills.lengths >= _SHORTEST_PLANT_S * feet.fps)
        down = stills.spread(plants & stills.max(foot.sure))
        found.append(_on_frames(np.maximum(_pivots(foot, down), _skims(foot, down) * np.uint8(Pivot.SKIM))))
    ground = np.zeros((frames, 3)) if belt is None else _refined(belt, feet, found) * motion.rig.leg_length_cm
    return Stances(found, ground)


def _foot(motion: LegMotion, feet: FootMotion, leg: int, body_speed: Floats, drift: Floats) -> _Foot:
    velocities, heights = feet.velocities[leg], feet.heights[leg]
    slips = np.empty(heights.shape)
    kernels.slip_speeds(velocities, drift, slips)
    limit = np.maximum(_STILL + _STILL_SHARE * body_speed, _SPRINT_SHARE * (body_speed - _SPRINT))
    slips /= limit
    for point in (HEEL, TOE):
        slips[point] /= _SURE
        slips[point, heights[point] > heights[:TOE].min(axis=0) + _TOUCHING] = np.inf
    if ends := min(int(_END_FRAMES_S * feet.fps), (slips.shape[1] - 1) // 2):
        for outer, inner in ((slice(0, ends), ends), (slice(-ends, None), -ends - 1)):
            stays_down = heights[:, outer] < heights[:, inner, None] + _TOUCHING / 2
            np.minimum(slips[:, outer], slips[:, inner, None], out=slips[:, outer], where=stays_down)
    sole = motion.rig.legs[leg].sole
    spin = length(velocities[HEEL] - velocities[BALL]) * (motion.rig.leg_length_cm / length(sole.ball - sole.heel))
    return _Foot(feet.fps, body_speed, limit, heights, slips, spin, motion.tracks[leg].rotations[ANKLE])


def _allowing_for_roughness(feet: list[_Foot]) -> list[_Foot]:
    """In a take solved from video or made by a network, no foot is ever as still as in a capture."""
    best = np.min([foot.slips.min(axis=0) for foot in feet], axis=0)
    typical = -median(running_max(-best, round(_FLIGHT_S * feet[0].fps)))
    roughness = min(typical / _CAPTURED_SLIP, _ROUGHEST)
    if roughness <= 1:
        return feet
    limit = feet[0].limit + (roughness - 1) * _STILL
    return [foot._replace(slips=foot.slips * foot.limit / limit, limit=limit, roughness=roughness) for foot in feet]


def _still_steps(foot: _Foot) -> Bools:
    slip = foot.slips.min(axis=0)
    still = (slip < 1) & (running_max(foot.sure, max(1, round(_UNSURE_S * foot.fps))) > 0)
    # A foot that is lifted slowly stays still all the way up. The steep slope between runs keeps them apart.
    sole = np.minimum(foot.heights[HEEL], foot.heights[BALL])
    still &= sole < lower_envelope(sole, np.where(still, _PLANT_SLOPE / foot.fps, 1.0)) + _PLANT_DEPTH * foot.roughness
    gaps = Runs.of(~still)
    inner = (gaps.starts > 0) & (gaps.stops < gaps.size)
    return still | gaps.spread(inner & (gaps.lengths <= _LONGEST_GAP_S * foot.fps) & (gaps.max(slip) < 2))


def _pivots(foot: _Foot, down: Bools) -> Ints:
    """Per step. The ball is given the benefit of the doubt, since skeletons show where it is."""
    heel, ball, toe = foot.slips
    on_ball = ball < np.maximum(_BALL_AT_REST, np.minimum(heel, toe))
    pivots = _PIVOT_OF_POINT[np.where(on_ball, BALL, np.where(heel <= toe, HEEL, TOE))]
    pivots[_flat_steps(foot, down & on_ball)] = Pivot.FLAT
    return pivots * down


def _flat_steps(foot: _Foot, on_ball: Bools) -> Bools:
    flat = on_ball & (foot.spin < _FLAT + _FLAT_SHARE * foot.body_speed)
    flats, reach = Runs.of(flat), round(_SLOW_TURN_S * foot.fps)
    moving = (flat & (foot.spin > _NOT_TURNING)).nonzero()[0]
    before = np.maximum(moving - reach, flats.spread(flats.starts)[moving])
    after = np.minimum(moving + reach, flats.spread(flats.stops)[moving])
    flat[moving] = quaternions.angle_between(foot.rotations[before], foot.rotations[after]) < _SLOW_TURN
    flats = Runs.of(flat)
    return flats.spread(flats.lengths >= _SHORTEST_FLAT_S * foot.fps)


def _skims(foot: _Foot, down: Bools) -> Bools:
    """The steps just outside a plant in which the foot is at its height already, or still."""
    sole, reach = foot.heights.min(axis=0), int(_SKIM_S * foot.fps)
    plant_height = running_max(np.where(down, sole, -np.inf), reach)
    speed = foot.slips[BALL] * foot.limit
    return (sole < plant_height + _SKIM_HEIGHT) & (speed < _SKIM_SHARE * foot.body_speed)


def _on_frames(steps: Ints) -> Ints:
    """Each frame takes the firmer pivot of the steps on its two sides."""
    frames = np.append(steps, np.uint8(0))
    np.maximum(frames[1:], steps, out=frames[1:])
    return frames


def _refined(belt: Floats, feet: FootMotion, pivots: list[Ints]) -> Floats:
    """The belt per frame. A steady one is put right by the planted balls, now that they are known."""
    planted = [feet.velocities[leg, BALL][np.minimum(of[1:], of[:-1]) >= Pivot.BALL] for leg, of in enumerate(pivots)]
    if sum(map(len, planted)) and (belt == belt[0]).all():
        return np.tile(typical_velocity(np.concatenate(planted) + belt[0]), (len(belt) + 1, 1))
    return np.vstack([belt, belt[-1]])
