"""Triangles: cutting polygons into them, and finding the ones under, across or near something."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.maths.arrays import Floats, Ints, floats, indices
from takeforge_maya.maths.core import kernels

MAX_POLYGON_CORNERS = 2_000  # cutting a concave polygon can take time with the cube of its corners


def triangulate(vertices: Floats, corners: Ints, sizes: Ints) -> Ints:
    """(triangles, 3), from polygons that each have `sizes` of the `corners` in turn. They may be concave."""
    triangles = np.empty((int(np.maximum(sizes - 2, 0).sum()), 3), np.intc)
    if len(triangles):
        ring = np.empty(sizes.max(), np.intc)
        kernels.cut_polygons(floats(vertices), indices(corners), indices(sizes), ring, triangles)
    return triangles


class TriangleTree(NamedTuple):
    """Nested boxes over at least one triangle. Y is up, points are (..., 3), and no answer depends on winding."""

    vertices: Floats
    triangles: Ints
    links: Ints
    boxes: Floats

    @classmethod
    def over(cls, vertices: Floats, triangles: Ints) -> TriangleTree:
        vertices, count = floats(vertices), len(triangles)
        ordered, scratch = np.empty((count, 3), np.intc), np.empty((count, 4), np.intc)
        links, boxes = np.empty((2 * count, 2), np.intc), np.empty((2 * count, 6))  # unused rows take no memory
        nodes = kernels.grow_tree(vertices, indices(triangles), scratch, ordered, links, boxes)
        return cls(vertices, ordered, links[:nodes], boxes[:nodes])

    @property
    def bounds(self) -> Floats:
        """(2, 3): the least corner and the greatest."""
        return self.boxes[0].reshape(2, 3)

    def under(self, points: Floats) -> tuple[Floats, Floats]:
        """The height and upward normal of the first surface under each point; NaN and straight up if there is none."""
        heights, normals = np.empty(points.shape[:-1]), np.empty(points.shape)
        kernels.drop_points(self, _rows(points), heights.reshape(-1), normals.reshape(-1, 3))
        return heights, normals

    def follow(self, path: Floats, height: float, step: float) -> Floats:
        """The heights of a walk along (n, 3) points from `height`, up or down at most `step` at once.

        It keeps its height across holes and deeper drops, and stays under whatever is higher.
        """
        heights = np.empty(len(path))
        kernels.follow_surface(self, floats(path), height, step, heights)
        return heights

    def cast(self, starts: Floats, ends: Floats) -> Floats:
        """The share of the way from each start to its end at which the mesh is first met, or NaN."""
        shares = np.empty(starts.shape[:-1])
        kernels.cast_segments(self, _rows(starts), _rows(ends - starts), shares.reshape(-1))
        return shares

    def nearest(self, points: Floats, floors: Floats | float = -np.inf) -> Floats:
        """The nearest place to each point, on the triangles that reach above its floor; NaN if none does."""
        nearest, lowest = np.empty(points.shape), floats(np.broadcast_to(floors, points.shape[:-1])).reshape(-1)
        kernels.nearest_points(self, _rows(points), lowest, nearest.reshape(-1, 3))
        return nearest


def _rows(points: Floats) -> Floats:
    return floats(points).reshape(-1, 3)
