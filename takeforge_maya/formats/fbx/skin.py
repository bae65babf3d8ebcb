"""An FBX file's meshes as its skeleton's skin: those with weights, and those that are parented to joints."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.formats.fbx.bind_pose import stored_matrix
from takeforge_maya.formats.fbx.hierarchy import Hierarchy, parent_link
from takeforge_maya.formats.fbx.records import naming
from takeforge_maya.formats.fbx.scene import Element, FbxScene
from takeforge_maya.formats.fbx.transforms import Transforms
from takeforge_maya.formats.scale import stretch_matrices
from takeforge_maya.maths import euler, kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.model.skin import MeshBudget, SkinMesh, strongest_ties


def read_fbx_meshes(scene: FbxScene, hierarchy: Hierarchy, stretches: Sequence[Floats], origin: str) -> list[SkinMesh]:
    """`stretches` are the joints' scales, as `fold_scales` leaves them."""
    scales, budget, meshes = stretch_matrices(stretches), MeshBudget(), []
    with naming(origin):
        for model in scene.all("Model", "Mesh"):
            for geometry, _ in scene.children(model.id, "Geometry")[:1]:
                clusters, line = _clusters(scene, hierarchy, geometry), _line_to_skeleton(scene, hierarchy, model)
                if not (clusters or line) or not geometry.record.rows("PolygonVertexIndex"):
                    continue
                points, triangles = _surface(geometry, budget)
                if clusters:
                    joints = [joint for joint, _ in clusters]
                    to_bones = np.array([stored_matrix(cluster.record, "Transform") for _, cluster in clusters])
                    ties = strongest_ties(len(points), (_painted(cluster) for _, cluster in clusters))
                    into = scales[joints] @ to_bones @ _geometric_matrix(model)
                    meshes.append(SkinMesh.of(model.name, points, triangles, ties, joints, into))
                else:
                    joint = hierarchy.index[line[0].id]
                    into = scales[joint] @ _matrix_along(line) @ _geometric_matrix(model)
                    meshes.append(SkinMesh.rigid(model.name, points, triangles, joint, into))
    return meshes


def _clusters(scene: FbxScene, hierarchy: Hierarchy, geometry: Element) -> list[tuple[int, Element]]:
    """Each joint that has weights on a geometry, with the cluster that holds them."""
    return [
        (hierarchy.index[bone.id], cluster)
        for skin, _ in scene.children(geometry.id, "Deformer")
        for cluster, _ in scene.children(skin.id, "Deformer")
        for bone, _ in scene.children(cluster.id, "Model")[:1]
        if bone.id in hierarchy.index and cluster.record.rows("Indexes")
    ]


def _painted(cluster: Element) -> tuple[Ints, Floats]:
    return cluster.record.array("Indexes").numbers(np.int64), cluster.record.array("Weights").numbers(np.float64)


def _surface(geometry: Element, budget: MeshBudget) -> tuple[Floats, Ints]:
    """Points, and each polygon as a fan of triangles. A polygon's last corner is stored as its complement."""
    vertices, polygons = geometry.record.array("Vertices"), geometry.record.array("PolygonVertexIndex")
    budget.spend(vertices.count // 3, polygons.count // 3)
    stored = polygons.numbers(np.int64)
    is_last = stored < 0
    corners, is_first = np.where(is_last, ~stored, stored), np.append(True, is_last[:-1])
    firsts = np.maximum.accumulate(np.arange(len(stored)) * is_first)
    middles = np.flatnonzero(~(is_first | is_last)[:-1])
    triangles = np.column_stack([corners[firsts[middles]], corners[middles], corners[middles + 1]])
    return vertices.numbers(np.float64)[: vertices.count // 3 * 3].reshape(-1, 3), triangles


def _line_to_skeleton(scene: FbxScene, hierarchy: Hierarchy, model: Element) -> list[Element]:
    """From the nearest node of the skeleton down to a model; empty if none is above it."""
    line = [model]
    while line[0].id not in hierarchy.index:
        link = parent_link(scene, line[0])
        if link is None or link.parent not in scene.elements:
            return []
        line.insert(0, scene.elements[link.parent])
    return line


def _matrix_along(line: list[Element]) -> Floats:
    """From the last model's space to the first's."""
    parents = range(-1, len(line) - 1)
    transforms = Transforms.of(line, parents)
    posed = transforms.posed(transforms.defaults)
    positions, rotations = kinematics.forward(parents, posed.rotations, posed.translations)
    worlds = kinematics.matrices(positions[0], rotations[0]) @ stretch_matrices(posed.stretches)
    return np.linalg.pinv(worlds[0]) @ worlds[-1]


def _geometric_matrix(model: Element) -> Floats:
    """What moves a model's geometry but not its children."""
    rotation = euler.to_quaternions(np.radians([model.vector("GeometricRotation")]), "xyz")[0]
    matrix = np.eye(4)
    matrix[:3, :3] = quaternions.to_matrix(rotation) * model.vector("GeometricScaling", 1.0)
    matrix[:3, 3] = model.vector("GeometricTranslation")
    return matrix
