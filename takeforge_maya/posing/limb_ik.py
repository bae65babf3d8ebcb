"""Putting an ankle where it is wanted, whatever the number of bones in the leg."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.contacts.tracks import HIP, LimbTrack
from takeforge_maya.maths.arrays import HORIZONTAL, Floats, dot, length, unit
from takeforge_maya.posing.chain import equivalent_knee, pose_chain
from takeforge_maya.posing.two_bone import Knee, LocalTurns, pose_leg

_LEAST_BEND = math.radians(10.0)  # a straighter knee snaps
_LEAST_CHAIN_BEND = math.radians(30.0)  # a leg with a hock never straightens
_GIVE = 0.003  # of the reach: how much further a leg straightens after a target that it cannot have


def reach_of(track: LimbTrack) -> Floats:
    """(frames,): the longest distance from hip to ankle that is met exactly."""
    return _knee(track).distance_at(np.array(_LEAST_BEND if len(track.leg.chain) == 3 else _LEAST_CHAIN_BEND))


def headroom(hip_to_ankle: Floats, reach: Floats | float) -> Floats:
    """How far the hip can rise before the ankle is out of reach; if it is already, how far it must sink, under 0."""
    level = hip_to_ankle * HORIZONTAL
    return np.sqrt(np.maximum(reach**2 - dot(level, level), 0.0)) + hip_to_ankle[:, 1]


def place_ankle(
    track: LimbTrack, ankle: Floats, foot_turn: Floats, reach: Floats, centres: Floats | None = None
) -> tuple[LocalTurns, Floats]:
    """Turns that take the ankle to a world position and turn the foot in the world; and how far each frame misses.

    A leg of more than two bones keeps near the `centres` of `pose_chain`, or else near its tracked pose.
    """
    aim = ankle - track.positions[HIP]
    wanted, knee = length(aim), _knee(track)
    distance = np.minimum(wanted, reach) + _GIVE * reach * np.tanh(np.maximum(wanted / reach - 1, 0.0) / _GIVE)
    angle = knee.on_its_own_side(knee.angle_for(distance))
    misses = np.abs(knee.distance_at(angle) - wanted)
    if len(track.leg.chain) > 3:
        return pose_chain(track, unit(aim) * distance[:, None], foot_turn, centres=centres), misses
    return pose_leg(track, angle - knee.angle, aim, foot_turn), misses


def _knee(track: LimbTrack) -> Knee:
    return equivalent_knee(track) if len(track.leg.chain) > 3 else Knee.of(track)
