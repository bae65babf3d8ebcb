"""Skinned bipeds laid out as production rigs are, from Maya's own nodes. None is the real product's build.

All have the proportions of `figures.biped()`, and a role is a joint's name there.
"""

from typing import NamedTuple

import numpy as np
from maya import cmds

from tests.figures import SIDES
from tests.host.rig_parts import (
    ARM,
    FIGURE,
    LEG,
    PARENT,
    bind,
    control,
    fk_controls,
    follow_by_matrix,
    ik_limb,
    place,
    position,
    rest,
    skeleton,
    utility,
)

_LEGS = [side + part for side in SIDES for part in LEG]
_ARMS = [side + part for side in SIDES for part in ARM]
_UPPER_BODY = [role for role in FIGURE.names[1:] if role not in _LEGS]
_TRUNK = [role for role in _UPPER_BODY if role not in _ARMS]
_AHEAD = np.array([0, 0, 60.0])
_ADVANCED_NAMES = {"Hips": "Root", "Spine": "Spine1", "Spine1": "Chest", "Shoulder": "Scapula", "Arm": "Shoulder"}
_ADVANCED_NAMES |= {"ForeArm": "Elbow", "Hand": "Wrist", "UpLeg": "Hip", "Leg": "Knee", "Foot": "Ankle"}
_ADVANCED_NAMES |= {"ToeBase": "Toes"}


class Character(NamedTuple):
    joints: dict  # the skinned ones, by role
    mesh: str
    body: str  # carries the pelvis and upper body, but not the feet
    feet: dict  # by side
    poles: dict  # by side
    fk: dict  # the control that turns a joint, by role


def _split(role):
    side = next((side for side in SIDES if role.startswith(side)), "")
    return side[:1], role.removeprefix(side)


def advanced_skeleton():
    """FK, IK and deformation skeletons, twist joints and a reverse foot. `FKIKLeg_L.FKIKBlend` is 0 in FK, 10 in IK.

    The left arm is in IK and the right in FK.
    """

    def name(role):
        side, part = _split(role)
        return f"{_ADVANCED_NAMES.get(part, part)}_{side or 'M'}"

    def twists(role):
        return [f"HipPart{index}_{role[0]}" for index in (1, 2) if _split(role)[1] == "Leg"]

    motion = place("MotionSystem", place("Group"))
    main = control("Main", motion, (0, 0, 0))
    fk_system, ik_system, kept = (place(f"{each}System", main) for each in ("FK", "IK", "Constraint"))
    joints = skeleton(name, place("DeformationSystem", "Group"), twists, oriented_by="jointOrient")
    mesh, body = bind(joints["Hips"], "Body"), control("RootX_M", main, rest("Hips"))
    inputs = {"matrixIn_0": f"{body}.worldMatrix[0]", "matrixIn_1": f"{fk_system}.worldInverseMatrix[0]"}
    root = place("FKOffsetRoot_M", fk_system)
    cmds.connectAttr(utility("multMatrix", "FKOffsetRootMM_M", **inputs) + ".matrixSum", f"{root}.offsetParentMatrix")
    fk = fk_controls(lambda role: f"FK{name(role)}", root, FIGURE.names)
    leaders = {role: [place(f"FKX{name(role)}", fk[role], kind="joint")] for role in FIGURE.names}
    feet, poles, weights = {}, {}, {}
    for side in SIDES:
        letter = side[0]
        for limb, parts in (("Leg", LEG), ("Arm", ARM)):
            carrier = PARENT[side + parts[0]]
            above = place(f"IKParent{limb}_{letter}", ik_system, rest(carrier))
            cmds.parentConstraint(leaders[carrier][0], above)
            switch = control(f"FKIK{limb}_{letter}", main, rest(side + parts[0]))
            cmds.addAttr(switch, longName="FKIKBlend", attributeType="double", keyable=True, minValue=0, maxValue=10)
            cmds.setAttr(f"{switch}.FKIKBlend", 0 if (side, limb) == ("Right", "Arm") else 10)
            share = (
                utility("multiplyDivide", f"{switch}_share", input1X=f"{switch}.FKIKBlend", input2X=0.1) + ".outputX"
            )
            both = (utility("reverse", f"{switch}_reverse", inputX=share) + ".outputX", share)
            for role in (side + part for part in parts):
                above = place(f"IKX{name(role)}", above, rest(role), "joint")
                leaders[role].append(above)
                weights[role] = both
        hand = control(f"IKArm_{letter}", ik_system, rest(f"{side}Hand"))
        elbow = control(f"PoleArm_{letter}", ik_system, rest(f"{side}ForeArm") - _AHEAD)
        ik_limb(*(leaders[side + part][1] for part in ARM), hand, elbow)
        holder = feet[side] = control(f"IKLeg_{letter}", ik_system, rest(f"{side}Foot"))
        for roll, offset in (("Heel", -18), ("ToesEnd", 6), ("Toes", 0)):
            holder = control(f"Roll{roll}_{letter}", holder, rest(f"{side}ToeBase") + np.array([0, 0, offset]))
        poles[side] = control(f"PoleLeg_{letter}", ik_system, rest(f"{side}Leg") + _AHEAD)
        ik_limb(*(leaders[side + part][1] for part in LEG[:3]), holder, poles[side])
        cmds.orientConstraint(f"RollToesEnd_{letter}", leaders[f"{side}ToeBase"][1])
        twist = utility("multiplyDivide", f"HipTwist_{letter}", input1X=f"Hip_{letter}.rotateX", input2X=-1 / 3)
        for part in twists(f"{side}Leg"):
            cmds.connectAttr(f"{twist}.outputX", f"{part}.rotateX")
    for role, targets in leaders.items():
        for constrain in (cmds.pointConstraint, cmds.orientConstraint):
            made = constrain(*targets, joints[role], maintainOffset=constrain is cmds.orientConstraint)[0]
            constraint = cmds.parent(made, kept, relative=True)[0]
            for index, weight in enumerate(weights.get(role, ())):
                cmds.connectAttr(weight, f"{constraint}.{targets[index]}W{index}")
    return Character(joints, mesh, body, feet, poles, fk)


