"""Pieces of a control rig, made with maya.cmds alone in a scene in centimetres.

At rest all have the world's axes, except the joints of an oriented skeleton.
"""

import numpy as np
from maya import cmds
from scipy.spatial.transform import Rotation

from tests import figures
from tests.host.scenes import euler

FIGURE = figures.biped()
LEG = ("UpLeg", "Leg", "Foot", "ToeBase")
ARM = ("Arm", "ForeArm", "Hand")
PARENT = {name: FIGURE.names[above] for name, above in zip(FIGURE.names, FIGURE.parents, strict=True) if above >= 0}


def rest(role):
    """Where a joint of the test figure stands, by its name there."""
    return FIGURE.rest.translations[FIGURE.index(role)] + (rest(PARENT[role]) if role in PARENT else 0)


def world(node):
    return np.reshape(cmds.getAttr(f"{node}.worldMatrix[0]"), (4, 4)) if node else np.eye(4)


def position(node):
    return world(node)[3, :3]


def _move(node, parent, at):
    cmds.setAttr(f"{node}.translate", *(np.r_[at, 1] @ np.linalg.inv(world(parent)))[:3].tolist())


def _orient(joint, parent, role, attribute):
    """X runs down the bone, and up it on the right side, as mirrored joints have it."""
    child = next((name for name, above in PARENT.items() if above == role), None)
    along = (rest(child) - rest(role) if child else rest(role) - rest(PARENT[role])) * (-1 if "Right" in role else 1)
    turn = Rotation.align_vectors([along, [0.1, 0.2, 1]], [[1, 0, 0], [0, 1, 0]], weights=[np.inf, 1])[0]
    local = Rotation.from_matrix(world(parent)[:3, :3].T).inv() * turn
    cmds.setAttr(f"{joint}.{attribute}", *np.degrees(euler(local)[0]).tolist())


def place(name, parent=None, at=None, kind="transform"):
    cmds.createNode(kind, name=name, skipSelect=True, **({"parent": parent} if parent else {}))
    if at is not None:
        _move(name, parent, at)
    return name


def control(name, parent, at):
    """A curve, zeroed under a group of its own."""
    cmds.curve(point=[(-5, 0, 0), (5, 0, 0)], degree=1, name=name)
    cmds.parent(name, place(f"{name}_offset", parent, at), relative=True)
    return name


def utility(kind, name, **inputs):
    """Each input is a plug to connect or a value to set. `a_0` stands for `a[0]`."""
    cmds.createNode(kind, name=name, skipSelect=True)
    for attribute, value in inputs.items():
        stem, _, index = attribute.partition("_")
        plug = f"{name}.{stem}" + f"[{index}]" * bool(index)
        if isinstance(value, str):
            cmds.connectAttr(value, plug)
        else:
            cmds.setAttr(plug, *np.ravel(value).tolist())
    return name


def skeleton(name_of, parent, between=lambda role: (), kind="joint", oriented_by=None):
    """The figure's joints by role. `between(role)` names joints to space along the bone that ends there.

    `oriented_by` is "jointOrient" or "rotate", for joints that point along their bones.
    """
    joints = {}
    for role in FIGURE.names:
        above, extra = joints.get(PARENT.get(role), parent), between(role)
        for index, name in enumerate(extra, 1):
            share = index / (len(extra) + 1)
            above = place(name, above, (1 - share) * rest(PARENT[role]) + share * rest(role), kind)
        joints[role] = place(name_of(role), above, rest(role), kind)
        if oriented_by:
            _orient(joints[role], above, role, oriented_by)
    return joints


def bind(root, name):
    joints, waiting = [], [root]
    while waiting:
        joints.append(waiting.pop())
        waiting += [
            each for each in cmds.listRelatives(joints[-1], children=True) or [] if cmds.nodeType(each) == "joint"
        ]
    mesh = cmds.polyCube(name=name, constructionHistory=False)[0]
    _move(mesh, None, position(root))  # at the origin, Maya would weight it to the feet, and it would be their soles
    cmds.skinCluster(*joints, mesh, toSelectedBones=True)
    return mesh


def fk_controls(name_of, parent, roles):
    controls = {}
    for role in roles:
        controls[role] = control(name_of(role), controls.get(PARENT.get(role), parent), rest(role))
    return controls


def ik_limb(hip, knee, ankle, holder, pole):
    """The handle lies under `holder`, which also turns the ankle."""
    hinge = np.cross(position(pole) - position(knee), position(ankle) - position(knee))
    cmds.setAttr(f"{knee}.preferredAngle", *(30 * hinge / np.linalg.norm(hinge)).tolist())
    at = position(ankle)
    handle = cmds.ikHandle(startJoint=hip, endEffector=ankle, solver="ikRPsolver", name=f"{ankle}_handle")[0]
    cmds.parent(handle, holder, relative=True)
    _move(handle, holder, at)
    cmds.poleVectorConstraint(pole, handle)
    cmds.orientConstraint(holder, ankle)


def follow_by_matrix(leader, node):
    """Drive translate and rotate through a matrix network."""
    inputs = {"matrixIn_1": f"{leader}.worldMatrix[0]", "matrixIn_2": f"{node}.parentInverseMatrix[0]"}
    local = utility("multMatrix", f"{node}_local", **inputs)
    offset = world(node) @ np.linalg.inv(world(leader))
    cmds.setAttr(f"{local}.matrixIn[0]", *offset.ravel().tolist(), type="matrix")
    parts = utility("decomposeMatrix", f"{node}_parts", inputMatrix=f"{local}.matrixSum")
    cmds.connectAttr(f"{parts}.outputTranslate", f"{node}.translate")
    cmds.connectAttr(f"{parts}.outputRotate", f"{node}.rotate")
