"""What a take's extra curves are in glTF: morph target weights, and empty nodes that move along X."""

from __future__ import annotations

from takeforge_maya.formats.gltf.document import Document
from takeforge_maya.formats.gltf.tree import CURVE_MARK


def curve_nodes(document: Document) -> dict[int, str]:
    """The name of the curve that each marked node carries."""
    return {index: node.text("name") for index, node in enumerate(document.nodes) if node.extra(CURVE_MARK)}


def morph_curves(document: Document) -> dict[int, list[str]]:
    """For each node with morph targets, the names of their curves: "Face.smile"."""
    meshes = document.root.children("meshes")
    curves: dict[int, list[str]] = {}
    taken = {""}
    for index, node in enumerate(document.nodes):
        mesh = meshes[node.index("mesh", meshes)] if "mesh" in node else None
        primitives = mesh.children("primitives") if mesh else []
        if mesh and primitives and (count := len(primitives[0].items("targets"))):
            targets = mesh.extra("targetNames")
            if not isinstance(targets, list) or not count == len(targets) == len(set(map(str, targets))):
                targets = list(range(count))
            owner = node.text("name") if node.text("name") not in taken else f"#{index}"
            taken.add(owner)
            curves[index] = [f"{owner}.{target}" for target in targets]
    return curves