def _aimed(name, parent, origin, aim, pole):
    """A group at `origin`, whose -Y points at `aim` and whose Z leans to `pole`. Its parent stays at the origin."""
    matrix = utility(
        "aimMatrix",
        f"{name}_aim",
        inputMatrix=f"{origin}.worldMatrix[0]",
        primaryInputAxis=(0, -1, 0),
        primaryTargetMatrix=f"{aim}.worldMatrix[0]",
        secondaryInputAxis=(0, 0, 1),
        secondaryMode=1,
        secondaryTargetMatrix=f"{pole}.worldMatrix[0]",
    )
    cmds.connectAttr(f"{matrix}.outputMatrix", f"{place(name, parent)}.offsetParentMatrix")
    return name


def _two_bones(stem, parent, hip, goal, pole, roles):
    """Groups for the thigh, the shin and the ankle, placed by the law of cosines with no IK handle."""

    def step(label, operation, first, second):
        node = utility("multiplyDivide", f"{stem}_{label}", operation=operation, input1X=first, input2X=second)
        return f"{node}.outputX"

    def total(label, first, second):
        return utility("plusMinusAverage", f"{stem}_{label}", input1D_0=first, input1D_1=second) + ".output1D"

    upper, lower = np.linalg.norm(np.diff([rest(role) for role in roles], axis=0), axis=1).tolist()
    times, over, power = 1, 2, 3
    ends = {"inMatrix1": f"{hip}.worldMatrix[0]", "inMatrix2": f"{goal}.worldMatrix[0]"}
    distance = utility("distanceBetween", f"{stem}_distance", **ends) + ".distance"
    span = utility("clamp", f"{stem}_span", inputR=distance, minR=1.0, maxR=upper + lower - 1e-6) + ".outputR"
    along = step("along", times, total("twice", span, step("excess", over, upper**2 - lower**2, span)), 0.5)
    square = total("out2", step("minus", times, step("along2", power, along, 2), -1), upper**2)
    # In Maya these nodes have single precision, so a straight limb's square can fall below zero.
    out = step("out", power, utility("clamp", f"{stem}_real", inputR=square, maxR=upper**2) + ".outputR", 0.5)
    plane = _aimed(f"{stem}_plane", parent, hip, goal, pole)
    knee, end = place(f"{stem}_knee", plane), place(f"{stem}_end", plane)
    cmds.connectAttr(step("down", times, along, -1), f"{knee}.translateY")
    cmds.connectAttr(out, f"{knee}.translateZ")
    cmds.connectAttr(step("reach", times, span, -1), f"{end}.translateY")
    cmds.orientConstraint(goal, end)
    return _aimed(f"{stem}_0_bone", parent, hip, knee, pole), _aimed(f"{stem}_1_bone", parent, knee, end, pole), end


