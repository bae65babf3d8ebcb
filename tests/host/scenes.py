"""Scenes for the tests, built and read only by calls that real Maya has, and with none of the product's maths."""

import json
import warnings
from dataclasses import replace

import numpy as np
from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma
from scipy.spatial.transform import Rotation

from tests import figures

ORDERS = ("xyz", "yzx", "zxy", "xzy", "yxz", "zyx")
FEET = ("LeftFoot", "LeftToeBase", "RightFoot", "RightToeBase")
SMOOTH = oma.MFnAnimCurve.kTangentSmooth


def run(command, *objects, **flags):
    """A TakeForge command's JSON, parsed."""
    result = getattr(cmds, command)(*objects, **flags)
    return json.loads(result if isinstance(result, str) else result[0])


def handle(name):
    return om.MSelectionList().add(name).getDependNode(0)


def plug(name):
    node, _, attribute = name.partition(".")
    return om.MFnDependencyNode(handle(node)).findPlug(attribute, False)


def time(frame):
    return om.MTime(float(frame), om.MTime.uiUnit())


def set_vector(name, values):
    """In centimetres or radians, whatever the scene shows."""
    for axis, value in zip("XYZ", values, strict=True):
        plug(name + axis).setDouble(float(value))


def key(name, frames, values, tangent=SMOOTH):
    """A new curve on a plug, in centimetres or radians."""
    kind = {"doubleAngle": "TA", "doubleLinear": "TL"}.get(cmds.getAttr(name, type=True), "TU")
    curve = cmds.createNode(f"animCurve{kind}", skipSelect=True)
    times = [time(frame) for frame in frames]
    oma.MFnAnimCurve(handle(curve)).addKeys(times, [float(value) for value in values], tangent, tangent)
    cmds.connectAttr(f"{curve}.output", name)
    return curve


def animate(name, frames, vectors):
    """Keys on each axis that moves, and a plain value on the others."""
    set_vector(name, vectors[0])
    for axis, values in zip("XYZ", np.transpose(vectors), strict=True):
        if np.ptp(values) > 1e-9:
            key(name + axis, frames, values)


def euler(rotations, order="xyz"):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # of gimbal lock
        angles = np.atleast_2d(rotations.as_euler(order))
    return np.unwrap(angles[:, [order.index(axis) for axis in "xyz"]], axis=0)


def build(take, *, start=1, prefix="", parent=None, seed=None, bound=True, step=1, keyed=True):
    """A take as keyed joints, whose long names are returned, with the playback range set to it.

    With a seed, joint orients, rotate axes and rotate orders are random. `step` keys only every so many frames.
    Unless `keyed`, the joints stand in the rest pose. Keyed joints that are not `bound` rest at zero rotation.
    """
    skeleton, random = take.skeleton, np.random.default_rng(seed)
    rows = np.unique(np.r_[: take.frames : step, take.frames - 1])
    if ":" in prefix and not cmds.namespace(exists=prefix.rstrip(":")):
        cmds.namespace(addNamespace=prefix.rstrip(":"))
    paths = []
    for joint, (name, above) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        under = paths[above] if above >= 0 else parent and cmds.ls(parent, long=True)[0]
        cmds.createNode("joint", name=prefix + name, skipSelect=True, **({"parent": under} if under else {}))
        path = f"{under or ''}|{prefix}{name}"
        paths.append(path)
        if above >= 0:
            cmds.connectAttr(f"{under}.scale", f"{path}.inverseScale")
        orient, axis = Rotation.identity(2) if seed is None else Rotation.random(2, random_state=random)
        at_rest = Rotation.from_quat(skeleton.rest.rotations[joint].copy())
        if keyed and not bound:
            orient = at_rest * axis.inv()
        order = 0 if seed is None else int(random.integers(6))
        cmds.setAttr(f"{path}.rotateOrder", order)
        set_vector(f"{path}.jointOrient", euler(orient)[0])
        set_vector(f"{path}.rotateAxis", euler(axis)[0])
        rest = orient.inv() * at_rest * axis.inv()
        set_vector(f"{path}.rotate", euler(rest, ORDERS[order])[0])
        set_vector(f"{path}.translate", skeleton.rest.translations[joint])
        if bound:
            above_world = matrix(parent) if parent else np.eye(4)
            cmds.setAttr(
                f"{path}.bindPose", *(_rest_world(skeleton, joint) @ above_world).ravel().tolist(), type="matrix"
            )
        if keyed:
            turns = orient.inv() * Rotation.from_quat(take.rotations[rows, joint]) * axis.inv()
            animate(f"{path}.rotate", start + rows, euler(turns, ORDERS[order]))
            animate(f"{path}.translate", start + rows, take.translations[rows, joint])
    for joint, tip in skeleton.tips.items():
        end = cmds.createNode(
            "joint", name=f"{prefix}{skeleton.names[joint]}_End", parent=paths[joint], skipSelect=True
        )
        set_vector(f"{end}.translate", tip)
    cmds.playbackOptions(minTime=start, maxTime=start + take.frames - 1)
    cmds.currentTime(start)
    return paths


