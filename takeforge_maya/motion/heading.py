"""Which way a figure faces, and loops that end facing another way than they began."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.tracks import LegMotion
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats
from takeforge_maya.maths.filters import running_max
from takeforge_maya.model.contact import Loop, TurningLoop
from takeforge_maya.model.timeline import Timeline, find_loop
from takeforge_maya.motion.motion import Figure

_MOST_TILT = math.radians(100.0)  # from the usual attitude: bending over or lying down is not yet a tumble
_WIND_UP_S = 1.0  # the hips twist into a cartwheel, and out of it, for this long
_LEAST_TURN = math.radians(15.0)  # a lap that turns less was meant to go straight
_FASTEST_JOINT = 20.0  # radians a second: ends further apart than a frame of this need no closer look
_END_FRAMES = np.array([0, 1, 2, -3, -2, -1])


def headings(figure: Figure) -> Floats:
    """The hips' unwrapped turn about the vertical, in each frame of motion, from their most usual attitude.

    Twist is undefined upside down, so a roll or a cartwheel is bridged, the short way, from before it to after it.
    """
    rotations = figure.hips_world[1][figure.first_frame :]
    ups = quaternions.rotate(quaternions.inverse(rotations), UP)
    usual = int(np.argmax(ups @ np.median(ups, axis=0)))
    turns = quaternions.multiply(rotations, quaternions.inverse(rotations[usual]))
    tumbling = ups @ ups[usual] < math.cos(_MOST_TILT)
    near_a_tumble = running_max(tumbling * 1.0, round(_WIND_UP_S * figure.take.fps)) > 0
    near_a_tumble[[0, -1]] = tumbling[[0, -1]]
    trusted = np.flatnonzero(~(tumbling if near_a_tumble.all() else near_a_tumble))
    return np.interp(np.arange(len(turns)), trusted, np.unwrap(quaternions.twist_angle(turns[trusted], UP)))


def any_loop(figure: Figure) -> Loop | None:
    """The figure's loop, straight or turning."""
    if figure.feet and _legs_end_apart(figure.feet.motion):
        return figure.loop
    return figure.loop or _turning_loop(figure)


def with_turning_loop(motion: LegMotion) -> LegMotion:
    """The motion laid out as a turning loop, if it is one."""
    take, rig, first = motion.take, motion.rig, motion.timeline.first_frame
    if motion.timeline.loop or _legs_end_apart(motion):
        return motion
    loop = _turning_loop(Figure(take, rig.root, rig.pelvis, rig.size_cm, motion.timeline, None))
    return motion.along(Timeline.of(take, first, loop)) if loop else motion


def _legs_end_apart(motion: LegMotion) -> bool:
    joints = [joint for leg in motion.rig.legs for joint in leg.chain]
    ends = motion.take.rotations[[motion.timeline.first_frame, -1]][:, joints]
    return bool(quaternions.angle_between(*ends).max() > _FASTEST_JOINT / motion.fps)


def _turning_loop(figure: Figure) -> TurningLoop | None:
    take, first = figure.take, figure.first_frame
    if take.frames - first < len(_END_FRAMES):
        return None
    ends = take.pick(first + _END_FRAMES % (take.frames - first))
    hips, attitudes = (values[:, 0] for values in ends.world([figure.hips]))
    twists = quaternions.twist_angle(quaternions.multiply(attitudes, quaternions.inverse(attitudes[0])), UP)
    facing_alike = quaternions.multiply(quaternions.about(UP, -twists)[:, None], ends.rotations)
    rotations = np.where(np.array(take.skeleton.parents)[:, None] < 0, facing_alike, ends.rotations)
    loop = find_loop(replace(ends, rotations=rotations), figure.root, figure.size_cm)
    if loop is None:
        return None
    angles, lacks_key = headings(figure)[_END_FRAMES], loop.stop == ends.frames
    # Without a closing key, the lap ends one step after the last frame: the mean of the steps on either side of that.
    turn = float(angles[-1] - angles[0] + lacks_key * (angles[1] - angles[0] + angles[-1] - angles[-2]) / 2)
    if abs(math.remainder(turn, math.tau)) < _LEAST_TURN:
        return None
    leaving = quaternions.rotate(quaternions.about(UP, np.array(turn)), hips[1] - hips[0])
    chord = hips[-1] - hips[0] + lacks_key * (leaving + hips[-1] - hips[-2]) / 2
    centre = hips[0] + (chord * HORIZONTAL + np.cross(UP, chord) / math.tan(turn / 2)) / 2
    return TurningLoop(first, take.frames - 1 + lacks_key, chord * UP, turn, centre)
