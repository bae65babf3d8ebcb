"""Joints outside the body that game engines read: the floor root, and the IK helpers of hands and feet."""

from __future__ import annotations

import numpy as np

from takeforge_maya.anatomy import names
from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats
from takeforge_maya.motion.motion import Figure
from takeforge_maya.motion.root_path import find_root_path
from takeforge_maya.posing.root_bone import find_root_bone
from takeforge_maya.tools.retarget.draft import LowerBody, RetargetDraft
from takeforge_maya.tools.retarget.transfer import Reframing


def drive_root(draft: RetargetDraft, made: Figure, body: LowerBody, source: Figure, reframing: Reframing) -> None:
    """Put the floor root, if any, on its path, and leave the body where it is. `made` is the draft's lower body."""
    found = find_root_bone(made)
    if found is None or (made.feet and made.feet.footing.in_place):
        return
    root, carried = body.joints[found], body.joints[found + 1]
    positions, headings = _root_path(made, source, reframing)
    skeleton = draft.target.skeleton
    rotations = quaternions.multiply(quaternions.about(UP, headings), skeleton.world(skeleton.rest)[1][root])
    draft.place({root: (positions, rotations), carried: draft.world_of(carried)})


def _root_path(made: Figure, source: Figure, reframing: Reframing) -> tuple[Floats, Floats]:
    """Positions and headings: the source's root motion, or else a smooth path under the hips."""
    authored = find_root_bone(source)
    if authored is None or authored not in source.carriers:
        path = find_root_path(made)
        return path.positions * HORIZONTAL, path.headings
    positions, rotations = (values[:, 0] for values in source.take.world([authored]))
    turns = quaternions.multiply(rotations, quaternions.inverse(rotations[source.first_frame]))
    return reframing.points(positions), np.unwrap(quaternions.twist_angle(turns, UP))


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
