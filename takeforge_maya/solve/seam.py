"""Closing a window of motion into a loop, so that its pose and its velocity both match at the seam."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, length
from takeforge_maya.model.take import Take
from takeforge_maya.solve.carry import shifted, turned

SHORTEST_CYCLE = 4  # frames: the seam's kink is judged by one on either side of it

_KINK_FADE_S = 0.2  # short, since the pose strays by the velocity's correction times this


def straightened(window: Take, carriers: Sequence[int], hips: Floats, turn: float) -> Take:
    """The window with a turn taken out evenly, and the hips' (frames, 3) path unbent to match."""
    angles = turn * np.linspace(0.5, -0.5, window.frames)
    steps = np.diff(hips, axis=0)
    unbent = quaternions.rotate(quaternions.about(UP, (angles[1:] + angles[:-1]) / 2), steps)
    offsets = np.cumsum(np.vstack([np.zeros(3), unbent - steps]), axis=0)
    return shifted(turned(window, carriers, angles, hips), carriers, offsets)


def residual_degrees(window: Take) -> Floats:
    """(joints,): how far each joint's last rotation is from its first."""
    return np.degrees(quaternions.angle_between(window.rotations[0], window.rotations[-1]))


def closed(window: Take, carriers: Sequence[int], travel: Floats, *, every_kink: bool) -> Take:
    """The window, changed so that its last frame is its first again, but for the travel.

    The gap in pose is spread evenly over the window, and the gap in velocity over the frames near the seam.
    Without `every_kink`, a joint whose seam is no sharper than the rest of its motion keeps its velocity.
    """
    through = np.linspace(0.0, 1.0, window.frames)[:, None]
    still = shifted(window, carriers, -through * travel)
    rotations, translations = still.rotations, still.translations
    rotations = _nudged(rotations, through[..., None] * _turns(rotations[-1], rotations[0]))
    translations = translations + through[..., None] * (translations[0] - translations[-1])
    fade = _kink_fade(window.frames, _KINK_FADE_S * window.fps)[:, None, None]
    rotations = _nudged(rotations, -fade * _kink(_turns(rotations[:-1], rotations[1:]), every_kink))
    translations = translations - fade * _kink(np.diff(translations, axis=0), every_kink)
    return shifted(replace(still, rotations=rotations, translations=translations), carriers, through * travel)


def _turns(start: Floats, end: Floats) -> Floats:
    return quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(start), end))


def _nudged(rotations: Floats, turns: Floats) -> Floats:
    return quaternions.multiply(rotations, quaternions.from_rotvec(turns))


def _kink(steps: Floats, every_kink: bool) -> Floats:
    """(joints, 3): the change of velocity at the seam, beyond that of the frames on either side of it."""
    bends = steps - np.roll(steps, 1, axis=0)
    stands_out = length(bends[0]) > length(bends[1:]).max(axis=0) * 1.001
    return (bends[0] - (bends[1] + bends[-1]) / 2) * (stands_out | every_kink)[:, None]


def _kink_fade(frames: int, width: float) -> Floats:
    """A curve that is zero at the seam and from `width` frames off it, and whose only kink, of 1, is at the seam."""
    width = min(max(width, 2.0), (frames - 1) / 2)
    distance = np.minimum(np.arange(frames), np.arange(frames)[::-1])
    fade = distance * np.maximum(1 - distance / width, 0.0) ** 2
    return fade / (4 * fade[1] - fade[2])
