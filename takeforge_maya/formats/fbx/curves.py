"""Evaluating one animation curve at many times. Times are whole ticks."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.formats.fbx.records import MAX_MAGNITUDE, FbxError, Record
from takeforge_maya.formats.scale import is_steady
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maths.core import kernels

MAX_TICKS = 1 << 61  # so that no difference of two overflows
_SLOPE, _REPEAT, _MIRROR, _REPEAT_WITH_OFFSET = b"KRMA"


class Keys(NamedTuple):
    """A curve's arrays, with a row in each for every key."""

    ticks: Ints
    values: Floats
    flags: Ints
    bits: Ints  # (keys, 4): the patterns of its slopes, weights and velocities


class Curve:
    """An AnimationCurve, unpacked only as far as it is used. Its times and values outlast an edit of its record."""

    __slots__ = ("_known_ticks", "_packed_ticks", "_packed_values", "_ticks", "count", "record", "ticks_per_second")

    def __init__(self, record: Record, ticks_per_second: int, known_ticks: dict[tuple[int, bytes], Ints]) -> None:
        """`known_ticks` is shared between curves, since baked ones all have the same times."""
        self.record, self.ticks_per_second, self._known_ticks = record, ticks_per_second, known_ticks
        self._packed_ticks, self._packed_values = record.array("KeyTime"), record.array("KeyValueFloat")
        self.count = self._packed_ticks.count
        self._ticks: Ints | None = None

    @property
    def ticks(self) -> Ints:
        if self._ticks is None:
            key = self.count, self._packed_ticks.payload
            if key not in self._known_ticks:
                ticks = self._known_ticks[key] = self._packed_ticks.numbers(np.int64)
                if ticks[0] < -MAX_TICKS or ticks[-1] > MAX_TICKS or (ticks[1:] < ticks[:-1]).any():
                    raise FbxError(f"the keys of {self.record.place} are not in order of time")
            self._ticks = self._known_ticks[key]
        return self._ticks

    @property
    def varies(self) -> bool:
        """Whether it changes by more than an exporter's noise, from key to key or by its tangents between them."""
        if not is_steady(self._values()):
            return True
        thirds = self.ticks[:-1, None] + np.diff(self.ticks)[:, None] // 3 * np.arange(3)
        return self.count > 1 and not is_steady(self.sample(thirds.ravel()))

    def keys(self) -> Keys:
        return Keys(self.ticks, self._values(), *self._attributes())

    def sample(self, times: Ints) -> Floats:
        """Its values at ascending times, or one value that stands for all."""
        if self.count == 1 or self.ticks is times:
            return self._values()
        first, last = int(self.ticks[0]), int(self.ticks[-1])
        values, times, gains = self._values(), times.copy(), np.zeros(len(times))
        for setting, end, direction in (("Pre-Extrapolation", first, -1), ("Post-Extrapolation", last, 1)):
            if times[0] < first if direction < 0 else times[-1] > last:
                outside = direction * (times - end) > 0
                depths, cycles = self._folded(setting, direction * (times[outside] - end), last - first)
                times[outside] = end - direction * depths
                gains[outside] = direction * cycles * (values[-1] - values[0])
        sampled = np.empty(len(times))
        kernels.sample_fbx_keys(self.ticks, values, *self._attributes(), self.ticks_per_second, times, sampled)
        if not sampled.dot(sampled) <= MAX_MAGNITUDE**2:
            raise FbxError(f"the tangents of {self.record.place} are not usable numbers")
        return sampled + gains

    def _folded(self, setting: str, distances: Ints, period: int) -> tuple[Ints | int, Ints | int]:
        """For ticks beyond one end: how far inside that end to look instead, and how many cycles' gain to add."""
        mode, most = (next(iter(self.record.all(setting, name)), None) for name in ("Type", "Repetition"))
        letter = mode.values[0] if mode and mode.values else None
        letter = ord(letter) if isinstance(letter, str) and len(letter) == 1 else letter
        repeats = most.integer() if most else -1
        if letter == _SLOPE:
            return -distances, 0
        if letter not in (_REPEAT, _MIRROR, _REPEAT_WITH_OFFSET) or period == 0 or repeats == 0:
            return 0, 0
        cycles, into = np.divmod(distances, period)
        if 0 < repeats <= int(cycles.max()):
            cycles, into = np.minimum(cycles, repeats - 1), np.where(cycles < repeats, into, period)
        depths = np.where(cycles % 2, period - into, into) if letter == _MIRROR else period - into
        return depths, cycles + 1 if letter == _REPEAT_WITH_OFFSET else 0

    def _attributes(self) -> tuple[Ints, Ints]:
        """Each key's flags, and the bit patterns of its four numbers. The file has them run-length coded."""
        flags = self.record.array("KeyAttrFlags").numbers(np.int64)
        runs = self.record.array("KeyAttrRefCount").numbers(np.int64)
        bits = self.record.array("KeyAttrDataFloat").bits()
        run_of_key = runs.cumsum().searchsorted(np.arange(self.count), side="right")
        if not len(flags) * 4 == len(runs) * 4 == len(bits) or run_of_key.max() >= len(runs):
            raise FbxError(f"the tangents of {self.record.place} do not fit its {self.count} keys")
        return flags[run_of_key], bits.reshape(-1, 4)[run_of_key]

    def _values(self) -> Floats:
        packed = self._packed_values
        if packed.count != self.count:
            raise FbxError(f"{self.record.place} has {self.count} times for {packed.count} values")
        values = packed.numbers(np.float64)
        if not values.dot(values) <= MAX_MAGNITUDE**2:
            key = np.argmax(np.nan_to_num(np.abs(values), nan=np.inf))
            seconds = self.ticks[key] / self.ticks_per_second
            raise FbxError(f"{self.record.place} has the value {values[key]} at {seconds:.3f} s", "Mend that key.")
        return values
