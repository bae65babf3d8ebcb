"""Adding joints to a glTF, so that its meshes and its other clips look as they did."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from takeforge_maya.errors import TakeError
from takeforge_maya.formats.gltf.bind_pose import inverse_bind_matrices, world_matrices
from takeforge_maya.formats.gltf.clips import WIDTH_OF_PATH, key_values
from takeforge_maya.formats.gltf.draft import GltfDraft, append
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.formats.gltf.transforms import Transform, decompose, node_transform, set_node_transform
from takeforge_maya.formats.gltf.tree import TIP_MARK, Tree, channel_target
from takeforge_maya.formats.scale import NO_SCALE, unfold_scales
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.skeleton import Skeleton


def add_skeleton(draft: GltfDraft, skeleton: Skeleton) -> list[int]:
    """Put a whole skeleton in an empty file, and return each joint's node. Importers know joints only by a skin."""
    rest = _rest(skeleton, [NO_SCALE] * len(skeleton))
    nodes = [_add_joint(draft, skeleton, joint, rest[joint]) for joint in range(len(skeleton))]
    for joint, parent in enumerate(skeleton.parents):
        draft.attach(nodes[joint], nodes[parent] if parent >= 0 else -1)
    add_skins(draft, skeleton, nodes, world_matrices(skeleton.parents, rest))
    return nodes


def add_skins(draft: GltfDraft, skeleton: Skeleton, nodes: Sequence[int], bound: Floats) -> None:
    """One for each top node's joints, which were bound at these world matrices."""
    inverse_binds = np.linalg.pinv(bound)
    for joint, parent in enumerate(skeleton.parents):
        if parent < 0 and (skinned := sorted({joint, *skeleton.descendants(joint)} - skeleton.groups)):
            matrices = _add_matrices(draft, inverse_binds[skinned])
            draft.add("skins", {"inverseBindMatrices": matrices, "joints": [nodes[each] for each in skinned]})


def add_new_joints(draft: GltfDraft, tree: Tree, skeleton: Skeleton, scales: Sequence[Floats]) -> list[int]:
    """Give a node to each joint that the file lacks, and return every joint's node."""
    added = [joint for joint, old in enumerate(skeleton.source_nodes) if old < 0]
    rest = _rest(skeleton, scales)
    nodes = [
        tree.nodes[old] if old >= 0 else _add_joint(draft, skeleton, joint, rest[joint])
        for joint, old in enumerate(skeleton.source_nodes)
    ]
    for joint, parent in enumerate(skeleton.parents):
        parent_node = nodes[parent] if parent >= 0 else -1
        if joint in added:
            draft.attach(nodes[joint], parent_node)
        elif parent_node != tree.file_parents[nodes[joint]]:
            inserted = _inserted_above(draft, tree, skeleton, joint)
            _detach(draft, nodes[joint], tree.file_parents[nodes[joint]])
            draft.attach(nodes[joint], parent_node)
            between = reduce(np.matmul, [rest[above].matrix for above in reversed(inserted)])
            if not np.allclose(between, np.eye(4), rtol=0, atol=1e-9):
                _leave_in_place(draft, nodes[joint], decompose(between, np.ones(3)))
    if added:
        world = world_matrices(skeleton.parents, rest)
        for skin in draft.root.children("skins"):
            _extend_skin(draft, skin, skeleton, nodes, world)
    return nodes


def _rest(skeleton: Skeleton, scales: Sequence[Floats]) -> list[Transform]:
    rest = skeleton.rest
    rotations, translations = unfold_scales(skeleton.parents, rest.rotations[None], rest.translations[None], scales)
    return [Transform(translations[0, joint], rotations[0, joint], scale[0]) for joint, scale in enumerate(scales)]


