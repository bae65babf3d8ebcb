"""Additive animation layers: a new one on top of the stack, the selected one, and those of earlier runs."""

from __future__ import annotations

from collections.abc import Sequence

from maya import cmds
from maya.api import OpenMaya as om

from takeforge_maya.errors import SceneError
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.nodes import Node, all_of_type, find_node, plug_name
from takeforge_maya.maya_data.echo import mel_text

# Maya's node and attribute names hold no quotes or backslashes, so they are safe within a MEL string.

_MARK = "takeForgeRun"  # on our own layers: the tool and the character


def selected_layer() -> Node:
    """Raises SceneError unless it is one layer to which a correction can simply be added."""
    root: object = cmds.animLayer(query=True, root=True)
    layers = [each for each in all_of_type("animLayer") if cmds.animLayer(each.name, query=True, selected=True)]
    if len(layers) != 1 or layers[0].name == root:
        raise SceneError("Select one animation layer other than the base in the Layer Editor, or use -output layer.")
    (layer,) = layers
    faults = {
        "is locked": layer.plug("lock").asBool(),
        "is an override layer": layer.plug("override").asBool(),
        "has a keyed weight": layer.plug("weight").isDestination,
        "is muted or has no weight": layer.plug("foregroundWeight").asDouble() <= 0,
        "accumulates rotation by layer": layer.plug("rotationAccumulationMode").asInt() != 0,
    }
    if fault := next((fault for fault, holds in faults.items() if holds), None):
        raise SceneError(f"The layer {layer.name} {fault}. Change that, select another, or use -output layer.")
    return layer


def remove_last_layer(edit: Edit, run: str) -> None:
    """The latest that `create_layer` made for this kind of run, if it is still there."""
    marks = {layer: layer.plug(_MARK).asString() for layer in all_of_type("animLayer") if layer.has(_MARK)}
    own = [layer for layer, mark in marks.items() if mark == run and not layer.is_referenced]
    if own:
        last = max(own, key=lambda layer: (len(layer.name), layer.name))  # they are numbered as they come
        if last.plug("lock").asBool():
            raise SceneError(
                f"The layer {last.name} is locked, so it is not replaced. Unlock it, or use -output layer."
            )
        edit.execute(f'delete "{last.name}"')


def create_layer(edit: Edit, name: str, run: str) -> str:
    """Returns the name that Maya gave it, which has the current namespace."""
    old = cmds.ls(type="animLayer") or []
    edit.execute(f'animLayer "{name}"')
    root: object = cmds.animLayer(query=True, root=True)  # which comes with a scene's first layer
    (made,) = (layer for layer in cmds.ls(type="animLayer") if layer not in (*old, root))
    edit.execute(f'setAttr "{made}.rotationAccumulationMode" 0')  # rotations add channel by channel
    edit.execute(f'addAttr -longName "{_MARK}" -dataType "string" "{made}"')
    edit.execute(f'setAttr -type "string" "{made}.{_MARK}" {mel_text(run)}')
    return made


def add_to_layer(edit: Edit, layer: str, plugs: Sequence[om.MPlug]) -> list[om.MPlug]:
    """Make channels members of the layer, and return the plugs that take the layer's curves for them."""
    edit.keep_values(plugs)
    return [_member(edit, layer, plug_name(plug)) for plug in plugs]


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
