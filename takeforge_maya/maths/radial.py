"""A closed surface as its distance from a segment of the Z axis: a capsule whose radius varies everywhere.

A place on it is a row, from the lower pole over the cap and the side to the upper pole, and a column, round from +X.
The same row and column on two such surfaces are matching places.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from takeforge_maya.maths.arrays import Floats, cross, length, unit

CAP_ROWS, MERIDIANS = 6, 24  # a side has twice the rows of a cap, which the kernel relies on
PARALLELS = 4 * CAP_ROWS + 1

_CLOSING = 0.85  # of the radius, from cell to cell into an opening, so that a cut end is flat and no dome
_OUTER_LAYER = 0.85  # of a cell's greatest radius: samples within this are hidden by others


def radial_coordinates(points: Floats, axis_cm: float) -> tuple[Floats, Floats, Floats]:
    """The rows, columns and radii of (n, 3) points about an axis from 0 to `axis_cm`."""
    along = np.clip(points[:, 2], 0.0, axis_cm)
    beyond, aside = points[:, 2] - along, np.sqrt(points[:, 0] ** 2 + points[:, 1] ** 2)
    rows = CAP_ROWS * (1 + 2 * along / axis_cm + np.arctan2(beyond, aside) * (2 / np.pi))
    columns = np.arctan2(points[:, 1], points[:, 0]) * (MERIDIANS / (2 * np.pi))
    return rows, columns + MERIDIANS * (columns < 0), np.sqrt(aside**2 + beyond**2)


def radial_points(rows: Floats, columns: Floats, radii: Floats, axis_cm: float) -> Floats:
    """The inverse of `radial_coordinates`."""
    along = np.clip(rows / CAP_ROWS - 1, 0.0, 2.0)
    latitude, longitude = (rows / CAP_ROWS - 1 - along) * (np.pi / 2), columns * (2 * np.pi / MERIDIANS)
    aside, height = radii * np.cos(latitude), along * axis_cm / 2 + radii * np.sin(latitude)
    return np.stack([aside * np.cos(longitude), aside * np.sin(longitude), height], axis=-1)


@dataclass(frozen=True, eq=False)
class RadialSurface:
    axis_cm: float
    radii: Floats  # (PARALLELS, MERIDIANS)

    @classmethod
    def around(cls, samples: Floats, axis_cm: float) -> RadialSurface:
        """The outermost layer of some (n, 3) samples. Where there are none, it closes over."""
        rows, columns, radii = radial_coordinates(samples, axis_cm)
        cells = np.rint(rows).astype(int) * MERIDIANS + np.rint(columns).astype(int) % MERIDIANS
        order, greatest = radii.argsort(), np.zeros(PARALLELS * MERIDIANS)
        greatest[cells[order]] = radii[order]
        outer = radii >= _OUTER_LAYER * greatest[cells]
        totals, counts = (
            np.bincount(cells[outer], each, PARALLELS * MERIDIANS).reshape(PARALLELS, MERIDIANS)
            for each in (radii[outer], None)
        )
        for each in (totals, counts):
            each[[0, -1]] = each[[0, -1]].sum(axis=1, keepdims=True)
        kept = 1.0
        while not counts.all():
            is_empty = counts == 0
            totals, counts = (
                np.where(is_empty, kept * _around(totals), totals),
                np.where(is_empty, _around(counts), counts),
            )
            kept = _CLOSING
        return cls(axis_cm, totals / counts)

    @cached_property
    def nodes(self) -> Floats:
        """(PARALLELS, MERIDIANS, 3)."""
        return self._nodes_at(self.radii)

    @cached_property
    def girth(self) -> float:
        """The usual radius of its side."""
        return float(np.median(self.radii[CAP_ROWS:-CAP_ROWS]))

    @cached_property
    def table(self) -> Floats:
        """(PARALLELS, MERIDIANS, 4): each node's radius and normal. Normals are those of a blurred surface."""
        nodes = self._nodes_at(_around(_around(self.radii)) / 25)
        normals = unit(cross(np.roll(nodes, -1, axis=1) - np.roll(nodes, 1, axis=1), np.gradient(nodes, axis=0)))
        normals[0], normals[-1] = (0, 0, -1), (0, 0, 1)
        return np.dstack([self.radii, normals])

    def at(self, rows: Floats, columns: Floats) -> tuple[Floats, Floats]:
        """The radius and the normal at some places."""
        row, column = np.minimum(rows.astype(int), PARALLELS - 2), columns.astype(int)
        up, across = (rows - row)[:, None], (columns - column)[:, None]
        lower, upper = (
            (1 - across) * self.table[each, column % MERIDIANS] + across * self.table[each, (column + 1) % MERIDIANS]
            for each in (row, row + 1)
        )
        mixed = (1 - up) * lower + up * upper
        return mixed[:, 0], mixed[:, 1:] / np.maximum(length(mixed[:, 1:]), 1e-9)[:, None]

    def _nodes_at(self, radii: Floats) -> Floats:
        rows, columns = np.indices((PARALLELS, MERIDIANS))
        return radial_points(rows, columns, radii, self.axis_cm)


_ROW_NEIGHBOURS = np.clip(np.arange(PARALLELS) + np.array([[-1], [1]]), 0, PARALLELS - 1)
_COLUMN_NEIGHBOURS = (np.arange(MERIDIANS) + np.array([[-1], [1]])) % MERIDIANS


def _around(grid: Floats) -> Floats:
    """The sum of each cell and its four neighbours."""
    return grid + grid[_ROW_NEIGHBOURS].sum(axis=0) + grid[:, _COLUMN_NEIGHBOURS].sum(axis=1)
