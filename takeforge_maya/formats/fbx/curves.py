"""Evaluating one animation curve at many times. Times are whole ticks."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from takeforge_maya.formats.fbx import tangents
from takeforge_maya.formats.fbx.records import MAX_MAGNITUDE, FbxError, Record
from takeforge_maya.formats.scale import is_steady
from takeforge_maya.maths.arrays import Floats, Ints

MAX_TICKS = 1 << 61  # so that no difference of two overflows
_BISECTIONS = 40
_SLOPE, _REPEAT, _MIRROR, _REPEAT_WITH_OFFSET = b"KRMA"


class Curve:
    """An AnimationCurve, unpacked only as far as it is used."""

    __slots__ = ("_known_ticks", "_packed_ticks", "_ticks", "count", "record", "ticks_per_second")

    def __init__(self, record: Record, ticks_per_second: int, known_ticks: dict[tuple[int, bytes], Ints]) -> None:
        """`known_ticks` is shared between curves, since baked ones all have the same times."""
        self.record, self.ticks_per_second, self._known_ticks = record, ticks_per_second, known_ticks
        self._packed_ticks = record.required_array("KeyTime")
        self.count = self._packed_ticks.count
        self._ticks: Ints | None = None

    @property
    def ticks(self) -> Ints:
        if self._ticks is None:
            key = self.count, bytes(self._packed_ticks.payload)
            if key not in self._known_ticks:
                ticks = self._known_ticks[key] = self._packed_ticks.numbers(np.int64)
                if ticks[0] < -MAX_TICKS or ticks[-1] > MAX_TICKS or (ticks[1:] < ticks[:-1]).any():
                    raise FbxError(f"the keys of {self.record.place} are not in order of time")
            self._ticks = self._known_ticks[key]
        return self._ticks

    @property
    def varies(self) -> bool:
        """Whether its keys differ by more than an exporter's noise."""
        return not is_steady(self._values())

    def sample(self, times: Ints) -> Floats:
        """Its values at ascending times, or one value that stands for all."""
        if self.count == 1 or self.ticks is times:
            return self._values()
        return _Keys(self.record, self.ticks, self._values(), self.ticks_per_second).sample(times)

    def _values(self) -> Floats:
        packed = self.record.required_array("KeyValueFloat")
        if packed.count != self.count:
            raise FbxError(f"{self.record.place} has {self.count} times for {packed.count} values")
        values = packed.numbers(np.float64)
        if not values.dot(values) <= MAX_MAGNITUDE**2:
            key = np.argmax(np.nan_to_num(np.abs(values), nan=np.inf))
            seconds = self.ticks[key] / self.ticks_per_second
            raise FbxError(f"{self.record.place} has the value {values[key]} at {seconds:.3f} s", "Mend that key.")
        return values


@dataclass(frozen=True, eq=False)
class _Keys:
    """Two or more keys, unpacked."""

    record: Record
    ticks: Ints
    values: Floats
    ticks_per_second: int

    @cached_property
    def _spans(self) -> tangents.Spans:
        return tangents.read_spans(self.record, (self.ticks - self.ticks[0]) / self.ticks_per_second, self.values)

    def sample(self, times: Ints) -> Floats:
        values = self._between_keys(np.minimum(np.maximum(times, self.ticks[0]), self.ticks[-1]))
        if times[0] < self.ticks[0]:
            outside = times < self.ticks[0]
            values[outside] = self._beyond("Pre-Extrapolation", -1, self.ticks[0] - times[outside])
        if times[-1] > self.ticks[-1]:
            outside = times > self.ticks[-1]
            values[outside] = self._beyond("Post-Extrapolation", 1, times[outside] - self.ticks[-1])
        return values

    def _between_keys(self, times: Ints) -> Floats:
        keys = self.ticks.searchsorted(times, side="right") - 1
        values = self.values[keys]
        (between,) = (self.ticks[keys] != times).nonzero()
        if len(between) and tangents.is_polyline(self.record, self.values):
            values[between] = np.interp(times[between] - self.ticks[0], self.ticks - self.ticks[0], self.values)
        elif len(between):
            values[between] = self._interpolate(keys[between], times[between])
        return values

    def _interpolate(self, keys: Ints, times: Ints) -> Floats:
        flags, slopes_out, slopes_in, weights_out, weights_in = (each[keys] for each in self._spans)
        first, second = self.values[keys], self.values[keys + 1]
        ticks = self.ticks[keys + 1] - self.ticks[keys]
        seconds = ticks / self.ticks_per_second
        along = _bezier_parameter(weights_out, 1 - weights_in, (times - self.ticks[keys]) / ticks)
        handles = first + slopes_out * weights_out * seconds, second - slopes_in * weights_in * seconds
        stepped = np.where(flags & tangents.STEP_NEXT, second, first)
        return np.where(flags & tangents.STEP, stepped, _bezier(first, *handles, second, along))

    def _beyond(self, setting: str, direction: int, distances: Ints) -> Floats:
        """Its values some ticks before the first key (direction -1) or after the last (1)."""
        end = -1 if direction > 0 else 0
        modes, repeats = (self.record.all(setting, name) for name in ("Type", "Repetition"))
        mode = modes[0].values[0] if modes and modes[0].values else None
        mode = ord(mode) if isinstance(mode, str) and len(mode) == 1 else mode
        period, most = int(self.ticks[-1] - self.ticks[0]), repeats[0].integer() if repeats else -1
        if mode == _SLOPE:
            slope = self._spans.slopes_in[-1] if direction > 0 else self._spans.slopes_out[0]
            return self.values[end] + direction * slope * distances / self.ticks_per_second
        if mode not in (_REPEAT, _MIRROR, _REPEAT_WITH_OFFSET) or period == 0 or most == 0:
            return np.full(len(distances), self.values[end])
        cycles, into = np.divmod(distances, period)
        if 0 < most <= cycles.max():
            cycles, into = np.minimum(cycles, most - 1), np.where(cycles < most, into, period)
        if mode == _MIRROR:
            into = np.where(cycles % 2, into, period - into)
        values = self._between_keys(self.ticks[-1 - end] + direction * into)
        offset = direction * (self.values[-1] - self.values[0]) * (mode == _REPEAT_WITH_OFFSET)
        return values + offset * (cycles + 1)


def _bezier(first: Floats | float, out: Floats, into: Floats, last: Floats | float, along: Floats) -> Floats:
    rest = 1 - along
    return rest * rest * (rest * first + 3 * along * out) + along * along * (3 * rest * into + along * last)


def _bezier_parameter(out: Floats, into: Floats, fractions: Floats) -> Floats:
    """Where a Bezier from 0 to 1 with these handles reaches each fraction. With handles at thirds, that is itself."""
    if max(np.abs(out - 1 / 3).max(), np.abs(into - 2 / 3).max()) < 1e-9:
        return fractions
    along = np.full_like(fractions, 0.5)
    for step in 0.5 ** np.arange(2, _BISECTIONS):
        along += np.where(_bezier(0.0, out, into, 1.0, along) < fractions, step, -step)
    return along