def _add_joint(draft: GltfDraft, skeleton: Skeleton, joint: int, rest: Transform) -> int:
    name = skeleton.names[joint]
    node = draft.add_node({"name": name} if name else {})
    set_node_transform(draft.nodes[node], rest)
    if joint in skeleton.tips:
        tip = {"name": f"{name}_End", "translation": skeleton.tips[joint].tolist(), "extras": {TIP_MARK: True}}
        draft.attach(draft.add_node(tip), node)
    return node


def _inserted_above(draft: GltfDraft, tree: Tree, skeleton: Skeleton, joint: int) -> list[int]:
    """The new joints between a joint and its old parent, nearest first."""
    line = skeleton.ancestors(joint)
    olds = [skeleton.source_nodes[above] for above in line]
    count = next((index for index, old in enumerate(olds) if old >= 0), len(line))
    if [*olds, -1][count] != tree.parents[skeleton.source_nodes[joint]]:
        raise TakeError(
            f"{draft.root.file}: joint {skeleton.label(joint)} has been moved to another parent, which would break "
            "the file's other clips. Save the take in another format."
        )
    return line[:count]


def _detach(draft: GltfDraft, node: int, parent: int) -> None:
    owners, key = ([draft.nodes[parent]], "children") if parent >= 0 else (draft.root.children("scenes"), "nodes")
    for owner in owners:
        if node in owner.items(key):
            owner.values[key].remove(node)


def _leave_in_place(draft: GltfDraft, node: int, parent: Transform) -> None:
    """Take a new parent's transform out of a node's own, and out of its keys in every clip."""
    undo = quaternions.inverse(parent.rotation)
    own = node_transform(draft.nodes[node])
    moved = quaternions.rotate(undo, own.translation - parent.translation)
    turned = quaternions.multiply(undo, own.rotation)
    set_node_transform(draft.nodes[node], replace(own, translation=moved, rotation=turned))
    document = draft.original
    for clip in draft.root.children("animations"):
        samplers = clip.children("samplers")
        for channel in clip.children("channels"):
            target, path = channel_target(document, channel)
            if target != node or path not in ("translation", "rotation"):
                continue
            sampler = samplers[channel.index("sampler", samplers)]
            keys = key_values(document, sampler, path, WIDTH_OF_PATH[path])
            if path == "translation":
                keys[:, keys.shape[1] // 2] -= parent.translation  # tangents only turn
            keys = (quaternions.rotate if path == "translation" else quaternions.multiply)(undo, keys)
            output = draft.add_accessor(keys.reshape(-1, keys.shape[2]))
            channel.values["sampler"] = append(clip, "samplers", sampler.values | {"output": output})


def _extend_skin(draft: GltfDraft, skin: GltfEntry, skeleton: Skeleton, nodes: list[int], world: Floats) -> None:
    """New joints go at the end of a skin's list, so that the indices in its meshes keep their meaning."""
    matrices = list(inverse_bind_matrices(draft.original, skin))
    row_of_node = {node: row for row, node in enumerate(skin.indices("joints", draft.nodes))}
    count = len(matrices)
    for joint in (joint for joint, old in enumerate(skeleton.source_nodes) if old < 0 and joint not in skeleton.groups):
        below = skeleton.descendants(joint)
        bound = [near for near in (*below, *skeleton.ancestors(joint)) if nodes[near] in row_of_node]
        if bound:
            matrices.append(np.linalg.pinv(world[joint]) @ world[bound[0]] @ matrices[row_of_node[nodes[bound[0]]]])
            append(skin, "joints", nodes[joint])
            if skin.values.get("skeleton") in [nodes[each] for each in below]:
                skin.values["skeleton"] = nodes[joint]
    if len(matrices) > count:
        skin.values["inverseBindMatrices"] = _add_matrices(draft, np.array(matrices))


def _add_matrices(draft: GltfDraft, matrices: Floats) -> int:
    columns = matrices.swapaxes(1, 2).copy()
    columns[:, :, 3] = [0, 0, 0, 1]  # exactly, as validators require
    return draft.add_accessor(columns.reshape(-1, 16))
