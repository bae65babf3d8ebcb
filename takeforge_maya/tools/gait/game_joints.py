"""Joints outside the body that game engines read: the floor root, and the IK helpers of hands and feet."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, length
from takeforge_maya.model.take import Take
from takeforge_maya.posing.carry import placed
from takeforge_maya.tools.gait.build import Build
from takeforge_maya.tools.gait.travel import Travel

_BESIDE_THE_BODY = 0.5  # leg lengths: a floor root further off in the stance was left behind by some motion


def with_root_on_route(take: Take, travel: Travel, shown: slice) -> Take:
    """The take carried by its floor root, if it has one: along the route, without the body's bob, sway or bank."""
    figure, distance = travel.figure, travel.distance[shown]
    if figure.root_bone is None:
        return take
    offset, rotation = (values[figure.root_bone] for values in figure.standing)
    offset = offset * HORIZONTAL * (length(offset * HORIZONTAL) < _BESIDE_THE_BODY * figure.rig.size_cm)
    facing = travel.facing[shown]
    ground = travel.route.places(distance) + np.outer(travel.route.ground(distance), UP)
    positions, rotations = ground + quaternions.rotate(facing, offset), quaternions.multiply(facing, rotation)
    return placed(take, [figure.root_bone], positions[:, None], rotations[:, None])


def with_helpers_following(take: Take, figure: Build) -> Take:
    """The take with joints such as Unreal's ik_foot_l on the feet and hands that they stand for."""
    if not figure.is_biped or not any("ik" in names.words(name) for name in take.skeleton.names):
        return take
    # Few rigs get this far, and these take longer to load than a gait takes to make.
    from takeforge_maya.anatomy.humanoid import find_humanoid
    from takeforge_maya.tools.retarget.draft import RetargetDraft
    from takeforge_maya.tools.retarget.followers import ik_helpers

    try:
        humanoid = find_humanoid(figure.stance)
    except RigError:  # as in a bird: nothing says which joints are hands
        return take
    draft = RetargetDraft(take, take, take.rotations.copy(), take.translations.copy())
    draft.follow(ik_helpers(humanoid), humanoid.rotations)
    return replace(take, rotations=draft.rotations, translations=draft.translations)