def mgear():
    """Matrices drive every joint, and no handle solves the limbs. The legs have eight segments with the knee at 4."""

    def name(role):
        side, part = _split(role)
        legs = {
            "UpLeg": f"leg_{side}0_0",
            "Leg": f"leg_{side}0_4",
            "Foot": f"leg_{side}0_end",
            "ToeBase": f"foot_{side}0_0",
        }
        return legs.get(part, f"{part.lower()}_{side or 'C'}0_0") + "_jnt"

    def segments(role):
        return [
            f"leg_{role[0]}0_{index}_jnt" for index in {"Leg": (1, 2, 3), "Foot": (5, 6, 7)}.get(_split(role)[1], ())
        ]

    setup = place("setup", place("rig"))
    local = control("local_C0_ctl", control("world_ctl", "rig", (0, 0, 0)), (0, 0, 0))
    joints = skeleton(name, place("jnt_org", "rig"), segments, oriented_by="rotate")
    for side in SIDES:
        place(f"foot_{side[0]}0_1_jnt", joints[f"{side}ToeBase"], rest(f"{side}ToeBase") + np.array([0, 0, 6]), "joint")
    mesh, body = bind(joints["Hips"], "body_geo"), control("body_C0_ctl", local, rest("Hips"))
    fk = fk_controls(lambda role: name(role).replace("0_jnt", "fk0_ctl"), body, _TRUNK)
    leaders, feet, poles = {"Hips": body, **fk}, {}, {}
    for side in SIDES:
        stem, ankle = f"leg_{side[0]}0", rest(f"{side}Foot")
        feet[side] = control(f"{stem}_ik_ctl", control(f"{stem}_ikcns_ctl", local, ankle), ankle)
        poles[side] = control(f"{stem}_upv_ctl", local, rest(f"{side}Leg") + _AHEAD)
        arm, limb = [side + part for part in ARM], f"arm_{side[0]}0"
        hand = control(f"{limb}_ik_ctl", local, rest(arm[2]))
        elbow = control(f"{limb}_upv_ctl", local, rest(arm[1]) - _AHEAD)
        shoulder = place(f"{limb}_root", fk[f"{side}Shoulder"], rest(arm[0]))
        leaders |= zip(arm, _two_bones(limb, setup, shoulder, hand, elbow, arm), strict=True)
        hip = place(f"{stem}_root", body, rest(f"{side}UpLeg"))
        bones = _two_bones(stem, setup, hip, feet[side], poles[side], [side + part for part in LEG[:3]])
        leaders |= {side + part: bone for part, bone in zip(LEG, bones, strict=False)}
        fk[f"{side}ToeBase"] = control(f"foot_{side[0]}0_fk0_ctl", bones[2], rest(f"{side}ToeBase"))
        for bone, role in ((bones[0], "Leg"), (bones[1], "Foot")):
            for joint in segments(side + role):
                follow_by_matrix(place(joint.replace("_jnt", "_div"), bone, position(joint)), joint)
    for role, leader in (leaders | fk).items():
        follow_by_matrix(leader, joints[role])
    return Character(joints, mesh, body, feet, poles, fk)


