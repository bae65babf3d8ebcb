"""The one driver of limb IK, whatever the number of bones."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.contacts.tracks import HIP, LimbTrack
from takeforge_maya.maths.arrays import HORIZONTAL, Floats, dot, length, unit
from takeforge_maya.posing.chain import equivalent_knee, pose_chain
from takeforge_maya.posing.two_bone import Knee, LocalTurns, pose_leg

LEAST_BEND = math.radians(10.0)  # a straighter knee snaps

_LEAST_CHAIN_BEND = math.radians(30.0)  # a leg with a hock never straightens
_GIVE = 0.003  # of the reach: how much further a leg straightens after a target that it cannot have


class LimbIk:
    """A tracked limb, seen as two bones and a knee. A longer one shares each bend among all its hinges.

    With `knee_only`, all below the first hinge moves as one bone instead.
    """

    def __init__(self, track: LimbTrack, *, knee_only: bool = False) -> None:
        self.track = track
        self._is_chain = len(track.limb.hinges) > 1 and not knee_only
        self.knee = equivalent_knee(track) if self._is_chain else Knee.of(track)

    @property
    def reach(self) -> Floats:
        """(rows,): the longest distance from hip to ankle that `place` meets exactly."""
        return self.knee.distance_at(np.array(_LEAST_CHAIN_BEND if self._is_chain else LEAST_BEND))

    def angle_to_reach(self, distance: Floats) -> Floats:
        """The knee's angle for a distance from hip to ankle, without flipping one that is hyperextended."""
        return self.knee.on_its_own_side(self.knee.angle_for(distance))

    def pose(self, angle: Floats, aim: Floats, foot_turn: Floats, centres: Floats | None = None) -> LocalTurns:
        """Rotations that set the knee to an angle, point the limb along `aim`, and rotate the foot in the world.

        A limb of more than two bones keeps near the `centres` of `pose_chain`, or else near its tracked pose.
        """
        if self._is_chain:
            return pose_chain(self.track, unit(aim) * self.knee.distance_at(angle)[:, None], foot_turn, centres=centres)
        return pose_leg(self.track, angle - self.knee.angle, aim, foot_turn)

    def place(
        self, ankle: Floats, foot_turn: Floats, reach: Floats, centres: Floats | None = None
    ) -> tuple[LocalTurns, Floats]:
        """Rotations that take the ankle to a world position, giving way softly past `reach`; and each row's miss."""
        aim = ankle - self.track.positions[HIP]
        wanted = length(aim)
        distance = np.minimum(wanted, reach) + _GIVE * reach * np.tanh(np.maximum(wanted / reach - 1, 0.0) / _GIVE)
        angle = self.angle_to_reach(distance)
        return self.pose(angle, aim, foot_turn, centres), np.abs(self.knee.distance_at(angle) - wanted)


def headroom(hip_to_ankle: Floats, reach: Floats | float) -> Floats:
    """How far the hip can rise before the ankle is out of reach; if it is already, how far it must sink, under 0."""
    level = hip_to_ankle * HORIZONTAL
    return np.sqrt(np.maximum(reach**2 - dot(level, level), 0.0)) + hip_to_ankle[:, 1]
