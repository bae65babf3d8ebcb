"""The path file: the points that a generated gait passes through."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from takeforge_maya.documents.base import DocumentLike, Entry, open_document
from takeforge_maya.maths.arrays import HORIZONTAL, Floats, length

PATH_VERSION = 1

_SAME_PLACE_CM = 1e-3
_STEEPEST_DEGREES = 40.0


def path_document(points: Floats) -> dict[str, Any]:
    """From (points, 3) on the ground, in centimetres and Y up."""
    return {"version": PATH_VERSION, "points": np.round(points, 4).tolist()}


def read_path(source: DocumentLike) -> Floats:
    """(points, 3): at least two, without any that repeats the one before."""
    listed = open_document(source, "path file", PATH_VERSION, required=["points"])["points"]
    entries = listed.elements()
    points = np.array([_point(entry) for entry in entries]).reshape(-1, 3)
    for entry in entries[1:]:
        if (count := len(entry.elements())) != (usual := len(entries[0].elements())):
            entry.fail(f"has {count} numbers, but the first point has {usual}. Is a comma meant as a decimal point?")
    chords = np.diff(points, axis=0)
    across = length(chords * HORIZONTAL)
    slopes = np.degrees(np.arctan2(np.abs(chords[:, 1]), np.maximum(across, 2 * _SAME_PLACE_CM)))
    for index in np.flatnonzero(slopes > _STEEPEST_DEGREES)[:1]:
        entries[index + 1].fail(
            f"is reached by a slope of {math.ceil(slopes[index])} degrees, past the limit of {_STEEPEST_DEGREES:g}. "
            "A point is [x, y, z] in centimetres, and y is its height."
        )
    if not (across > _SAME_PLACE_CM).any():
        listed.fail("needs at least two different points.")
    return points[np.append(True, across > _SAME_PLACE_CM)]


def _point(entry: Entry) -> list[float]:
    numbers = [number.number() for number in entry.elements()]
    if len(numbers) not in (2, 3):
        entry.fail(f"must be [x, y, z], or [x, z] on the floor, with decimal points; it has {len(numbers)} numbers.")
    return numbers if len(numbers) == 3 else [numbers[0], 0.0, numbers[1]]
