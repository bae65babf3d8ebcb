"""What drives a channel, and so whether and where it can be keyed."""

from __future__ import annotations

from collections.abc import Sequence

from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.host.nodes import Node, destinations, source_node, source_of

_TIME_CURVES = ("animCurveTA", "animCurveTL", "animCurveTU")
_INDEPENDENT_EULER = 1  # a curve's rotationInterpolation; the higher ones tie the three axes together


def keyed_plug(plug: om.MPlug) -> om.MPlug:
    """Where a channel's curve belongs: on the channel, or on its stand-in in a character set."""
    source = source_of(plug)
    return source if source is not None and Node(source.node()).type == "character" else plug


def curve_of(plug: om.MPlug) -> Node | None:
    source = source_node(keyed_plug(plug))
    return source if source and source.type in _TIME_CURVES else None


def is_layered(plug: om.MPlug) -> bool:
    """Riggers use blend nodes for arithmetic too, so the node must belong to a layer."""
    source = source_node(keyed_plug(plug))
    if source is None or not source.type.startswith("animBlendNode"):
        return False
    return bool(destinations(source.plug("message"), "animLayer"))


def is_keyed(node: Node, plugs: Sequence[om.MPlug] | None = None) -> bool:
    """Whether any of these plugs, by default translate and rotate, has keys."""
    return any(curve_of(plug) or is_layered(plug) for plug in plugs or node.axes("translate") + node.axes("rotate"))


def driver_of(plug: om.MPlug) -> Node | None:
    """The constraint, expression or other node that would overrule keys."""
    return None if curve_of(plug) or is_layered(plug) else source_node(keyed_plug(plug))


def obstacle(plug: om.MPlug) -> str | None:
    """Why a channel cannot be keyed, to follow its name."""
    if plug.isLocked or (plug.isChild and plug.parent().isLocked):
        return "is locked"
    driver = driver_of(plug)
    return f"is driven by {driver.name} ({driver.type})" if driver else None


def reason_for_layer(plug: om.MPlug) -> str | None:
    """Why a channel's own keys must be left alone, to follow its name."""
    curve = curve_of(plug)
    if is_layered(plug):
        return "is already layered"
    if Node(plug.node()).is_referenced or (curve and curve.is_referenced):
        return "comes from a reference"
    if curve is None:
        return None
    keys, clock = oma.MFnAnimCurve(curve.handle), source_node(curve.plug("input"))
    if len(curve.plug("output").destinations()) > 1:
        return "shares its curve with another channel"
    if clock and clock.type != "time":
        return "is time-warped"
    if {keys.preInfinityType, keys.postInfinityType} != {oma.MFnAnimCurve.kConstant}:
        return "goes on beyond its keys"
    if curve.type == "animCurveTA" and curve.plug("rotationInterpolation").asInt() > _INDEPENDENT_EULER:
        return "has quaternion or synchronised keys"
    return "has locked keys" if curve.plug("keyTimeValue").isLocked else None
