"""Maya's transform maths, for row vectors, as its documentation gives it."""

import math
from functools import lru_cache

import numpy as np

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
    """The x, y and z angles of a matrix's orientation, away from gimbal lock."""
    first, middle, last = map("xyz".index, order)
    m, sign, angles = orientation(matrix).tolist(), 1 if order in ORDERS[:3] else -1, [0.0] * 3
    angles[first] = math.atan2(sign * m[middle][last], m[last][last])
    angles[middle] = math.atan2(-sign * m[first][last], math.hypot(m[first][first], m[first][middle]))
    angles[last] = math.atan2(sign * m[first][middle], m[first][first])
    return angles


def orientation(matrix):
    turn = IDENTITY.copy()
    turn[:3, :3] = matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=1, keepdims=True)
    return turn


def order_of(node):
    return ORDERS[node.stored("rotateOrder")]


def local_matrix(node, time, rotate):
    def read(*names):
        return (tuple(node.vector(name, time)) for name in names)

    shared = (tuple(rotate), order_of(node), *read("translate", "scale", "rotateAxis"))
    if not node.is_a("joint"):
        pivots = read("scalePivot", "scalePivotTranslate", "rotatePivot", "rotatePivotTranslate")
        return _transform_matrix(*shared, *read("shear"), *pivots)
    orient, parent_scale = read("jointOrient", "inverseScale")
    return _joint_matrix(*shared, orient, parent_scale if node.stored("segmentScaleCompensate") else (1, 1, 1))


@lru_cache(maxsize=4096)
def _joint_matrix(rotate, order, translate, scale, axis, orient, parent_scale):
    turn = rotation(axis) @ rotation(rotate, order) @ rotation(orient)
    return scaling(scale) @ turn @ scaling([1 / factor for factor in parent_scale]) @ translation(translate)


@lru_cache(maxsize=4096)
def _transform_matrix(rotate, order, translate, scale, axis, shear, scale_pivot, scale_shift, pivot, shift):
    skew = IDENTITY.copy()
    skew[[1, 2, 2], [0, 0, 1]] = shear
    scaled = (
        translation(np.negative(scale_pivot)) @ scaling(scale) @ skew @ translation(np.add(scale_pivot, scale_shift))
    )
    turn = (
        translation(np.negative(pivot)) @ rotation(axis) @ rotation(rotate, order) @ translation(np.add(pivot, shift))
    )
    return scaled @ turn @ translation(translate)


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
