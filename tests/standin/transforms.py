"""Maya's transform maths, for row vectors, as its documentation gives it."""

import math
import warnings

import numpy as np
from scipy.spatial.transform import Rotation

from tests.standin.schema import output

ORDERS = ("xyz", "yzx", "zxy", "xzy", "yxz", "zyx")
IDENTITY = np.eye(4)


def rotation(angles, order="xyz"):
    matrix = IDENTITY
    for axis in order:
        if angle := angles["xyz".index(axis)]:
            c, s = math.cos(angle), math.sin(angle)
            rows = {
                "x": [1, 0, 0, 0, 0, c, s, 0, 0, -s, c, 0],
                "y": [c, 0, -s, 0, 0, 1, 0, 0, s, 0, c, 0],
                "z": [c, s, 0, 0, -s, c, 0, 0, 0, 0, 1, 0],
            }[axis]
            matrix = matrix @ np.array([*rows, 0, 0, 0, 1.0]).reshape(4, 4)
    return matrix


def translation(offset):
    matrix = IDENTITY.copy()
    matrix[3, :3] = offset
    return matrix


def scaling(factors):
    return IDENTITY * [*factors, 1.0]


def angles_of(matrix, order):
    """The x, y and z angles of a matrix's orientation."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of gimbal lock
        by_order = Rotation.from_matrix(orientation(matrix)[:3, :3].T).as_euler(order)
    return [float(by_order[order.index(axis)]) for axis in "xyz"]


def orientation(matrix):
    turn = IDENTITY.copy()
    turn[:3, :3] = matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=1, keepdims=True)
    return turn


def order_of(node):
    return ORDERS[node.stored("rotateOrder")]


def local_matrix(node, time, rotate):
    scale = scaling(node.vector("scale", time))
    turn = rotation(node.vector("rotateAxis", time)) @ rotation(rotate, order_of(node))
    move = translation(node.vector("translate", time))
    if node.is_a("joint"):
        matrix = scale @ turn @ rotation(node.vector("jointOrient", time))
        if node.stored("segmentScaleCompensate"):
            matrix = matrix @ scaling([1 / factor for factor in node.vector("inverseScale", time)])
        return matrix @ move
    shear = IDENTITY.copy()
    shear[[1, 2, 2], [0, 0, 1]] = node.vector("shear", time)
    scale_pivot, scale_shift, pivot, shift = (
        np.array(node.vector(name, time))
        for name in ("scalePivot", "scalePivotTranslate", "rotatePivot", "rotatePivotTranslate")
    )
    scaled = translation(-scale_pivot) @ scale @ shear @ translation(scale_pivot + scale_shift)
    return scaled @ translation(-pivot) @ turn @ translation(pivot + shift) @ move


def world(node, time):
    return node.get("worldMatrix[0]", time)


def parent_world(node, time):
    return node.get("parentMatrix[0]", time)


def rotate_for(node, wanted, parent, time):
    """The rotate values that give a node the orientation of `wanted` under a parent matrix."""
    after = rotation(node.vector("jointOrient", time)) if node.is_a("joint") else IDENTITY
    turn = rotation(node.vector("rotateAxis", time)).T @ orientation(wanted) @ orientation(parent).T @ after.T
    return angles_of(turn, order_of(node))


@output("dagNode", "matrix")
def _matrix(node, _, time):
    return local_matrix(node, time, node.vector("rotate", time)) if node.is_a("transform") else IDENTITY


@output("dagNode", "parentMatrix")
def _parent_matrix(node, _, time):
    if not node.is_a("transform"):
        return world(node.parent, time)
    offset = node.get("offsetParentMatrix", time)
    return offset @ world(node.parent, time) if node.parent and node.stored("inheritsTransform") else offset


@output("dagNode", "worldMatrix")
def _world_matrix(node, _, time):
    return node.get("matrix", time) @ parent_world(node, time)
