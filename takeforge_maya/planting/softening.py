"""Giving up some slide rather than pop.

Feet that were keyed by eye sweep back at an uneven speed. Once held, they must make up the difference as they land and
lift. Where that kinks a joint's path, the correction is blurred over the frames around it until the kink is slight.
"""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.tracks import LimbTrack, Tracks
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, length
from takeforge_maya.maths.filters import gaussian, widened
from takeforge_maya.model.character import BALL
from takeforge_maya.motion.pops import KINK_HZ, kink_step, new_kinks
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.two_bone import LocalTurns

_SLIGHT_LEGS = 0.04
_SHARE = 0.35  # of the blur that one round applies
_MOST_ROUNDS = 16

# In the steps over which a kink is measured.
_BLUR = 0.7
_NEAR = 3  # to a kink of the hip
_CONTEXT = 4  # that a kink is judged in


def soften_pops(
    poses: PoseBuffer,
    before: Tracks,
    turns: LocalTurns,
    freedom: Floats | float = 1.0,
    frames: tuple[int, int] | None = None,
) -> None:
    """`turns` are the rotations that were just added, in these frames, to the limbs that were tracked `before`."""
    step, slight_cm = kink_step(before.fps), _SLIGHT_LEGS * before.character.size_cm
    for track in before:
        if track.limb.hip not in turns or not (suspect := _hip_kinks(track, turns, step) > slight_cm).any():
            continue
        near = widened(suspect.repeat(step)[: before.timeline.rows], _NEAR * step)
        own = {joint: turns[joint] for joint in track.limb.joints if joint in turns}
        for _ in range(_MOST_ROUNDS):
            pops = _pops(poses, track, near, before.fps) > slight_cm
            if not pops.any():
                break
            shares = _SHARE * gaussian(widened(pops, step - 1), (step - 1) / 2) * freedom
            softer = {joint: _blurred(turn, _BLUR * step, shares) for joint, turn in own.items()}
            changes = {joint: quaternions.multiply(quaternions.inverse(own[joint]), softer[joint]) for joint in own}
            poses.rotate(changes, frames)
            own = softer


def _hip_kinks(track: LimbTrack, turns: LocalTurns, step: int) -> Floats:
    """In cm at the limb's end, for every `step`th row. They show where it is worth following the limb again."""
    half_angles = turns[track.limb.hip][::step, :3]
    kinks = np.zeros(len(half_angles))
    kinks[1:-1] = length(half_angles[2:] - 2 * half_angles[1:-1] + half_angles[:-2])
    return 2 * track.limb.length_cm * kinks


def _pops(poses: PoseBuffer, before: LimbTrack, near: Bools, fps: float) -> Floats:
    """(rows,): the worst new kink of the limb's joints and its ball, in the rows that are `near`."""
    rows, ball = np.flatnonzero(widened(near, _CONTEXT * kink_step(fps))), before.limb.probes[BALL]
    new, rotations = poses.joints_in(rows, [*before.limb.chain, ball.joint])
    new[:, -1] += quaternions.rotate(rotations[:, -1], ball.offset)
    old = np.concatenate([before.positions[:, rows], before.points[BALL, rows][None]]).swapaxes(0, 1)
    pops = np.zeros(len(near))
    # A take at a low rate shows each of its frames for longer, which makes up for the smaller acceleration.
    pops[rows] = new_kinks(old, new, max(fps, KINK_HZ))[0].max(axis=1)
    return pops * near


def _blurred(turn: Floats, sigma: float, shares: Floats) -> Floats:
    return quaternions.slerp(turn, quaternions.from_rotvec(gaussian(quaternions.to_rotvec(turn), sigma)), shares)
