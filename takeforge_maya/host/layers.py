"""A new additive animation layer, on top of the stack."""

from __future__ import annotations

from collections.abc import Sequence

from maya import cmds
from maya.api import OpenMaya as om

from takeforge_maya.errors import SceneError
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import Node, find_node, plug_name

# Maya's node and attribute names hold no quotes or backslashes, so they are safe within a MEL string.


def create_layer(edit: Edit, name: str) -> None:
    modifier = om.MDGModifier()
    modifier.commandToExecute(f'animLayer "{name}"')
    modifier.commandToExecute(f'setAttr "{name}.rotationAccumulationMode" 0')  # rotations add channel by channel
    edit.apply(modifier)


def add_to_layer(edit: Edit, layer: str, plugs: Sequence[om.MPlug]) -> list[om.MPlug]:
    """Make channels members of the layer, and return the plugs that take the layer's curves for them."""
    modifier = om.MDGModifier()
    for plug in plugs:
        modifier.commandToExecute(f'animLayer -edit -attribute "{plug_name(plug)}" "{layer}"')
    edit.apply(modifier)
    return [_layered_plug(layer, plug_name(plug)) for plug in plugs]


def connect_to_layer(edit: Edit, curve: Node, plug: om.MPlug) -> None:
    """By name, in case redo runs the layer's commands afresh and so makes other blend nodes."""
    modifier = om.MDGModifier()
    modifier.commandToExecute(f'connectAttr "{curve.name}.output" "{plug_name(plug)}"')
    edit.apply(modifier)


def _layered_plug(layer: str, channel: str) -> om.MPlug:
    answer: object = cmds.animLayer(layer, query=True, layeredPlug=channel)
    if not answer:
        raise SceneError(f"Maya would not add {channel} to a layer. Make it keyable, or use -output copy.")
    node, _, attribute = str(answer[0] if isinstance(answer, list) else answer).rpartition(".")
    return find_node(node.partition(".")[0]).plug(attribute)
