"""The root bone of a game skeleton, which a retarget carries along with the body."""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.root_path import find_root_path
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.root_bone import find_root_bone
from takeforge_maya.tools.retarget.transfer import Reframing


def drive_root(poses: PoseBuffer, made: Motion, source: Motion, reframing: Reframing) -> None:
    """Put the root bone, if any, on its path, and leave the body where it is. `made` is the buffer's motion so far."""
    root = find_root_bone(made)
    if root is None or made.in_place:
        return
    carried = poses.skeleton.line(root, made.character.pelvis)[0]
    positions, yaws = _root_path(made, source, reframing)
    rotations = quaternions.multiply(quaternions.about(UP, yaws), poses.skeleton.world(poses.skeleton.rest)[1][root])
    poses.place({root: (positions, rotations), carried: poses.world_of(carried)})


def _root_path(made: Motion, source: Motion, reframing: Reframing) -> tuple[Floats, Floats]:
    """Positions and headings: the source's root motion, or else a smooth path under the hips."""
    authored = find_root_bone(source)
    if authored is None or authored not in source.carriers.own:
        path = find_root_path(made)
        return path.positions * HORIZONTAL, path.headings
    positions, rotations = (values[:, 0] for values in source.take.world([authored]))
    turns = quaternions.multiply(rotations, quaternions.inverse(rotations[source.first_frame]))
    return reframing.points(positions), np.unwrap(quaternions.twist_angle(turns, UP))
