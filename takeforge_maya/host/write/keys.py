"""Putting values on curves, and leaving the animation on either side as it was."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.host import progress
from takeforge_maya.host.clock import frame_of, scene_fps, time_of
from takeforge_maya.host.controls.connections import curve_of, keyed_plug
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import Node, attribute_name, unit_of
from takeforge_maya.host.write.layers import connect_to_layer
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.maths.cubic_keys import CubicKeys
from takeforge_maya.maths.simplify import needed_keys
from takeforge_maya.ui.host_protocol import KEYING

NO_CHANGE = 1e-7  # centimetres or radians

_SAME_FRAME = 1e-3
_CURVE_OF_UNIT: dict[int | None, str] = {
    om.MFnUnitAttribute.kAngle: "animCurveTA",
    om.MFnUnitAttribute.kDistance: "animCurveTL",
}
_Curve = oma.MFnAnimCurve
_STEPS = (_Curve.kTangentStep, _Curve.kTangentStepNext)
# All other tangents (spline, clamped, plateau and the four kinds of auto) turn with the keys on both sides.
_ONE_SIDED = (_Curve.kTangentFixed, _Curve.kTangentLinear, _Curve.kTangentFlat, *_STEPS)


class Fitted(NamedTuple):
    """Few keys in place of a track's rows."""

    first_row: int  # from which their frames count
    keys: CubicKeys
    stepped: Bools  # (keys,)


@dataclass(frozen=True, eq=False)
class Track:
    """Channels that are keyed at the same times, as the three rotations must be."""

    plugs: Sequence[om.MPlug]
    before: Floats  # (frames, plugs)
    after: Floats
    tolerance: float = 0.0  # a change below this is none. Unless fitted, keys within it of a straight line are left out
    cm_per_value: Sequence[float] = ()  # for translate and rotate alone: how far one unit of each plug moves things
    fitted: Fitted | None = None

    @property
    def node(self) -> Node:
        return Node(self.plugs[0].node())


@dataclass(frozen=True, eq=False)
class Span:
    """The scene frames that are being keyed."""

    frames: Floats
    replaces_to: float | None  # for a result of another length or rate: all keys up to this frame go
    goes_on: tuple[bool, bool]  # whether there is animation to preserve before them, and after them
    cycles: bool = False  # whether new curves repeat without end


def animation_beyond(plugs: Sequence[om.MPlug], first: float, last: float) -> tuple[bool, bool]:
    """Whether any of the channels has keys before the first frame, and after the last."""
    curves = [_Curve(curve.handle) for curve in map(curve_of, plugs) if curve]
    ends = [frame_of(curve.input(index)) for curve in curves if curve.numKeys for index in (0, curve.numKeys - 1)]
    return any(end < first - _SAME_FRAME for end in ends), any(end > last + _SAME_FRAME for end in ends)


def is_angle(plug: om.MPlug) -> bool:
    return unit_of(plug) == om.MFnUnitAttribute.kAngle


def keys_of(node: Node) -> tuple[Floats, Bools]:
    """The frames of a curve's keys, and which of them are stepped."""
    curve = _Curve(node.handle)
    steps = [curve.outTangentType(index) == _Curve.kTangentStep for index in range(curve.numKeys)]
    return np.array(_key_frames(curve)), np.array(steps, bool)


def changed_rows(track: Track, span: Span) -> slice:
    """From the first change to the last."""
    changed = np.flatnonzero((np.abs(track.after - track.before) > NO_CHANGE).any(axis=1))
    if span.replaces_to is None and len(changed) and not span.cycles:
        return slice(int(changed[0]), int(changed[-1]) + 1)
    return slice(0, len(span.frames))


def write_tracks(edit: Edit, tracks: Sequence[Track], span: Span) -> int:
    """Key the frames that change, and return how many keys that took."""
    count = 0
    for index, track in enumerate(tracks):
        progress.report(KEYING, index / len(tracks))
        rows = _rows_to_key(track, span)
        goes_on = span.goes_on | np.array([rows[0] > 0, rows[-1] < len(span.frames) - 1])
        tangent = _Curve.kTangentLinear if track.tolerance or track.fitted else _Curve.kTangentSmooth
        values = track.fitted.keys.values if track.fitted else track.after[rows]
        for column, plug in enumerate(track.plugs):
            keys = dict(zip(span.frames[rows].tolist(), values[:, column].tolist(), strict=True))
            first, last = min(keys), max(keys) if span.replaces_to is None else span.replaces_to
            # A frame to either side keeps its old value, wherever the curve would otherwise hold the new one.
            before = track.before[[rows[0], rows[-1]], column].tolist()
            guards = {first - 1: (before[0], goes_on[0]), last + 1: (before[1], goes_on[1])}
            if curve := curve_of(plug):
                _replace_keys(_Curve(curve.handle), keys, guards, tangent, edit.key_changes())
            else:
                held = {frame: value for frame, (value, needed) in guards.items() if needed}
                curve = _new_curve(edit, keyed_plug(plug), keys | held, tangent, span.cycles)
            if track.fitted:
                _set_tangents(_Curve(curve.handle), span.frames[rows], track.fitted, column, edit.key_changes())
            count += len(keys)
    return count


