"""The scene's rate and frame range."""

from __future__ import annotations

import math
from typing import cast

from maya import cmds, mel
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma


def time_of(frame: float) -> om.MTime:
    return om.MTime(float(frame), om.MTime.uiUnit())  # without its unit, an MTime is in frames of 24 fps


def frame_of(time: om.MTime) -> float:
    return round(time.asUnits(om.MTime.uiUnit()), 6)


def scene_fps() -> float:
    return om.MTime(1.0, om.MTime.kSeconds).asUnits(om.MTime.uiUnit())


def is_interactive() -> bool:
    return not cmds.about(batch=True)


def playback_range() -> range:
    """The whole frames of the time slider."""
    first = math.ceil(frame_of(oma.MAnimControl.minTime()))
    return range(first, max(first, math.floor(frame_of(oma.MAnimControl.maxTime()))) + 1)


def highlighted_range() -> range | None:
    if not is_interactive():
        return None
    slider = mel.eval("global string $gPlayBackSlider; $takeForgeSlider = $gPlayBackSlider")
    if not cmds.timeControl(slider, query=True, rangeVisible=True):
        return None
    start, stop = cast("list[float]", cmds.timeControl(slider, query=True, rangeArray=True))
    frames = range(math.ceil(start), math.ceil(stop))
    return frames if len(frames) > 1 else None
