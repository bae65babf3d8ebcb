"""New nodes and attributes: joints that a tool added, a copy of the skeleton, and extra curves."""

from __future__ import annotations

import re
from collections.abc import Sequence

from maya import cmds
from maya.api import OpenMaya as om

from takeforge_maya.errors import SceneError
from takeforge_maya.host.controls.connections import obstacle
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import Node, unused_name
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.skeleton import Skeleton


def maya_name(text: str) -> str:
    """The nearest name that Maya allows, without a namespace."""
    name = re.sub(r"\W", "_", text.rpartition(":")[2], flags=re.ASCII)
    return name if re.match(r"[A-Za-z_]", name) else f"_{name}"


def attribute_for(node: Node, label: str) -> str:
    """The attribute that takes an extra curve. It is never one of Maya's own, such as visibility."""
    name = maya_name(label)
    is_built_in = node.has(name) and name not in (cmds.listAttr(node.path, userDefined=True) or [])
    return f"{name}_curve" if is_built_in else name


def require_room_for_added(skeleton: Skeleton, nodes: Sequence[Node | None]) -> None:
    for node, parent in zip(nodes, skeleton.parents, strict=True):
        if node and parent >= 0 and nodes[parent] is None and (node.is_referenced or node.functions.isLocked):
            raise SceneError(
                f"{node.name} is referenced or locked, so {skeleton.label(parent)} cannot be put above it. "
                "Use -output copy."
            )


def insert_added(edit: Edit, skeleton: Skeleton, nodes: Sequence[Node | None]) -> list[Node]:
    """Make the joints that are None. Each starts where its parent is, so that nothing moves."""
    complete: list[Node] = []
    for name, node, parent in zip(skeleton.names, nodes, skeleton.parents, strict=True):
        if node and parent >= 0 and nodes[parent] is None:
            modifier = om.MDagModifier()
            modifier.reparentNode(node.handle, complete[parent].handle)
            edit.apply(modifier)
        complete.append(node or create_node(edit, "joint", name, complete[parent] if parent >= 0 else None))
    return complete


def copy_skeleton(
    edit: Edit, skeleton: Skeleton, originals: Sequence[Node | None], rest: Floats, suffix: str
) -> list[Node]:
    """New nodes with the originals' joint axes and rest pose (in the world), but without scale or connections."""
    copies: list[Node] = []
    for joint, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        node_type = "transform" if joint in skeleton.groups else "joint"
        own_name = name if parent >= 0 else unused_name(maya_name(name) + suffix)
        copies.append(create_node(edit, node_type, own_name, copies[parent] if parent >= 0 else None))
    set_bind_poses(edit, copies, rest)
    for copy, original in zip(copies, originals, strict=True):
        if original:
            _copy_axes(edit, original, copy)
    return copies


def _copy_axes(edit: Edit, original: Node, copy: Node) -> None:
    modifier = om.MDGModifier()
    modifier.newPlugValueInt(copy.plug("rotateOrder"), original.plug("rotateOrder").asInt())
    edit.apply(modifier)
    if original.is_joint:
        names = ["radius", *(group + axis for group in ("jointOrient", "rotateAxis") for axis in "XYZ")]
        edit.set_values([copy.plug(name) for name in names], [original.plug(name).asDouble() for name in names])


def set_bind_poses(edit: Edit, nodes: Sequence[Node], worlds: Floats) -> None:
    """Where later commands will find the rest pose. It moves nothing."""
    modifier = om.MDGModifier()
    for node, world in zip(nodes, worlds, strict=True):
        if node.is_joint and not obstacle(node.plug("bindPose")):
            matrix = om.MFnMatrixData().create(om.MMatrix(world.ravel().tolist()))
            modifier.newPlugValue(node.plug("bindPose"), matrix)
    edit.apply(modifier)


def create_node(edit: Edit, node_type: str, name: str, parent: Node | None) -> Node:
    modifier = om.MDagModifier()
    handle = modifier.createNode(node_type, parent.handle if parent else om.MObject.kNullObj)
    modifier.renameNode(handle, maya_name(name))
    edit.apply(modifier)
    return Node(handle)


def add_number(edit: Edit, node: Node, name: str) -> None:
    """A keyable attribute of the user's own."""
    functions = om.MFnNumericAttribute()
    attribute = functions.create(name, name, om.MFnNumericData.kDouble, 0.0)
    functions.keyable = True
    modifier = om.MDGModifier()
    modifier.addAttribute(node.handle, attribute)
    edit.apply(modifier)
