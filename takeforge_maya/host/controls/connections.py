"""What drives a channel, and so whether and where it can be keyed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.host.nodes import Node, attribute_name, destinations, source_node, source_of

TIME_CURVES = ("animCurveTA", "animCurveTL", "animCurveTU")
_INDEPENDENT_EULER = 1  # a curve's rotationInterpolation; the higher ones tie the three axes together


class BlendInputs(NamedTuple):
    """How an animation layer enters a channel."""

    layer: Node
    below: om.MPlug
    own: om.MPlug
    own_weight: float


def keyed_plug(plug: om.MPlug) -> om.MPlug:
    """Where a channel's curve belongs: on the channel, on its stand-in in a character set, or on the first input of
    the pairBlend that Maya puts between its keys and a constraint."""
    source = source_of(plug)
    node = None if source is None else Node(source.node())
    if source is not None and node and node.type == "character":
        return source
    if node and node.type == "pairBlend" and re.fullmatch(r"(translate|rotate)[XYZ]", name := attribute_name(plug)):
        first = node.plug(f"in{name[0].upper()}{name[1:]}1")
        return keyed_plug(first) if curve_of(first) or is_layered(first) else plug
    return plug


def curve_of(plug: om.MPlug) -> Node | None:
    source = source_node(keyed_plug(plug))
    return source if source and source.type in TIME_CURVES else None


def blend_inputs(plug: om.MPlug) -> BlendInputs | None:
    """Of a channel's highest layer. Riggers use blend nodes for arithmetic too, so the node must belong to a layer."""
    source = source_of(keyed_plug(plug))
    if source is None or not (node := Node(source.node())).type.startswith("animBlendNode"):
        return None
    layers = destinations(node.plug("message"), "animLayer")
    if not layers:
        return None
    axis = (attribute_name(source).removeprefix("output") or attribute_name(plug)[-1]) * node.has("inputAX")
    below, own = (node.plug(f"input{side}{axis}") for side in "AB")
    return BlendInputs(Node(layers[0].node()), below, own, node.plug("weightB").asDouble())


def is_layered(plug: om.MPlug) -> bool:
    return blend_inputs(plug) is not None


def curves_under(plug: om.MPlug) -> list[Node]:
    """A channel's curves on all layers."""
    if blend := blend_inputs(plug):
        return curves_under(blend.own) + curves_under(blend.below)
    return [curve] if (curve := curve_of(plug)) else []


def is_animated(plug: om.MPlug) -> bool:
    """Whether its keys differ. Keying all controls leaves flat curves on those that the animator has not moved."""
    curves = (oma.MFnAnimCurve(curve.handle) for curve in curves_under(plug))
    return any(len({*map(curve.value, range(curve.numKeys))}) > 1 for curve in curves)


def is_keyed(node: Node, plugs: Sequence[om.MPlug] | None = None) -> bool:
    """Whether any of these plugs, by default translate and rotate, has keys."""
    return any(curve_of(plug) or is_layered(plug) for plug in plugs or node.channels())


def driver_of(plug: om.MPlug) -> Node | None:
    """The constraint, expression or other node that would overrule keys."""
    return None if curve_of(plug) or is_layered(plug) else source_node(keyed_plug(plug))


def obstacle(plug: om.MPlug) -> str | None:
    """Why a channel cannot be keyed, to follow its name."""
    if plug.isLocked or (plug.isChild and plug.parent().isLocked):
        return "is locked"
    driver = driver_of(plug)
    return f"is driven by {driver.name} ({driver.type})" if driver else None


def has_limits(node: Node) -> bool:
    names = (f"{end}{group}{axis}LimitEnable" for end in ("min", "max") for group in ("Trans", "Rot") for axis in "XYZ")
    return any(node.plug(name).asBool() for name in names)


def reason_for_layer(plug: om.MPlug) -> str | None:
    """Why a channel's own keys must be left alone, to follow its name."""
    curve = curve_of(plug)
    if is_layered(plug):
        return "is already layered"
    if Node(plug.node()).is_referenced:
        return "comes from a reference"
    return reason_to_spare(curve) if curve else None


def reason_to_spare(curve: Node) -> str | None:
    """Why a curve must not be edited, to follow the name of its channel."""
    if curve.is_referenced:
        return "comes from a reference"
    keys, clock = oma.MFnAnimCurve(curve.handle), source_node(curve.plug("input"))
    if len(curve.plug("output").destinations()) > 1:
        return "shares its curve with another channel"
    if clock and clock.type != "time":
        return "is time-warped"
    if {keys.preInfinityType, keys.postInfinityType} != {oma.MFnAnimCurve.kConstant}:
        return "goes on beyond its keys"
    if curve.type == "animCurveTA" and curve.plug("rotationInterpolation").asInt() > _INDEPENDENT_EULER:
        return "has quaternion or synchronised keys"
    array = curve.plug("keyTimeValue")  # which can be locked whole, or key by key
    is_locked = array.isLocked or any(array.elementByLogicalIndex(index).isLocked for index in range(keys.numKeys))
    return "has locked keys" if is_locked else None
