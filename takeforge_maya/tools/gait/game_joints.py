"""Joints outside the body that game engines read: the root bone, and the IK helpers of hands and feet."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.game_joints import ik_helpers
from takeforge_maya.anatomy.humanoid import find_humanoid
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, length
from takeforge_maya.model.take import Take
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.carry import placed
from takeforge_maya.tools.gait.build import Build
from takeforge_maya.tools.gait.travel import Travel

_BESIDE_THE_BODY = 0.5  # leg lengths: a root bone further off in the reference pose was left behind by some motion


def with_root_on_route(take: Take, travel: Travel, shown: slice) -> Take:
    """The take carried by its root bone, if it has one: along the route, without the body's bob, sway or bank."""
    build, distance = travel.build, travel.distance[shown]
    if build.root_bone is None:
        return take
    offset, rotation = (values[build.root_bone] for values in build.standing)
    offset = offset * HORIZONTAL * (length(offset * HORIZONTAL) < _BESIDE_THE_BODY * build.character.size_cm)
    facing = travel.facing[shown]
    ground = travel.route.places(distance) + np.outer(travel.route.ground(distance), UP)
    positions, rotations = ground + quaternions.rotate(facing, offset), quaternions.multiply(facing, rotation)
    return placed(take, [build.root_bone], positions[:, None], rotations[:, None])


def drive_helpers(poses: PoseBuffer, build: Build) -> None:
    """Put joints such as Unreal's ik_foot_l on the feet and hands that they stand for."""
    if build.is_biped and any("ik" in names.words(name) for name in poses.skeleton.names):
        with suppress(RigError):  # as in a bird: nothing says which joints are hands
            humanoid = find_humanoid(build.reference)
            poses.follow(ik_helpers(humanoid), humanoid.rotations)
