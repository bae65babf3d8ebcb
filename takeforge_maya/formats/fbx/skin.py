"""An FBX file's meshes as its skeleton's skin: those with weights, and those that are parented to joints."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.formats.fbx.bind_pose import stored_matrix
from takeforge_maya.formats.fbx.geometry import default_worlds, geometric_matrix, read_surface
from takeforge_maya.formats.fbx.hierarchy import Hierarchy, parent_link
from takeforge_maya.formats.fbx.records import naming
from takeforge_maya.formats.fbx.scene import Element, FbxScene
from takeforge_maya.formats.scale import stretch_matrices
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
                budget.spend(*(geometry.record.array(name).count // 3 for name in ("Vertices", "PolygonVertexIndex")))
                points, triangles = read_surface(geometry)
                if clusters:
                    joints = [joint for joint, _ in clusters]
                    to_bones = np.array([stored_matrix(cluster.record, "Transform") for _, cluster in clusters])
                    ties = strongest_ties(len(points), (_painted(cluster) for _, cluster in clusters))
                    into = scales[joints] @ to_bones @ geometric_matrix(model)
                    meshes.append(SkinMesh.of(model.name, points, triangles, ties, joints, into))
                else:
                    joint = hierarchy.index[line[0].id]
                    into = scales[joint] @ _matrix_along(line) @ geometric_matrix(model)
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
    worlds = default_worlds(line, range(-1, len(line) - 1))
    return np.linalg.pinv(worlds[0]) @ worlds[-1]
