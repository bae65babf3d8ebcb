"""Forward kinematics on bare arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, Ints, empty, floats, indices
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
    if rotations.shape != (frames, count, 4) or translations.shape != (frames, count, 3):
        raise ValueError(f"shapes {rotations.shape} and {translations.shape} do not fit {count} joints")
    wanted = tuple(range(count) if joints is None else joints)
    distinct = tuple(dict.fromkeys(wanted))
    positions, turns = empty_poses(len(distinct), frames)
    scratch = np.empty((count, 7, min(frames, _BLOCK_FRAMES)))
    route = _route(tuple(parents), distinct)
    kernels.forward_kinematics(*route, floats(rotations), floats(translations), scratch, positions, turns)
    if len(distinct) < len(wanted):
        rows = route.slots[list(wanted)]
        positions, turns = positions[rows], turns[rows]
    return positions.swapaxes(0, 1), turns.swapaxes(0, 1)


class _Route(NamedTuple):
    parents: Ints
    needed: Ints  # the joints to evaluate, in order
    slots: Ints  # by joint, its place in the result, or -1


@lru_cache(maxsize=64)
def _route(parents: tuple[int, ...], joints: tuple[int, ...]) -> _Route:
    if joints and not 0 <= min(joints) <= max(joints) < len(parents):
        raise IndexError(f"joints {joints} are not all among {len(parents)}")
    slots = np.full(len(parents), -1, dtype=np.intc)
    slots[list(joints)] = range(len(joints))
    return _Route(indices(parents), indices(with_ancestors(parents, joints)), slots)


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
