"""A node's transform, as translation, rotation and scale or as a matrix."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, length

_IDENTITY_MATRIX = np.eye(4).ravel().tolist()


@dataclass(frozen=True, eq=False)
class Transform:
    translation: Floats
    rotation: Floats
    scale: Floats

    @property
    def matrix(self) -> Floats:
        """(4, 4), for column vectors."""
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = quaternions.to_matrix(self.rotation) * self.scale, self.translation
        return matrix


def node_transform(node: GltfEntry) -> Transform:
    if _has_matrix(node):
        matrix = node_matrix(node)
        return decompose(matrix, np.full(3, -1.0 if np.linalg.det(matrix[:3, :3]) < 0 else 1.0))
    return Transform(
        node.numbers("translation", [0, 0, 0]),
        unit_rotations(node.numbers("rotation", [0, 0, 0, 1])),
        node.numbers("scale", [1, 1, 1]),
    )


def node_matrix(node: GltfEntry) -> Floats:
    """(4, 4), for column vectors."""
    return (
        node.numbers("matrix", _IDENTITY_MATRIX).reshape(4, 4).T if _has_matrix(node) else node_transform(node).matrix
    )


def _has_matrix(node: GltfEntry) -> bool:
    return "matrix" in node and not any(key in node for key in ("translation", "rotation", "scale"))


def set_node_transform(node: GltfEntry, transform: Transform) -> None:
    """Give a node its transform in three parts, which is the only form that can be animated."""
    node.values.pop("matrix", None)
    rotation = np.clip(transform.rotation, -1.0, 1.0)  # validators refuse a rounding error past 1
    for key, value, neutral in (
        ("translation", transform.translation, 0.0),
        ("rotation", rotation, quaternions.IDENTITY),
        ("scale", transform.scale, 1.0),
    ):
        if key in node or np.any(value != neutral):
            node.values[key] = value.tolist()


def decompose(matrix: Floats, signs: Floats) -> Transform:
    """A matrix does not tell which of its axes are mirrored, so the signs of the scale are given."""
    scale = length(matrix[:3, :3].T) * signs
    rotation = quaternions.from_matrix(matrix[:3, :3] / scale) if scale.all() else quaternions.IDENTITY
    return Transform(matrix[:3, 3].copy(), rotation, scale)


def unit_rotations(values: Floats) -> Floats:
    """Stored quaternions at length 1. All zeros, which some exporters write, is no rotation."""
    sizes = length(values)[..., None]
    return np.where(sizes > 1e-9, values / np.maximum(sizes, 1e-9), quaternions.IDENTITY)
