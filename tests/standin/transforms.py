"""Maya's transform maths, for row vectors, as its documentation gives it."""

import math
from functools import lru_cache
from itertools import product

import numpy as np

from tests.standin.graph import scene
from tests.standin.schema import output

ORDERS = ("xyz", "yzx", "zxy", "xzy", "yxz", "zyx")
IDENTITY = np.eye(4)


def rotation(angles, order="xyz"):
    return _rotation(*angles, order)


@lru_cache(maxsize=4096)
def _rotation(*given):
    *angles, order = given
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


def angles_of(matrix, order, near=None):
    """The x, y and z angles of a matrix's orientation; of all that give it, those closest to `near`."""
    first, middle, last = map("xyz".index, order)
    m, sign, angles = proper(orientation(matrix)).tolist(), 1 if order in ORDERS[:3] else -1, [0.0] * 3
    level = math.hypot(m[first][first], m[first][middle])
    angles[middle] = math.atan2(-sign * m[first][last], level)
    if level < 1e-9:  # gimbal lock
        angles[first] = math.atan2(-sign * m[last][middle], m[middle][middle])
    else:
        angles[first] = math.atan2(sign * m[middle][last], m[last][last])
        angles[last] = math.atan2(sign * m[first][middle], m[first][first])
    if near is None:
        return tuple(angles)
    twin = [math.pi - angle if axis == middle else angle + math.pi for axis, angle in enumerate(angles)]
    both = [
        tuple(to + math.remainder(angle - to, math.tau) for angle, to in zip(each, near, strict=True))
        for each in (angles, twin)
    ]
    return min(both, key=lambda each: math.dist(each, near))


def cross(a, b):
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def length(vector):
    return math.hypot(*vector)


def unit(vector):
    return np.divide(vector, length(vector) or 1.0)


def point_by(point, matrix):
    return point @ matrix[:3, :3] + matrix[3, :3]


def inverse(matrix):
    return _inverse_of(np.asarray(matrix, float).tobytes())


@lru_cache(maxsize=4096)
def _inverse_of(numbers):
    matrix = np.frombuffer(numbers).reshape(4, 4)
    try:
        return np.linalg.inv(matrix)
    except np.linalg.LinAlgError:  # rigs hide things by scaling them to nothing
        return np.linalg.pinv(matrix)


def orientation(matrix):
    """A matrix without its scale, shear and translation. A mirror stays one."""
    (a, b, c, _), (d, e, f, _), (g, h, i, _), _ = matrix.tolist()
    if not (size := math.hypot(a, b, c)):
        return IDENTITY
    a, b, c = a / size, b / size, c / size
    along = a * d + b * e + c * f
    d, e, f = d - along * a, e - along * b, f - along * c
    if not (size := math.hypot(d, e, f)):
        return IDENTITY
    d, e, f = d / size, e / size, f / size
    x, y, z = b * f - c * e, c * d - a * f, a * e - b * d
    if x * g + y * h + z * i < 0:
        x, y, z = -x, -y, -z
    return np.array([a, b, c, 0, d, e, f, 0, x, y, z, 0, 0, 0, 0, 1]).reshape(4, 4)


def proper(turn):
    """Maya takes a mirror for a negative scale in z."""
    (a, b, c, _), (d, e, f, _), (g, h, i, _), _ = turn.tolist()
    return turn if g * (b * f - c * e) + h * (c * d - a * f) + i * (a * e - b * d) > 0 else scaling((1, 1, -1)) @ turn


def about(axis, angle):
    return from_quaternion((*(unit(axis) * math.sin(angle / 2)), math.cos(angle / 2)))


def from_quaternion(quaternion):
    x, y, z, w = unit(quaternion).tolist()
    first = [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w), 0]
    second = [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w), 0]
    third = [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y), 0]
    return np.array([first, second, third, [0, 0, 0, 1]])


def quaternion_of(matrix):
    (a, b, c, _), (d, e, f, _), (g, h, i, _), _ = proper(orientation(matrix)).tolist()
    rows = [
        (1 + a - e - i, b + d, c + g, f - h),
        (b + d, 1 - a + e - i, f + h, g - c),
        (c + g, f + h, 1 - a - e + i, b - d),
        (f - h, g - c, b - d, 1 + a + e + i),
    ]
    best = unit(rows[max(range(4), key=lambda index: rows[index][index])])
    return -best if best[3] < 0 else best


def slerp(first, second, share):
    *axis, w = quaternion_of(first.T @ second)
    return first @ about(axis, 2 * share * math.atan2(length(axis), w))


