"""The rhythm of the feet: when they land and lift, how long a stride lasts, and how far through one a frame is."""

from __future__ import annotations

import math

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, Ints
from takeforge_maya.motion.motion import Motion

STRIDE_LIMITS_S = (0.2, 3.0)
SHORTEST_STAND_S = 0.5


def foot_events(motion: Motion, leg: int) -> tuple[Ints, Ints]:
    """The first frame of each of a leg's plants, and of each of its swings."""
    return contact_events(motion, motion.down[leg])


def contact_events(motion: Motion, down: Bools) -> tuple[Ints, Ints]:
    """The frames in which a limb lands, and those in which it has lifted, from whether it is down in each frame.

    A limb that is down when a take begins did not land there, unless the take loops and ends with it up.
    """
    first, loop = motion.first_frame, motion.loop
    down = down[first : loop.stop if loop else None]
    before = np.concatenate([down[-1:] if loop else down[:1], down[:-1]])
    return first + np.flatnonzero(down & ~before), first + np.flatnonzero(before & ~down)


def stride_frames(motion: Motion) -> float | None:
    """The median time from a foot's landing or lifting to its next; None if no foot does either twice."""
    gaps = np.concatenate(
        [
            np.diff(_around_the_seam(motion, events))
            for leg in range(len(motion.down))
            for events in foot_events(motion, leg)
        ]
    )
    shortest, longest = (seconds * motion.fps for seconds in STRIDE_LIMITS_S)
    gaps = gaps[(shortest <= gaps) & (gaps <= longest)]
    return float(np.median(gaps)) if len(gaps) else None


def gait_phase(motion: Motion) -> Floats | None:
    """(frames,): from 0 as the first leg lands, evenly up to 1 as it lands again. None without a stride."""
    landings, stride = _around_the_seam(motion, foot_events(motion, 0)[0]), stride_frames(motion)
    if stride is None or not len(landings):
        return None
    frames = np.arange(motion.take.frames)
    outside = frames - np.clip(frames, landings[0], landings[-1])
    return (np.interp(frames, landings, np.arange(len(landings))) + outside / stride) % 1.0


def _around_the_seam(motion: Motion, events: Ints) -> Ints:
    loop = motion.loop
    if loop is None or _pauses_at_the_seam(motion):
        return events
    return np.concatenate([events - loop.period, events, events + loop.period])


def _pauses_at_the_seam(motion: Motion) -> bool:
    """A clip that stands, steps and stands again may repeat, but its lap is no stride."""
    first, reach = motion.first_frame, math.ceil(SHORTEST_STAND_S / 2 * motion.fps)
    return bool(motion.down[:, first : first + reach].all() and motion.down[:, -reach:].all())
