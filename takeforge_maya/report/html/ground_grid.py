"""The ground of a set around a path, as points of a level grid for the page to join up."""

from __future__ import annotations

from typing import Any

import numpy as np

from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, length
from takeforge_maya.model.mesh_ground import MeshGround
from takeforge_maya.report.html.packing import pack

_CELLS_A_SIZE = 24  # of the character: 8 cm for a person, which shows a tread
_REACH_CELLS = 10
_MOST_STATIONS = 60  # a longer path gets larger cells, so that the page stays small
_TRAIL_POINTS_A_CELL = 4
_PRECISION = 1 / 64  # of a cell


def ground_grid(ground: MeshGround, feet: Floats, size_cm: float) -> dict[str, Any] | None:
    """`feet` is (frames, 3): where the character stands, which tells a bridge from the road under it.

    Each point is its column, its height and its row, all in cells. The trail is the ground along the path, in cm.
    """
    along = np.append(0.0, np.cumsum(length(np.diff(feet * HORIZONTAL, axis=0))))
    cell = max(size_cm / _CELLS_A_SIZE, along[-1] / (_MOST_STATIONS * _REACH_CELLS))
    stations = feet[np.append(np.unique(along // (cell * _REACH_CELLS), return_index=True)[1], -1)] / cell
    across, down = np.indices((2 * _REACH_CELLS + 1,) * 2).reshape(2, -1) - _REACH_CELLS
    points = (stations.round()[:, None] + np.column_stack([across, 0 * across, down])).reshape(-1, 3)
    points[:, 1] = ground.tree.under(points * cell + size_cm / 2 * UP)[0] / cell
    points = np.unique(np.round(points[np.isfinite(points[:, 1])][:, [0, 2, 1]] / _PRECISION) * _PRECISION, axis=0)
    marks = np.arange(0.0, along[-1] + cell, cell / _TRAIL_POINTS_A_CELL)
    trail = np.column_stack([np.interp(marks, along, axis) for axis in feet.T])
    trail[:, 1] = ground.tree.under(trail + size_cm / 2 * UP)[0]
    if not len(points) or not len(trail := trail[np.isfinite(trail[:, 1])]):
        return None
    return {
        "cell": cell,
        "points": pack(points[:, [0, 2, 1]], 0, 1, _PRECISION),
        "trail": pack(trail, 0, 1, cell * _PRECISION),
    }
