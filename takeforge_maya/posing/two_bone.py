"""Analytic leg IK: bend the knee about its own hinge, then swing the leg as one piece.

With the knee at a signed angle a, the hip-to-ankle distance d obeys d^2 = base + swing cos a. No pole is involved,
so a straight leg cannot flip. In a longer chain, all below the knee moves as one bone.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.tracks import KNEE, LimbTrack
from takeforge_maya.maths.arrays import Floats, floats
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import smoothstep

LocalTurns = dict[int, Floats]  # joint: a (frames, 4) turn in its own frame, to follow its rotation

_FOLDED_THROUGH = math.radians(150.0)  # a knee that seems this far hyperextended has folded past its own thigh


class Knee(NamedTuple):
    """A value per frame of each."""

    angle: Floats  # 0 is straight; under 0 is hyperextended
    base: Floats
    swing: Floats

    @classmethod
    def of(cls, track: LimbTrack) -> Knee:
        terms = np.empty((3, track.positions.shape[1]))
        kernels.knee_terms(track.positions, track.rotations[KNEE], floats(track.limb.hinges[0]), terms)
        terms[0, terms[0] < -_FOLDED_THROUGH] += math.tau
        return cls(*terms)

    def distance_at(self, angle: Floats) -> Floats:
        return np.sqrt(np.maximum(self.base + self.swing * np.cos(angle), 0.0))

    def angle_for(self, distance: Floats) -> Floats:
        """The forward bend, 0 to pi, that comes nearest to a distance."""
        return np.arccos(((distance**2 - self.base) / np.maximum(self.swing, 1e-12)).clip(-1, 1))

    def on_its_own_side(self, angle: Floats) -> Floats:
        """A forward bend, made continuous with a hyperextended knee: that stays back until it has to shorten."""
        back = np.maximum(-self.angle, 0.0)
        if not back.any():
            return angle
        return np.where(angle < back, -angle, angle - 2 * back * (1 - smoothstep((angle - back) / (2 * back + 1e-12))))


def pose_leg(track: LimbTrack, bend: Floats, hip_to_ankle: Floats, foot_turn: Floats) -> LocalTurns:
    """Turns that fold the knee further by `bend`, aim the leg along `hip_to_ankle`, and turn the foot in the world."""
    frames = track.positions.shape[1]
    turns = np.empty((3, frames, 4))
    kernels.pose_two_bones(
        track.positions,
        track.rotations,
        floats(track.limb.hinges[0]),
        floats(bend).reshape(frames),
        floats(hip_to_ankle).reshape(frames, 3),
        floats(foot_turn).reshape(frames, 4),
        turns,
    )
    return dict(zip((track.limb.hip, track.limb.knee, track.limb.ankle), turns, strict=True))
