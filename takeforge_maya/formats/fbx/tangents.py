"""How an animation curve passes from each key to the next, from its run-length coded key attributes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.formats.fbx.records import FbxError, Record
from takeforge_maya.maths.arrays import Floats, Ints

STEP, LINEAR, CUBIC = 0x2, 0x4, 0x8
STEP_NEXT = AUTO = 0x100
_TCB, _USER, _CLAMP, _TIME_INDEPENDENT, _CLAMP_PROGRESSIVE = 0x200, 0x400, 0x1000, 0x2000, 0x4000
_WEIGHTED_OUT, _WEIGHTED_IN = 0x1000000, 0x2000000
_WEIGHT_UNIT = 1e-4


class Spans(NamedTuple):
    """Per span between two keys. Slopes are per second, and weights are handle lengths as fractions of the span."""

    flags: Ints
    slopes_out: Floats  # leaving the first key
    slopes_in: Floats  # arriving at the second
    weights_out: Floats
    weights_in: Floats


def is_polyline(curve: Record, values: Floats) -> bool:
    """Whether straight lines join all its keys, as they do in most curves: linear ones, and flat ones."""
    flags = curve.required_array("KeyAttrFlags").numbers(np.int64)
    if not (flags & (CUBIC | STEP)).any():
        return True
    if (values != values[0]).any():
        return False
    bits = curve.required_array("KeyAttrDataFloat").bits()
    return not (bits[0::4].any() or bits[1::4].any())


def read_spans(curve: Record, seconds: Floats, values: Floats) -> Spans:
    """The spans of a curve with at least two keys."""
    flags, bits = _attributes(curve, len(values))
    data = bits.view(np.float32).astype(np.float64)
    weights_out = np.where(flags & _WEIGHTED_OUT, (bits[:, 2] & 0xFFFF) * _WEIGHT_UNIT, 1 / 3)[:-1]
    weights_in = np.where(flags & _WEIGHTED_IN, (bits[:, 2] >> 16) * _WEIGHT_UNIT, 1 / 3)[:-1]
    lengths = np.maximum(np.diff(seconds), 1e-12)
    chords = np.diff(values) / lengths
    is_cubic = flags & (CUBIC | STEP) == CUBIC
    is_tcb, is_auto = is_cubic & (flags & _TCB != 0), is_cubic & (flags & (_TCB | _USER) == 0)
    # A key stores its own outgoing slope and the next key's incoming one. Automatic keys store a bias there instead.
    leaving = data[:, 0]
    arriving = np.append(0.0, np.where(is_cubic & ~is_tcb, data[:, 1], 0.0)[:-1])
    if is_auto.any():
        sides = _Sides(*_both(chords), *_both(lengths), *_both(weights_in)[:1], *_both(weights_out)[1:])
        leaving = np.where(is_auto, _automatic(sides, flags, leaving), leaving)
        arriving = np.where(is_auto, _automatic(sides, flags, -arriving), arriving)
    if is_tcb.any():
        arriving = np.where(is_tcb, _tcb(chords, data, -1.0), arriving)
        leaving = np.where(is_tcb, _tcb(chords, data, 1.0), leaving)
    is_linear = (flags & (CUBIC | STEP) == 0)[:-1]
    slopes = (np.where(is_linear, chords, np.where(is_cubic[:-1], each, 0.0)) for each in (leaving[:-1], arriving[1:]))
    return Spans(flags[:-1], next(slopes), next(slopes), weights_out, weights_in)


def _attributes(curve: Record, keys: int) -> tuple[Ints, Ints]:
    """Each key's flags, and the bit patterns of its four numbers."""
    flags, runs = (curve.required_array(name).numbers(np.int64) for name in ("KeyAttrFlags", "KeyAttrRefCount"))
    bits = curve.required_array("KeyAttrDataFloat").bits()
    ends = np.cumsum(np.clip(runs, 0, keys))
    if not len(flags) * 4 == len(runs) * 4 == len(bits) > 0 or ends[-1] < keys:
        raise FbxError(f"the tangents of {curve.place} do not fit its {keys} keys")
    run_of_key = np.searchsorted(ends, np.arange(keys), side="right")
    return flags[run_of_key], bits.reshape(-1, 4)[run_of_key]


class _Sides(NamedTuple):
    """Per key, the spans before and after it. An end key has its one span on both sides."""

    chord_before: Floats
    chord_after: Floats
    length_before: Floats
    length_after: Floats
    weight_before: Floats
    weight_after: Floats


def _both(per_span: Floats) -> tuple[Floats, Floats]:
    return np.append(per_span[0], per_span), np.append(per_span, per_span[-1])


def _automatic(sides: _Sides, flags: Ints, bias_percent: Floats) -> Floats:
    """The slope from neighbour to neighbour, evened out, leant towards one chord by the bias, and clamped."""
    before, after = sides.chord_before, sides.chord_after
    share = sides.length_before / (sides.length_before + sides.length_after)
    middle = (before + after) / 2
    leant = middle + (np.where(bias_percent > 0, after, before) - middle) * np.abs(bias_percent) / 100
    slopes = np.where(flags & _TIME_INDEPENDENT, before * share + after * (1 - share), leant)
    slopes[(flags & _CLAMP != 0) & ((before == 0) | (after == 0))] = 0.0
    # No handle may pass the value of the neighbour that it points to.
    signs = np.sign(slopes)
    room = np.fmin(signs * before / sides.weight_before, signs * after / sides.weight_after)
    room[[0, -1]] = 0.0
    return np.where(flags & _CLAMP_PROGRESSIVE, signs * np.clip(room, 0.0, np.abs(slopes)), slopes)


def _tcb(chords: Floats, data: Floats, side: float) -> Floats:
    """Kochanek-Bartels slopes, arriving (side -1) or leaving (side 1)."""
    tension, continuity, bias = data[:, 0], data[:, 1] * side, data[:, 2]
    before, after = np.append(0.0, chords), np.append(chords, 0.0)
    slopes = (1 - tension) / 2 * ((1 + bias) * (1 + continuity) * before + (1 - bias) * (1 - continuity) * after)
    slopes[[0, -1]] *= 2
    return slopes
