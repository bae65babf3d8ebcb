"""Which skeleton a selection means."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from maya import cmds

from takeforge_maya.errors import SceneError
from takeforge_maya.host.nodes import Node, destinations, find_node

_FEWEST_JOINTS = 7  # a pelvis and two legs
_RIVAL_SHARE = 0.6  # a skeleton with this share of the largest one's joints may be another character


@dataclass(frozen=True)
class SceneCharacter:
    """A skeleton, with the groups above and between its joints. Parents come first."""

    top: Node  # its topmost joint
    nodes: tuple[Node, ...]
    parents: tuple[int, ...]

    @classmethod
    def under(cls, top: Node) -> SceneCharacter:
        nodes = [*reversed(top.ancestors()), *_down_to_joints(top)]
        index_of = {node: index for index, node in enumerate(nodes)}
        parents = (node.parent for node in nodes)
        return cls(top, tuple(nodes), tuple(index_of[parent] if parent else -1 for parent in parents))

    @property
    def name(self) -> str:
        return self.top.name

    @property
    def joints(self) -> list[int]:
        return [index for index, node in enumerate(self.nodes) if node.is_joint]

    @property
    def holders(self) -> list[Node]:
        """Where its own attributes are: on the top joint, or on the one that was on top before a root was added."""
        below = [node for node in self.top.children() if node.is_joint]
        return [self.top, *below] if len(below) == 1 else [self.top]

    def holder(self, attribute: str) -> Node:
        """The joint that has an attribute, or is to get it."""
        return next((node for node in self.holders if node.has(attribute)), self.top)


def find_character(objects: Sequence[str | Node] | None = None) -> SceneCharacter:
    """The character of some joints, groups, controls or meshes; by default, of the selection."""
    names = (cmds.ls(selection=True, long=True, objectsOnly=True) or []) if objects is None else objects
    nodes = [find_node(name) if isinstance(name, str) else name for name in names]
    tops = list(dict.fromkeys(_top_joint_for(node) for node in nodes if node.is_dag))
    if not tops:
        raise SceneError("Select a joint, a control or the group of a character.")
    if len(tops) > 1:
        raise SceneError(f"Several characters are selected: {_listed(tops)}. Select one at a time.")
    return SceneCharacter.under(tops[0])


def all_skeletons() -> list[Node]:
    """The topmost joint of every skeleton in the scene."""
    paths = set(cmds.ls(type="joint", long=True) or [])

    def is_top(path: str) -> bool:
        return not any(path[:end] in paths for end, letter in enumerate(path) if letter == "|")

    return [find_node(path) for path in sorted(paths) if is_top(path)]


def _down_to_joints(node: Node) -> list[Node]:
    below = [found for child in node.children() for found in _down_to_joints(child)]
    return [node, *below] if below or node.is_joint else []


def _top_joint_for(node: Node) -> Node:
    """A joint's own skeleton; else the one in the nearest group that has any; else the one in the same namespace."""
    line = [node, *node.ancestors()]
    own = next((above for above in reversed(line) if above.is_joint), None)
    if own and _is_a_body(own):
        return own
    skeletons = all_skeletons()
    bodies = [top for top in skeletons if _is_a_body(top)] or ([] if own else skeletons)
    for group in line:
        if inside := [top for top in bodies if group in top.ancestors()]:
            return _main_skeleton(inside, node)
    if own:
        return own
    if beside := [top for top in bodies if top.functions.namespace == node.functions.namespace]:
        return _main_skeleton(beside, node)
    raise SceneError(f"{node.name} belongs to no skeleton. Select one of the character's joints.")


def _is_a_body(top: Node) -> bool:
    """A rig's IK and FK chains are skeletons too, but short ones that do not branch."""
    nodes = _down_to_joints(top)
    return len(nodes) >= _FEWEST_JOINTS and len({node.parent for node in nodes}) < len(nodes)


def _main_skeleton(tops: list[Node], selected: Node) -> Node:
    """Of a rig's skeletons, the skinned one, or else by far the largest."""
    joints = {top: [node for node in _down_to_joints(top) if node.is_joint] for top in tops}
    skinned = [top for top in tops if any(destinations(joint.world_plug, "skinCluster") for joint in joints[top])]
    largest = max(len(joints[top]) for top in skinned or tops)
    rivals = [top for top in skinned or tops if len(joints[top]) >= _RIVAL_SHARE * largest]
    if len(rivals) > 1:
        raise SceneError(f"{selected.name} could mean any of {_listed(rivals)}. Select a joint of one of them.")
    return rivals[0]


def _listed(nodes: list[Node]) -> str:
    return ", ".join(node.name for node in nodes)
