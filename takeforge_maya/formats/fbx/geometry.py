"""The points and polygons of an FBX mesh, for a skin and for a ground alike."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.formats.fbx.records import FbxError, past_limit
from takeforge_maya.formats.fbx.scene import Element
from takeforge_maya.formats.fbx.transforms import Transforms
from takeforge_maya.formats.scale import stretch_matrices
from takeforge_maya.maths import euler, kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maths.triangles import MAX_POLYGON_CORNERS, triangulate


def read_surface(geometry: Element) -> tuple[Floats, Ints]:
    """Points and triangles. A polygon's last corner is stored as its complement."""
    vertices, stored = geometry.record.array("Vertices"), geometry.record.array("PolygonVertexIndex").numbers(np.int64)
    points = vertices.numbers(np.float64)[: vertices.count // 3 * 3].reshape(-1, 3)
    corners, sizes = np.where(stored < 0, ~stored, stored), np.diff(np.flatnonzero(stored < 0), prepend=-1)
    if corners.max(initial=-1) >= len(points):
        raise FbxError(f"a face of {geometry.record.place} uses a vertex that is not there")
    if sizes.max(initial=0) > MAX_POLYGON_CORNERS:
        raise past_limit("corners on one face", MAX_POLYGON_CORNERS)
    return points, triangulate(points, corners, sizes)


def default_worlds(models: Sequence[Element], parents: Sequence[int]) -> Floats:
    """(models, 4, 4): where they stand without any animation."""
    transforms = Transforms.of(models, parents)
    posed = transforms.posed(transforms.defaults)
    positions, rotations = kinematics.forward(parents, posed.rotations, posed.translations)
    return kinematics.matrices(positions[0], rotations[0]) @ stretch_matrices(posed.stretches)


def geometric_matrix(model: Element) -> Floats:
    """What moves a model's geometry but not its children."""
    rotation = euler.to_quaternions(np.radians([model.vector("GeometricRotation")]), "xyz")[0]
    matrix = np.eye(4)
    matrix[:3, :3] = quaternions.to_matrix(rotation) * model.vector("GeometricScaling", 1.0)
    matrix[:3, 3] = model.vector("GeometricTranslation")
    return matrix
