"""A take in the making. Takes never change, so each step on a whole one would copy every finger of every frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.analysis.humanoid import Humanoid
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, indices
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.rig import Rig
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take


@dataclass(frozen=True, eq=False)
class LowerBody:
    """A skeleton of only the legs and what they hang from: all that planting and root motion read or change."""

    joints: list[int]  # in the whole skeleton
    skeleton: Skeleton
    rig: Rig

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
    above: list[int]  # each one's parent, as a place in that list
    axes: Floats  # (joints, 3): the bone's direction in each one's frame
    rest: Floats  # (joints, 4): local rotations that count as no roll
    weights: Floats  # (joints, 2): how much each one rolls, for the bone's roll and for its end's
    siblings: Mapping[int, tuple[Floats, Floats]]  # twist joints that share the bone's parent: offset and turn from it


@dataclass(eq=False)
class Draft:
    """Local poses for the target, which its own methods change in place."""

    target: Take
    source: Take
    rotations: Floats
    translations: Floats

    def world(self, joints: Sequence[int]) -> tuple[Floats, Floats]:
        return kinematics.forward(self.target.skeleton.parents, self.rotations, self.translations, joints)

    def share_rolls(self, shares: Sequence[RollShare]) -> None:
        if not shares:
            return
        siblings = [(share.joints[0], *sibling) for share in shares for sibling in share.siblings.items()]
        # A sibling is rolled as if it were the bone's child, and then carried by the bone.
        for _, joint, (_, turn) in siblings:
            self.rotations[:, joint] = turn
        starts = indices(np.cumsum([0, *(len(share.joints) for share in shares)]))
        rows = ((share.joints, share.above, share.axes, share.rest, share.weights) for share in shares)
        joints, above, axes, rest, weights = map(np.concatenate, zip(*rows, strict=True))
        scratch = np.empty_like(rest)
        kernels.share_rolls(self.rotations, starts, indices(joints), indices(above), axes, rest, weights, scratch)
        for bone, joint, (offset, _) in siblings:
            self.rotations[:, joint] = quaternions.multiply(self.rotations[:, bone], self.rotations[:, joint])
            self.translations[:, joint] = self.translations[:, bone] + quaternions.rotate(
                self.rotations[:, bone], offset
            )

    def follow(self, leaders: Mapping[int, int], stance: Floats) -> None:
        """Put joints on their leaders, which follow none, turned against them as these world rotations have it."""
        if not leaders:
            return
        parents, frames = self.target.skeleton.parents, len(self.rotations)
        joints = sorted({*leaders.values(), *(parents[joint] for joint in leaders)} - {-1, *leaders})
        positions, rotations = self.world(joints)
        world = {joint: (positions[:, column], rotations[:, column]) for column, joint in enumerate(joints)}
        for joint, leader in sorted(leaders.items()):
            offset = quaternions.multiply(quaternions.inverse(stance[leader]), stance[joint])
            world[joint] = world[leader][0], quaternions.multiply(world[leader][1], offset)
            origins, axes = world.get(parents[joint]) or (np.zeros((frames, 3)), quaternions.identity(frames))
            kernels.place_joint(self.rotations, self.translations, joint, origins, axes, *world[joint])

    def part(self, body: LowerBody) -> Take:
        rotations, translations = (
            np.take(values, body.joints, axis=1) for values in (self.rotations, self.translations)
        )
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
        )