def _rows_to_key(track: Track, span: Span) -> list[int]:
    if track.fitted:
        return (track.fitted.first_row + track.fitted.keys.frames).tolist()
    rows = changed_rows(track, span)
    if track.tolerance:
        return (rows.start + needed_keys(track.after[rows], track.tolerance)).tolist()
    return list(range(rows.start, rows.stop))


def _set_tangents(curve: _Curve, frames: Floats, fitted: Fitted, column: int, change: oma.MAnimCurveChange) -> None:
    """Each is as long as its span, in seconds, which gives the same cubic whether or not the curve is weighted."""
    keys, first = fitted.keys, curve.findClosest(time_of(float(frames[0])))
    rows, seconds = (np.pad(np.diff(each), 1, mode="edge").tolist() for each in (keys.frames, frames / scene_fps()))
    for key, slopes in enumerate(zip(keys.arriving[:, column].tolist(), keys.leaving[:, column].tolist(), strict=True)):
        index = first + key
        curve.setTangentsLocked(index, False, change)
        for span, slope in enumerate(slopes, start=key):
            curve.setTangent(index, seconds[span], slope * rows[span], span == key, change=change, convertUnits=False)
        if fitted.stepped[key]:
            curve.setOutTangentType(index, _Curve.kTangentStep, change)
        elif slopes[0] == slopes[1]:
            curve.setTangentsLocked(index, True, change)


def _new_curve(edit: Edit, plug: om.MPlug, keys: dict[float, float], tangent: int, cycles: bool) -> Node:
    modifier = om.MDGModifier()
    curve = modifier.createNode(_CURVE_OF_UNIT.get(unit_of(plug), "animCurveTU"))
    modifier.renameNode(curve, f"{Node(plug.node()).bare_name}_{attribute_name(plug)}")
    on_layer = Node(plug.node()).type.startswith("animBlendNode")
    if not on_layer:
        edit.keep_values([plug])
        modifier.connect(Node(curve).plug("output"), plug)
    edit.apply(modifier)
    if on_layer:
        connect_to_layer(edit, Node(curve), plug)
    # These keys need no undo record: they leave the scene with their node, and come back with it.
    frames = sorted(keys)
    times, values = om.MTimeArray(list(map(time_of, frames))), om.MDoubleArray([keys[frame] for frame in frames])
    _Curve(curve).addKeys(times, values, tangent, tangent)
    if cycles:
        change = edit.key_changes()
        _Curve(curve).setPreInfinityType(_Curve.kCycle, change)
        _Curve(curve).setPostInfinityType(_Curve.kCycle, change)
    return Node(curve)


def _replace_keys(
    curve: _Curve,
    keys: dict[float, float],
    guards: dict[float, tuple[float, bool]],
    tangent: int,
    change: oma.MAnimCurveChange,
) -> None:
    """Key by key, since it is disputed whether `addKeys` keeps old keys and whether it can be undone."""
    old = _key_frames(curve)
    before, after = guards
    beyond = (bool(old) and old[0] < before + 1 - _SAME_FRAME, bool(old) and old[-1] > after - 1 + _SAME_FRAME)
    for (frame, (_, needed)), has_keys in zip(guards.items(), beyond, strict=True):
        if needed or has_keys:
            _pin(curve, frame, change)
    for index, frame in reversed(list(enumerate(_key_frames(curve)))):
        if before + _SAME_FRAME < frame < after - _SAME_FRAME:
            curve.remove(index, change)
    for frame, value in keys.items():
        curve.addKey(time_of(frame), value, tangent, tangent, change)


def _pin(curve: _Curve, frame: float, change: oma.MAnimCurveChange) -> None:
    """Make sure of a key here whose tangents will not follow its neighbours, so that the far side keeps its shape."""
    time = time_of(frame)
    if curve.find(time) is None:
        if curve.numKeys and frame_of(curve.input(0)) < frame < frame_of(curve.input(curve.numKeys - 1)):
            curve.insertKey(time, False, change)
        else:
            _extend(curve, frame, change)
    _fix_tangents(curve, curve.findClosest(time), change)


def _extend(curve: _Curve, frame: float, change: oma.MAnimCurveChange) -> None:
    """Add a key beyond the others. The curve was flat out there, and stays so though its end key gains a neighbour."""
    time = time_of(frame)
    if curve.numKeys:
        end = curve.findClosest(time)
        _fix_tangents(curve, end, change)
        curve.setTangentsLocked(end, False, change)
        if frame < frame_of(curve.input(end)):
            curve.setInTangentType(end, _Curve.kTangentFlat, change)
        elif curve.outTangentType(end) not in _STEPS:
            curve.setOutTangentType(end, _Curve.kTangentFlat, change)
    curve.addKey(time, curve.evaluate(time), _Curve.kTangentFlat, _Curve.kTangentFlat, change)


def _fix_tangents(curve: _Curve, index: int, change: oma.MAnimCurveChange) -> None:
    if curve.inTangentType(index) not in _ONE_SIDED:
        curve.setInTangentType(index, _Curve.kTangentFixed, change)
    if curve.outTangentType(index) not in _ONE_SIDED:
        curve.setOutTangentType(index, _Curve.kTangentFixed, change)


def _key_frames(curve: _Curve) -> list[float]:
    return [frame_of(curve.input(index)) for index in range(curve.numKeys)]
