"""Few keys for a whole hierarchy, with the error bounded in the world.

Joints are fitted from the top down. Each is judged under its ancestors as they were fitted, by where it puts all the
points below it, and may use a larger share of the bound than its parent did. So the last joint of a chain completes
the bound, and no joint is fitted twice.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Bools, Floats, indices, length
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.cubic_keys import (
    SAMPLES_PER_FRAME,
    CubicKeys,
    KeyGoal,
    extremes,
    fit_cubic_keys,
    flat_keys,
    samples_of,
)

TRANSLATION_COLUMNS, ROTATION_COLUMNS = slice(0, 3), slice(3, None)

_MARGIN = 0.97  # for what lies between the sixths of a frame, and for single precision in a file
_STILL = 1e-4  # of the bound: a joint that moves its points by less uses none of it
EXTREME_SWING = 20.0  # times the bound: a swing from which a turning point gets a key
PLANTED_WEIGHT = 30.0  # of a frame in which a joint carries a planted point, against any other sample


class JointChannels(NamedTuple):
    """A joint as a file or a scene keys it: three channels of translation, then three angles or a quaternion."""

    values: Floats  # (frames, 6 or 7), continuous
    pose: Callable[[Floats], tuple[Floats, Floats]]  # from samples of them to local rotations and translations
    is_free: bool = True  # else it keeps a key on every frame
    limits: Floats | None = None  # (min and max, channels) that its curves must not overshoot


class WatchedPoint(NamedTuple):
    """A point that is held to the bound, besides the joints themselves."""

    joint: int
    offset: Floats  # in the joint's frame
    planted: Bools | None = None  # (frames,)


@dataclass(frozen=True)
class WorldBound:
    distance: float  # that any joint or point may be off
    radians: float  # that any joint may be turned
    planted_distance: float
    slide_per_frame: float  # that may be added to a planted point


class _World(NamedTuple):
    positions: Floats
    rotations: Floats

    def below(self, rotations: Floats, translations: Floats) -> _World:
        moved = self.positions + quaternions.rotate(self.rotations, translations)
        return _World(moved, quaternions.multiply(self.rotations, rotations))


_ORIGIN = _World(np.zeros(3), quaternions.IDENTITY)


def fit_hierarchy(
    parents: Sequence[int],
    joints: Sequence[JointChannels],
    watched: Sequence[WatchedPoint],
    bound: WorldBound,
    keyed: Bools,
) -> list[CubicKeys | None]:
    """Keys for each joint, or None for one that is not free. `keyed` is (joints, frames): where a key is required."""
    return _Hierarchy(parents, joints, watched, bound).fitted(keyed)


class _Hierarchy:
    def __init__(
        self,
        parents: Sequence[int],
        joints: Sequence[JointChannels],
        watched: Sequence[WatchedPoint],
        bound: WorldBound,
    ) -> None:
        self.parents, self.joints, self.bound = parents, joints, bound
        frames, count = len(joints[0].values), len(joints)
        self.owners = np.array([*range(count), *(point.joint for point in watched)])
        samples = SAMPLES_PER_FRAME * (frames - 1) + 1
        self.points = np.empty((len(self.owners), samples, 3))
        self.planted = np.zeros((len(self.owners), frames), bool)
        self.true: dict[int, _World] = {-1: _ORIGIN}
        for index, joint in enumerate(joints):
            world = self.true[parents[index]].below(*joint.pose(samples_of(joint.values)))
            self.points[index] = world.positions
            self.true[index] = _World(self.points[index], world.rotations)
        for index, point in enumerate(watched, start=count):
            self.points[index] = self.true[point.joint].below(quaternions.IDENTITY, point.offset).positions
            self.planted[index] = False if point.planted is None else point.planted
        self.carried: list[list[int]] = [[] for _ in joints]
        for index, owner in enumerate(self.owners.tolist()):
            for above in kinematics.with_ancestors(parents, [owner]):
                self.carried[above].append(index)
        self.shifts = np.empty((samples, 4, 3))

    def fitted(self, keyed: Bools) -> list[CubicKeys | None]:
        swings = [self._swings(index) for index in range(len(self.joints))]
        moves = [np.ptp(each, axis=0).max() > _STILL * self.bound.distance for each in swings]
        depths = np.zeros(len(self.joints) + 1)  # how many moving joints are at or above each; the last is the world
        for index, parent in enumerate(self.parents):
            depths[index] = depths[parent] + moves[index]
        shown: dict[int, _World] = {-1: _ORIGIN}
        found: list[CubicKeys | None] = []
        for index, joint in enumerate(self.joints):
            above, samples, keys = shown[self.parents[index]], samples_of(joint.values), None
            if joint.is_free and moves[index]:
                # Independent errors add as squares do.
                shares = np.sqrt(depths[index] / depths[self.owners[self.carried[index]]])
                keys = fit_cubic_keys(
                    self._goal(index, samples, above, shares, keyed[index] | self._turns(swings[index]))
                )
            elif joint.is_free:
                keys = flat_keys(joint.values[0], len(joint.values) - 1)
            found.append(keys)
            shown[index] = above.below(*joint.pose(keys.samples() if keys else samples))
        return found

    def _swings(self, index: int) -> Floats:
        """(frames, 6): a joint's translation, and its rotation as the arcs of the furthest point that it carries."""
        joint = self.joints[index]
        rotations, translations = (each[::SAMPLES_PER_FRAME] for each in joint.pose(samples_of(joint.values)))
        reach = length(self.points[self.carried[index], 0] - self.points[index, 0]).max()
        middle = rotations[len(rotations) // 2]
        turns = quaternions.multiply(quaternions.inverse(middle), rotations)[:, :3]
        lever = max(reach, self.bound.distance / self.bound.radians)
        return np.hstack([np.broadcast_to(translations, turns.shape), 2 * lever * turns])

    def _turns(self, swings: Floats) -> Bools:
        least = EXTREME_SWING * self.bound.distance
        return extremes(swings[:, TRANSLATION_COLUMNS], least) | extremes(swings[:, ROTATION_COLUMNS], least)

    def _goal(self, index: int, samples: Floats, above: _World, shares: Floats, keyed: Bools) -> KeyGoal:
        joint, bound, carried = self.joints[index], self.bound, indices(self.carried[index])

        def misses(fitted: Floats) -> Floats:
            found, true, shown = np.empty(len(fitted)), self.true[index], above.below(*joint.pose(fitted))
            kernels.world_misses(
                true.positions,
                true.rotations,
                shown.positions,
                shown.rotations,
                self.points,
                self.planted.view(np.uint8),
                carried,
                shares,
                _MARGIN * bound.radians * shares.min(),
                _MARGIN * bound.distance,
                _MARGIN * bound.planted_distance,
                _MARGIN * bound.slide_per_frame,
                self.shifts,
                found,
            )
            if joint.limits is not None:
                found[((fitted < joint.limits[0]) | (fitted > joint.limits[1])).any(axis=1)] += 2
            return found

        weights = np.ones(len(samples))
        weights[::SAMPLES_PER_FRAME][self.planted[carried].any(axis=0)] = PLANTED_WEIGHT
        return KeyGoal(samples, misses, weights, keyed, quaternion=ROTATION_COLUMNS if samples.shape[1] == 7 else None)
