"""A glTF's meshes as its skeleton's skin: those with weights, and those that are parented to joints."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.formats.gltf.accessors import read_accessor, read_integers
from takeforge_maya.formats.gltf.bind_pose import inverse_bind_matrices
from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.formats.gltf.primitives import read_primitive, surfaces_of
from takeforge_maya.formats.gltf.transforms import node_transform
from takeforge_maya.formats.gltf.tree import Tree
from takeforge_maya.formats.scale import stretch_matrices
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.model.skin import INFLUENCES, MeshBudget, SkinMesh


def read_gltf_meshes(document: GltfDocument, tree: Tree, stretches: Sequence[Floats]) -> list[SkinMesh]:
    """`stretches` are the joints' scales, as `fold_scales` leaves them."""
    skins, scales = document.root.children("skins"), stretch_matrices(stretches)
    meshes = []
    for node, name, primitive in _primitives(document, tree):
        attributes = primitive.child("attributes")
        points, triangles = read_primitive(document, primitive)
        if "skin" in document.nodes[node] and "JOINTS_0" in attributes:
            skin = skins[document.nodes[node].index("skin", skins)]
            if not (nodes := skin.indices("joints", document.nodes)) or set(nodes) - tree.joint_of_node.keys():
                skin.refuse("its joints are not those of the skeleton")
            joints = [tree.joint_of_node[each] for each in nodes]
            into = scales[joints] @ inverse_bind_matrices(document, skin)
            meshes.append(SkinMesh.of(name, points, triangles, _ties(document, attributes, len(points)), joints, into))
        elif (joint := _carrier(tree, node)) >= 0:
            into = scales[joint] @ _matrix_below(document, tree, node)
            meshes.append(SkinMesh.rigid(name, points, triangles, joint, into))
    return meshes


def _primitives(document: GltfDocument, tree: Tree) -> list[tuple[int, str, GltfEntry]]:
    """The surfaces that follow the skeleton, each with its node and that node's name. All are counted first."""
    budget, found = MeshBudget(), []
    for node, entry in enumerate(document.nodes):
        if "mesh" in entry and ("skin" in entry or _carrier(tree, node) >= 0):
            for primitive in surfaces_of(document, entry):
                vertices = _count(document, primitive.child("attributes"), "POSITION")
                corners = _count(document, primitive, "indices") if "indices" in primitive else vertices
                budget.spend(vertices, corners // 3)
                found.append((node, entry.text("name"), primitive))
    return found


def _count(document: GltfDocument, owner: GltfEntry, key: str) -> int:
    return document.accessors[owner.index(key, document.accessors)].integer("count")


def _ties(document: GltfDocument, attributes: GltfEntry, vertices: int) -> tuple[Ints, Floats]:
    def one_set(number: int) -> tuple[Ints, Floats]:
        joints, weights = (attributes.index(f"{kind}_{number}", document.accessors) for kind in ("JOINTS", "WEIGHTS"))
        return read_integers(document, joints, 4, vertices), read_accessor(document, weights, 4, vertices)

    if "JOINTS_1" not in attributes:
        return one_set(0)
    binds, weights = map(np.hstack, zip(one_set(0), one_set(1), strict=True))
    strongest = np.argsort(-weights, axis=1)[:, :INFLUENCES]
    return np.take_along_axis(binds, strongest, 1), np.take_along_axis(weights, strongest, 1)


def _carrier(tree: Tree, node: int) -> int:
    """The nearest node of the skeleton at or above this one; -1 if there is none."""
    while node >= 0 and node not in tree.joint_of_node:
        node = tree.file_parents[node]
    return tree.joint_of_node.get(node, -1)


def _matrix_below(document: GltfDocument, tree: Tree, node: int) -> Floats:
    """From a node's space to its carrier's."""
    matrix = np.eye(4)
    while node not in tree.joint_of_node:
        matrix, node = node_transform(document.nodes[node]).matrix @ matrix, tree.file_parents[node]
    return matrix
