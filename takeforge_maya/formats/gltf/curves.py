"""What a take's extra curves are in glTF: morph target weights, and empty nodes that move along X."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.draft import GltfDraft
from takeforge_maya.formats.gltf.tree import CURVE_MARK, curve_nodes
from takeforge_maya.maths.arrays import Floats


def morph_curves(document: GltfDocument) -> dict[int, list[str]]:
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


def curve_tracks(
    draft: GltfDraft, curves: Mapping[str, Floats], stored: Mapping[str, Floats] | None = None
) -> dict[tuple[int, str], Floats]:
    """The tracks that hold a take's curves, less those that are `stored` already. New curves get their nodes."""
    changed = {name for name, curve in curves.items() if not stored or not np.array_equal(stored.get(name, ()), curve)}
    tracks = {}
    for node, names in morph_curves(draft.original).items():
        if changed & set(names):
            zero = np.zeros_like(next(iter(curves.values())))
            tracks[node, "weights"] = np.column_stack([curves.get(name, zero) for name in names])
            changed -= set(names)
    carriers = {name: node for node, name in curve_nodes(draft.root).items()}
    for name in (name for name in curves if name in changed):
        if name not in carriers:
            carriers[name] = draft.add_node({"name": name, "extras": {CURVE_MARK: True}})
            draft.attach(carriers[name], -1)
        tracks[carriers[name], "translation"] = np.outer(curves[name], [1.0, 0.0, 0.0])
    return tracks
