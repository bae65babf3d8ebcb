"""Legs in the world, frame by frame."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from takeforge_maya.anatomy.detect import character_from
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, read_only
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.character import Character, Limb
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.take import Take
from takeforge_maya.model.timeline import Timeline, find_loop

HEEL, BALL, TOE = range(3)  # the points of a foot
HIP, KNEE, ANKLE = 0, 1, -1  # the joints of a leg's track


@dataclass(frozen=True, eq=False)
class LimbTrack:
    leg: Limb
    positions: Floats  # (joints, frames, 3): along the leg's chain
    rotations: Floats  # (joints, frames, 4)
    points: Floats  # (3, frames, 3): heel, ball, toe tip
    end_rotations: Floats  # (frames, 4): of the toe joint, or of the ankle if there is none

    @cached_property
    def sole_heights(self) -> Floats:
        """(frames,): the lower of the heel and the underside of the ball."""
        return read_only(np.minimum(self.points[HEEL, :, 1], self.points[BALL, :, 1] - self.leg.sole.ball_height_cm))

    @property
    def sole_ups(self) -> Floats:
        """(frames, 3): straight up while the foot is flat."""
        return quaternions.rotate(self.rotations[ANKLE], self.leg.sole.up)


@dataclass(frozen=True, eq=False)
class LegMotion:
    """A take's legs along its timeline: what detection, measures and solvers all start from."""

    take: Take
    rig: Character
    timeline: Timeline
    root: Floats  # (frames, 3)
    tracks: tuple[LimbTrack, ...]

    @property
    def fps(self) -> float:
        return self.take.fps

    def of(self, take: Take) -> LegMotion:
        """The same legs in an edited take of the same length."""
        return _track(take, self.rig, self.timeline)

    def along(self, timeline: Timeline) -> LegMotion:
        return _track(self.take, self.rig, timeline)


def observe(take: Take, rig: Character | None = None) -> LegMotion:
    """Find the rig, any leading reference pose and any loop, and follow the legs."""
    poses = sample_poses(take)
    rig = rig or character_from(poses)
    loop = find_loop(take, rig.root, rig.size_cm, poses.first_frame)
    return _track(take, rig, Timeline.of(take, poses.first_frame, loop))


def observe_as(take: Take, footing: Footing) -> LegMotion:
    """Follow the legs of a take whose footing is already known."""
    return _track(take, footing.rig, Timeline.of(take, footing.first_frame, footing.loop))


def _track(take: Take, rig: Character, timeline: Timeline) -> LegMotion:
    joints = [joint for leg in rig.legs for joint in leg.joints]
    world = kinematics.forward(take.skeleton.parents, *timeline.lay_out_poses(take), [*joints, rig.root])
    positions, rotations = (values.swapaxes(0, 1) for values in world)
    tracks = []
    for leg in rig.legs:
        first = joints.index(leg.hip)
        chain, end = slice(first, first + len(leg.chain)), first + len(leg.joints) - 1
        at, turns = positions[chain], rotations[chain]
        points = np.empty_like(at[:3])
        offsets = np.array([leg.sole.heel, leg.sole.ball * (leg.toe is None), leg.sole.toe])
        kernels.place_foot_points(at[ANKLE], turns[ANKLE], positions[end], rotations[end], offsets, points)
        tracks.append(LimbTrack(leg, at, turns, points, rotations[end]))
    return LegMotion(take, rig, timeline, positions[-1], tuple(tracks))
