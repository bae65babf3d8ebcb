"""Cubic splines through keys, with Kochanek and Bartels' tension, continuity and bias."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.maths.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Spline:
    times: Floats  # (keys,), rising
    values: Floats  # (keys, ..., columns)
    incoming: Floats  # the rate of change as each key is reached, shaped like the values
    outgoing: Floats  # and as it is left

    @classmethod
    def through(
        cls, times: Floats, values: Floats, tension: float = 0.0, continuity: float = 0.0, bias: float = 0.0
    ) -> Spline:
        """A TCB spline through two or more keys. All three at 0 is Catmull-Rom. The ends follow their chords."""
        chords, spans = np.diff(values, axis=0), np.diff(times).reshape(-1, *[1] * (values.ndim - 1))
        # Each tangent is scaled by its own interval over the mean of the two: as a rate, it is divided by that mean.
        scale = (1 - tension) / (spans[:-1] + spans[1:])
        back, forward = scale * (1 + bias) * chords[:-1], scale * (1 - bias) * chords[1:]
        first, last = chords[:1] / spans[:1], chords[-1:] / spans[-1:]
        incoming = np.concatenate([first, (1 - continuity) * back + (1 + continuity) * forward, last])
        outgoing = np.concatenate([first, (1 + continuity) * back + (1 - continuity) * forward, last])
        return cls(times, values, incoming, outgoing)

    def with_end_rates(self, first: Floats, last: Floats) -> Spline:
        """The same spline, leaving its first key and reaching its last at these rates."""
        incoming, outgoing = self.incoming.copy(), self.outgoing.copy()
        outgoing[0], incoming[-1] = first, last
        return replace(self, incoming=incoming, outgoing=outgoing)

    def at(self, times: Floats, *curves: Ints) -> Floats:
        """(len(times), columns), held beyond the ends. With keys of several curves, say which each time is on."""
        key = np.clip(np.searchsorted(self.times, times, side="right") - 1, 0, len(self.times) - 2)
        span = (self.times[key + 1] - self.times[key])[:, None]
        done = np.clip((times - self.times[key])[:, None] / span, 0.0, 1.0)
        left, start, end = 1 - done, (key, *curves), (key + 1, *curves)
        chord = self.values[end] - self.values[start]
        bulge = left * (span * self.outgoing[start] - chord) - done * (span * self.incoming[end] - chord)
        return self.values[start] + done * (chord + left * bulge)
