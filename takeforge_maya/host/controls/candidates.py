"""The nodes that an animator might key to pose a skeleton. Probing tells which of them do."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from takeforge_maya.host.controls.connections import driver_of, is_keyed
from takeforge_maya.host.graph import is_solved_by_ik, upstream
from takeforge_maya.host.nodes import Node, destinations
from takeforge_maya.maya_data.drives import Suitability

_HUMANIK_CONTROLS = ("hikIKEffector", "hikFKJoint")
_OTHER_SHAPES = ("locator", "nurbsSurface", "mesh")


def find_candidates(
    joints: Sequence[Node], skeleton: Collection[Node], named: Collection[Node], selected: Collection[Node]
) -> dict[Node, Suitability]:
    """Whatever lies upstream of some joints of a skeleton and could be meant for keys."""
    found = dict.fromkeys(named, Suitability.NAMED)
    for node in upstream(joints):
        if node.is_transform and node not in found:
            is_own = node in skeleton
            suitability = _suitability(node, is_own, node in selected and not (is_own or node.is_joint))
            if suitability is not None:
                found[node] = suitability
    return found


def has_controls(nodes: Sequence[Node | None], joints: Sequence[int]) -> bool:
    """Whether any of these joints of a skeleton is posed by something that an animator keys outside it."""
    own = {node for node in nodes if node}
    rigged = [node for joint in joints if (node := nodes[joint]) and node.is_joint and _is_rigged(node)]
    return any(node not in own or is_drawn_as_control(node) for node in find_candidates(rigged, own, (), ()))


def _is_rigged(joint: Node) -> bool:
    """Whether something other than its own channels poses it."""
    plugs = [*joint.channels(), joint.plug("offsetParentMatrix")]
    parent = joint.parent
    hangs_under_control = parent is not None and is_drawn_as_control(parent) and not is_keyed(joint)
    return any(map(driver_of, plugs)) or is_solved_by_ik(joint) or hangs_under_control


def is_drawn_as_control(node: Node) -> bool:
    curves = [shape for shape in node.children() if shape.type == "nurbsCurve"]
    guides_a_spline = any(destinations(plug, "ikHandle") for shape in curves for plug in shape.connected_plugs())
    is_tagged = bool(destinations(node.plug("message"), "controller"))
    return (bool(curves) and not guides_a_spline) or is_tagged or node.type in _HUMANIK_CONTROLS


def is_visible(node: Node) -> bool:
    return all(each.plug("visibility").asBool() for each in (node, *node.ancestors()))


def _suitability(node: Node, is_own: bool, is_selected: bool) -> Suitability | None:
    if node.is_joint and not is_drawn_as_control(node) and is_solved_by_ik(node):
        return Suitability.CONTROL if is_keyed(node) else None  # FK keys, for where the handle is off
    if is_drawn_as_control(node) or is_keyed(node):
        return Suitability.CONTROL
    has_shape = any(child.type in _OTHER_SHAPES for child in node.children())
    if has_shape and (is_selected or is_visible(node)):
        return Suitability.SHAPE
    if (is_own and node.is_joint) or (node.type == "ikHandle" and not any(map(_is_posed, node.ancestors()))):
        return Suitability.BARE
    return None


def _is_posed(node: Node) -> bool:
    return is_drawn_as_control(node) or any(map(driver_of, node.channels()))
