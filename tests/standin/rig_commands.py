"""The commands that build a rig: IK handles, constraints, curves and locators."""

import numpy as np
from scipy.interpolate import BSpline

from tests.standin.cmds import CM_PER_UNIT, command
from tests.standin.graph import scene
from tests.standin.rigs import pivot_in_world
from tests.standin.transforms import world


@command
def ikHandle(*, startJoint, endEffector, solver, name):
    start, end = scene.find(startJoint), scene.find(endEffector)
    if solver != "ikRPsolver" or end.parent.parent is not start:
        raise NotImplementedError("the stand-in solves two bones in a rotate plane, and nothing else")
    handle, effector = scene.create("ikHandle", name), scene.create("ikEffector", "effector1", end.parent)
    for axis, value in zip("XYZ", world(end, scene.time)[3].tolist(), strict=False):
        scene.set_value(handle, f"translate{axis}", value)
        scene.connect((end, f"translate{axis}"), (effector, f"translate{axis}"))
    scene.set_value(handle, "poleVectorZ", 1.0)
    handle.data["chain"] = (start, end.parent, end)
    scene.connect((start, "message"), (handle, "startJoint"))
    scene.connect((effector, "handlePath[0]"), (handle, "endEffector"))
    return [handle.name, effector.name]


def _constrain(kind, names, keep_offset, channels):
    *targets, node = map(scene.find, names)
    now, offsets = world(node, scene.time), []
    constraint = scene.create(f"{kind}Constraint", f"{node.name.rpartition(':')[2]}_{kind}Constraint1", node)
    for index, target in enumerate(targets):
        frame = world(target, scene.time).copy()
        frame[3, :3] = pivot_in_world(target, scene.time)
        offsets.append((now - frame) * keep_offset if kind == "point" else np.eye(4))
        if keep_offset and kind != "point":
            offsets[-1] = now @ np.linalg.inv(frame)
        scene.connect((target, "parentMatrix[0]"), (constraint, f"target[{index}].targetParentMatrix"))
    constraint.data["offsets"] = offsets
    for given, taken in channels.items():
        for axis in "XYZ":
            scene.connect((constraint, f"constraint{given}{axis}"), (node, taken + axis))
    return [scene.short_name(constraint)]


@command
def pointConstraint(*names, maintainOffset=False):
    return _constrain("point", names, maintainOffset, {"Translate": "translate"})


@command
def orientConstraint(*names, maintainOffset=False):
    return _constrain("orient", names, maintainOffset, {"Rotate": "rotate"})


@command
def parentConstraint(*names, maintainOffset=False):
    return _constrain("parent", names, maintainOffset, {"Translate": "translate", "Rotate": "rotate"})


@command
def poleVectorConstraint(*names):
    return _constrain("poleVector", names, False, {"Translate": "poleVector"})


@command
def character(*names, name):
    """A set that stands between the nodes' translate and rotate channels and their curves."""
    members = scene.create("character", name)
    channels = [
        (scene.find(node), group + axis) for node in names for group in ("translate", "rotate") for axis in "XYZ"
    ]
    for index, (node, key) in enumerate(channels):
        own = (members, f"{'linear' if 'translate' in key else 'angular'}Values[{index}]")
        scene.set_value(*own, node.stored(key))
        if source := node.inputs.get(key):
            scene.disconnect((node, key))
            scene.connect(source, own)
        scene.connect(own, (node, key))
    return members.name


@command
def dagPose(name, *, save, bindPose):
    """The world matrices of a node and its ancestors, as binding a skin keeps them."""
    pose, node = scene.create("dagPose", "bindPose1"), scene.find(name)
    scene.set_value(pose, "bindPose", bindPose)
    while node:
        index = len(pose.inputs)
        scene.connect((node, "message"), (pose, f"members[{index}]"))
        scene.set_value(pose, f"worldMatrix[{index}]", world(node, scene.time))
        node = node.parent
    return pose.name


@command
def curve(*, point, degree=3, name="curve1"):
    """With Maya's default knots: uniform, and pinned to both ends."""
    transform = scene.create("transform", name)
    spans = len(point) - degree
    knots = np.r_[[0] * degree, range(spans + 1), [spans] * degree]
    points = np.array(point, dtype=float) * CM_PER_UNIT[scene.units["linear"]]
    scene.create("nurbsCurve", "curveShape1", transform).data["spline"] = BSpline(knots, points, degree)
    return scene.short_name(transform)
