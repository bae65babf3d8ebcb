"""An animal's back, which bends into a curve."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.tools.gait.travel import Travel

_MOST_BEND = math.radians(24.0)
_SLOWEST_BACKS_S = 1.0  # a slower turn, as on the spot, bends the back as if at this many of its lengths a second


def spine_turns(travel: Travel) -> tuple[Floats, dict[int, Floats]]:
    """The root's yaw out of the curve, and each spine joint's into it, which leave the shoulders on the body's line.

    There are none unless four legs stand in two pairs, the front one on a spine that starts at the hind one.
    """
    build, unbent = travel.build, quaternions.identity(len(travel.times))
    skeleton, ahead = build.reference.skeleton, build.standing[0][:, 2]
    front = [limb.leg.hip for limb in build.limbs if limb.row == 1]
    if len(build.limbs) != 4 or not front:
        return unbent, {}
    hind = skeleton.common_ancestor([limb.leg.hip for limb in build.limbs if limb.row == 0])
    root, chest = build.character.root, skeleton.common_ancestor(front)
    joints = [joint for joint in skeleton.line(root, chest) if joint not in skeleton.fixed]
    joints = [joint for joint in joints if joint not in (hind, *skeleton.ancestors(hind))]
    back_cm = float(ahead[front].mean() - ahead[root])
    if not joints or back_cm < build.height_cm / 4:
        return unbent, {}
    yaw_rate, speed = (np.gradient(each) * travel.fps for each in (travel.heading, travel.distance))
    wanted = gaussian(
        yaw_rate * back_cm / np.maximum(speed, _SLOWEST_BACKS_S * back_cm), travel.settle_s * travel.fps / 2
    )
    each = _MOST_BEND * np.tanh(wanted / _MOST_BEND) / len(joints)
    levers = (ahead[front].mean() - ahead[joints]).sum() / back_cm
    return quaternions.about(UP, -levers * each), dict.fromkeys(joints, quaternions.about(UP, each))
