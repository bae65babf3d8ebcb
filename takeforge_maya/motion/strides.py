"""The rhythm of the feet: when they land and lift, how long a stride lasts, and how far through one a frame is."""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.motion.motion import Feet

STRIDE_LIMITS_S = (0.2, 3.0)


def foot_events(feet: Feet, leg: int) -> tuple[Ints, Ints]:
    """The first frame of each of a leg's plants, and of each of its swings.

    A foot that is down when a take begins did not land there, unless the take loops and ends with it up.
    """
    first, loop = feet.footing.first_frame, feet.footing.loop
    down = feet.down[leg, first : loop.stop if loop else None]
    before = np.concatenate([down[-1:] if loop else down[:1], down[:-1]])
    return first + np.flatnonzero(down & ~before), first + np.flatnonzero(before & ~down)


def stride_frames(feet: Feet) -> float | None:
    """The median time from a foot's landing or lifting to its next; None if no foot does either twice."""
    gaps = np.concatenate(
        [np.diff(_around_the_seam(feet, events)) for leg in range(len(feet.down)) for events in foot_events(feet, leg)]
    )
    shortest, longest = (seconds * feet.motion.fps for seconds in STRIDE_LIMITS_S)
    gaps = gaps[(shortest <= gaps) & (gaps <= longest)]
    return float(np.median(gaps)) if len(gaps) else None


def gait_phase(feet: Feet) -> Floats | None:
    """(frames,): from 0 as the first leg lands, evenly up to 1 as it lands again. None without a stride."""
    landings, stride = _around_the_seam(feet, foot_events(feet, 0)[0]), stride_frames(feet)
    if stride is None or not len(landings):
        return None
    frames = np.arange(feet.footing.frames)
    outside = frames - np.clip(frames, landings[0], landings[-1])
    return (np.interp(frames, landings, np.arange(len(landings))) + outside / stride) % 1.0


def _around_the_seam(feet: Feet, events: Ints) -> Ints:
    loop = feet.footing.loop
    return events if loop is None else np.concatenate([events - loop.period, events, events + loop.period])
