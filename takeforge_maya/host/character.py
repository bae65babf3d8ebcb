"""Which skeleton a selection means."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from maya import cmds

from takeforge_maya.anatomy.guess_units import settle
from takeforge_maya.anatomy.legs import find_legs
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.errors import SceneError, TakeForgeError
from takeforge_maya.host.controls.candidates import is_drawn_as_control
from takeforge_maya.host.graph import skin_a_mesh, skinning_joints, upstream
from takeforge_maya.host.nodes import Node, find_node
from takeforge_maya.host.read.sampling import world_now
from takeforge_maya.maya_data.matrices import local_poses
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Space, Take

FEWEST_JOINTS = 7  # a pelvis and two legs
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
    finder = CharacterFinder()
    tops = list(dict.fromkeys(finder.top_joint_for(node) for node in nodes if node.is_dag))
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


class _Skeleton:
    """What tells a character's own skeleton from the others in its rig. Each fact is found when first needed."""

    def __init__(self, top: Node) -> None:
        self.top, self.nodes = top, _down_to_joints(top)

    @cached_property
    def is_a_body(self) -> bool:
        """A rig's IK and FK chains are skeletons too, but most are short and do not branch."""
        branches = len({node.parent for node in self.nodes}) < len(self.nodes)
        return len(self.nodes) >= FEWEST_JOINTS and branches and self.top.type != "hikFKJoint"

    @cached_property
    def is_skinned(self) -> bool:
        return skin_a_mesh(self.nodes)

    @cached_property
    def drivers(self) -> set[Node]:
        """Its own nodes and groups, and all that could move them."""
        return set(upstream(self.nodes))

    @cached_property
    def has_legs(self) -> bool:
        """As it stands now."""
        character = SceneCharacter.under(self.top)
        pose = Pose(*local_poses(world_now([node.world_plug for node in character.nodes]), character.parents))
        groups = frozenset(range(len(character.nodes))) - set(character.joints)
        try:
            skeleton = Skeleton(
                tuple(node.own_name for node in character.nodes), character.parents, pose, groups=groups
            )
            space = Space(1.0, str(cmds.upAxis(query=True, axis=True)), "declared", "assumed")
            find_legs(
                sample_poses(settle(Take(skeleton, 30.0, pose.rotations[None], pose.translations[None], space=space)))
            )
        except TakeForgeError:
            return False
        return True


class CharacterFinder:
    """For the scene as it is now. It keeps what it learns of each skeleton, for further nodes."""

    def __init__(self) -> None:
        self._skeletons = {top: _Skeleton(top) for top in all_skeletons()}
        self._bodies = [each for each in self._skeletons.values() if each.is_a_body]

    def top_joint_for(self, node: Node) -> Node:
        """The skeleton that a node moves, or is skinned to; else that of its group; else the one in its namespace."""
        line = [node, *node.ancestors()]
        own = next((self._skeletons[above] for above in reversed(line) if above in self._skeletons), None)
        if own and own.is_a_body and (len(self._bodies) == 1 or (own.is_skinned and own.has_legs)):
            return own.top
        bodies = self._bodies or ([] if own else list(self._skeletons.values()))
        meshes = [shape for shape in (node, *node.children()) if shape.type == "mesh"]
        skin = [joint for mesh in meshes for joint in skinning_joints(mesh)]
        for clues in (skin, [own.top] if own else [], *([above] for above in line)):
            if moved := [each for each in bodies if any(clue in each.drivers for clue in clues)]:
                return self._main_skeleton(moved, node, own)
        beside = [each for each in bodies if each.top.functions.namespace == node.functions.namespace]
        if own and not (beside and is_drawn_as_control(node) and not own.is_skinned):
            return own.top
        if beside:
            return self._main_skeleton(beside, node, own)
        raise SceneError(f"{node.name} belongs to no skeleton. Select one of the character's joints.")

    def _main_skeleton(self, found: list[_Skeleton], selected: Node, own: _Skeleton | None) -> Node:
        """Of a rig's skeletons, the one with legs and skin, or else by far the largest."""
        if len(self._bodies) > 1:
            # A face or a tail may be a skeleton of its own, which the body carries.
            carriers = (body for body in self._bodies if any(body.top in each.drivers for each in found))
            found = [each for each in found if each.has_legs] or [each for each in carriers if each.has_legs] or found
        found = [each for each in found if each.is_skinned] or found
        if own and own in found:
            return own.top
        largest = max(len(each.nodes) for each in found)
        found = [each for each in found if len(each.nodes) >= _RIVAL_SHARE * largest]
        if len(found) > 1 and not any(selected in each.top.ancestors() for each in found):
            found = [each for each in found if each.top.functions.namespace == selected.functions.namespace] or found
        if len(found) > 1:  # one may hold the other's hand, or be the proxy that it follows
            leaders = [one for one in found if all(one.top in other.drivers for other in found)]
            # Or it is the one that blends all the others, such as a whole IK and a whole FK skeleton.
            followers = [one for one in found if all(other.top in one.drivers for other in found)]
            found = next((each for each in (leaders, followers) if len(each) == 1), found)
        if len(found) > 1:
            rivals = _listed([each.top for each in found])
            raise SceneError(f"{selected.name} could mean any of {rivals}. Select a joint of one of them.")
        return found[0].top


def _listed(nodes: list[Node]) -> str:
    return ", ".join(node.name for node in nodes)
