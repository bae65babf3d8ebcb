"""The rest pose: where the skin was bound, as far as the file says."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from takeforge_maya.formats.fbx.hierarchy import Hierarchy
from takeforge_maya.formats.fbx.records import MAX_MAGNITUDE, FbxError, Record
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, floats
from takeforge_maya.model.skeleton import Pose

_FLAT = 1e-30  # a matrix with a determinant this small places nothing


def bind_matrices(scene: FbxScene, hierarchy: Hierarchy) -> dict[int, Floats]:
    """World matrices by node. Where a mesh was bound in a pose of its own, its own joints follow their parents."""
    bound: dict[int, Floats] = {}
    index, parents = hierarchy.index, hierarchy.parents
    for array, records in _bindings(scene):
        holders = {index[id]: record for id, record in records.items() if id in index}
        new = holders.keys() - bound.keys()
        wanted = sorted(new | (holders.keys() & {parents[node] for node in new}))
        shifts: dict[int, Floats] = {}  # from this binding's world to that of the first
        for node in wanted:
            matrix = stored_matrix(holders[node], array)
            if not abs(np.linalg.det(matrix[:3, :3])) > _FLAT:
                continue
            if node in bound:
                shifts[node] = bound[node] @ np.linalg.pinv(matrix)
            elif parents[node] in shifts:
                shifts[node] = shifts[parents[node]]
                bound[node] = shifts[node] @ matrix
            else:
                bound[node] = matrix
    return bound


def _bindings(scene: FbxScene) -> Iterator[tuple[str, dict[int, Record]]]:
    """Each skin, largest first, and then each bind pose: the name of its matrices, and their records by model id."""
    skins = [
        {
            bone.id: cluster.record
            for cluster, _ in scene.children(skin.id, "Deformer")
            for bone, _ in scene.children(cluster.id, "Model")
            if cluster.record.rows("TransformLink")
        }
        for skin in scene.all("Deformer", "Skin")
    ]
    yield from (("TransformLink", skin) for skin in sorted(skins, key=len, reverse=True))
    yield from (("Matrix", entries_of(pose.record)) for pose in scene.all("Pose", "BindPose"))


def entries_of(pose: Record) -> dict[int, Record]:
    """A pose's PoseNode records, by model id."""
    return {node.integer(): entry for entry in pose.all("PoseNode") for node in entry.all("Node")}


def bound_pose(parents: Sequence[int], default: Pose, stretches: Floats, matrices: Mapping[int, Floats]) -> Pose:
    """The pose that puts nodes at their world matrices. The others keep their default place under their parents.

    `stretches` are (nodes, 3, 3), as the take has them. A rig that was scaled after binding rests at its present size.
    """
    nodes = list(matrices)
    bound = floats(list(matrices.values()))
    unstretched = bound[:, :3, :3] @ np.linalg.pinv(stretches[nodes])
    left, sizes, right = np.linalg.svd(unstretched)
    left *= np.sign(np.linalg.det(left @ right))[:, None, None]
    bound_turns = quaternions.from_matrix(left @ right)
    bound_positions = bound[:, :3, 3] / (float(np.median(sizes)) or 1.0)
    # The last row stands for the world, above the top nodes.
    positions, turns = np.zeros((len(parents) + 1, 3)), quaternions.identity(len(parents) + 1)
    positions[nodes], turns[nodes] = bound_positions, bound_turns
    for node in kinematics.with_ancestors(parents, nodes):
        if node not in matrices:
            parent = parents[node]
            positions[node] = positions[parent] + quaternions.rotate(turns[parent], default.translations[node])
            turns[node] = quaternions.multiply(turns[parent], default.rotations[node])
    above = [parents[node] for node in nodes]
    rotations, translations = default.rotations.copy(), default.translations.copy()
    rotations[nodes] = quaternions.multiply(quaternions.inverse(turns[above]), bound_turns)
    translations[nodes] = quaternions.rotate(quaternions.inverse(turns[above]), bound_positions - positions[above])
    return Pose(rotations, translations)


def stored_matrix(record: Record, name: str) -> Floats:
    """For column vectors."""
    packed = record.array(name)
    if packed.count != 16 or not np.abs(numbers := packed.numbers(np.float64)).max() <= MAX_MAGNITUDE:
        raise FbxError(f"the {name} of {record.place} is not a usable matrix")
    return numbers.reshape(4, 4).T
