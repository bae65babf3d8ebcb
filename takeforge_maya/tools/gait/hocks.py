"""Legs of three bones or more: which joints they have, which way those fold, and how they share the folding."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.tracks import HIP, LimbTrack
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, cross, dot, length, unit
from takeforge_maya.model.character import CLEAR_BEND, Character, Limb, Sole
from takeforge_maya.model.take import Take
from takeforge_maya.posing.chain import equivalent_knee

_LOWEST_HOCK = 0.25  # over the toe joint, in leg lengths: more than in any high heel
_LEAST_STEEP = math.sin(math.radians(55.0))  # of the bone from there to the toe joint
_SPRUNG_BEND = math.radians(25.0)  # a joint that stands straighter than this is more and more a pillar


def with_long_legs(reference: Take, character: Character) -> Character:
    """The rig with every hock in its leg's chain, where it cannot invert, as it would if it were rolled like a heel."""
    if not any(_stands_on_toes(leg) or len(leg.hinges) > 1 for leg in character.legs):
        return character
    positions, rotations = (values[0] for values in reference.world())
    legs = (_through_hock(leg, rotations) if _stands_on_toes(leg) else leg for leg in character.legs)
    return replace(character, limbs=tuple(_zigzag(leg, positions, rotations) for leg in legs))


def centre_angles(track: LimbTrack, ankle: Floats, foot_pitch: Floats) -> Floats:
    """Eq 6's, (frames, hinges), as folds beyond the reference pose that is tracked.

    Knee and hock fold together as the leg shortens; otherwise the one with more leverage would do it all.
    A joint that stands straight, as a horse's front knee does, and any further down, curl with the foot instead.
    """
    bones = unit(np.diff(track.positions[:, 0], axis=0))
    sprung = np.minimum(np.arccos(np.clip(dot(bones[:-1], bones[1:]), -1.0, 1.0)) / _SPRUNG_BEND, 1.0)
    sprung[0], sprung[2:] = 1.0, 0.0
    toes_down = cross(UP, quaternions.rotate(track.rotations[-1, 0], track.limb.sole.forward))
    curling = (1 - sprung) * (quaternions.rotate(track.rotations[1:-1, 0], track.limb.hinges) @ toes_down)
    knee = equivalent_knee(track)
    shortening = knee.angle_for(length(ankle - track.positions[HIP])) - knee.angle
    return np.outer(shortening, sprung) + np.outer(np.maximum(foot_pitch, 0.0), curling)


def _stands_on_toes(leg: Limb) -> bool:
    drop = -float(leg.sole.ball @ leg.sole.up)
    return leg.toe is not None and drop > max(_LOWEST_HOCK * leg.length_cm, _LEAST_STEEP * float(length(leg.sole.ball)))


def _through_hock(leg: Limb, rotations: Floats) -> Limb:
    """The toe joint becomes the ankle, and the old ankle a hinge that is parallel to the one above."""
    above, hock, toe = rotations[list(leg.joints[-3:])]
    hinges = np.vstack([leg.hinges, _seen_from(hock, quaternions.rotate(above, leg.hinges[-1]))])
    up, forward = _seen_from(toe, quaternions.rotate(hock, np.array([leg.sole.up, leg.sole.forward])))
    height = leg.sole.ball_height_cm
    sole = Sole(up, forward, heel=-height * up, ball=np.zeros(3), toe=leg.sole.toe, ankle_height_cm=height)
    return Limb(leg.name, leg.joints, None, hinges, sole, leg.length_cm + float(length(leg.sole.ball)))


def _zigzag(leg: Limb, positions: Floats, rotations: Floats) -> Limb:
    """A hinge that does not clearly stand folded its own way folds against the one above it."""
    bones, frames = unit(np.diff(positions[list(leg.chain)], axis=0)), rotations[list(leg.chain[1:-1])]
    axes = quaternions.rotate(frames, leg.hinges)
    for index in range(1, len(axes)):
        if cross(bones[index], bones[index + 1]) @ axes[index] < CLEAR_BEND:
            axes[index] = -axes[index - 1]
    return replace(leg, hinges=_seen_from(frames, axes))


def _seen_from(rotations: Floats, vectors: Floats) -> Floats:
    return quaternions.rotate(quaternions.inverse(rotations), vectors)
