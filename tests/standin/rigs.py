"""Constraints, and a rotate-plane IK solver for two bones."""

import numpy as np

from tests.standin.graph import scene
from tests.standin.schema import output
from tests.standin.transforms import local_matrix, orientation, parent_world, rotate_for, world


def pivot_in_world(node, time):
    return (np.r_[node.vector("rotatePivot", time), 1] @ world(node, time))[:3]


def _goal(constraint, time):
    """The weighted mean of where the targets want the constrained node."""
    weights, goals = [], []
    for index, offset in enumerate(constraint.data["offsets"]):
        target, _ = constraint.inputs[f"target[{index}].targetParentMatrix"]
        if weight := constraint.get(f"target[{index}].targetWeight", time):
            frame = world(target, time).copy()
            frame[3, :3] = pivot_in_world(target, time)
            weights.append(weight)
            goals.append(frame + offset if constraint.is_a("pointConstraint") else offset @ frame)
    return np.average(goals, axis=0, weights=weights)


def _cached(node, label, time, compute):
    if (node, label, time) not in scene.cache:
        scene.cache[node, label, time] = compute()
    return scene.cache[node, label, time]


@output("constraint", "constraintTranslateX", "constraintTranslateY", "constraintTranslateZ")
def _constraint_translate(constraint, key, time):
    def compute():
        node, goal = constraint.parent, _goal(constraint, time)[3]
        if constraint.is_a("poleVectorConstraint"):
            start = node.inputs["startJoint"][0]
            goal = goal - np.r_[start.vector("translate", time), 1] @ parent_world(start, time)
        return goal @ np.linalg.inv(parent_world(node, time))

    return float(_cached(constraint, "translate", time, compute)["XYZ".index(key[-1])])


@output("constraint", "constraintRotateX", "constraintRotateY", "constraintRotateZ")
def _constraint_rotate(constraint, key, time):
    def compute():
        return rotate_for(constraint.parent, _goal(constraint, time), parent_world(constraint.parent, time), time)

    return _cached(constraint, "rotate", time, compute)["XYZ".index(key[-1])]


@output("joint", "rotateX", "rotateY", "rotateZ")
def _joint_rotate(joint, key, time):
    """IK has no connection to the joints that it turns. As in Maya, asked about another time it gives today's pose."""
    for start in (joint, joint.parent):
        for handle, fed in start.outputs.get("message", ()) if start else ():
            if fed == "startJoint" and joint in handle.data["chain"][:2] and handle.get("ikBlend", scene.time):
                solved = _cached(handle, "solved", scene.time, lambda handle=handle: _solve(handle, scene.time))
                return solved[joint]["XYZ".index(key[-1])]
    return joint.stored(key)


@output("blendColors", "outputR", "outputG", "outputB")
def _blend_colors(node, key, time):
    return node.get(f"color1{key[-1]}", time)


def _solve(handle, time):
    if handle.get("ikBlend", time) != 1:
        raise NotImplementedError("the stand-in does not blend IK with FK")
    hip, knee, ankle = handle.data["chain"]
    above = parent_world(hip, time)
    thigh = local_matrix(hip, time, hip.vector("preferredAngle", time)) @ above
    shin = local_matrix(knee, time, knee.vector("preferredAngle", time)) @ thigh
    top, middle, end = thigh[3, :3], shin[3, :3], (np.r_[ankle.vector("translate", time), 1] @ shin)[:3]
    upper, lower = np.linalg.norm(middle - top), np.linalg.norm(end - middle)
    aim = pivot_in_world(handle, time) - top
    reach = min(np.linalg.norm(aim), upper + lower)
    pole = np.array(handle.vector("poleVector", time)) @ parent_world(handle, time)[:3, :3]
    hinge, old_hinge = _unit(_cross(pole, aim)), _unit(_cross(middle - top, end - middle))
    lean = np.arccos(np.clip((upper**2 + reach**2 - lower**2) / (2 * upper * reach), -1, 1))
    new_middle = upper * (np.cos(lean) * _unit(aim) + np.sin(lean) * _cross(_unit(aim), hinge))
    new_thigh = orientation(thigh) @ _basis(middle - top, old_hinge).T @ _basis(new_middle, hinge)
    new_shin = orientation(shin) @ _basis(end - middle, old_hinge).T @ _basis(reach * _unit(aim) - new_middle, hinge)
    return {hip: rotate_for(hip, new_thigh, above, time), knee: rotate_for(knee, new_shin, new_thigh, time)}


def _cross(a, b):
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def _unit(vector):
    return vector / np.linalg.norm(vector)


def _basis(bone, hinge):
    matrix = np.eye(4)
    matrix[:3, :3] = [_unit(bone), hinge, _cross(_unit(bone), hinge)]
    return matrix
