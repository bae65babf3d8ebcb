"""Teleports: frames in which the whole body jumps aside and carries on from there, as when a solver loses track."""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.repeated_frames import find_repeated_frames
from takeforge_maya.contacts.tracks import ANKLE
from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.motion.motion import Motion

_OVER_MOTION = 3.0  # times the change between the steps around it
_TOGETHER = 0.5  # of the root's jump: how far a foot's may differ from it


def find_teleports(motion: Motion, least_cm: float) -> Floats:
    """(frames, 3): the jump into each frame, which is zero in most. In a snappy move, planted feet stay behind."""
    tracks, jumps = motion.tracks, np.zeros((motion.take.frames, 3))
    paths = [tracks.root, *(track.positions[ANKLE] for track in tracks)]
    if repeats := find_repeated_frames(tracks):
        paths = [repeats.bridged(path) for path in paths]
    root, *feet = (np.diff(path[motion.timeline.own], axis=0) for path in paths)
    for step in (np.flatnonzero(length(np.diff(root, 2, axis=0))[1:-1] > 2 * least_cm) + 2).tolist():
        jump, around = _excess(root, step), root[step + np.array([-2, -1, 1, 2])]
        is_sudden = length(jump) > _OVER_MOTION * length(np.ptp(around, axis=0))
        if is_sudden and all(length(_excess(foot, step) - jump) < _TOGETHER * length(jump) for foot in feet):
            jumps[motion.first_frame + step + 1] = jump
    return jumps


def _excess(steps: Floats, step: int) -> Floats:
    return steps[step] - (steps[step - 1] + steps[step + 1]) / 2
