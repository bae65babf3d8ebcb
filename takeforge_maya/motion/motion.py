"""What the clip tools need to know of a take, whether or not it has legs."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from takeforge_maya.anatomy.characters import other_characters
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.contacts.detect import detect_footing
from takeforge_maya.contacts.measures import measure
from takeforge_maya.contacts.tracks import LegMotion, observe
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, length
from takeforge_maya.model.contact import Footing, Loop
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.report import Measures
from takeforge_maya.model.take import Take
from takeforge_maya.model.timeline import Timeline, find_loop

_TRAVELS = 0.2  # of its size: a body that stays within this has no travel to share
_SHIFTS = 0.05  # of the widest shift of any joint: less is noise
_SMALLEST_CM = 1.0


@dataclass(frozen=True, eq=False)
class Feet:
    motion: LegMotion
    footing: Footing

    @cached_property
    def down(self) -> Bools:
        """(legs, frames)."""
        return np.array([self.footing.pivots(leg.name) > 0 for leg in self.footing.rig.legs])

    @cached_property
    def measures(self) -> Measures:
        return measure(self.motion, self.footing)

    def of(self, take: Take, *, same_ground: bool = True) -> Feet:
        """The same legs in a new take on the same skeleton, with contacts detected afresh."""
        motion = observe(take, self.footing.rig)
        return Feet(motion, detect_footing(motion, None, self.footing.in_place if same_ground else None))


@dataclass(frozen=True, eq=False)
class Figure:
    take: Take
    root: int  # carries the body
    hips: int  # shows where the body is and how it faces
    size_cm: float  # the leg length, or what stands in for it
    timeline: Timeline
    feet: Feet | None

    @classmethod
    def on_feet(cls, motion: LegMotion, footing: Footing) -> Figure:
        rig = motion.rig
        return cls(motion.take, rig.root, rig.pelvis, rig.size_cm, motion.timeline, Feet(motion, footing))

    @classmethod
    def legless(cls, take: Take) -> Figure:
        """Its root is the joint, of those that shift about, that has the most below it: the body, not an IK foot."""
        poses = sample_poses(take)
        shifts = length(np.ptp(take.translations[poses.frames], axis=0))
        shifting = np.flatnonzero(shifts >= _SHIFTS * shifts.max()).tolist()
        root = max(shifting, key=lambda joint: len(take.skeleton.descendants(joint)))
        size = max(float(length(poses.positions[0] - poses.positions[0, root]).max()), _SMALLEST_CM)
        loop = find_loop(take, root, size, poses.first_frame)
        return cls(take, root, root, size, Timeline.of(take, poses.first_frame, loop), None)

    @property
    def first_frame(self) -> int:
        return self.timeline.first_frame

    @property
    def loop(self) -> Loop | None:
        return self.timeline.loop

    @property
    def measures(self) -> Measures | None:
        return self.feet.measures if self.feet else None

    @cached_property
    def hips_world(self) -> tuple[Floats, Floats]:
        """Positions (frames, 3) and rotations (frames, 4)."""
        positions, rotations = self.take.world([self.hips])
        return positions[:, 0], rotations[:, 0]

    @cached_property
    def others(self) -> frozenset[int]:
        """The nodes of any other characters in the take."""
        if self.feet is None:
            return frozenset()
        return other_characters(sample_poses(self.take), [leg.chain for leg in self.feet.footing.rig.legs])

    @cached_property
    def shared(self) -> frozenset[int]:
        """The nodes above another character, which could not move without it."""
        return frozenset(node for other in self.others for node in self.take.skeleton.ancestors(other)) - self.others

    @cached_property
    def carriers(self) -> tuple[int, ...]:
        """The nodes to move this character by: hips or a floor root, and any IK helpers or props beside it."""
        return self._topmost_followers(self.others | self.shared) if self.others else self.travellers

    @cached_property
    def travellers(self) -> tuple[int, ...]:
        """The carriers, and any other character that goes the same way: all that a further lap of a loop moves on."""
        return self._topmost_followers(frozenset())

    def _topmost_followers(self, barred: frozenset[int]) -> tuple[int, ...]:
        """The topmost nodes that travel with the body.

        A body that stays put does not show what would follow it, so then all that is animated counts.
        """
        poses = sample_poses(self.take)
        moves = (poses.positions - poses.positions.mean(axis=0)) * HORIZONTAL
        body = moves[:, [self.root]]
        if length(np.ptp(body, axis=0))[0] < _TRAVELS * self.size_cm:
            animated = moving_joints(self.take.rotations[poses.frames], self.take.translations[poses.frames])
            follows = np.isin(np.arange(moves.shape[1]), [self.root, *animated])
        else:
            follows = ((moves - body) ** 2).sum(axis=(0, 2)) < (body**2).sum() / 2
        if barred:
            follows[self.hips] = True  # its root may be among them
            follows[list(barred)] = False
        skeleton = self.take.skeleton
        carried = follows.copy()
        for joint, parent in enumerate(skeleton.parents):
            carried[joint] |= parent >= 0 and carried[parent]
        return tuple(
            joint
            for joint, parent in enumerate(skeleton.parents)
            if follows[joint] and not (parent >= 0 and carried[parent])
        )
