"""Playing a take at other speeds and sampling it at another rate."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from takeforge_maya.errors import OptionError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, unit
from takeforge_maya.maths.resample import cubic
from takeforge_maya.model.take import Take, require_size
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.carry import laps_of, with_leading_frames

_LOOP_MARGIN = 2  # frames of the laps before and after, for the tangents at the seam
_MOST_FRAMES_PER_FRAME = 1000
_RAMP_SAMPLES = 1024  # at least; the clock of a ramp is tabulated at this many points, or at every frame


def warped(motion: Motion, speeds: Sequence[float], fps: float) -> tuple[Take, float]:
    """The take at a rate, played at speeds that are spread evenly along it; and how many times faster it now is.

    A loop is stretched to the nearest whole number of frames, so that it still closes.
    """
    take, loop = motion.take, motion.loop
    span = loop.period if loop else take.frames - 1 - motion.first_frame
    places = np.linspace(0.0, span, 2 if len(speeds) == 1 else max(_RAMP_SAMPLES, 4 * span))
    slowness = fps / take.fps / np.interp(places, np.linspace(0.0, span, len(speeds)), speeds)
    clock = np.append(0.0, np.cumsum(np.diff(places) * (slowness[1:] + slowness[:-1]) / 2))
    if clock[-1] > _MOST_FRAMES_PER_FRAME * span:
        raise OptionError(
            f"{take.title}: that would make {clock[-1] / span:.0f} frames of each one, past the limit of "
            f"{_MOST_FRAMES_PER_FRAME}. Factor, Ramp and a higher Fps multiply: ease one of them."
        )
    require_size(clock[-1], len(take.skeleton), take.title)
    if loop:
        period = max(2, round(clock[-1]))
        clock *= period / clock[-1]
        source = laps_of(take, loop, motion.carriers.travellers, np.arange(-_LOOP_MARGIN, span + _LOOP_MARGIN + 1))
        frames = _LOOP_MARGIN + np.interp(np.arange(period + take.frames - loop.stop), clock, places)
    else:
        source = take.pick(slice(motion.first_frame, None))
        frames = np.interp(np.arange(math.floor(clock[-1] + 1e-3) + 1), clock, places)
    factor = span / take.fps / (clock[-1] / fps) if span else 1.0
    return with_leading_frames(motion, replace(_sampled(source, frames), fps=fps)), float(factor)


def _sampled(take: Take, frames: Floats) -> Take:
    """Extra curves go linearly, since a switch such as a contact must not overshoot."""
    return replace(
        take,
        rotations=unit(cubic(quaternions.continuous(take.rotations), frames)),
        translations=cubic(take.translations, frames),
        curves={name: np.interp(frames, np.arange(take.frames), curve) for name, curve in take.curves.items()},
    )
