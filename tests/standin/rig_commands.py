"""The commands that build a rig: IK handles, constraints, curves and locators."""

import numpy as np

from tests.standin.cmds import CM_PER_UNIT, command
from tests.standin.constraints import goal_turn, target_frame, target_turn
from tests.standin.geometry import Geometry
from tests.standin.graph import scene
from tests.standin.ik import SOLVERS
from tests.standin.schema import Attribute
from tests.standin.transforms import (
    angles_of,
    inverse,
    order_of,
    orientation,
    pivot_in_world,
    point_by,
    world,
)

_PLACE = ("translate", "rotatePivot", "rotatePivotTranslate")
_TURN = ("rotate", "rotateOrder", "jointOrient")
_READS = {
    "point": _PLACE,
    "poleVector": _PLACE,
    "orient": _TURN,
    "scale": ("scale",),
    "parent": (*_PLACE, *_TURN, "scale", "inverseScale", "segmentScaleCompensate"),
}
_RENAMED = {"rotatePivotTranslate": "RotateTranslate", "segmentScaleCompensate": "ScaleCompensate"}


def _set(node, key, values):
    for part, value in zip(node.child_keys(key), values, strict=True):
        scene.set_value(node, part, float(value))


@command
def ikHandle(*, startJoint, endEffector, solver, name):
    start, end = scene.find(startJoint), scene.find(endEffector)
    if solver not in SOLVERS:
        raise NotImplementedError(f"the stand-in makes no handle with the solver {solver}")
    place, turn = pivot_in_world(end, scene.time), angles_of(world(end.parent, scene.time), "xyz")
    handle, effector = scene.create("ikHandle", name), scene.create("ikEffector", "effector1", end.parent)
    _set(handle, "translate", place)
    if solver == "ikSCsolver":
        _set(handle, "rotate", turn)
    for axis in "XYZ":
        scene.connect((end, f"translate{axis}"), (effector, f"translate{axis}"))
    (shared,) = scene.matches(solver) or [scene.create(solver, solver)]
    scene.connect((shared, "message"), (handle, "ikSolver"))
    scene.connect((start, "message"), (handle, "startJoint"))
    scene.connect((effector, "handlePath[0]"), (handle, "endEffector"))
    return [handle.name, effector.name]


def _feed(node, names, constraint, stem):
    for name in names:
        key = stem + _RENAMED.get(name, name[0].upper() + name[1:])
        if node.attribute(name) and constraint.attribute(key):
            scene.connect((node, name), (constraint, key))


def _keep_offsets(constraint, node, channel):
    """Set the offsets with which the node stays where it is."""
    now, order = scene.time, order_of(node)
    turn = orientation(world(node, now))
    if constraint.is_a("parentConstraint"):
        for target in (f"target[{index}]" for index in constraint.indices("target")):
            frame = target_frame(constraint, target, now)
            _set(constraint, f"{target}.targetOffsetTranslate", point_by(pivot_in_world(node, now), inverse(frame)))
            offset = turn @ target_turn(constraint, target, now).T
            _set(constraint, f"{target}.targetOffsetRotate", angles_of(offset, order))
    elif channel == "rotate":
        _set(constraint, "offset", angles_of(turn @ goal_turn(constraint, now).T, order))
    else:
        undo = np.divide if channel == "scale" else np.subtract
        _set(constraint, "offset", undo(node.get(channel, now), constraint.get(f"constraint{channel.title()}", now)))


def _constrain(kind, names, keep_offset, channels):
    *targets, node = map(scene.find, names)
    constraint = scene.create(f"{kind}Constraint", f"{node.name.rpartition(':')[2]}_{kind}Constraint1", node)
    for index, target in enumerate(targets):
        _feed(target, _READS[kind], constraint, f"target[{index}].target")
        scene.connect((target, "parentMatrix[0]"), (constraint, f"target[{index}].targetParentMatrix"))
        weight = f"{target.name.rpartition(':')[2]}W{index}"
        scene.assign(constraint.extra, weight, Attribute(weight, "double", 1.0, keyable=True))
        scene.connect((constraint, weight), (constraint, f"target[{index}].targetWeight"))
    scene.connect((node, "parentInverseMatrix[0]"), (constraint, "constraintParentInverseMatrix"))
    if kind == "poleVector":
        start = node.inputs["startJoint"][0]
        scene.connect((start, "parentMatrix[0]"), (constraint, "pivotSpace"))
        scene.connect((start, "translate"), (constraint, "constraintRotatePivot"))
    else:
        _feed(node, set(_READS[kind]) - {"translate", "rotate", "scale"}, constraint, "constraint")
    if keep_offset:
        _keep_offsets(constraint, node, *list(channels.values())[:1])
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
def scaleConstraint(*names, maintainOffset=False):
    return _constrain("scale", names, maintainOffset, {"Scale": "scale"})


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
    scene.set_value(
        scene.create("nurbsCurve", "curveShape1", transform), "cached", Geometry(points, (knots,), (degree,))
    )
    return scene.short_name(transform)


@command
def polyCube(*, name, constructionHistory):
    if constructionHistory:
        raise NotImplementedError("the stand-in's meshes have no history")
    transform = scene.create("transform", name)
    scene.create("mesh", f"{name}Shape", transform)
    return [scene.short_name(transform)]


@command
def skinCluster(*names, toSelectedBones):
    """Binds the joints as they stand. The mesh has no points, so there are no weights."""
    if not toSelectedBones:
        raise NotImplementedError("the stand-in binds only the joints that are named")
    *joints, mesh = map(scene.find, names)
    skin = scene.create("skinCluster")
    for index, joint in enumerate(joints):
        scene.set_value(joint, "bindPose", world(joint, scene.time))
        scene.set_value(skin, f"bindPreMatrix[{index}]", inverse(world(joint, scene.time)))
        scene.connect((joint, "worldMatrix[0]"), (skin, f"matrix[{index}]"))
    scene.connect(
        (skin, "outputGeometry[0]"), (mesh.children[0], "inMesh" if mesh.children[0].is_a("mesh") else "create")
    )
    return [skin.name]
