"""Euler angles in radians, always stored as (x, y, z).

An order names the axes as they apply, as in Maya and FBX: "xyz" turns about x first.
BVH lists its channels the other way round.
"""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths.arrays import Floats, floats
from takeforge_maya.maths.core import kernels

ORDERS = ("xyz", "yzx", "zxy", "xzy", "yxz", "zyx")  # by Maya's rotateOrder


def axes_of(order: str) -> tuple[int, int, int]:
    """The first, middle and last axis, as indices."""
    if order not in ORDERS:
        raise ValueError(f"unknown rotation order {order!r}")
    first, middle, last = map("xyz".index, order)
    return first, middle, last


def to_quaternions(angles: Floats, order: str) -> Floats:
    """(..., 3) angles as (..., 4) rotations."""
    angles = floats(angles)
    rotations = np.empty((*angles.shape[:-1], 4))
    kernels.quaternions_from_euler(angles.reshape(rotations.size // 4, 3), *axes_of(order), rotations.reshape(-1, 4))
    return rotations


def from_quaternions(track: Floats, order: str, start: Floats | None = None) -> Floats:
    """A (frames, 4) track as continuous (frames, 3) curves that begin as near as they can to the angles `start`."""
    angles = np.zeros((len(track), 3))
    if start is not None:
        angles[:1] = start
    kernels.continuous_euler(floats(track).reshape(len(angles), 4), *axes_of(order), angles)
    return angles


def patch(original: Floats, track: Floats, order: str) -> Floats:
    """The (frames, 3) curves `original`, changed to show the (frames, 4) track.

    Frames that already show it keep their angles exactly. The others follow on from the frame before, and wrap
    where the original does, so that they join the untouched frames on both sides.
    """
    angles = np.array(original, dtype=np.float64, order="C").reshape(len(track), 3)
    kernels.patch_euler(floats(track).reshape(len(angles), 4), *axes_of(order), angles)
    return angles
