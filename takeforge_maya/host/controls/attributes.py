"""The rigger's own attributes, such as foot roll and IK/FK switches, which must keep time with the motion."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.host.controls.connections import curves_under, is_animated, obstacle
from takeforge_maya.host.graph import upstream
from takeforge_maya.host.nodes import Node, is_switch, plug_name
from takeforge_maya.maths.arrays import Floats


def user_numbers(node: Node) -> list[str]:
    """The keyable attributes that were added to a node."""
    return cmds.listAttr(node.path, userDefined=True, keyable=True, scalar=True) or []


def animated_attributes(skeleton: Sequence[Node]) -> dict[str, om.MPlug]:
    """By name, those on whatever could move a skeleton from outside it."""
    own = set(skeleton)
    nodes = (node for node in upstream(skeleton) if node.is_dag and node not in own)
    plugs = (node.plug(name) for node in nodes for name in user_numbers(node))
    return {plug_name(plug): plug for plug in plugs if is_animated(plug) and not obstacle(plug)}


def without_in_betweens(plug: om.MPlug, old: Floats, new: Floats) -> Floats:
    """Retimed values. A switch, or an attribute on stepped keys, takes only values that it had."""
    curves = (oma.MFnAnimCurve(curve.handle) for curve in curves_under(plug))
    tangents = {curve.outTangentType(key) for curve in curves for key in range(curve.numKeys - 1)}
    if not is_switch(plug) and tangents != {oma.MFnAnimCurve.kTangentStep}:
        return new
    known = np.unique(old)
    return known[np.abs(new[:, None] - known).argmin(axis=1)]
