"""A new additive animation layer, on top of the stack."""

from __future__ import annotations

from collections.abc import Sequence

from maya import cmds
from maya.api import OpenMaya as om

from takeforge_maya.errors import SceneError
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import Node, find_node, plug_name

# Maya's node and attribute names hold no quotes or backslashes, so they are safe within a MEL string.


def create_layer(edit: Edit, name: str) -> str:
    """Returns the name that Maya gave it, which has the current namespace."""
    old = cmds.ls(type="animLayer") or []
    edit.execute(f'animLayer "{name}"')
    root: object = cmds.animLayer(query=True, root=True)  # which comes with a scene's first layer
    (made,) = (layer for layer in cmds.ls(type="animLayer") if layer not in (*old, root))
    edit.execute(f'setAttr "{made}.rotationAccumulationMode" 0')  # rotations add channel by channel
    return made


def add_to_layer(edit: Edit, layer: str, plugs: Sequence[om.MPlug]) -> list[om.MPlug]:
    """Make channels members of the layer, and return the plugs that take the layer's curves for them."""
    edit.keep_values(plugs)
    return [_member(edit, layer, plug_name(plug)) for plug in plugs]


def can_be_added_to(plug: om.MPlug) -> bool:
    """A layer replaces the value of a switch or an enum, where it adds to any other."""
    kind: object = cmds.getAttr(plug_name(plug), type=True)
    return kind not in ("bool", "enum")


def connect_to_layer(edit: Edit, curve: Node, plug: om.MPlug) -> None:
    """By name, in case redo runs the layer's commands afresh and so makes other blend nodes."""
    edit.execute(f'connectAttr "{curve.name}.output" "{plug_name(plug)}"')


def _member(edit: Edit, layer: str, channel: str) -> om.MPlug:
    if not _layered_plug(layer, channel):  # one rotation may bring the other two along
        edit.execute(f'animLayer -edit -attribute "{channel}" "{layer}"')
    node, _, attribute = _layered_plug(layer, channel).rpartition(".")
    if not node:
        raise SceneError(f"Maya would not add {channel} to a layer. Make it keyable, or use -output copy.")
    return find_node(node.partition(".")[0]).plug(attribute)


def _layered_plug(layer: str, channel: str) -> str:
    answer: object = cmds.animLayer(layer, query=True, layeredPlug=channel) or ""
    return str(answer[0] if isinstance(answer, list) else answer)
