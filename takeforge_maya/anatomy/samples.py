"""A few poses spread over a take: enough to tell its anatomy, at a cost that does not grow with its length."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.maths import kinematics
from takeforge_maya.maths.arrays import Floats, Ints, length
from takeforge_maya.model.skeleton import Skeleton
from takeforge_maya.model.take import Take

_SAMPLES = 48
_MOST_REFERENCE_FRAMES = 3
_JUMP_OVER_STEP = 5.0  # a cut is this many times the steps that follow it,
_JUMP_OVER_SIZE = 0.04  # and this share of the character's size
_BACK_OVER_JUMP = 0.25


class PoseSamples(NamedTuple):
    take: Take
    first_frame: int  # those before it are a reference pose, not motion
    frames: Ints
    positions: Floats  # (samples, joints, 3), in the world
    rotations: Floats  # (samples, joints, 4)

    @property
    def skeleton(self) -> Skeleton:
        return self.take.skeleton

    def distance(self, joint: int, other: int) -> float:
        """The mean distance between two joints."""
        return float(length(self.positions[:, joint] - self.positions[:, other]).sum()) / len(self.frames)

    def bones(self, chain: tuple[int, ...] | list[int]) -> Floats:
        """(samples, len(chain) - 1, 3): from each joint of a chain to the next."""
        points = self.positions[:, list(chain)]
        return points[:, 1:] - points[:, :-1]

    def bone_lengths(self, chain: tuple[int, ...] | list[int]) -> Floats:
        return length(self.bones(chain)).sum(axis=0) / len(self.frames)


def sample_poses(take: Take) -> PoseSamples:
    first = first_motion_frame(take)
    count = min(_SAMPLES, take.frames - first)
    # Golden-ratio spacing cannot fall into step with a gait, as even spacing can.
    frames = first + np.sort((np.arange(count) * 0.6180339887 % 1 * (take.frames - first)).astype(int))
    if count < _SAMPLES:
        frames = np.arange(first, take.frames)
    return PoseSamples(take, first, frames, *world_at(take, frames))


def rest_sample(skeleton: Skeleton, origin: str = "") -> PoseSamples:
    """The rest pose as the only sample."""
    take = Take(skeleton, 1.0, skeleton.rest.rotations[None], skeleton.rest.translations[None], origin=origin)
    return PoseSamples(take, 0, np.array([0]), *world_at(take, [0]))


def world_at(take: Take, frames: Ints | list[int] | slice) -> tuple[Floats, Floats]:
    """Every joint's world position and rotation in some frames."""
    return kinematics.forward(take.skeleton.parents, take.rotations[frames], take.translations[frames])


def first_motion_frame(take: Take) -> int:
    """0, unless the take opens with a reference pose, such as a T-pose, and cuts from that to its motion."""
    positions = world_at(take, slice(0, _MOST_REFERENCE_FRAMES + 6))[0]
    steps = length(positions[1:] - positions[:-1]).mean(axis=1).tolist()
    size = float(length(positions[-1] - positions[-1].mean(axis=0)).mean())
    for cut, jump in enumerate(steps[: min(_MOST_REFERENCE_FRAMES, len(steps) - 2)]):
        if jump > max(_JUMP_OVER_STEP * max(steps[:cut] + steps[cut + 1 :]), _JUMP_OVER_SIZE * size):
            # A recoil starts as suddenly, but then the body comes back to the pose that it left.
            last = world_at(take, [-1])[0][0]
            return 0 if length(last - positions[0]).mean() < _BACK_OVER_JUMP * jump else cut + 1
    return 0
