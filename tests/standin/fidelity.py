"""How far an opened scene can be trusted: what is not modelled, and how results compare with what Maya saved."""

import math
from typing import NamedTuple

import numpy as np

from tests.standin import transforms as tr
from tests.standin.constraints import rotate_offset
from tests.standin.graph import scene
from tests.standin.ik import handles_of


class Difference(NamedTuple):
    size: float  # in cm, degrees or plain numbers
    plug: str


def unmodelled_nodes():
    """The type of each node, by name, that the stand-in keeps but does not evaluate."""
    return {scene.short_name(node): node.type_name for node in scene.nodes if not node.type.is_modelled}


def held_plugs():
    """Each modelled plug that holds its saved value because its input gives none, and that input."""
    return {
        f"{scene.short_name(node)}.{key}": f"{scene.short_name(giver)}.{given}"
        for node in scene.nodes
        for key, (giver, given) in node.inputs.items()
        if node.attribute(key).kind not in ("generic", "message")
        and key != "drawOverride"
        and not key.endswith(".groupId")
        and giver.get(given, scene.time) is None
    }


def _degrees_between(first, second, order):
    *axis, w = tr.quaternion_of(tr.rotation(first, order).T @ tr.rotation(second, order))
    return math.degrees(2 * math.atan2(tr.length(axis), w))


def _node_differences(node, now):
    for name in ("translate", "rotate", "scale", "poleVector") if node.is_a("transform") else ():
        keys = node.child_keys(name) if node.attribute(name) else ()
        by_ik = name == "rotate" and any(handle.get("ikBlend", now) for handle in handles_of(node))
        if keys and all(key in node.values for key in keys) and (by_ik or any(map(node.source, keys))):
            saved, found = node.saved(name), node.get(name, now)
            size = _degrees_between(saved, found, tr.order_of(node)) if name == "rotate" else math.dist(saved, found)
            yield "ik" if by_ik else name, size, name
    for key in node.values if not node.is_a("dagNode") else ():
        if node.attribute(key).kind in ("double", "linear", "angle") and node.source(key):
            yield "utility input", abs(node.values[key] - node.get(key, now)), key
    if "lastTargetRotateX" in node.values and node.outputs.keys() & {"constraintRotateX", "constraintRotate"}:
        saved, order = node.saved("lastTargetRotate"), tr.ORDERS[node.get("constraintRotateOrder", now)]
        saved = tr.angles_of(tr.rotation(rotate_offset(node, now), order) @ tr.rotation(saved, order), order)
        yield "constraint", _degrees_between(saved, node.get("constraintRotate", now), order), "constraintRotate"
    for index in node.indices("matrix") if node.is_a("skinCluster") else ():
        bound, found = tr.inverse(node.get(f"bindPreMatrix[{index}]", now)), node.get(f"matrix[{index}]", now)
        yield "bind place", math.dist(bound[3, :3], found[3, :3]), f"matrix[{index}]"
        yield "bind axes", float(np.abs(bound - found)[:3].max()), f"matrix[{index}]"


def differences():
    """By kind, worst first. The bind kinds mean something only if the rig was saved as it was bound."""
    found = {}
    for node in scene.nodes:
        for kind, size, key in _node_differences(node, scene.time):
            found.setdefault(kind, []).append(Difference(size, f"{node.name}.{key}"))
    return {kind: sorted(each, reverse=True) for kind, each in found.items()}
