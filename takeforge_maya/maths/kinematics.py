"""Forward kinematics on bare arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, empty, floats, indices
from takeforge_maya.maths.core import kernels

_BLOCK_FRAMES = 32


def with_ancestors(parents: Sequence[int], joints: Iterable[int]) -> list[int]:
    """The joints and all above them, parents first."""
    found: set[int] = set()
    for joint in joints:
        while joint >= 0 and joint not in found:
            found.add(joint)
            joint = parents[joint]
    return sorted(found)


def forward(
    parents: Sequence[int], rotations: Floats, translations: Floats, joints: Sequence[int] | None = None
) -> tuple[Floats, Floats]:
    """World positions (frames, n, 3) and rotations (frames, n, 4) of the given joints, or of all.

    Parents come before their children; a top joint's is -1. Only the joints' ancestors are evaluated.
    In memory each joint's track is contiguous, so `positions[:, i]` goes to a kernel without a copy.
    """
    frames, count = len(rotations), len(parents)
    joints = None if joints is None else list(joints)
    if rotations.shape != (frames, count, 4) or translations.shape != (frames, count, 3):
        raise ValueError(f"shapes {rotations.shape} and {translations.shape} do not fit {count} joints")
    if joints and not 0 <= min(joints) <= max(joints) < count:
        raise IndexError(f"joints {joints} are not all among {count}")
    if joints is None:
        kept = count
        slots = needed = indices(np.arange(count))
    elif len(set(joints)) < len(joints):
        distinct = sorted(set(joints))
        rows = np.searchsorted(distinct, joints)
        positions, turns = (each.swapaxes(0, 1)[rows] for each in forward(parents, rotations, translations, distinct))
        return positions.swapaxes(0, 1), turns.swapaxes(0, 1)
    else:
        kept, needed, slots = len(joints), indices(with_ancestors(parents, joints)), np.full(count, -1, dtype=np.intc)
        slots[joints] = range(kept)
    positions, turns = empty_poses(kept, frames)
    kernels.forward_kinematics(
        indices(parents),
        needed,
        slots,
        floats(rotations),
        floats(translations),
        np.empty((count, 7, min(frames, _BLOCK_FRAMES))),
        positions,
        turns,
    )
    return positions.swapaxes(0, 1), turns.swapaxes(0, 1)


def matrices(positions: Floats, rotations: Floats) -> Floats:
    """(..., 4, 4) rigid transforms, for column vectors."""
    result = np.zeros((*positions.shape[:-1], 4, 4))
    result[..., :3, :3], result[..., :3, 3], result[..., 3, 3] = quaternions.to_matrix(rotations), positions, 1.0
    return result


def empty_poses(rows: int, columns: int) -> tuple[Floats, Floats]:
    """Room for (rows, columns, 3) vectors and (rows, columns, 4) rotations, in one block."""
    count = rows * columns
    block = empty(count * 7)
    return block[: count * 3].reshape(rows, columns, 3), block[count * 3 :].reshape(rows, columns, 4)
