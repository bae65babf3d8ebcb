"""Between a scene's world matrices and the engine's poses."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, length, unit
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import to_file_space

LEVER_CM = 50.0  # a turn counts as the distance that it moves a point this far away


def rotations_of(matrices: Floats) -> Floats:
    """Quaternions, without the matrices' scale or mirroring."""
    axes = unit(matrices[..., :3, :3])
    handedness = np.where(np.linalg.det(axes) < 0, -1.0, 1.0)
    return quaternions.from_matrix((axes * handedness[..., None, None]).swapaxes(-1, -2))


def positions_of(matrices: Floats) -> Floats:
    return matrices[..., 3, :3]


def compose(positions: Floats, rotations: Floats) -> Floats:
    matrices = np.zeros((*positions.shape[:-1], 4, 4))
    matrices[..., :3, :3] = quaternions.to_matrix(rotations).swapaxes(-1, -2)
    matrices[..., 3, :3] = positions
    matrices[..., 3, 3] = 1.0
    return matrices


def rigid(matrices: Floats) -> Floats:
    """The same places and orientations, without scale."""
    return compose(positions_of(matrices), rotations_of(matrices))


def worlds_of(take: Take) -> Floats:
    """(frames, joints, 4, 4): an engine-space take, in its scene's space."""
    return compose(*to_file_space(take).world())


def local_poses(worlds: Floats, parents: Sequence[int]) -> tuple[Floats, Floats]:
    """Local rotations and translations from (..., joints, 4, 4) world matrices. Scale folds into the translations."""
    origin = np.broadcast_to(np.eye(4), (*worlds.shape[:-3], 1, 4, 4))
    with_origin = np.concatenate([worlds, origin], axis=-3)  # so that parent -1 is the world
    positions, rotations = positions_of(with_origin), rotations_of(with_origin)
    above = list(parents)
    undo = quaternions.inverse(rotations[..., above, :])
    offsets = positions[..., :-1, :] - positions[..., above, :]
    return quaternions.multiply(undo, rotations[..., :-1, :]), quaternions.rotate(undo, offsets)


def turns_between(start: Floats, stop: Floats) -> Floats:
    """The rotation vectors, in the world, that take one transform's axes to another's."""
    return quaternions.to_rotvec(quaternions.multiply(rotations_of(stop), quaternions.inverse(rotations_of(start))))


def distances(one: Floats, other: Floats, lever_cm: float = LEVER_CM) -> Floats:
    """How far apart two transforms are, in cm: in place or in orientation, whichever is further."""
    turns = quaternions.angle_between(rotations_of(one), rotations_of(other))
    return np.maximum(length(positions_of(one) - positions_of(other)), turns * lever_cm)