def human_ik():
    """Shapeless effectors side by side, and FK joints of which the limbs' do nothing while the effectors reach.

    A hidden skeleton takes the place of the HumanIK solver, so there is no full-body pull.
    """
    joints = skeleton(lambda role: f"Character1_{role}", place("Character1_Reference"), oriented_by="rotate")
    mesh, top = bind(joints["Hips"], "Character1_Mesh"), place("Character1_Ctrl_Reference")
    fk = skeleton(lambda role: f"Character1_Ctrl_{role}", top, kind="hikFKJoint")
    solved = skeleton(lambda role: f"HIKSolved_{role}", place("HIKSolver"))

    def effector(name, at):
        return place(f"Character1_Ctrl_{name}Effector", top, at, "hikIKEffector")

    body = effector("Hips", rest("Hips"))
    feet = {side: effector(f"{side}Ankle", rest(f"{side}Foot")) for side in SIDES}
    poles = {side: effector(f"{side}Knee", rest(f"{side}Leg") + _AHEAD) for side in SIDES}
    follow_by_matrix(body, solved["Hips"])
    for side in SIDES:
        holder = place(f"HIKGoal_{side}", "HIKSolver", rest(f"{side}Foot"))
        follow_by_matrix(feet[side], holder)
        ik_limb(*(solved[side + part] for part in LEG[:3]), holder, poles[side])
        holder = place(f"HIKHandGoal_{side}", "HIKSolver", rest(f"{side}Hand"))
        follow_by_matrix(effector(f"{side}Wrist", rest(f"{side}Hand")), holder)
        ik_limb(
            *(solved[side + part] for part in ARM), holder, effector(f"{side}Elbow", rest(f"{side}ForeArm") - _AHEAD)
        )
    turning = {role: fk[role] for role in (*_TRUNK, "LeftToeBase", "RightToeBase")}
    for role, joint in turning.items():
        cmds.connectAttr(f"{joint}.rotate", f"{solved[role]}.rotate")
    for role, joint in joints.items():
        follow_by_matrix(solved[role], joint)
    return Character(joints, mesh, body, feet, poles, turning)


def two_target_pelvis():
    """The skin follows a proxy skeleton, whose hips lie between `hips_ctl` and `waist_ctl`, both at full weight."""
    joints = skeleton(lambda role: f"skin_{role}", place("skin"), oriented_by="jointOrient")
    mesh, top = bind(joints["Hips"], "human"), control("root_ctl", place("anim_rig"), (0, 0, 0))
    proxy, body = skeleton(lambda role: f"proxy_{role}", "anim_rig"), control("cog_ctl", top, rest("Hips"))
    targets = [control(name, body, rest(role)) for name, role in (("hips_ctl", "Hips"), ("waist_ctl", "Spine"))]
    cmds.parentConstraint(*targets, proxy["Hips"], maintainOffset=True)
    fk = fk_controls(lambda role: f"{role}_ctl", body, _UPPER_BODY)
    feet = {side: control(f"{side}Foot_ctl", top, rest(f"{side}Foot") * [1, 0, 1]) for side in SIDES}
    poles = {side: control(f"{side}Knee_ctl", feet[side], rest(f"{side}Leg") + _AHEAD) for side in SIDES}
    for side in SIDES:
        ik_limb(*(proxy[side + part] for part in LEG[:3]), feet[side], poles[side])
    for role, leader in fk.items():
        cmds.orientConstraint(leader, proxy[role])
    for role, joint in joints.items():
        cmds.parentConstraint(proxy[role], joint, maintainOffset=True)
    cmds.character(body, *targets, *feet.values(), *poles.values(), *fk.values(), name="human_set")
    return Character(joints, mesh, body, feet, poles, fk)


BUILDERS = (advanced_skeleton, mgear, human_ik, two_target_pelvis)
