"""What a tool's result asks of a scene."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.maya_data.matrices import local_poses, worlds_of
from takeforge_maya.model.diff import moved_axes, turned_joints
from takeforge_maya.model.skeleton import Skeleton
from takeforge_maya.model.take import Take

NO_DISTANCE_CM = 1e-6


@dataclass(frozen=True, eq=False)
class SceneChange:
    """By the joints and rows of the result."""

    skeleton: Skeleton
    frames: Floats  # in the scene
    before: Floats  # (frames, joints, 4, 4): in the world, without scale
    after: Floats
    turned: Bools  # (joints,): whose local rotation needs keys
    moved: Bools  # (joints,): whose local translation does

    def groups(self, joint: int) -> list[str]:
        return ["translate"] * bool(self.moved[joint]) + ["rotate"] * bool(self.turned[joint])

    def changed_joints(self) -> list[int]:
        return np.flatnonzero(self.turned | self.moved).tolist()

    def concerned_joints(self) -> list[int]:
        """Those that change, and those that they carry along."""
        changed = self.changed_joints()
        return sorted({*changed, *(below for joint in changed for below in self.skeleton.descendants(joint))})

    def changed_rows(self) -> Bools:
        return np.abs(self.after - self.before).max(axis=(1, 2, 3)) > NO_DISTANCE_CM


def find_change(take: Take, made: Take, frames: Floats, shown: Floats, *, retimed: bool) -> SceneChange:
    """From `take` to `made`. `shown` is the scene in the result's frames, by the joints of `take`.

    A group that stood still is left alone, and the joints below it take on its share. In a `retimed` result all
    that moved before needs keys again, even where the two happen to agree.
    """
    skeleton, after = made.skeleton, worlds_of(made)
    turning = turned_joints(take.rotations[0], take.rotations)
    moving = _moved(take.translations[0], take.translations)
    before = np.empty_like(after)
    for joint, (parent, source) in enumerate(zip(skeleton.parents, skeleton.source_nodes, strict=True)):
        old_parent, new_parent = (before[:, parent], after[:, parent]) if parent >= 0 else (np.eye(4), np.eye(4))
        before[:, joint] = shown[:, source] if source >= 0 else old_parent
        if source in take.skeleton.groups and not (turning[source] or moving[source]):
            after[:, joint] = before[:, joint] @ np.linalg.inv(old_parent) @ new_parent
    old, new = local_poses(before, skeleton.parents), local_poses(after, skeleton.parents)
    turned, moved = turned_joints(old[0], new[0]), _moved(old[1], new[1])
    if retimed:
        sources = np.array(skeleton.source_nodes)
        turned, moved = turned | (turning[sources] & (sources >= 0)), moved | (moving[sources] & (sources >= 0))
    return SceneChange(skeleton, frames, before, after, turned, moved)


def _moved(before: Floats, after: Floats) -> Bools:
    return moved_axes(before, after).sum(axis=1) > 0
