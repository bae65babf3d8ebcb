"""A small animator's rig under a namespace: curves as controls, IK handles, pole vectors and constraints."""

import numpy as np
from maya import cmds
from scipy.spatial.transform import Rotation

from tests import figures
from tests.host.scenes import animate, build, euler, frames_of, set_vector
from tests.standin.fixtures import IN_MAYA
from tests.standin.graph import scene

NS = "hero:"
LEG = ("UpLeg", "Leg", "Foot")
FEET = [f"{NS}{side}{part}" for side in figures.SIDES for part in ("Foot", "ToeBase")]


def control(name, parent, at):
    """A curve at a world position, zeroed under a group of its own."""
    group = cmds.createNode("transform", name=f"{NS}{name}_zero", skipSelect=True)
    curve = cmds.curve(point=[(-5, 0, 0), (5, 0, 0)], degree=1, name=NS + name)
    cmds.parent(curve, group, relative=True)
    cmds.parent(group, NS + parent, relative=True)
    set_vector(f"{NS}{name}_zero.translate", at - _position(NS + parent))
    return NS + name


def _position(name):
    return np.array(cmds.getAttr(f"{name}.worldMatrix[0]")[12:15])


def _chain(side, suffix):
    """A second leg beside the skeleton's, as rigs with an IK/FK switch have."""
    above = f"{NS}follow_hips"
    for part in LEG:
        joint = cmds.createNode("joint", name=f"{NS}{side}{part}{suffix}", parent=above, skipSelect=True)
        set_vector(f"{joint}.translate", cmds.getAttr(f"{NS}{side}{part}.translate")[0])
        above = joint
    return [f"{NS}{side}{part}{suffix}" for part in LEG]


def _ik_leg(side, chain):
    hip, knee, ankle = chain
    foot = control(f"{side}_foot_ctl", "rig", _position(ankle) * [1, 0, 1])  # on the floor, not at the ankle
    pole = control(f"{side}_pole_ctl", f"{side}_foot_ctl", _position(knee) + np.array([0, 0, 70]))
    set_vector(f"{knee}.preferredAngle", [0.5, 0, 0])
    handle = cmds.ikHandle(startJoint=hip, endEffector=ankle, solver="ikRPsolver", name=f"{NS}{side}_handle")[0]
    roll = cmds.createNode("transform", name=f"{NS}{side}_roll", parent=foot, skipSelect=True)
    cmds.parent(handle, roll, relative=True)
    set_vector(f"{NS}{side}_handle.translate", [0, figures.ANKLE_HEIGHT, 0])
    cmds.poleVectorConstraint(pole, f"{NS}{side}_handle")
    cmds.orientConstraint(foot, ankle)


def _fk_leg(side, chain):
    above = "body_ctl"
    for part, joint in zip(LEG, chain, strict=True):
        cmds.orientConstraint(control(f"{side}{part}_ctl", above, _position(joint)), joint)
        above = f"{side}{part}_ctl"


def build_rig(take, legs="ik"):
    """The figure at rest. Its `legs` are "ik", "fk", or "switch": constrained to one chain of each, and set to IK."""
    cmds.namespace(addNamespace=NS[:-1])
    cmds.createNode("transform", name=f"{NS}rig", skipSelect=True)
    build(take, prefix=NS, parent=f"{NS}rig", keyed=False)
    body = control("body_ctl", "rig", _position(f"{NS}Hips"))
    cmds.parentConstraint(body, f"{NS}Hips")
    cmds.createNode("transform", name=f"{NS}follow_hips", parent=body, skipSelect=True)
    for side in figures.SIDES:
        own = [f"{NS}{side}{part}" for part in LEG]
        if legs != "switch":
            (_ik_leg if legs == "ik" else _fk_leg)(side, own)
            continue
        ik, fk = _chain(side, "_ik"), _chain(side, "_fk")
        _ik_leg(side, ik)
        _fk_leg(side, fk)
        for joints in zip(ik, fk, own, strict=True):
            set_weight(cmds.orientConstraint(*joints)[0], 1, 0.0)


def weight_plug(constraint, index):
    """Maya feeds a target's weight from an attribute of the constraint's own."""
    plug = f"{constraint}.target[{index}].targetWeight"
    return (cmds.listConnections(plug, source=True, destination=False, plugs=True) or [plug])[0]


def set_weight(constraint, index, weight):
    cmds.setAttr(weight_plug(constraint, index), weight)


def animate_fk_legs(take):
    for name in (side + part for side in figures.SIDES for part in LEG):
        local = Rotation.from_quat(take.rotations[:, take.skeleton.index(name)].copy())
        animate(f"{NS}{name}_ctl.rotate", frames_of(take), euler(local))


def animate_rig(take, legs="ik"):
    """Key the controls so that the rig performs the take."""
    frames, skeleton = frames_of(take), take.skeleton
    places, turns = figures.world(take)
    animate(f"{NS}body_ctl.translate", frames, places[:, 0] - skeleton.rest.translations[0])
    if legs == "fk":
        animate_fk_legs(take)
    for side, x in figures.SIDES.items():
        if legs != "fk":
            ankle = skeleton.index(f"{side}Foot")
            sole = places[:, ankle] - turns[ankle].apply([0, figures.ANKLE_HEIGHT, 0])
            animate(f"{NS}{side}_foot_ctl.translate", frames, sole - [x * figures.HIP_WIDTH, 0, 0])
            animate(f"{NS}{side}_foot_ctl.rotate", frames, euler(turns[ankle]))


def rigged(take, legs="ik"):
    build_rig(take, legs)
    animate_rig(take, legs)


def referenced_rig(take, folder):
    """A shot: the rig comes from a reference, and only its curves are the scene's own."""
    build_rig(take)
    if IN_MAYA:
        path = (folder / "rig.ma").as_posix()
        cmds.file(rename=path)
        cmds.file(save=True, type="mayaAscii")
        cmds.file(new=True, force=True)
        cmds.currentUnit(time="ntsc")
        cmds.file(path, reference=True, namespace=":", mergeNamespacesOnClash=True)
        cmds.playbackOptions(minTime=1, maxTime=take.frames)
    else:
        for node in scene.nodes:
            node.referenced = True
    animate_rig(take)