def mean_turn(turns, weights):
    mean, total = turns[0], weights[0]
    for turn, weight in zip(turns[1:], weights[1:], strict=True):
        total += weight
        mean = slerp(mean, turn, weight / total) if total else mean
    return mean


def swing(start, end):
    """The least turn from one direction to another."""
    axis, along = cross(start, end), float(np.dot(start, end))
    if along < 0 and length(axis) < 1e-12:
        return about(cross(start, IDENTITY[np.argmin(np.abs(start))]), math.pi)
    return about(axis, math.atan2(length(axis), along))


def angle_round(axis, start, end):
    axis = unit(axis)
    start, end = cross(axis, start), cross(axis, end)
    return math.atan2(cross(start, end) @ axis, start @ end) if min(length(start), length(end)) > 1e-9 else 0.0


def aiming(axis, aim, up_axis, up):
    """The turn that lays `axis` along `aim`, with `up_axis` as near to `up` as it can be."""
    turn = swing(axis, aim)
    return turn @ about(aim, angle_round(aim, up_axis @ turn[:3, :3], up))


def order_of(node):
    return ORDERS[int(node.get("rotateOrder", scene.time))]


def local_matrix(node, time, rotate):
    def read(*names):
        return (tuple(node.vector(name, time)) for name in names)

    shared = (tuple(rotate), order_of(node), *read("translate", "scale", "rotateAxis"))
    if node.is_a("hikIKEffector"):
        return _joint_matrix(*shared, *read("jointOrient"), (1, 1, 1))
    if not node.is_a("joint"):
        pivots = read("scalePivot", "scalePivotTranslate", "rotatePivot", "rotatePivotTranslate")
        return _transform_matrix(*shared, *read("shear"), *pivots)
    orient, parent_scale = read("jointOrient", "inverseScale")
    return _joint_matrix(*shared, orient, parent_scale if node.stored("segmentScaleCompensate") else (1, 1, 1))


@lru_cache(maxsize=4096)
def _joint_matrix(rotate, order, translate, scale, axis, orient, parent_scale):
    turn = rotation(axis) @ rotation(rotate, order) @ rotation(orient)
    return scaling(scale) @ turn @ scaling([1 / (factor or 1) for factor in parent_scale]) @ translation(translate)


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


def pivot_in_world(node, time):
    pivot = np.add(node.vector("rotatePivot", time), node.vector("rotatePivotTranslate", time))
    return point_by(pivot + node.vector("translate", time), parent_world(node, time))


def _limits(node, *_):
    """The plugs that bound each limited channel, with the function that applies each."""
    found = {}
    for group, stem in (("translate", "Trans"), ("rotate", "Rot"), ("scale", "Scale")):
        for axis, (end, keep) in product("XYZ", (("min", max), ("max", min))):
            if node.stored(f"{end}{stem}{axis}LimitEnable"):
                found.setdefault(group + axis, []).append((f"{end}{stem}{axis}Limit", keep))
    return found


def limited(node, key, value, time):
    for limit, keep in node.get("limits", scene.time, _limits).get(key, ()):
        value = keep(value, node.get(limit, time))
    return value


@output("transform", *(group + axis for group in ("translate", "rotate", "scale") for axis in "XYZ"), overrides=True)
def _channel(node, key, time):
    return limited(node, key, node.fed(key, time), time)


@output("dagNode", "inverseMatrix", "worldInverseMatrix", "parentInverseMatrix")
def _inverse(node, key, time):
    return inverse(node.get(key.replace("inverseM", "m").replace("Inverse", ""), time))


@output("transform", "dagLocalMatrix")
def _dag_local_matrix(node, _, time):
    return node.get("matrix", time) @ node.get("offsetParentMatrix", time)


@output("locator", "worldPosition")
def _world_position(node, _, time):
    return tuple(point_by(node.vector("localPosition", time), world(node, time)).tolist())


@output("dagNode", "matrix", "xformMatrix")
def _matrix(node, _, time):
    return local_matrix(node, time, node.vector("rotate", time)) if node.is_a("transform") else IDENTITY


@output("dagNode", "parentMatrix")
def _parent_matrix(node, _, time):
    if not node.is_a("transform"):
        return world(node.parent, time) if node.parent else IDENTITY
    offset = node.get("offsetParentMatrix", time)
    return offset @ world(node.parent, time) if node.parent and node.stored("inheritsTransform") else offset


@output("dagNode", "worldMatrix")
def _world_matrix(node, _, time):
    return node.get("matrix", time) @ parent_world(node, time)
