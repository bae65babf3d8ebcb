"""Animation curves: cubic between keys, with tangents that follow their neighbours unless they are fixed."""

from bisect import bisect_left
from typing import NamedTuple

from tests.standin.cache import CLOCK
from tests.standin.graph import scene
from tests.standin.schema import output

FIXED, LINEAR, FLAT, SMOOTH, STEP, CLAMPED, PLATEAU, AUTO = 1, 2, 3, 4, 5, 8, 9, 11
STEP_NEXT, AUTO_EASE = 10, 28
CONSTANT, STRAIGHT, CYCLE, CYCLE_WITH_OFFSET, OSCILLATE = 0, 1, 3, 4, 5
SAME_TIME = 1e-8


class Key(NamedTuple):
    time: float
    value: float
    types: tuple = (SMOOTH, SMOOTH)  # in, out
    slopes: tuple = (0.0, 0.0)  # for fixed tangents
    locked: bool = True  # its two tangents turn together


def index_at(keys, time):
    """Of the first key at or after a time."""
    return bisect_left(keys, (time - SAME_TIME,))


def slope(keys, index, side):
    key, earlier, later = keys[index], keys[max(index - 1, 0)], keys[min(index + 1, len(keys) - 1)]
    kind = key.types[side]
    if kind == FIXED:
        return key.slopes[side]
    if kind not in (LINEAR, FLAT, SMOOTH, STEP, STEP_NEXT, CLAMPED, PLATEAU, AUTO, AUTO_EASE):
        raise NotImplementedError(f"the stand-in has no tangent type {kind}")
    rises = (key.value - earlier.value) * (later.value - key.value)
    if kind in (FLAT, STEP, STEP_NEXT) or (kind in (PLATEAU, AUTO, AUTO_EASE) and rises <= 0):
        return 0.0
    if kind == CLAMPED and any(other is not key and other.value == key.value for other in (earlier, later)):
        return 0.0
    if kind == LINEAR and (later if side else earlier) is key:
        side = not side  # an end key's outer tangent continues its inner one
    if kind == LINEAR:
        earlier, later = (key, later) if side else (earlier, key)
    return (later.value - earlier.value) / (later.time - earlier.time) if later is not earlier else 0.0


def value_at(curve, time):
    keys = curve.keys
    if not keys:
        return 0.0
    first, last = keys[0], keys[-1]
    is_after = time > last.time + SAME_TIME
    if (is_after or time < first.time - SAME_TIME) and first is not last:
        infinity, end = curve.data.get("post" if is_after else "pre"), last if is_after else first
        if infinity == STRAIGHT:
            return end.value + (time - end.time) * slope(keys, is_after * (len(keys) - 1), is_after)
        if infinity in (CYCLE, CYCLE_WITH_OFFSET, OSCILLATE):
            laps, rest = divmod(time - first.time, last.time - first.time)
            time = last.time - rest if infinity == OSCILLATE and laps % 2 else first.time + rest
            return value_at(curve, time) + (infinity == CYCLE_WITH_OFFSET) * laps * (last.value - first.value)
    index = index_at(keys, time)
    if index in (0, len(keys)) or keys[index].time < time + SAME_TIME:
        return keys[min(index, len(keys) - 1)].value
    start, end = keys[index - 1], keys[index]
    if start.types[1] == STEP:
        return start.value
    if start.types[1] == STEP_NEXT:
        return end.value
    span = end.time - start.time
    u = (time - start.time) / span
    ease = u * u * (3 - 2 * u)
    bulge = span * u * (1 - u) * ((1 - u) * slope(keys, index - 1, 1) - u * slope(keys, index, 0))
    return start.value + ease * (end.value - start.value) + bulge


def with_key(keys, key):
    index = index_at(keys, key.time)
    replaces = index < len(keys) and keys[index].time < key.time + SAME_TIME
    return (*keys[:index], key, *keys[index + replaces :])


def with_tangent(keys, index, side, kind=FIXED):
    """A tangent that is fixed stays as it is now."""
    key = keys[index]
    types, slopes = list(key.types), list(key.slopes)
    types[side], slopes[side] = kind, slope(keys, index, side)
    return with_key(keys, key._replace(types=tuple(types), slopes=tuple(slopes)))


def with_inserted(curve, time):
    """A key that leaves the curve's shape alone."""
    keys, step = curve.keys, 1e-6
    index = index_at(keys, time)
    if index in (0, len(keys)):
        raise NotImplementedError("the stand-in inserts keys only between others")
    here = (value_at(curve, time + step) - value_at(curve, time - step)) / (2 * step)
    for neighbour in (index - 1, index):
        for side in (0, 1):
            keys = keys if keys[neighbour].types[side] == STEP else with_tangent(keys, neighbour, side)
    types = (FIXED, STEP if keys[index - 1].types[1] == STEP else FIXED)
    return with_key(keys, Key(time, value_at(curve, time), types, (here, here)))


@output("animCurve", "output")
def _output(curve, _, time):
    if "input" in curve.inputs or curve.type_name.startswith("animCurveU"):
        return value_at(curve, curve.get("input", time))
    scene.cache.note(CLOCK)
    return value_at(curve, time)
