"""A take in the making. Takes never change, so each step on a whole one would copy every finger of every frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, floats
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.character import Character
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take

WorldPoses = tuple[Floats, Floats]  # of one joint: positions (frames, 3) and rotations (frames, 4)


@dataclass(frozen=True, eq=False)
class LowerBody:
    """A skeleton of only the legs and what they hang from: all that planting and root motion read or change."""

    joints: list[int]  # in the whole skeleton
    skeleton: Skeleton
    rig: Character

    @classmethod
    def of(cls, figure: Humanoid) -> LowerBody:
        whole, rig = figure.skeleton, figure.rig
        joints = kinematics.with_ancestors(whole.parents, [leg.joints[-1] for leg in rig.legs])
        place = {joint: index for index, joint in enumerate(joints)} | {-1: -1}
        rest, stance = (Pose(pose.rotations[joints], pose.translations[joints]) for pose in (whole.rest, rig.stance))
        skeleton = Skeleton(
            names=tuple(whole.names[joint] for joint in joints),
            parents=tuple(place[whole.parents[joint]] for joint in joints),
            rest=rest,
            groups=frozenset(place[joint] for joint in whole.groups if joint in place),
            fixed={place[joint]: reason for joint, reason in whole.fixed.items() if joint in place},
        )
        legs = tuple(
            replace(leg, chain=tuple(map(place.__getitem__, leg.chain)), toe=leg.toe and place[leg.toe])
            for leg in rig.legs
        )
        return cls(
            joints, skeleton, replace(rig, root=place[rig.root], pelvis=place[rig.pelvis], legs=legs, stance=stance)
        )


@dataclass(frozen=True, eq=False)
class RollShare:
    """How a bone's roll is shared among its twist joints. No limb moves by it, and no hand or foot turns."""

    joints: list[int]  # the bone, its twist joints, and the joint at its end
    above: list[int]  # each one's parent, as a place in that list; -1 for the bone's
    axes: Floats  # (joints, 3): the bone's direction in each one's frame
    rest: Floats  # (joints, 4): local rotations that count as no roll
    weights: Floats  # (joints, 2): how much each one rolls, for the bone's roll and for its end's
    siblings: Mapping[int, tuple[Floats, Floats]]  # twist joints that share the bone's parent: offset and turn from it


@dataclass(eq=False)
class RetargetDraft:
    """Local poses for the target, which its own methods change in place."""

    target: Take
    source: Take
    rotations: Floats
    translations: Floats

    def world(self, joints: Sequence[int]) -> tuple[Floats, Floats]:
        return kinematics.forward(self.target.skeleton.parents, self.rotations, self.translations, joints)

    def world_of(self, joint: int) -> WorldPoses:
        positions, rotations = self.world([joint])
        return positions[:, 0], rotations[:, 0]

    def share_roll(self, share: RollShare) -> None:
        # A sibling is rolled as if it were the bone's child, and then carried by the bone.
        for joint, (_, turn) in share.siblings.items():
            self.rotations[:, joint] = turn
        rolls, still = self._rolls(share), quaternions.identity(len(self.rotations))
        for row, joint in enumerate(share.joints):
            if row in rolls or share.above[row] in rolls:
                kernels.roll_joint(self.rotations, joint, rolls.get(row, still), rolls.get(share.above[row], still))
        origins, bone = self.translations[:, share.joints[0]], self.rotations[:, share.joints[0]]
        for joint, (offset, _) in share.siblings.items():
            self.rotations[:, joint] = quaternions.multiply(bone, self.rotations[:, joint])
            self.translations[:, joint] = origins + quaternions.rotate(bone, offset)

    def _rolls(self, share: RollShare) -> dict[int, Floats]:
        """The (frames, 4) roll of each joint that has one, by its place in the share."""
        frames = len(self.rotations)
        measured = np.zeros((2, frames))
        for angles, row, weights in zip(measured, (0, -1), share.weights.T, strict=True):
            if weights.any():
                kernels.measure_roll(self.rotations, share.joints[row], share.rest[row], share.axes[row], angles)
        rolls = {row: np.empty((frames, 4)) for row, weights in enumerate(share.weights) if weights.any()}
        for row, roll in rolls.items():
            kernels.rolls_about(share.axes[row], share.weights[row] @ measured, roll)
        return rolls

    def follow(self, leaders: Mapping[int, int], stance: Floats) -> None:
        """Put joints on their leaders, which follow none, turned against them as these world rotations have it."""
        if not leaders:
            return
        joints = sorted(set(leaders.values()))
        positions, rotations = self.world(joints)
        poses = {}
        for joint, leader in leaders.items():
            column, offset = (
                joints.index(leader),
                quaternions.multiply(quaternions.inverse(stance[leader]), stance[joint]),
            )
            poses[joint] = positions[:, column], quaternions.multiply(rotations[:, column], offset)
        self.place(poses)

    def place(self, poses: Mapping[int, WorldPoses]) -> None:
        """Put joints at world poses. Whatever else hangs from them goes along."""
        self.target.require_editable(poses)
        parents, frames, known = self.target.skeleton.parents, len(self.rotations), dict(poses)
        for joint in sorted(poses):
            parent = parents[joint]
            if parent < 0:
                known[parent] = np.zeros((frames, 3)), quaternions.identity(frames)
            elif parent not in known:
                known[parent] = self.world_of(parent)
            positions, rotations = poses[joint]
            kernels.place_joint(
                self.rotations, self.translations, joint, *known[parent], floats(positions), floats(rotations)
            )

    def part(self, body: LowerBody) -> Take:
        translations, rotations = kinematics.empty_poses(len(self.rotations), len(body.joints))
        for whole, part in ((self.rotations, rotations), (self.translations, translations)):
            np.take(whole, body.joints, axis=1, out=part, mode="clip")  # the default mode writes through a copy
        return Take(body.skeleton, self.source.fps, rotations, translations, origin=self.target.origin)

    def put_back(self, body: LowerBody, part: Take) -> None:
        """Take over a part's rotations, and the translations of its root and all above: no other has moved."""
        carriers = body.rig.root + 1
        self.rotations[:, body.joints] = part.rotations
        self.translations[:, body.joints[:carriers]] = part.translations[:, :carriers]

    def finished(self, skeleton: Skeleton, name: str) -> Take:
        """The target's take, with this motion at the source's rate and time."""
        return replace(
            self.target,
            skeleton=skeleton,
            fps=self.source.fps,
            start_s=self.source.start_s,
            rotations=self.rotations,
            translations=self.translations,
            name=name,
            curves={},
            notes=(),
            is_new_clip=True,
        )
