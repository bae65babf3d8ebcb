"""Taking the character, or the data of old clips, out of a glTF. The skeleton stays exactly as engines know it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from takeforge_maya.formats.gltf.accessors import FLOAT
from takeforge_maya.formats.gltf.bind_pose import rest_transforms, world_matrices
from takeforge_maya.formats.gltf.document import GltfDocument, is_embedded
from takeforge_maya.formats.gltf.draft import GltfDraft, blank_draft
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.formats.gltf.joints import add_skins
from takeforge_maya.formats.gltf.reader import GltfSource
from takeforge_maya.formats.gltf.tree import TIP_MARK

_NODE_KEYS = ("name", "matrix", "translation", "rotation", "scale", "extras")
_ALIGNMENT = 4


def skeleton_alone(source: GltfSource) -> GltfSource:
    """As if the take had come from a file with only the skeleton's nodes, a skin with its bind pose, and no clip."""
    document, tree = source.document, source.tree
    draft = blank_draft(document.path)
    if "copyright" in (asset := document.root.child("asset")):
        draft.root.values["asset"]["copyright"] = asset.values["copyright"]
    tips = [
        node
        for node, parent in enumerate(tree.file_parents)
        if parent in tree.joint_of_node and document.nodes[node].extra(TIP_MARK)
    ]
    parents = [*tree.parents, *(tree.joint_of_node[tree.file_parents[tip]] for tip in tips)]
    for node, parent in zip((*tree.nodes, *tips), parents, strict=True):
        values = document.nodes[node].values
        draft.attach(draft.add_node({key: values[key] for key in _NODE_KEYS if key in values}), parent)
    nodes = range(len(tree.nodes))
    add_skins(draft, source.read.skeleton, nodes, world_matrices(tree.parents, rest_transforms(document, tree)[0]))
    tree = replace(tree, nodes=tuple(nodes), humanoid={}, file_parents=tuple(parents))
    return replace(source, document=draft.finished(), tree=tree, clip=None)


def finished_without_old_keys(draft: GltfDraft) -> GltfDocument:
    """Give up the bytes of the keys that no clip plays any more.

    Their accessors and views stay, emptied, since an extension may count on the places of those after them.
    """
    document = draft.finished()
    root = document.root
    if any("meshopt" in str(name) for name in root.items("extensionsUsed")):
        return document
    dead = _key_accessors(draft.original.root) - _key_accessors(root)
    views_of = [_views_of(accessor) for accessor in document.accessors]
    unused = {view for index in dead for view in views_of[index]}
    unused -= {view for index, views in enumerate(views_of) if index not in dead for view in views}
    for index in dead:
        root.values["accessors"][index] = {"componentType": FLOAT, "count": 1, "type": "SCALAR"}
    buffers = list(document.buffers)
    for index, entry in enumerate(root.children("buffers")):
        views = {place: view for place, view in enumerate(document.views) if view.integer("buffer") == index}
        data = buffers[index]
        if data and unused & views.keys() and ("uri" not in entry or is_embedded(entry.text("uri"))):
            packed = bytearray(_ALIGNMENT)  # which the emptied views point to
            for place, view in views.items():
                if place in unused:
                    root.values["bufferViews"][place] = {"buffer": index, "byteLength": _ALIGNMENT}
                else:
                    start = view.integer("byteOffset", 0)
                    packed += bytes((start - len(packed)) % _ALIGNMENT)
                    view.values["byteOffset"] = len(packed)
                    packed += data[start : start + view.integer("byteLength")]
            entry.values.pop("uri", None)
            entry.values["byteLength"], buffers[index] = len(packed), bytes(packed)
    return replace(document, buffers=tuple(buffers))


def _key_accessors(root: GltfEntry) -> set[int]:
    accessors = root.items("accessors")
    samplers = (sampler for clip in root.children("animations") for sampler in clip.children("samplers"))
    return {sampler.index(key, accessors) for sampler in samplers for key in ("input", "output")}


def _views_of(accessor: GltfEntry) -> list[Any]:
    users = (accessor, accessor.child("sparse", "indices"), accessor.child("sparse", "values"))
    return [user.integer("bufferView") for user in users if "bufferView" in user]
