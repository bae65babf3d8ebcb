"""Which way a character faces."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats
from takeforge_maya.maths.filters import running_max
from takeforge_maya.model.take import Take

_MOST_TILT = math.radians(100.0)  # from the usual attitude: bending over or lying down is not yet a tumble
_WIND_UP_S = 1.0  # the hips twist into a cartwheel, and out of it, for this long


def headings(take: Take, hips: int, first_frame: int) -> Floats:
    """The hips' unwrapped yaw, in each frame of motion, from their most usual attitude.

    Twist is undefined upside down, so a roll or a cartwheel is bridged, the short way, from before it to after it.
    """
    rotations = take.world([hips])[1][first_frame:, 0]
    ups = quaternions.rotate(quaternions.inverse(rotations), UP)
    usual = int(np.argmax(ups @ np.median(ups, axis=0)))
    turns = quaternions.multiply(rotations, quaternions.inverse(rotations[usual]))
    tumbling = ups @ ups[usual] < math.cos(_MOST_TILT)
    near_a_tumble = running_max(tumbling * 1.0, round(_WIND_UP_S * take.fps)) > 0
    near_a_tumble[[0, -1]] = tumbling[[0, -1]]
    trusted = np.flatnonzero(~(tumbling if near_a_tumble.all() else near_a_tumble))
    return np.interp(np.arange(len(turns)), trusted, np.unwrap(quaternions.twist_angle(turns[trusted], UP)))
