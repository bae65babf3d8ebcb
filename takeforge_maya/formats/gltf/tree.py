"""Which of a glTF's nodes make up the skeleton."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.entries import GltfEntry
from takeforge_maya.formats.gltf.transforms import Transform, node_transform
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.skeleton import MAX_JOINTS

TRANSFORM_PATHS = ("translation", "rotation", "scale")
# glTF has neither bone tips nor custom curves. Each is an empty node, with one of these keys in its extras.
TIP_MARK, CURVE_MARK = "takeforge_tip", "takeforge_curve"
VRM_ANIMATION = "VRMC_vrm_animation"

_VRM0_THUMBS = {"ThumbProximal": "ThumbMetacarpal", "ThumbIntermediate": "ThumbProximal"}


@dataclass(frozen=True, eq=False)
class Tree:
    """The joints, whatever else is animated, and all above them: parents first, and indexed as a skeleton is."""

    nodes: tuple[int, ...]  # the index of each in the file
    names: tuple[str, ...]
    parents: tuple[int, ...]
    defaults: tuple[Transform, ...]  # what holds where a clip has no channel
    groups: frozenset[int]
    tips: dict[int, Floats]
    humanoid: dict[str, int]
    file_parents: tuple[int, ...]  # of all the file's nodes

    @cached_property
    def joint_of_node(self) -> dict[int, int]:
        return {node: joint for joint, node in enumerate(self.nodes)}


def read_tree(document: GltfDocument) -> Tree:
    nodes = document.nodes
    order, parents = all_nodes(document)
    humanoid = _humanoid(document)
    tips = {node for node in order if nodes[node].extra(TIP_MARK) and parents[node] >= 0}
    markers = tips | curve_nodes(document.root).keys()
    joints = _joints(document, order, parents, set(humanoid.values())) - markers
    members = joints | (_animated_nodes(document) - markers)
    for node in reversed(order):
        if node in members:
            members.add(parents[node])
    kept = [node for node in order if node in members]
    if not kept:
        document.root.refuse("there are no joints", "Export the skeleton too.")
    if len(kept) > MAX_JOINTS:
        document.root.refuse(f"{len(kept)} joints is past the limit of {MAX_JOINTS}", "Export one character alone.")
    place = {node: joint for joint, node in enumerate(kept)}
    return Tree(
        nodes=tuple(kept),
        names=tuple(nodes[node].text("name") for node in kept),
        parents=tuple(place.get(parents[node], -1) for node in kept),
        defaults=tuple(node_transform(nodes[node]) for node in kept),
        groups=frozenset(place[node] for node in kept if node not in joints),
        tips={place[parents[tip]]: node_transform(nodes[tip]).translation for tip in tips if parents[tip] in place},
        humanoid={bone: place[node] for bone, node in humanoid.items() if node in place},
        file_parents=tuple(parents),
    )


def channel_target(document: GltfDocument, channel: GltfEntry) -> tuple[int, str]:
    """The node and the property that a channel drives; node -1 for anything else, such as a material."""
    target = channel.child("target")
    if "node" in target:
        return target.index("node", document.nodes), target.text("path")
    words = target.child("extensions", "KHR_animation_pointer").text("pointer").split("/")
    if len(words) == 4 and words[1] == "nodes" and words[2].isdecimal() and len(words[2]) < 12:
        return (int(words[2]), words[3]) if int(words[2]) < len(document.nodes) else (-1, "")
    return -1, ""


def curve_nodes(root: GltfEntry) -> dict[int, str]:
    """The name of the curve that each marked node carries. A VRM animation holds its expressions in the same way."""
    nodes = root.children("nodes")
    curves = {index: node.text("name") for index, node in enumerate(nodes) if node.extra(CURVE_MARK)}
    for kind in ("preset", "custom"):
        expressions = root.child("extensions", VRM_ANIMATION, "expressions", kind)
        curves |= {expressions.child(name).index("node", nodes): name for name in expressions.values}
    return curves


def all_nodes(document: GltfDocument) -> tuple[list[int], list[int]]:
    """All nodes depth first, and each one's parent."""
    nodes = document.nodes
    children = [node.indices("children", nodes) for node in nodes]
    parents = [-1] * len(nodes)
    for parent, below in enumerate(children):
        for child in below:
            if parents[child] >= 0:
                nodes[child].refuse("the node has two parents")
            parents[child] = parent
    order: list[int] = []
    pending = [node for node, parent in enumerate(parents) if parent < 0][::-1]
    while pending:
        order.append(pending.pop())
        pending.extend(children[order[-1]][::-1])
    if len(order) < len(nodes):
        nodes[min(set(range(len(nodes))) - set(order))].refuse("the node's ancestors form a loop")
    return order, parents


def _joints(document: GltfDocument, order: list[int], parents: list[int], bones: set[int]) -> set[int]:
    """The skins' joints, and the empty nodes below them, which carry no weights. Without a skin, every node."""
    joints = bones.union(*(skin.indices("joints", document.nodes) for skin in document.root.children("skins")))
    if not joints:
        return set(order)
    for node in order:
        if parents[node] in joints and not any(key in document.nodes[node] for key in ("mesh", "camera")):
            joints.add(node)
    return joints


def _animated_nodes(document: GltfDocument) -> set[int]:
    clips = document.root.children("animations")
    targets = (channel_target(document, channel) for clip in clips for channel in clip.children("channels"))
    return {node for node, path in targets if path in TRANSFORM_PATHS}


def _humanoid(document: GltfDocument) -> dict[str, int]:
    """The node for each bone of a VRM or a VRM animation, under the bone names of VRM 1.0."""
    extensions = document.root.child("extensions")
    bones = extensions.child("VRMC_vrm" if "VRMC_vrm" in extensions else VRM_ANIMATION, "humanoid", "humanBones")
    named = {name: bones.child(name) for name in bones.values}
    for bone in () if named else extensions.child("VRM", "humanoid").children("humanBones"):
        side, thumb, part = bone.text("bone").partition("Thumb")
        named[side + _VRM0_THUMBS.get(thumb + part, thumb + part)] = bone
    # VRM 0.x lists a bone that the character lacks as node -1.
    return {
        name: bone.index("node", document.nodes) for name, bone in named.items() if bone.values.get("node", -1) != -1
    }
