"""How a humanoid's pose may give way, and how unwillingly.

A stiffness is a lever squared: a radian of change costs as much as missing a demand of weight 1 by that many cm.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, cross, dot, length, unit
from takeforge_maya.model.character import CLEAR_BEND
from takeforge_maya.model.roles import arm_roles
from takeforge_maya.model.shapes import World
from takeforge_maya.posing.nudges import Freedom

_LEVERS_CM = {
    "wrist": 16.0, "elbow": 14.0, "shoulder": 16.0, "clavicle": 50.0, "neck": 50.0, "spine": 110.0, "root": 140.0,
    "hip": 75.0, "knee": 45.0, "ankle": 20.0,
}  # fmt: skip
_SHIFT_WEIGHTS = (3.0, 1.0, 3.0)  # of the root, along each axis of the world
_BENDS = (math.radians(8.0), math.radians(150.0))  # a hinge is not taken outside these, unless it is already


def arm_freedoms(humanoid: Humanoid, world: World) -> list[Freedom]:
    """Of shoulders, elbows and wrists. `world` is the pose in the solved rows."""
    freedoms = []
    for side in humanoid.shapes.palms:
        shoulder, elbow, wrist = chain = [humanoid.bones[role] for role in arm_roles(side)]
        fold = unit(cross(humanoid.positions[elbow] - humanoid.positions[shoulder], humanoid.forward))
        usual = quaternions.rotate(quaternions.inverse(humanoid.rotations[elbow]), fold)
        freedoms += [*_ball(humanoid, [shoulder], "shoulder"), _hinge(chain, usual, world, "elbow")]
        freedoms += _ball(humanoid, [wrist], "wrist")
    return freedoms


def shoulder_freedoms(humanoid: Humanoid) -> list[Freedom]:
    shoulders = [humanoid.bones[arm_roles(side)[0]] for side in humanoid.shapes.palms]
    return [freedom for joint in shoulders for freedom in _ball(humanoid, [joint], "shoulder")]


def body_freedoms(humanoid: Humanoid, world: World) -> list[Freedom]:
    """Of all else: legs, clavicles, neck, spine and root."""
    character, bones, freedoms = humanoid.character, humanoid.bones, []
    for leg in character.legs:
        freedoms += [*_ball(humanoid, [leg.ankle], "ankle"), _hinge(leg.chain[:3], leg.hinges[0], world, "knee")]
        freedoms += _ball(humanoid, [leg.hip], "hip")
    for side in humanoid.shapes.palms:
        if (clavicle := bones.get(f"{side}Shoulder")) is not None:
            freedoms += _ball(humanoid, [clavicle], "clavicle")[1:]
    freedoms += _ball(humanoid, humanoid.neck[1:], "neck") + _ball(humanoid, humanoid.spine[1:], "spine")
    freedoms += _ball(humanoid, [character.root], "root")
    shifts = zip(np.eye(3) * humanoid.shapes.scale, _SHIFT_WEIGHTS, strict=True)
    return freedoms + [Freedom({}, weight, shift) for shift, weight in shifts]


def _ball(humanoid: Humanoid, joints: Sequence[int], kind: str) -> list[Freedom]:
    """Rotations that the joints share evenly: about the left, up and forward of the reference pose."""
    joints = [joint for joint in joints if joint not in humanoid.skeleton.fixed]
    undo = quaternions.inverse(humanoid.rotations[joints])
    return [
        Freedom(dict(zip(joints, quaternions.rotate(undo, axis) / len(joints), strict=True)), _LEVERS_CM[kind] ** 2)
        for axis in ((humanoid.left, UP, humanoid.forward) if joints else ())
    ]


def _hinge(chain: Sequence[int], usual: Floats, world: World, kind: str) -> Freedom:
    """About the axis that the take shows, if it clearly bends the joint. Its limits keep it from flipping."""
    upper, lower = unit(np.diff(world[0][:, list(chain)], axis=1)).swapaxes(0, 1)
    bends = quaternions.rotate(quaternions.inverse(world[1][:, chain[1]]), cross(upper, lower))
    sizes = length(bends)
    axis = unit(sizes @ bends) if sizes.max() > CLEAR_BEND else usual
    angles = np.arctan2(bends @ axis, dot(upper, lower))
    limits = np.minimum(_BENDS[0] - angles, 0.0), np.maximum(_BENDS[1] - angles, 0.0)
    return Freedom({chain[1]: axis}, _LEVERS_CM[kind] ** 2, limits=limits)
