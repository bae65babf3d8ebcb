"""Curves that cycle, and keeping a correction on a layer in step with them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.host.clock import frame_of
from takeforge_maya.host.controls.connections import TIME_CURVES, curves_under
from takeforge_maya.host.graph import upstream
from takeforge_maya.host.nodes import Node
from takeforge_maya.maths.arrays import Floats

_Curve = oma.MFnAnimCurve
_CYCLING = (_Curve.kCycle, _Curve.kCycleRelative)


def one_cycle_of(nodes: Sequence[Node], frames: range) -> range:
    """The first cycle with its closing frame, if all that moves these nodes repeats within the frames; else those."""
    length = _common_length(_Curve(node.handle) for node in upstream(nodes) if node.type in TIME_CURVES)
    return frames[: length + 1] if length else frames


def cycle_length(plugs: Sequence[om.MPlug]) -> int | None:
    """The frames after which the channels repeat, if all that move do so."""
    return _common_length(_Curve(curve.handle) for plug in plugs for curve in curves_under(plug))


def _common_length(curves: Iterable[_Curve]) -> int | None:
    lengths = []
    for curve in curves:
        if any(curve.value(index) != curve.value(0) for index in range(curve.numKeys)):
            if curve.postInfinityType not in _CYCLING:
                return None
            lengths.append(frame_of(curve.input(curve.numKeys - 1)) - frame_of(curve.input(0)))
    if not lengths:
        return None
    longest = max(lengths)
    fits = all(abs(longest / each - round(longest / each)) < 1e-3 for each in (*lengths, 1.0))
    return round(longest) if fits else None


def closing_rows(corrections_cm: Floats, frames: int, slack_cm: float) -> slice | None:
    """One cycle of (rows, channels) corrections that ends as it begins, nearest the middle, where plants are whole."""
    if len(corrections_cm) <= frames:
        return None
    seams = np.abs(corrections_cm[frames:] - corrections_cm[:-frames]).max(axis=1)
    starts = np.flatnonzero(seams <= min(seams.min() + slack_cm / 10, slack_cm))
    if not len(starts):
        return None
    start = int(starts[np.abs(starts - (len(seams) - 1) / 2).argmin()])
    return slice(start, start + frames + 1)
