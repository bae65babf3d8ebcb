"""Which joints differ between two sets of poses, so that writers touch nothing else."""

from __future__ import annotations

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, floats
from takeforge_maya.maths.core import kernels


def turned_joints(before: Floats, after: Floats) -> Bools:
    """(joints,): whose rotation differs, beyond rounding, in any frame. `before` may be a single pose."""
    turned = np.zeros(after.shape[1], dtype=np.uint8)
    kernels.mark_turned(_comparable(before, after, 4), floats(after), turned)
    return turned.view(bool)


def moved_axes(before: Floats, after: Floats) -> Bools:
    """(joints, 3): which translation axes differ, beyond rounding, in any frame. `before` may be a single pose."""
    moved = np.zeros((after.shape[1], 3), dtype=np.uint8)
    kernels.mark_moved(_comparable(before, after, 3), floats(after), moved)
    return moved.view(bool)


def _comparable(before: Floats, after: Floats, width: int) -> Floats:
    if before.shape not in (after.shape, after.shape[1:]) or after.shape[2:] != (width,):
        raise ValueError(f"cannot compare poses of shapes {before.shape} and {after.shape}")
    return floats(before).reshape(-1, *after.shape[1:])


def moving_joints(rotations: Floats, translations: Floats) -> list[int]:
    """The joints that turn or move at all during a take."""
    moving = turned_joints(rotations[0], rotations) | moved_axes(translations[0], translations).any(axis=1)
    return np.flatnonzero(moving).tolist()
