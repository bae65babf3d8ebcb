"""The rest pose, from the skins' inverse bind matrices. The nodes themselves are often left in a frame of a clip."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.formats.gltf.accessors import is_compressed, read_accessor
from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.formats.gltf.transforms import Transform, decompose, node_transform
from takeforge_maya.formats.gltf.tree import Tree
from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.model.note import Note

_SAME_SIZE = 1.25  # a bind pose within this factor of the nodes' size is the same character
_SAME_POSE = 1e-4  # of the character's size
_WORST_CONDITION = 1e8


def rest_transforms(document: GltfDocument, tree: Tree) -> tuple[Sequence[Transform], bool]:
    """Each joint's local transform at rest, and whether a mesh was bound in that pose."""
    # A VRM's nodes hold its T-pose, whatever pose the mesh was bound in.
    bound = {} if tree.humanoid else _bound_matrices(document, tree)
    if not bound:
        return tree.defaults, False
    rest, world = list(tree.defaults), {-1: np.eye(4)}
    for joint, parent in enumerate(tree.parents):
        world[joint] = world[parent] @ rest[joint].matrix
        if joint in bound and _is_invertible(world[parent]):
            local = np.linalg.solve(world[parent], bound[joint])
            signs = np.where(rest[joint].scale < 0, -1.0, 1.0)
            if np.linalg.det(local[:3, :3]) * signs.prod() > 0:  # else it was mirrored after binding
                rest[joint], world[joint] = decompose(local, signs), bound[joint]
    return rest, any("mesh" in node and "skin" in node for node in document.root.children("nodes"))


def rest_notes(document: GltfDocument, tree: Tree) -> tuple[Note, ...]:
    """A note if the nodes' own pose stands in for a bind pose that cannot be read."""
    if tree.humanoid or not any(_is_packed(document, skin) for skin in document.root.children("skins")):
        return ()
    message = (
        f"The bind matrices of {document.path.name} are compressed, so the pose of its nodes stands in for the bind "
        "pose. If the nodes were left in another pose, unpack the file with 'gltf-transform copy'."
    )
    return (Note("node-pose", message),)


def _is_packed(document: GltfDocument, skin: GltfEntry) -> bool:
    key = "inverseBindMatrices"
    return key in skin and is_compressed(document, skin.index(key, document.accessors))


def inverse_bind_matrices(document: GltfDocument, skin: GltfEntry) -> Floats:
    """(joints, 4, 4), for column vectors."""
    count = len(skin.items("joints"))
    if "inverseBindMatrices" not in skin:
        return np.tile(np.eye(4), (count, 1, 1))
    stored = read_accessor(document, skin.index("inverseBindMatrices", document.accessors), 16)
    if len(stored) < count:
        skin.refuse(f"it has {count} joints but only {len(stored)} inverse bind matrices")
    return stored[:count].reshape(-1, 4, 4).swapaxes(1, 2)


def world_matrices(parents: Sequence[int], transforms: Sequence[Transform]) -> Floats:
    """(joints + 1, 4, 4). The last is the world's own, so that parent -1 finds it."""
    world = np.tile(np.eye(4), (len(parents) + 1, 1, 1))
    for joint, parent in enumerate(parents):
        world[joint] = world[parent] @ transforms[joint].matrix
    return world


def _bound_matrices(document: GltfDocument, tree: Tree) -> dict[int, Floats]:
    """The world matrix in which each joint was bound. Where skins disagree, the one with the most joints holds."""
    posed = world_matrices(tree.parents, tree.defaults)
    bound: dict[int, Floats] = {}
    skins = document.root.children("skins")
    meshes = {node.index("skin", skins): index for index, node in enumerate(document.nodes) if "skin" in node}
    for index, skin in sorted(enumerate(skins), key=lambda pair: -len(pair[1].items("joints"))):
        joints = [tree.joint_of_node.get(node, -1) for node in skin.indices("joints", document.nodes)]
        if _is_packed(document, skin) or all(joint in bound or joint < 0 for joint in joints):
            continue
        pairs = zip(joints, inverse_bind_matrices(document, skin), strict=True)
        in_skin = {joint: np.linalg.inv(matrix) for joint, matrix in pairs if joint >= 0 and _is_invertible(matrix)}
        placement: Floats | None
        if shared := in_skin.keys() & bound.keys():
            placement = bound[min(shared)] @ np.linalg.inv(in_skin[min(shared)])
        elif in_skin:
            placement = _placement(tree, posed, in_skin, _node_world(document, tree, meshes.get(index, -1)))
        else:
            continue
        if placement is not None:
            bound = {joint: placement @ matrix for joint, matrix in in_skin.items()} | bound
    return bound


def _placement(tree: Tree, posed: Floats, in_skin: dict[int, Floats], mesh_world: Floats) -> Floats | None:
    """From a skin's space to the world; None if its matrices are not a pose of this skeleton.

    Exporters bind in the space of the world, of the mesh or of the armature, or in one of the mesh's own. The right
    one gives a character of the nodes' size, and brings it nearest to them.
    """
    joints, top = list(in_skin), min(in_skin)
    matrices, wanted = np.array(list(in_skin.values())), posed[joints, :3, 3]
    size = _bone_total(tree, joints, wanted)

    def miss(placement: Floats) -> float:
        positions = (placement @ matrices)[:, :3, 3]
        fits = size / _SAME_SIZE <= _bone_total(tree, joints, positions) <= size * _SAME_SIZE
        return float(length(positions - wanted).max()) if fits else np.inf

    by_top_joint = posed[top] @ np.linalg.inv(in_skin[top])
    if miss(by_top_joint) <= _SAME_POSE * size:
        return by_top_joint
    nearest = min((np.eye(4), mesh_world, posed[tree.parents[top]]), key=miss)
    return next((placement for placement in (nearest, by_top_joint) if miss(placement) < np.inf), None)


def _bone_total(tree: Tree, joints: list[int], positions: Floats) -> float:
    """The summed length of the bones among these joints, but for the top one's: that may be a root bone."""
    row = {joint: index for index, joint in enumerate(joints)}
    inner = [joint for joint in joints if tree.parents[joint] in row and tree.parents[tree.parents[joint]] in row]
    ends, starts = [row[joint] for joint in inner], [row[tree.parents[joint]] for joint in inner]
    return float(length(positions[ends] - positions[starts]).sum())


def _node_world(document: GltfDocument, tree: Tree, node: int) -> Floats:
    matrix = np.eye(4)
    while node >= 0:
        matrix, node = node_transform(document.nodes[node]).matrix @ matrix, tree.file_parents[node]
    return matrix


def _is_invertible(matrix: Floats) -> bool:
    sizes = np.linalg.svd(matrix[:3, :3], compute_uv=False)
    return bool(sizes[0] < _WORST_CONDITION * sizes[-1] and np.allclose(matrix[3], [0, 0, 0, 1], atol=1e-4))
