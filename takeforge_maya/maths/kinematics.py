"""Forward kinematics on bare arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from takeforge_maya.maths.arrays import Floats, floats, indices
from takeforge_maya.maths.core import kernels

_BLOCK_FRAMES = 16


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
    wanted = np.arange(count, dtype=np.intc) if joints is None else indices(joints)
    needed = wanted if joints is None else indices(with_ancestors(parents, joints))
    positions, turns = _tracks(len(wanted), frames)
    kernels.forward_kinematics(
        indices(parents),
        needed,
        wanted,
        floats(rotations),
        floats(translations),
        np.empty((count, _BLOCK_FRAMES, 7)),
        positions,
        turns,
    )
    return positions.swapaxes(0, 1), turns.swapaxes(0, 1)


def _tracks(joints: int, frames: int) -> tuple[Floats, Floats]:
    """One block for both: fresh memory costs more than the kinematics, and NumPy gives large blocks huge pages."""
    block, count = np.empty(joints * frames * 7), joints * frames
    return block[: count * 3].reshape(joints, frames, 3), block[count * 3 :].reshape(joints, frames, 4)
