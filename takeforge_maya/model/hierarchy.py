"""The same motion on another hierarchy of the same joints."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take


class Rehanging:
    """Each joint under a new parent, and all in a new order. Nothing moves in the world."""

    def __init__(self, skeleton: Skeleton, parents: Sequence[int], order: Sequence[int] | None = None) -> None:
        """Both go by the old indices. By default, the order changes only where a parent would follow its child."""
        self._old, self._parents = skeleton, list(parents)
        self.order = _parents_first(parents) if order is None else list(order)
        self.moved = [joint for joint, parent in enumerate(parents) if parent != skeleton.parents[joint]]
        place = {joint: index for index, joint in enumerate(self.order)} | {-1: -1}
        self.skeleton = replace(
            skeleton,
            names=tuple(skeleton.names[joint] for joint in self.order),
            parents=tuple(place[parents[joint]] for joint in self.order),
            rest=self._pose(skeleton.rest),
            reference_pose=skeleton.reference_pose and self._pose(skeleton.reference_pose),
            tips={place[joint]: tip for joint, tip in skeleton.tips.items()},
            groups=frozenset(place[joint] for joint in skeleton.groups),
            fixed={place[joint]: reason for joint, reason in skeleton.fixed.items()},
            fixed_by_clip=frozenset(place[joint] for joint in skeleton.fixed_by_clip),
            roles=skeleton.roles.renumbered(place.__getitem__),
            source_nodes=tuple(skeleton.source_nodes[joint] for joint in self.order),
        )

    def of(self, take: Take) -> Take:
        """A take of the old skeleton, on the new one."""
        rotations, translations = self._poses(take.rotations, take.translations)
        return replace(take, skeleton=self.skeleton, rotations=rotations, translations=translations)

    def _pose(self, pose: Pose) -> Pose:
        rotations, translations = self._poses(pose.rotations[None], pose.translations[None])
        return Pose(rotations[0], translations[0])

    def _poses(self, rotations: Floats, translations: Floats) -> tuple[Floats, Floats]:
        above = np.array([self._parents[joint] for joint in self.moved], dtype=int)
        positions, turns = kinematics.forward(self._old.parents, rotations, translations)
        is_top = above[:, None] < 0
        undo = np.where(is_top, quaternions.IDENTITY, quaternions.inverse(turns[:, above]))
        offsets = positions[:, self.moved] - np.where(is_top, 0.0, positions[:, above])
        rotations, translations = rotations.take(self.order, axis=1), translations.take(self.order, axis=1)
        places = np.argsort(self.order)[self.moved]
        rotations[:, places] = quaternions.multiply(undo, turns[:, self.moved])
        translations[:, places] = quaternions.rotate(undo, offsets)
        return rotations, translations


def _parents_first(parents: Sequence[int]) -> list[int]:
    order: dict[int, None] = {}
    for joint in range(len(parents)):
        line = []
        while joint >= 0 and joint not in order:
            line.append(joint)
            joint = parents[joint]
        order |= dict.fromkeys(reversed(line))
    return list(order)