def _rest_world(skeleton, joint):
    local = np.eye(4)
    local[:3, :3] = Rotation.from_quat(skeleton.rest.rotations[joint].copy()).as_matrix().T
    local[3, :3] = skeleton.rest.translations[joint]
    return local if skeleton.parents[joint] < 0 else local @ _rest_world(skeleton, skeleton.parents[joint])


def slider(seconds=1.5, **options):
    """A short walk whose feet slide. It has no bone ends, which would be further joints in a scene."""
    take = figures.sliding_walk(seconds=seconds, **{"travel": 1.08} | options)[0]
    return replace(take, skeleton=replace(take.skeleton, tips={}))


def matrix(name):
    data = plug(f"{name}.worldMatrix").elementByLogicalIndex(0).asMObject()
    return np.reshape(tuple(om.MFnMatrixData(data).matrix()), (4, 4))


def positions(names, frames):
    """(frames, names, 3) in the world, found by moving the time slider."""
    now, found = oma.MAnimControl.currentTime(), []
    for frame in frames:
        oma.MAnimControl.setCurrentTime(time(frame))
        found.append([matrix(name)[3, :3] for name in names])
    oma.MAnimControl.setCurrentTime(now)
    return np.array(found)


def frames_of(take, start=1):
    return range(start, start + take.frames)


def keys_on(name):
    """The frames and values on the curve that feeds a plug."""
    (curve,) = cmds.listConnections(name, source=True, destination=False)
    return [row[:2] for row in _keys(curve)]


def _keys(name):
    curve = oma.MFnAnimCurve(handle(name))
    return [
        (
            round(curve.input(index).asUnits(om.MTime.uiUnit()), 5),
            curve.value(index),
            curve.inTangentType(index),
            curve.outTangentType(index),
        )
        for index in range(curve.numKeys)
    ]


def snapshot():
    """All that a command could disturb: nodes, connections, keys, values, locks, time, selection and auto-key."""
    state = {
        "time": cmds.currentTime(query=True),
        "selection": cmds.ls(selection=True, long=True),
        "auto-key": cmds.autoKeyframe(query=True, state=True),
    }
    for name in cmds.ls(long=True):
        inputs = cmds.listConnections(name, source=True, destination=False, plugs=True, connections=True)
        state[name] = [sorted(inputs or []), cmds.listAttr(name, userDefined=True)]
    for name in cmds.ls(type="animCurve", long=True):
        state[name].append(_keys(name))
    for name in cmds.ls(type="transform", long=True):
        plugs = [plug(f"{name}.{group}{axis}") for group in ("translate", "rotate") for axis in "XYZ"]
        state[name].append([(round(each.asDouble(), 9), each.isLocked) for each in plugs])
    return state


def codes(report):
    return [warning["code"] for warning in report["warnings"]]
