"""Legs that are built bent, as a digitigrade's are. They keep that bend, and fold further as the source's do."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, HIP
from takeforge_maya.maths import quaternions
from takeforge_maya.model.take import Take
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.limb_ik import LimbIk
from takeforge_maya.tools.retarget.alignment import Alignment
from takeforge_maya.tools.retarget.pairing import Pairing
from takeforge_maya.tools.retarget.transfer import Reframing


def place_bent_legs(
    poses: PoseBuffer, take: Take, pairing: Pairing, alignment: Alignment, reframing: Reframing
) -> None:
    """Each ankle leaves its standing place under the hips as the source's does, to scale.

    The source's knee angles would not do that: a degree shortens a bent leg much more than a straight one.
    """
    source, target, hips = pairing.source, pairing.target, pairing.target.bones["hips"]
    pelvis_turns = quaternions.multiply(poses.world_of(hips)[1], quaternions.inverse(alignment.target[hips]))
    for index, (leg, other) in enumerate(zip(target.character.legs, source.character.legs, strict=True)):
        aligned = quaternions.multiply(alignment.target[leg.hip], quaternions.inverse(target.rotations[leg.hip]))
        standing = quaternions.rotate(aligned, target.positions[leg.ankle] - target.positions[leg.hip])
        surplus = standing - reframing.scale * (source.positions[other.ankle] - source.positions[other.hip])
        wanted = reframing.vectors(np.diff(take.world([other.hip, other.ankle])[0], axis=1)[:, 0])
        positions, rotations = poses.world([leg.hip, leg.ankle])
        misses = positions[:, 0] + wanted + quaternions.rotate(pelvis_turns, surplus) - positions[:, 1]
        # In the thigh's frame, so that they hold for every lap of a loop that turns.
        misses = poses.timeline.lay_out(quaternions.rotate(quaternions.inverse(rotations[:, 0]), misses))
        track = poses.tracks[index]
        solver, goals = LimbIk(track), track.positions[ANKLE] + quaternions.rotate(track.rotations[HIP], misses)
        poses.rotate(solver.place(goals, quaternions.identity(len(goals)), solver.reach)[0])
