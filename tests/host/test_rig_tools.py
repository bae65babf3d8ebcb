"""Tools other than Foot Lock on control rigs, and what of a rig lies beyond its hips and limbs."""

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya.host.character import find_character
from takeforge_maya.host.controls.control import Control
from takeforge_maya.host.controls.survey import survey
from takeforge_maya.host.nodes import find_node
from takeforge_maya.maya_data.flags import ReadingOptions
from tests import characters, figures
from tests.host import shots
from tests.host.rig_parts import position, utility
from tests.host.rigs import FEET, NS, animate_fk_legs, build_rig, control, rigged, weight_plug
from tests.host.scenes import codes, key, matrix, plug, positions, run, set_vector, slider, snapshot
from tests.standin.fixtures import one_reading

LINEAR, STEP = 2, 5
FOOT = f"{NS}Left_foot_ctl"


def values_of(maya, name, frames):
    found = []
    for frame in frames:
        maya.currentTime(frame)
        found.append(plug(name).asDouble())
    return np.array(found)


def on_bare_joints(maya, joints, command, **flags):
    """The frames of a command's result, and where it puts some joints on a copy of the skeleton."""
    bare = run(command, f"{NS}Hips", output="copy", **flags)["scene"]
    frames = range(bare["start"], int(bare["end"]) + 1)
    paths = [path for joint in joints for path in maya.ls(joint.removeprefix(NS), long=True) if bare["copy"] in path]
    places = positions(paths, frames)
    maya.undo()
    return frames, places


@one_reading
@pytest.mark.parametrize("output", ["joints", "layer"])
def test_foot_roll_keeps_time_with_a_retimed_walk(maya, output):
    rigged(slider(0.5))
    maya.addAttr(FOOT, longName="roll", attributeType="doubleAngle", keyable=True)
    maya.connectAttr(f"{FOOT}.roll", f"{NS}Left_roll.rotateX")
    key(f"{FOOT}.roll", [1, 4, 8, 15], [0, 0.4, 0, 0], tangent=LINEAR)
    frames, expected = on_bare_joints(maya, FEET, "takeForgeRetime", factor=0.5)
    before = snapshot()
    run("takeForgeRetime", FOOT, factor=0.5, output=output, keyTolerance=0)
    assert positions(FEET, frames) == pytest.approx(expected, abs=0.02)
    roll = np.interp(frames, [1, 7, 15], [0, 0.4, 0])
    assert values_of(maya, f"{FOOT}.roll", frames) == pytest.approx(roll, abs=1e-6)
    maya.currentTime(1)
    maya.undo()
    assert snapshot() == before


@one_reading
@pytest.mark.parametrize(("output", "first_in_fk"), [("joints", (14, 15)), ("layer", (8,))])
def test_a_switch_keeps_time_without_in_betweens_unless_a_layer_cannot_hold_it(maya, output, first_in_fk):
    take = slider(0.5)
    rigged(take, "switch")
    animate_fk_legs(take)
    maya.addAttr(FOOT, longName="mode", attributeType="enum", enumName="IK:FK", keyable=True)
    in_ik = utility("reverse", "inIK", inputX=f"{FOOT}.mode") + ".outputX"
    for part in ("UpLeg", "Leg", "Foot"):
        for target, weight in enumerate((in_ik, f"{FOOT}.mode")):
            maya.connectAttr(weight, weight_plug(f"Left{part}_orientConstraint1", target))
    key(f"{FOOT}.mode", [1, 8], [0, 1], tangent=STEP)
    frames, expected = on_bare_joints(maya, FEET, "takeForgeRetime", factor=0.5)
    report = run("takeForgeRetime", FOOT, factor=0.5, output=output)
    assert positions(FEET, frames) == pytest.approx(expected, abs=0.15)
    modes = values_of(maya, f"{FOOT}.mode", frames)
    assert {*modes} == {0, 1} and frames[modes.argmax()] in first_in_fk
    assert ("not-keyed" in codes(report)) == (output == "layer")


@one_reading
def test_a_leg_whose_handle_is_mostly_off_is_never_posed_by_stretching_its_shin(maya):
    rigged(figures.stand(2))
    maya.setAttr(f"{NS}Left_handle.ikBlend", 0.3)
    found = survey(find_character([FOOT]), None, ReadingOptions())
    assert [[node.name for node in found.nodes[leg]] for leg in found.legs] == [[], [f"{NS}Right_foot_ctl"]]


@one_reading
def test_retarget_curls_fingers_by_their_controls(maya, tmp_path):
    build_rig(characters.character())
    above, joints = "Hips", [f"{NS}LeftHandIndex{link}" for link in (1, 2, 3)]
    for name in ("LeftArm", "LeftForeArm", "LeftHand", "LeftHandIndex1", "LeftHandIndex2"):
        parent = "LeftShoulder" if above == "Hips" else above
        above = control(f"{name}_ctl", parent, position(NS + name)).removeprefix(NS)
        maya.orientConstraint(NS + above, NS + name)
    takeforge_maya.save(characters.performance(seconds=0.2)[0], tmp_path / "walk.bvh")
    frames, expected = on_bare_joints(maya, joints, "takeForgeRetarget", source=str(tmp_path / "walk.bvh"))
    keyed = run("takeForgeRetarget", FOOT, source=str(tmp_path / "walk.bvh"))["scene"]["keyed"]
    assert {f"{NS}LeftHandIndex1_ctl", f"{NS}LeftHandIndex2_ctl"} <= {*keyed}
    assert positions(joints, frames) == pytest.approx(expected, abs=0.1)


@one_reading
def test_clean_keys_the_controls_of_a_rig_that_floats_and_slides(maya, request):
    rig = shots.open_rig("two_target_pelvis", request)
    shots.walk(rig, lift=0.06)
    slide = shots.slide_and_height(rig)[0]
    keyed = run("takeForgeClean", rig.feet[0])["scene"]["keyed"]
    left, height = shots.slide_and_height(rig)
    assert left < 0.1 * slide and height == pytest.approx(figures.ANKLE_HEIGHT, abs=0.3)
    assert all(map(shots.is_animators, keyed))


@one_reading
def test_one_of_two_references_to_a_rig_is_locked(maya, shared):
    for namespace in ("a", "b"):
        maya.file(str(shared / "maya-rigs" / "red9_metarig.ma"), reference=True, namespace=namespace)
    maya.playbackOptions(minTime=shots.FRAMES[0], maxTime=shots.FRAMES[-1])
    hips, hip, ankles, _, body, feet, *_ = shots.SAVED["red9_metarig.ma"]
    ankles, feet = ([f"b:{name}" for name in names] for names in (ankles, feet))
    rig = shots.Rig(f"b:{hips}", f"b:{hip}", ankles, (), f"b:{body}", feet)
    shots.walk(rig)
    slide = shots.slide_and_height(rig)[0]
    written = run("takeForgeFootLock", feet[0])["scene"]
    assert written["output"] == "layer" and all(name.startswith("b:") for name in written["keyed"])
    assert shots.slide_and_height(rig)[0] < 0.01 * slide


@one_reading
def test_a_humanik_effector_is_turned_within_its_joint_orient(maya):
    name = maya.createNode("hikIKEffector")
    set_vector(f"{name}.jointOrient", np.radians([90, 0, 90]))
    before, quarter_yaw = matrix(name), np.array([[0, 0, -1, 0], [0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 1.0]])
    Control(find_node(name)).move(quarter_yaw, ["rotate"])
    assert matrix(name) == pytest.approx(before @ quarter_yaw)
