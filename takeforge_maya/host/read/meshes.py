"""Meshes in the scene as a ground. They are read at the current time, where they are in the world."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from maya.api import OpenMaya as om

from takeforge_maya.errors import SceneError
from takeforge_maya.host.graph import upstream
from takeforge_maya.host.nodes import Node, all_of_type
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.model.mesh import Mesh
from takeforge_maya.options import describe
from takeforge_maya.tools.base import Tool


def mesh_of_nodes(nodes: Sequence[Node]) -> Mesh:
    """All the polygon meshes at and under some nodes, in the scene's own numbers."""
    shapes: dict[str, om.MDagPath] = {}
    for node in nodes:
        if not (found := _shapes_under(node)):
            raise SceneError(f"{node.name} holds no polygon mesh. Give meshes, or groups of them, as the ground.")
        shapes |= {path.fullPathName(): path for path in found}
    return Mesh.joined(map(_piece, shapes.values()), ", ".join(node.name for node in nodes))


def ground_among(selected: Sequence[Node], tool: Tool) -> tuple[list[Node], dict[str, str]]:
    """For a tool that takes a ground: the selection without its scenery, and that scenery as the option's value."""
    ground = next((declared for declared in describe(tool.options) if declared.kind == "mesh"), None)
    if ground is None:
        return list(selected), {}
    # Where a ground is optional, a mesh that is tied to a skeleton is more likely a control or a part of the body.
    others = [node for node in selected if not is_scenery(node)] if ground.required else without_scenery(selected)
    scenery = ",".join(node.path for node in selected if node not in others)
    return others, {ground.name: scenery} if scenery else {}


def without_scenery(selected: Sequence[Node]) -> list[Node]:
    """Without the meshes that neither move a joint nor follow one, unless nothing else is selected."""
    loose = [node for node in selected if is_scenery(node) and not any(map(_follows_a_joint, _shapes_under(node)))]
    drivers = set(upstream(all_of_type("joint"))) if loose else set()
    others = [node for node in selected if node not in loose or node in drivers]
    return others if any(node.is_dag for node in others) else list(selected)


def _follows_a_joint(shape: om.MDagPath) -> bool:
    return any(node.is_joint for node in upstream([Node(shape.node())]))


def is_scenery(node: Node) -> bool:
    """Whether a node holds meshes that are no part of a character: none is skinned, or among joints."""
    if not (shapes := _shapes_under(node)) or any(above.is_joint for above in node.ancestors()):
        return False
    has_joints = any(Node(path.node()).is_joint for path in _paths_under(node.dag_path))
    return not has_joints and not any(_is_skinned(Node(path.node())) for path in shapes)


def _is_skinned(shape: Node) -> bool:
    history = [shape]
    for node in history:
        history += [each for each in dict.fromkeys(node.inputs()) if not each.is_dag and each not in history]
    return any(node.type == "skinCluster" for node in history)


def _shapes_under(node: Node) -> list[om.MDagPath]:
    paths = _paths_under(node.dag_path) if node.is_dag else ()
    meshes = (path for path in paths if Node(path.node()).type == "mesh")
    return [path for path in meshes if not Node(path.node()).plug("intermediateObject").asBool()]


def _paths_under(path: om.MDagPath) -> Iterator[om.MDagPath]:
    """By paths and not by nodes, so that each instance of a shape is found in its own place."""
    yield path
    for index in range(path.childCount()):
        below = om.MDagPath(path)
        below.push(path.child(index))
        yield from _paths_under(below)


def _piece(path: om.MDagPath) -> tuple[Floats, Ints, Floats]:
    try:
        functions = om.MFnMesh(path)
        points, (_, corners) = functions.getPoints(om.MSpace.kWorld), functions.getTriangles()
    except (RuntimeError, ValueError):  # a shape without faces
        points, corners = [], []
    vertices = np.array([(point.x, point.y, point.z) for point in points]).reshape(-1, 3)
    return vertices, np.fromiter(corners, np.intc).reshape(-1, 3), np.eye(4)
