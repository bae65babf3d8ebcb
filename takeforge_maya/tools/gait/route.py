"""The ground that a character follows: a curve from above, and straight ramps between the heights of its points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths.arrays import HORIZONTAL, Floats, length, unit
from takeforge_maya.maths.splines import Spline

_MOST_SAMPLES_PER_SPAN = 32  # to measure the curve by
_ENOUGH_SAMPLES = 100_000  # in all: a path of very many points needs none between them
_TANGENT_CM = 0.25
_CLOSED_CM = 0.1


@dataclass(frozen=True, eq=False)
class Route:
    """Distances are measured from above. An open route runs straight on past its ends, and a closed one goes round."""

    curve: Spline  # from above, by distance
    marks: Floats  # the distance to each of the points
    heights: Floats
    closed: bool

    @classmethod
    def through(cls, points: Floats) -> Route:
        """A Catmull-Rom curve through (points, 3). It is closed if the last is the first again."""
        closed = len(points) > 3 and bool(length(points[-1] - points[0]) < _CLOSED_CM)
        level = points * HORIZONTAL
        knots = _distances(level)
        spline = Spline.through(knots, level)
        if closed:
            seam = (level[1] - level[-2]) / (knots[1] + knots[-1] - knots[-2])
            spline = spline.with_end_rates(seam, seam)
        elif len(points) > 2:  # ends that bend as the next span does
            first, last = spline.outgoing[:2], spline.incoming[-2:]
            spline = spline.with_end_rates(2 * first[0] - first[1], 2 * last[1] - last[0])
        spans = np.arange(len(points))
        per_span = min(_MOST_SAMPLES_PER_SPAN, _ENOUGH_SAMPLES // len(points) + 1)
        samples = spline.at(np.interp(np.arange(spans[-1] * per_span + 1) / per_span, spans, knots))
        distances = _distances(samples)
        return cls(Spline.through(distances, samples), distances[::per_span], points[:, 1], closed)

    @classmethod
    def straight(cls, start: Floats, heading: float) -> Route:
        return cls.through(np.array([start, start + np.array([np.sin(heading), 0.0, np.cos(heading)])]))

    @property
    def length_cm(self) -> float:
        return float(self.marks[-1])

    def places(self, distances: Floats) -> Floats:
        """(distances, 3), at a height of 0."""
        if self.closed:
            return self.curve.at(distances % self.length_cm)
        before, beyond = np.minimum(distances, 0.0)[:, None], np.maximum(distances - self.length_cm, 0.0)[:, None]
        return self.curve.at(distances) + before * unit(self.curve.outgoing[0]) + beyond * unit(self.curve.incoming[-1])

    def headings(self, distances: Floats) -> Floats:
        """From +Z towards +X, without jumps of a whole turn."""
        ahead = self.places(distances + _TANGENT_CM) - self.places(distances - _TANGENT_CM)
        return np.unwrap(np.arctan2(ahead[:, 0], ahead[:, 2]))

    def ground(self, distances: Floats) -> Floats:
        """Its height, which is level past the ends."""
        return np.interp(distances % self.length_cm if self.closed else distances, self.marks, self.heights)


def _distances(points: Floats) -> Floats:
    return np.append(0.0, np.cumsum(np.maximum(length(np.diff(points, axis=0)), 1e-9)))
