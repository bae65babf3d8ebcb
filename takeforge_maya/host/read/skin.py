"""A scene character's meshes as its skin: those that skin clusters deform, and those that are parented to joints."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.errors import SceneError
from takeforge_maya.host.character import SceneCharacter
from takeforge_maya.host.nodes import Node, attribute_name, destinations
from takeforge_maya.host.read.sampling import read_matrix
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maya_data.matrices import rigid
from takeforge_maya.model.skin import MeshBudget, Skin, SkinMesh, strongest_ties


def scene_skin(character: SceneCharacter, worlds: Floats) -> Skin:
    """`worlds` are the nodes' (nodes, 4, 4) matrices in any frame, which give their scales."""
    return Skin.read_by(partial(_meshes, character, worlds))


def _meshes(character: SceneCharacter, worlds: Floats) -> list[SkinMesh]:
    budget, scales = MeshBudget(), worlds @ np.linalg.pinv(rigid(worlds))
    try:
        skinned = dict(_skinned(character, scales, budget))
        parented = [
            SkinMesh.rigid(_name(shape), *_surface(shape, budget), joint, _placed(shape, character.nodes[joint]).T)
            for joint in character.joints
            for shape in _shapes_under(character.nodes[joint])
            if shape not in skinned
        ]
    except RuntimeError as error:
        raise SceneError(f"Maya could not evaluate a mesh of {character.name}: {error}.") from None
    return [*skinned.values(), *parented]


def _skinned(character: SceneCharacter, scales: Floats, budget: MeshBudget) -> Iterator[tuple[Node, SkinMesh]]:
    """Each deformed shape, with the mesh that goes into its cluster."""
    joint_of = {character.nodes[joint]: joint for joint in character.joints}
    fed = [plug for node in joint_of for plug in destinations(node.world_plug, "skinCluster")]
    for cluster in dict.fromkeys(Node(plug.node()) for plug in fed if attribute_name(plug) == "matrix"):
        functions = oma.MFnSkinCluster(cluster.handle)
        inputs = [Node(om.MObject(each)) for each in functions.getInputGeometry()]  # copies, to outlive their array
        for original in [node for node in inputs if node.type == "mesh"][:1]:
            points, triangles = _surface(original, budget)
            path = functions.getPathAtIndex(functions.indexForOutputConnection(0))
            shape, weights = Node(path.node()), _weights(functions, path, len(points))
            joints, painted, into = [], [], []
            for column, influence in enumerate(functions.influenceObjects()):
                if (joint := joint_of.get(Node(influence.node()))) is not None:
                    bound = cluster.plug("bindPreMatrix").elementByLogicalIndex(
                        functions.indexForInfluenceObject(influence)
                    )
                    rows = np.flatnonzero(weights[:, column])
                    joints.append(joint)
                    painted.append((rows, weights[rows, column]))
                    into.append((_matrix(cluster.plug("geomMatrix")) @ _matrix(bound) @ scales[joint]).T)
            ties = strongest_ties(len(points), painted)
            yield shape, SkinMesh.of(_name(shape), points, triangles, ties, joints, np.array(into))


def _weights(cluster: oma.MFnSkinCluster, shape: om.MDagPath, vertices: int) -> Floats:
    """(vertices, influences)."""
    component = om.MFnSingleIndexedComponent()
    everything = component.create(om.MFn.kMeshVertComponent)
    component.setCompleteData(vertices)
    weights, influences = cluster.getWeights(shape, everything)
    if len(weights) != vertices * influences:
        raise SceneError(
            f"The history of {shape.partialPathName()} changes its vertices. Delete its non-deformer history."
        )
    return np.fromiter(weights, float, len(weights)).reshape(vertices, influences)


def _surface(shape: Node, budget: MeshBudget) -> tuple[Floats, Ints]:
    mesh = om.MFnMesh(shape.handle)
    budget.spend(mesh.numVertices, mesh.numPolygons)
    points = np.array([(point.x, point.y, point.z) for point in mesh.getPoints()]).reshape(-1, 3)
    return points, np.fromiter(mesh.getTriangles()[1], int).reshape(-1, 3)


def _shapes_under(node: Node) -> Iterator[Node]:
    """The meshes that hang from a node, but not from a joint below it."""
    path = node.dag_path
    for child in (Node(path.child(index)) for index in range(path.childCount())):
        if child.type == "mesh" and not child.plug("intermediateObject").asBool():
            yield child
        elif child.is_transform and not child.is_joint:
            yield from _shapes_under(child)


def _placed(shape: Node, joint: Node) -> Floats:
    """From a shape's space to the unscaled frame of the joint that it hangs from."""
    return _matrix((shape.parent or shape).world_plug) @ np.linalg.pinv(rigid(_matrix(joint.world_plug)))


def _matrix(plug: om.MPlug) -> Floats:
    return np.reshape(read_matrix(plug), (4, 4))


def _name(shape: Node) -> str:
    return (shape.parent or shape).own_name
