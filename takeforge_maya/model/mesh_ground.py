"""A set's mesh as a `Ground`. Which way its faces point is never trusted: what lies over and under a point decides."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths.arrays import UP, Floats, Ints, length
from takeforge_maya.maths.triangles import TriangleTree
from takeforge_maya.model.ground import Ground

_ONE_SURFACE_CM = 1e-3  # faces this close over each other, as where one box stands on another


@dataclass(frozen=True, eq=False)
class MeshGround(Ground):
    tree: TriangleTree
    step_cm: float  # the highest step. Anything further over a foot is overhead, and not ground
    origin: str  # for messages

    def closest(self, points: Floats, rows: slice | Ints = slice(None)) -> tuple[Floats, Floats]:
        """The normal is that of the surface to stand on, also beside a riser."""
        heights, normals = self._surface_for(points)
        buried = heights > points[..., 1]
        # The way out of a step is through its top or its side, and not through a floor that runs on beneath it.
        nearest = self.tree.nearest(points, np.where(buried, (points[..., 1] + heights) / 2 - _ONE_SURFACE_CM, -np.inf))
        return length(points - nearest) * np.where(buried, -1.0, 1.0), normals

    def layers(self, point: Floats, most: int = 64) -> Floats:
        """The heights of the surfaces over and under a point, from the top down."""
        heights, above = list[float](), np.array([point[0], np.inf, point[2]])
        while len(heights) < most and np.isfinite(height := float(self.tree.under(above)[0])):
            heights.append(height)
            above[1] = height - _ONE_SURFACE_CM
        return np.array(heights)

    def _surface_for(self, points: Floats) -> tuple[Floats, Floats]:
        """The height and normal of the surface that each point is on, over or in; NaN and up beside them all."""
        heights, normals = self.tree.under(points + self.step_cm * UP)
        is_under = heights > points[..., 1]
        low = points[is_under]
        # Under something that has an underside too, such as the nose of a tread, a point is in the open.
        underside = (
            self.tree.under(at_heights(low, heights[is_under] - _ONE_SURFACE_CM))[0] > low[:, 1] + self.step_cm / 10
        )
        floors, floor_normals = self.tree.under(low + self.step_cm / 10 * UP)
        is_open = np.zeros_like(is_under)
        is_open[is_under] = sheltered = underside & np.isfinite(floors)
        heights[is_open], normals[is_open] = floors[sheltered], floor_normals[sheltered]
        lost = np.isnan(heights)
        heights[lost], normals[lost] = self.tree.under(at_heights(points[lost], np.inf))
        return heights, normals


def at_heights(points: Floats, heights: Floats | float) -> Floats:
    """The points, moved straight up or down to these heights."""
    moved = points.copy()
    moved[..., 1] = heights
    return moved
