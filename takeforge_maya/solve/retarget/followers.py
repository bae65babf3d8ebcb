"""Joints outside the body that game engines read: the floor root, and the IK helpers of hands and feet."""

from __future__ import annotations

import numpy as np

from takeforge_maya.analysis import names
from takeforge_maya.analysis.figure import Figure
from takeforge_maya.analysis.humanoid import Humanoid
from takeforge_maya.analysis.root_path import find_root_path
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP
from takeforge_maya.model.take import Take
from takeforge_maya.solve.floor_root import find_floor_root, with_root_on_path
from takeforge_maya.solve.retarget.transfer import Reframing


def with_root_driven(made: Figure, source: Figure, reframing: Reframing) -> Take:
    """The take with its floor root, if any, on the source's root motion, or else on a smooth path under the hips."""
    root = find_floor_root(made)
    if root is None or (made.feet and made.feet.footing.in_place):
        return made.take
    authored = find_floor_root(source)
    if authored is not None and authored in source.carriers:
        positions, rotations = (values[:, 0] for values in source.take.world([authored]))
        turns = quaternions.multiply(rotations, quaternions.inverse(rotations[source.first_frame]))
        headings = np.unwrap(quaternions.twist_angle(turns, UP))
        return with_root_on_path(made.take, root, reframing.points(positions), headings)
    path = find_root_path(made)
    return with_root_on_path(made.take, root, path.positions * HORIZONTAL, path.headings)


def ik_helpers(figure: Humanoid) -> dict[int, int]:
    """Each joint such as Unreal's ik_foot_l, with the hand or foot that it follows. ik_hand_gun is the right hand's."""
    skeleton, found = figure.skeleton, {}
    for joint, name in enumerate(skeleton.names):
        words = names.words(name)
        if "ik" in words and joint not in skeleton.fixed and joint not in skeleton.groups:
            side = "right" if "gun" in words else names.side_of(name)
            roles = [f"{side}{part.title()}" for part in ("hand", "foot") if part in words]
            if len(words) == 3 and roles and roles[0] in figure.bones:
                found[joint] = figure.bones[roles[0]]
    body = kinematics.with_ancestors(skeleton.parents, figure.bones.values())
    return {joint: leader for joint, leader in found.items() if joint not in body}
