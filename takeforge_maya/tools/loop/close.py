"""Closing a window of motion into a loop, so that its pose and its velocity both match at the seam."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats
from takeforge_maya.model.take import Take
from takeforge_maya.posing.carry import shifted, yawed
from takeforge_maya.tools.loop.search import Jump

SHORTEST_CYCLE = 4  # frames: the seam's kink is judged by one on either side of it

_KINK_FADE_S = 0.2  # short, since the pose strays by the velocity's correction times this
_LONGEST_BRIDGE_S = 0.15  # a jump that would take longer at the clip's pace is a wrong pose, not lost frames


def straightened(window: Take, carriers: Sequence[int], hips: Floats, turn: float) -> Take:
    """The window with a turn taken out evenly, and the hips' (frames, 3) path unbent to match."""
    angles = turn * np.linspace(0.5, -0.5, window.frames)
    steps = np.diff(hips, axis=0)
    unbent = quaternions.rotate(quaternions.about(UP, (angles[1:] + angles[:-1]) / 2), steps)
    offsets = np.cumsum(np.vstack([np.zeros(3), unbent - steps]), axis=0)
    return shifted(yawed(window, carriers, angles, hips), carriers, offsets)


def residual_degrees(window: Take) -> Floats:
    """(joints,): how far each joint's last rotation is from its first."""
    return np.degrees(quaternions.angle_between(window.rotations[0], window.rotations[-1]))


def closed(window: Take, carriers: Sequence[int], travel: Floats) -> Take:
    """The window, changed so that its last frame is its first again, but for the travel.

    The gap in pose is spread evenly over the window, and the gap in velocity over the frames near the seam.
    """
    through = np.linspace(0.0, 1.0, window.frames)[:, None]
    still = shifted(window, carriers, -through * travel)
    rotations, translations = still.rotations, still.translations
    rotations = _nudged(rotations, through[..., None] * _turns(rotations[-1], rotations[0]))
    translations = translations + through[..., None] * (translations[0] - translations[-1])
    fade = _kink_fade(window.frames, _KINK_FADE_S * window.fps)[:, None, None]
    rotations = _nudged(rotations, -fade * _kink(_turns(rotations[:-1], rotations[1:])))
    translations = translations - fade * _kink(np.diff(translations, axis=0))
    return shifted(replace(still, rotations=rotations, translations=translations), carriers, through * travel)


def without_jump(take: Take, jump: Jump, first_frame: int) -> Take:
    """The take with the frames that are missing before its last key put in.

    Where none are, the copied key gives way to the pose that the motion leads to, which leaves the loop to be closed.
    """
    steps = round(jump.steps)
    if steps <= _LONGEST_BRIDGE_S * take.fps:
        return _bridged(take, steps, first_frame)
    rotations, translations = take.rotations.copy(), take.translations.copy()
    rotations[-1] = _nudged(rotations[-2], _turns(rotations[-3], rotations[-2]))
    translations[-1] = 2 * translations[-2] - translations[-3]
    return replace(take, rotations=rotations, translations=translations)


def _bridged(take: Take, steps: int, first_frame: int) -> Take:
    """The last step, made into several along a cubic that ends with the velocity of the loop's first step."""
    along = (np.arange(1, steps) / steps)[:, None, None]

    def moves(values: Floats, between: Callable[[Floats, Floats], Floats]) -> Floats:
        before, across, after = between(values[[-3, -2, first_frame]], values[[-2, -1, first_frame + 1]])
        return along**2 * (3 - 2 * along) * across + steps * along * (1 - along) * (
            (1 - along) * before - along * after
        )

    rotations = _nudged(take.rotations[-2], moves(take.rotations, _turns))
    translations = take.translations[-2] + moves(take.translations, lambda start, end: end - start)
    return replace(
        take,
        rotations=np.insert(take.rotations, -1, rotations, axis=0),
        translations=np.insert(take.translations, -1, translations, axis=0),
        curves={
            name: np.r_[curve[:-2], np.linspace(curve[-2], curve[-1], steps + 1)] for name, curve in take.curves.items()
        },
    )


def _turns(start: Floats, end: Floats) -> Floats:
    return quaternions.to_rotvec(quaternions.multiply(quaternions.inverse(start), end))


def _nudged(rotations: Floats, turns: Floats) -> Floats:
    return quaternions.multiply(rotations, quaternions.from_rotvec(turns))


def _kink(steps: Floats) -> Floats:
    """(joints, 3): the change of velocity at the seam, beyond that of the frames on either side of it."""
    return steps[0] - steps[-1] - (steps[1] - steps[0] + steps[-1] - steps[-2]) / 2


def _kink_fade(frames: int, width: float) -> Floats:
    """A curve that is zero at the seam and from `width` frames off it, and whose only kink, of 1, is at the seam."""
    width = min(max(width, 2.0), (frames - 1) / 2)
    distance = np.minimum(np.arange(frames), np.arange(frames)[::-1])
    fade = distance * np.maximum(1 - distance / width, 0.0) ** 2
    return fade / (4 * fade[1] - fade[2])
