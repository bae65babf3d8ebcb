"""Eight rigs, each with a sliding walk on its controls, and a measure of slide that uses none of the product."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from maya import cmds
from scipy.spatial.transform import Rotation

from tests import figures
from tests.host import production_rigs
from tests.host.rig_parts import position
from tests.host.scenes import key, plug, positions, run, slider

FRAMES = range(1, 41)
_STEP, _STANCE = 20, 12  # frames of a whole stride, and of one foot's plant


class Rig(NamedTuple):
    hips: str
    hip: str
    ankles: tuple
    hands: tuple
    body: str  # one control, or several that together carry it
    feet: tuple
    mesh: str | None = None
    up: str = "y"

    @property
    def leg(self):
        return float(np.linalg.norm(position(self.hip) - position(self.ankles[0])))


def _sides(pattern, sides):
    return tuple(pattern.format(side) for side in sides.split())


SAVED = {
    "Ultimate_Walker_IK_v1.0.1.ma": Rig(
        "walker_hip_jnt",
        "walker_lf_upLeg_jnt",
        _sides("walker_{}_ankle_jnt", "lf rt"),
        (),
        "CTRL_Main",
        _sides("walker_{}_heel_ik_ctrl", "lf rt"),
    ),
    "red9_metarig.ma": Rig(
        "Character1_Pelvis",
        "Character1_LeftUpLeg",
        _sides("Character1_{}Foot", "Left Right"),
        _sides("Character1_{}Hand", "Left Right"),
        "COG__Ctrl",
        _sides("{}_Foot_Ctrl", "L R"),
    ),
    "nlol_unreal_rig.ma": Rig(
        "pelvis",
        "thigh_l",
        _sides("foot_{}", "l r"),
        _sides("hand_{}", "l r"),
        "pelvis_ctrl",
        _sides("ikAnkleLeg_{}_ctrl", "left right"),
    ),
    "single_chain_rig.ma": Rig(
        "pelvis",
        "thigh_L",
        _sides("foot_{}", "L R"),
        _sides("hand_{}", "L R"),
        "Base_spine_Ctrl End_spine_Ctrl Mid_spine_Ctrl",
        _sides("foot_{}_IK_Ctrl", "L R"),
        up="z",
    ),
}
BUILT = {build.__name__: build for build in production_rigs.BUILDERS}
NAMES = [*BUILT, *SAVED]


def open_rig(name, request):
    """At rest, in a scene of 30 fps."""
    if name in BUILT:
        made = BUILT[name]()
        ankles, hands = (tuple(made.joints[side + part] for side in figures.SIDES) for part in ("Foot", "Hand"))
        rig = Rig(
            made.joints["Hips"],
            made.joints["LeftUpLeg"],
            ankles,
            hands,
            made.body,
            tuple(made.feet.values()),
            made.mesh,
        )
    else:
        rig = SAVED[name]
        cmds.file(str(request.getfixturevalue("shared") / "maya-rigs" / name), open=True, force=True)
        cmds.currentUnit(time="ntsc")
        cmds.upAxis(axis=rig.up)
    cmds.playbackOptions(minTime=FRAMES[0], maxTime=FRAMES[-1])
    cmds.currentTime(FRAMES[0])
    return rig


def keyed_place(channel):
    """A member of a character set takes its keys there."""
    return (cmds.listConnections(channel, source=True, destination=False, plugs=True) or [channel])[0]


def _shift(control, offsets):
    local = offsets @ np.linalg.inv(np.reshape(cmds.getAttr(f"{control}.parentMatrix[0]"), (4, 4))[:3, :3])
    return {f"{control}.translate{axis}": values for axis, values in zip("XYZ", local.T, strict=True)}


def walk(rig, lift=0.0):
    """The planted feet creep forward by 12% of the body's speed. `lift` is in leg lengths."""
    leg, rows = rig.leg, np.arange(len(FRAMES))
    up, ahead = np.array([(0, 1, 0), (0, 0, 1)] if rig.up == "y" else [(0, 0, 1), (0, -1, 0)])
    stride = 0.6 * leg
    shifts = {}
    for control in rig.body.split():
        shifts |= _shift(control, np.outer(stride * rows / _STEP, ahead) + (lift - 0.1) * leg * up)
    for index, foot in enumerate(rig.feet):
        laps, phase = np.divmod(rows + index * _STEP // 2, _STEP)
        swing = np.clip((phase - _STANCE) / (_STEP - _STANCE), 0, 1)
        steps = laps + swing**2 * (3 - 2 * swing) - index / 2 + 0.3
        along = stride * (0.88 * steps + 0.12 * rows / _STEP)
        shifts |= _shift(foot, np.outer(along, ahead) + np.outer(leg * (lift + 0.12 * np.sin(np.pi * swing)), up))
    for channel, values in shifts.items():
        key(keyed_place(channel), FRAMES, values + plug(channel).asDouble())


def slide_and_height(rig):
    """The ankles' mean speed along the floor and mean height, within the plants that `walk` made."""
    places, up = positions(rig.ankles, FRAMES), "xyz".index(rig.up)
    speeds, heights = [], []
    for index in range(2):
        phase = (np.arange(len(FRAMES) - 1) + index * _STEP // 2) % _STEP
        planted = (phase >= 1) & (phase < _STANCE - 1)
        speeds += list(np.linalg.norm(np.diff(np.delete(places[:, index], up, axis=1), axis=0), axis=1)[planted])
        heights += list(places[:-1, index, up][planted])
    return 30 * np.mean(speeds), np.mean(heights)


def miss_of_bare_joints(rig, command, **flags):
    """The furthest that a command leaves a hand or foot from where it puts it on a copy, in cm for a leg of 85."""
    size, ends = rig.leg / 85, [*rig.ankles, *rig.hands]
    paths = [cmds.ls(end, long=True)[0] for end in ends]
    bare = run(command, rig.feet[0], output="copy", **flags)["scene"]
    frames = range(bare["start"], int(bare["end"]) + 1)
    expected = positions([f"|{bare['copy']}|{path.split('|', 2)[2]}" for path in paths], frames)
    cmds.undo()
    run(command, rig.feet[0], **flags)
    return np.linalg.norm(positions(ends, frames) - expected, axis=2).max() / size


def is_animators(node):
    kinds = [cmds.nodeType(each) for each in [node, *(cmds.listRelatives(node, children=True, fullPath=True) or [])]]
    return bool({"nurbsCurve", "hikIKEffector", "hikFKJoint"} & {*kinds})


def waving_walk():
    """A short walk, with a bending back, a turning head and swinging arms."""
    take = slider(0.4, travel=1.0)
    rotations, swing = take.rotations.copy(), np.linspace(-1, 1, take.frames)[:, None]
    bends = {"Spine": (8, 10, 4), "Spine1": (5, 8, -3), "Neck": (10, 20, 0), "Head": (10, 15, 5)}
    poses = {"LeftArm": (0, 0, -55), "RightArm": (0, 0, 55), "LeftForeArm": (0, -50, 0), "RightForeArm": (0, 50, 0)}
    bends |= {"LeftArm": (35, 0, 0), "RightArm": (-35, 0, 0), "LeftForeArm": (0, 25, 0), "LeftHand": (20, 0, 20)}
    for name in bends | poses:
        angles = swing * bends.get(name, (0, 0, 0)) + poses.get(name, (0, 0, 0))
        rotations[:, take.skeleton.index(name)] = Rotation.from_euler("zyx", angles[:, ::-1], degrees=True).as_quat()
    return replace(take, rotations=rotations)
