"""Following a rig's connections, from a joint back to what an animator would key."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from maya import cmds
from maya.api import OpenMayaAnim as oma

from takeforge_maya.errors import SceneError
from takeforge_maya.host.controls.connections import curve_of, driver_of, is_keyed, is_layered, obstacle
from takeforge_maya.host.nodes import Node, destinations, find_node, plug_name, source_node
from takeforge_maya.host.read.sampling import sample
from takeforge_maya.maths.arrays import Floats

REMEDY = "Name the control to key (-controls), or use -output copy."

_CONSTRAINTS = ("parentConstraint", "pointConstraint", "orientConstraint", "poleVectorConstraint")
_PROBES = 6  # frames in which weights and switches are looked at
_OFF = 1e-4


@dataclass(frozen=True)
class Handle:
    """An IK handle that is switched on."""

    node: Node
    end: Node | None  # the joint that it places


class Rigging:
    """A rig as it is switched during some frames."""

    def __init__(self, frames: Floats) -> None:
        self._frames = np.unique(frames[np.linspace(0, len(frames) - 1, _PROBES).astype(int)])
        self._targets: dict[Node, Node] = {}  # by constraint, since reading weights moves the time slider

    def leader(self, node: Node, channels: str) -> Node:
        """The node at the far end of the constraints and direct connections on its translate or rotate."""
        line = [node]
        while (ahead := self._followed(line[-1], channels)) and ahead not in line:
            line.append(ahead)
        return line[-1]

    def handle_turning(self, joint: Node) -> Handle | None:
        """The handle that solves this joint. Its rotate channels show no input, so the chain must be traced."""
        for start in (above for above in (joint, *joint.ancestors()) if above.is_joint):
            for handle in (Node(fed.node()) for fed in destinations(start.plug("message"), "ikHandle")):
                effector = source_node(handle.plug("endEffector"))
                if effector and joint in effector.ancestors() and self._is_on(handle):
                    return Handle(handle, source_node(effector.plug("translateX")))
        return None

    def control(self, node: Node, channels: str) -> Node:
        """The nearest control that carries a node; else the node at the end of its constraints, if that is free."""
        leader = self.leader(node, channels)
        carrier: Node | None = leader
        seen = []
        while carrier and carrier not in seen and not carrier.is_joint:
            if is_control(carrier) and is_free(carrier, channels):
                return carrier
            seen.append(carrier)
            ahead = self.leader(carrier, channels)
            carrier = carrier.parent if ahead == carrier else ahead
        require_free(leader, channels)
        return leader

    def foot(self, handle: Handle) -> Node:
        """Of the controls above this limb's handle and no other limb's, the first that travels, else the outermost.

        Those below it only roll the foot.
        """
        found = self.control(handle.node, "translate")
        start = _start_of(handle.node)
        starts = {other: _start_of(other) for other in map(find_node, cmds.ls(type="ikHandle", long=True))}
        foreign = [other for other, own in starts.items() if not (start and own and _in_one_line(start, own))]
        shared = {above for node in (*foreign, start) if node for above in node.ancestors()}
        below = found
        for above in found.ancestors() if found in handle.node.ancestors() else ():
            if above in shared or above.is_joint or any(map(driver_of, below.axes("translate") + below.axes("rotate"))):
                break
            if has_curve_shape(above) and is_free(above, "translate") and not _moves(found):
                found = above
            below = above
        return found

    def pole(self, handle: Handle) -> Node | None:
        target = self._followed(handle.node, "poleVector")
        return target and self.control(target, "translate")

    def _followed(self, node: Node, channels: str) -> Node | None:
        drivers = {driver for driver in map(driver_of, node.axes(channels)) if driver}
        if len(drivers) != 1:
            return None
        driver = drivers.pop()
        if driver.type in _CONSTRAINTS:
            if driver not in self._targets:
                self._targets[driver] = self._target(driver)
            return self._targets[driver]
        return driver if driver.type in ("transform", "joint") else None

    def _target(self, constraint: Node) -> Node:
        array = constraint.plug("target")
        targets = [array.elementByLogicalIndex(index) for index in array.getExistingArrayAttributeIndices()]
        weight, matrix = map(constraint.functions.attribute, ("targetWeight", "targetParentMatrix"))
        active = [True]
        if len(targets) != 1:
            weights = sample(self._frames, numbers=[target.child(weight) for target in targets])[1]
            active = (weights.max(axis=0) > _OFF).tolist()
        nodes = [source_node(target.child(matrix)) for target, on in zip(targets, active, strict=True) if on]
        if len(nodes) != 1 or nodes[0] is None:
            raise SceneError(
                f"{constraint.name} follows {len(nodes)} targets in these frames, as it does in an IK/FK blend or "
                f"switch. Give a -range in which it follows one. Otherwise: {REMEDY}"
            )
        return nodes[0]

    def _is_on(self, handle: Node) -> bool:
        blend = handle.plug("ikBlend")
        blends = sample(self._frames, numbers=[blend])[1] if blend.isDestination else np.array([blend.asDouble()])
        if blends.max() > _OFF and blends.min() < 1 - _OFF:
            raise SceneError(
                f"{plug_name(blend)} is neither fully on nor fully off in these frames. "
                "Give a -range in which it is, or use -output copy."
            )
        return bool(blends.max() > _OFF)


def _start_of(handle: Node) -> Node | None:
    return source_node(handle.plug("startJoint"))


def _in_one_line(one: Node, other: Node) -> bool:
    return one == other or one in other.ancestors() or other in one.ancestors()


def _moves(control: Node) -> bool:
    """Whether the animator has made it travel. Keying all controls leaves flat curves on the others."""
    plugs = control.axes("translate")
    curves = (oma.MFnAnimCurve(curve.handle) for curve in map(curve_of, plugs) if curve)
    return any(map(is_layered, plugs)) or any(len({*map(curve.value, range(curve.numKeys))}) > 1 for curve in curves)


def is_control(node: Node) -> bool:
    return has_curve_shape(node) or is_keyed(node)


def has_curve_shape(node: Node) -> bool:
    return any(child.type == "nurbsCurve" for child in node.children())


def is_free(node: Node, channels: str) -> bool:
    """A knee may have two axes locked, so one free axis is enough."""
    return not all(map(obstacle, node.axes(channels)))


def require_free(node: Node, channels: str) -> None:
    if not is_free(node, channels):
        plug = node.axes(channels)[0]
        raise SceneError(f"{plug_name(plug)} {obstacle(plug)}, so it cannot be keyed. {REMEDY}")
