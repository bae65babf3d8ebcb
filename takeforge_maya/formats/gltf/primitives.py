"""The triangles of a glTF mesh, for a skin and for a ground alike."""

from __future__ import annotations

import numpy as np

from takeforge_maya.formats.gltf.accessors import read_accessor, read_integers
from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.maths.arrays import Floats, Ints

_TRIANGLES, _FAN = 4, 6  # a primitive's modes. Strips lie between them, and points and lines below


def surfaces_of(document: GltfDocument, node: GltfEntry) -> list[GltfEntry]:
    """The primitives of a node's mesh, but for points and lines."""
    meshes = document.meshes
    primitives = meshes[node.index("mesh", meshes)].children("primitives")
    return [primitive for primitive in primitives if primitive.integer("mode", _TRIANGLES) >= _TRIANGLES]


def read_primitive(document: GltfDocument, primitive: GltfEntry) -> tuple[Floats, Ints]:
    """Points and triangles."""
    if packing := [name for name in primitive.child("extensions").values if "compression" in name]:
        primitive.refuse(f"the mesh is compressed with {packing[0]}", "Unpack it with 'gltf-transform copy'.")
    points = read_accessor(document, primitive.child("attributes").index("POSITION", document.accessors), 3)
    corners: Ints = np.arange(len(points))
    if "indices" in primitive:
        corners = read_integers(document, primitive.index("indices", document.accessors), 1)[:, 0]
    mode = primitive.integer("mode", _TRIANGLES)
    if mode == _TRIANGLES:
        return points, corners[: len(corners) // 3 * 3].reshape(-1, 3)
    firsts = np.full_like(corners[:-2], corners[0]) if mode == _FAN else corners[:-2]
    return points, np.column_stack([firsts, corners[1:-1], corners[2:]])
