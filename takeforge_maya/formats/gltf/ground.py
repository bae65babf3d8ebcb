"""A glTF file's meshes as a ground, where their nodes stand without any animation."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from takeforge_maya.formats.gltf.document import GltfDocument, read_document
from takeforge_maya.formats.gltf.primitives import read_primitive, surfaces_of
from takeforge_maya.formats.gltf.reader import GLTF_SPACE
from takeforge_maya.formats.gltf.transforms import node_matrix
from takeforge_maya.formats.gltf.tree import all_nodes
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.model.mesh import Mesh


def read_gltf_ground(path: Path) -> Mesh:
    with np.errstate(all="ignore"):  # a place that overflows is refused where it ends up
        return Mesh.joined(_pieces(read_document(path)), str(path), GLTF_SPACE)


def _pieces(document: GltfDocument) -> Iterator[tuple[Floats, Ints, Floats]]:
    """Those of the scene that the file shows. A skinned mesh is a character, and no ground."""
    order, parents = all_nodes(document)
    scenes = document.root.children("scenes")
    shown = scenes[document.root.index("scene", scenes) if "scene" in document.root else 0] if scenes else None
    tops = set(shown.indices("nodes", document.nodes) if shown else order)
    worlds = {-1: np.eye(4)}
    for index in (index for index in order if parents[index] in worlds and (parents[index] >= 0 or index in tops)):
        node = document.nodes[index]
        worlds[index] = worlds[parents[index]] @ node_matrix(node)
        if "EXT_mesh_gpu_instancing" in node.child("extensions"):
            node.refuse("its mesh is repeated by EXT_mesh_gpu_instancing", "Export it without GPU instances.")
        for primitive in surfaces_of(document, node) if "mesh" in node and "skin" not in node else ():
            yield *read_primitive(document, primitive), worlds[index]
