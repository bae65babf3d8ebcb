import json

import numpy as np
import pytest
from maya.api import OpenMayaAnim as oma
from scipy.spatial.transform import Rotation

import takeforge_maya
from takeforge_maya.host.character import find_character
from takeforge_maya.host.read.reading import read_character
from takeforge_maya.maya_data.flags import ReadingOptions
from tests import figures
from tests.host.rigs import (
    FEET,
    NS,
    animate_fk_legs,
    build_rig,
    control,
    referenced_rig,
    rigged,
    set_weight,
    weight_plug,
)
from tests.host.scenes import (
    animate,
    build,
    codes,
    euler,
    frames_of,
    handle,
    key,
    positions,
    run,
    set_vector,
    slider,
    snapshot,
)


def solved_feet(take, **options):
    locked = takeforge_maya.foot_lock(take, **options).take
    return figures.world(locked)[0][:, [take.skeleton.index(name) for name in FEET]]


@pytest.mark.parametrize("legs", ["ik", "fk", "switch"])
def test_the_controls_are_keyed_and_the_feet_reach_their_solved_places(maya, legs):
    take = slider(1.0)
    rigged(take, legs)
    maya.select(f"{NS}body_ctl")
    report = run("takeForgeFootLock", groundSnap="take", groundOffset=-3.0)
    assert positions(FEET, frames_of(take)) == pytest.approx(
        solved_feet(take, ground_snap="take", ground_offset_cm=-3.0), abs=0.08
    )
    keyed = {name.removeprefix(NS) for name in report["scene"]["keyed"] if "Toe" not in name}
    parts = ("UpLeg", "Leg", "Foot") if legs == "fk" else ("_foot",)
    assert keyed == {"body_ctl", *(f"{side}{part}_ctl" for side in figures.SIDES for part in parts)}
    assert report["slide_cm_s"] < 1 < report["before"]["slide_cm_s"]


def test_a_referenced_rig_gets_a_layer_and_one_undo_removes_it(maya, tmp_path):
    take = slider(1.0)
    referenced_rig(take, tmp_path)
    before = snapshot()
    report = run("takeForgeFootLock", f"{NS}Left_foot_ctl")
    assert (report["scene"]["output"], report["scene"]["layer"]) == ("layer", "Hips_FootLocked")
    assert "comes from a reference" in report["warnings"][-1]["message"]
    assert positions(FEET, frames_of(take)) == pytest.approx(solved_feet(take), abs=0.08)
    maya.undo()
    assert snapshot() == before


def test_controls_get_few_keys_within_the_stated_error(maya):
    take = slider(1.0, fps=30.0)
    rigged(take)
    dense = run("takeForgeFootLock", f"{NS}rig", keyTolerance=0.0)["scene"]["keys"]
    maya.undo()
    sparse = run("takeForgeFootLock", f"{NS}rig", keyTolerance=0.2)["scene"]["keys"]
    assert sparse < dense / 2
    assert positions(FEET, frames_of(take)) == pytest.approx(solved_feet(take), abs=0.4)


def test_a_leg_whose_knee_nothing_can_bend_is_refused_and_copy_works_instead(maya):
    rigged(slider(1.0, travel=1.2), "switch")
    set_weight("LeftLeg_orientConstraint1", 0, 0.0)
    set_weight("LeftLeg_orientConstraint1", 1, 1.0)
    for name in ("LeftLeg_ctl", "LeftUpLeg_ctl"):
        maya.setAttr(f"{NS}{name}.rotate", lock=True)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"taken back: hero:LeftFoot is .*-output copy"):
        run("takeForgeFootLock", f"{NS}Hips", groundSnap="take", groundOffset=4.0)
    assert snapshot() == before
    assert run("takeForgeFootLock", f"{NS}Hips", output="copy")["scene"]["copy"] == "rig_FootLocked"


@pytest.mark.parametrize("blend", [1, 6])
def test_a_switch_from_ik_to_fk_is_followed(maya, blend):
    take = slider(travel=1.15)
    rigged(take, "switch")
    animate_fk_legs(take)
    for part in ("UpLeg", "Leg", "Foot"):
        for target, weights in enumerate(([1, 0], [0, 1])):
            key(weight_plug(f"Left{part}_orientConstraint1", target), [10, 10 + blend], weights, tangent=2)
    keyed = run("takeForgeFootLock", f"{NS}Hips")["scene"]["keyed"]
    assert {f"{NS}Left_foot_ctl", f"{NS}LeftLeg_ctl"} <= {*keyed} and f"{NS}RightLeg_ctl" not in keyed
    assert positions(FEET, frames_of(take)) == pytest.approx(solved_feet(take), abs=0.15)


def test_named_controls_take_the_place_of_those_found(maya):
    take = slider(1.0)
    rigged(take)
    controls = {"version": 1, "body": "body_ctl_zero", "feet": {"left": "Left_roll"}}
    flags = {"controls": json.dumps(controls), "groundSnap": "take", "groundOffset": 2.0}
    report = run("takeForgeFootLock", f"{NS}Hips", **flags)
    assert {f"{NS}body_ctl_zero", f"{NS}Left_roll", f"{NS}Right_foot_ctl"} <= set(report["scene"]["keyed"])
    ankles = positions(FEET, frames_of(take))[:, ::2]
    assert ankles == pytest.approx(solved_feet(take, ground_snap="take", ground_offset_cm=2.0)[:, ::2], abs=0.08)


def test_a_control_that_does_not_move_the_foot_is_refused(maya):
    rigged(slider(1.0, travel=1.2))
    maya.createNode("transform", name="decoy")
    before = snapshot()
    with pytest.raises(RuntimeError, match="decoy is named as the control of hero:LeftFoot, but does not move it"):
        run("takeForgeFootLock", f"{NS}Hips", controls='{"version": 1, "feet": {"left": "decoy"}}')
    with pytest.raises(RuntimeError, match=r"feet\.left is 'nobody'"):
        run("takeForgeFootLock", f"{NS}Hips", controls='{"version": 1, "feet": {"left": "nobody"}}')
    assert snapshot() == before


def test_the_slide_that_is_reported_is_the_one_left_in_the_scene(maya):
    take = slider(1.0, travel=1.2)
    rigged(take)
    for curve in (oma.MFnAnimCurve(handle(name)) for name in maya.ls(type="animCurve")):
        for index in (index for index in reversed(range(curve.numKeys - 1)) if index % 7):
            curve.remove(index)
    shown_before = read_character(find_character([f"{NS}Hips"]), frames_of(take), ReadingOptions()).take
    planned = run("takeForgeFootLock", f"{NS}Hips", dryRun=True, existingKeys=True)
    done = run("takeForgeFootLock", f"{NS}Hips", existingKeys=True)
    shown = read_character(find_character([f"{NS}Hips"]), frames_of(take), ReadingOptions()).take
    motion = takeforge_maya.foot_lock(shown_before).motion.edited(shown)
    assert done["slide_cm_s"] > planned["slide_cm_s"] + 0.5
    assert done["slide_cm_s"] == pytest.approx(motion.measures.slide_cm_s, abs=0.01)


def test_in_place_takes_feet_body_and_knees_along(maya):
    take = slider(1.5, travel=1.0)
    rigged(take)
    report = run("takeForgeRootMotion", f"{NS}Hips", mode="in-place")
    names = [*FEET, f"{NS}LeftLeg", f"{NS}Head"]
    expected = figures.world(takeforge_maya.root_motion(take).take)[0][:, list(map(take.skeleton.index, names))]
    misses = np.abs(positions(names, frames_of(take)) - expected).max(axis=(0, 2))
    assert (misses < [0.05, 0.05, 0.05, 0.05, 1.0, 0.05]).all()  # the knee is only as exact as its pole
    assert "rig-miss" not in codes(report)


@pytest.mark.parametrize("legs", ["ik", "fk"])
def test_retarget_and_gait_animate_a_rig_that_stood_still(maya, legs):
    take = slider(0.8, travel=1.0)
    build(take, prefix="mocap:")
    build_rig(take, legs)
    target = read_character(find_character([f"{NS}Hips"]), range(1, 2), ReadingOptions()).take
    for command, flags, made in (
        ("takeForgeRetarget", {"source": "mocap:Hips"}, takeforge_maya.retarget(take, target).take),
        ("takeForgeGait", {"seconds": 0.8}, takeforge_maya.generate_gait(target, seconds=0.8).take),
    ):
        run(command, f"{NS}rig", **flags)
        expected = figures.world(made)[0][:, list(map(made.skeleton.index, FEET))]
        assert positions(FEET, frames_of(made)) == pytest.approx(expected, abs=0.1)


def test_a_joint_that_a_matrix_drives_is_moved_by_its_control(maya):
    take = slider(1.0)
    joints = build(take)
    follower = maya.createNode("transform", name="pelvis_ctl")
    for axis in "XYZ":
        (curve,) = maya.listConnections(f"Hips.translate{axis}", source=True, destination=False)
        maya.disconnectAttr(f"{curve}.output", f"Hips.translate{axis}")
        maya.connectAttr(f"{curve}.output", f"{follower}.translate{axis}")
    maya.setAttr("Hips.translate", 0, 0, 0)
    maya.connectAttr(f"{follower}.worldMatrix[0]", "Hips.offsetParentMatrix")
    snap = {"groundSnap": "take", "groundOffset": 2.0, "keyTolerance": 0.01}
    assert follower in run("takeForgeFootLock", "Hips", **snap)["scene"]["keyed"]
    expected = takeforge_maya.foot_lock(take, ground_snap="take", ground_offset_cm=2.0).take
    assert positions(joints, frames_of(take)) == pytest.approx(figures.world(expected)[0], abs=0.02)


def free(maya, node, channels):
    for plug in (f"{node}.{channels}{axis}" for axis in "XYZ"):
        for source in maya.listConnections(plug, source=True, destination=False, plugs=True) or []:
            maya.disconnectAttr(source, plug)


def test_an_ankle_with_keys_of_its_own_turns_itself_while_the_control_carries_it(maya):
    take = slider(1.0)
    rigged(take)
    free(maya, f"{NS}LeftFoot", "rotate")
    turns = Rotation.from_quat(take.rotations[:, take.skeleton.index("LeftFoot")].copy())
    animate(f"{NS}LeftFoot.rotate", frames_of(take), euler(turns))
    shown = read_character(find_character([f"{NS}Hips"]), frames_of(take), ReadingOptions()).take
    assert {f"{NS}LeftFoot", f"{NS}Left_foot_ctl"} <= set(run("takeForgeFootLock", f"{NS}Hips")["scene"]["keyed"])
    assert positions(FEET, frames_of(take)) == pytest.approx(solved_feet(shown), abs=0.08)


def test_a_dry_run_finds_a_locked_axis_on_a_control_that_waits_for_others(maya):
    rigged(slider(1.0), "fk")
    for axis in "YZ":
        maya.setAttr(f"{NS}LeftLeg_ctl.rotate{axis}", lock=True)  # a hinge, which may be
    before = snapshot()
    assert run("takeForgeFootLock", f"{NS}Hips", dryRun=True)["scene"]["keys"] == 0
    assert snapshot() == before
    assert run("takeForgeFootLock", f"{NS}Hips")["slide_cm_s"] < 1
    maya.undo()
    maya.setAttr(f"{NS}LeftLeg_ctl.rotateX", lock=True)
    before = snapshot()
    assert "rig-miss" in codes(run("takeForgeFootLock", f"{NS}Hips", dryRun=True))
    assert snapshot() == before


@pytest.mark.parametrize("output", ["joints", "layer"])
def test_a_referenced_rig_in_a_z_up_scene_in_metres(maya, tmp_path, output):
    take = slider(1.0)
    referenced_rig(take, tmp_path)
    maya.currentUnit(linear="m")
    maya.upAxis(axis="z")
    set_vector(f"{NS}rig.rotate", [np.pi / 2, 0, 0])
    before = snapshot()
    run("takeForgeFootLock", f"{NS}Left_foot_ctl", output=output, groundSnap="take", groundOffset=-3.0)
    expected = solved_feet(take, ground_snap="take", ground_offset_cm=-3.0)[..., [0, 2, 1]] * [1, -1, 1]
    assert positions(FEET, frames_of(take)) == pytest.approx(expected, abs=0.08)
    maya.undo()
    assert snapshot() == before


@pytest.mark.parametrize("animated", [True, False])
def test_the_foot_control_is_keyed_and_not_a_roll_control_below_it_or_the_master_above(maya, animated):
    take = slider(1.0)
    build(take, prefix="mocap:")
    (rigged if animated else build_rig)(take)
    master = control("master_ctl", "rig", np.zeros(3))
    for side, x in figures.SIDES.items():
        maya.parent(f"{NS}{side}_foot_ctl_zero", master, relative=True)
        heel = control(f"{side}_heel_ctl", f"{side}_foot_ctl", np.array([x, 0, 0]))
        set_vector(f"{heel}_zero.translate", [0, 0, 0])
        maya.parent(f"{NS}{side}_roll", heel, relative=True)
        key(f"{heel}.translateX", [1, 30], [0, 0])
    command, flags = ("takeForgeFootLock", {}) if animated else ("takeForgeRetarget", {"source": "mocap:Hips"})
    report = run(command, f"{NS}Hips", **flags)
    keyed = report["scene"]["keyed"]
    assert {name for name in keyed if "_ctl" in name and "pole" not in name} - {f"{NS}body_ctl"} == {
        f"{NS}{side}_foot_ctl" for side in figures.SIDES
    }
    assert report["slide_cm_s"] < 1


def test_directly_connected_controls_are_keyed(maya):
    take = slider(0.8, travel=1.0)
    build(take, prefix="mocap:")
    build_rig(take, "fk")
    free(maya, f"{NS}LeftLeg", "rotate")
    maya.connectAttr(f"{NS}LeftLeg_ctl.rotate", f"{NS}LeftLeg.rotate")
    assert f"{NS}LeftLeg_ctl" in run("takeForgeRetarget", f"{NS}Hips", source="mocap:Hips")["scene"]["keyed"]
    assert positions(FEET, [9]) == pytest.approx(positions([f"mocap:{name[len(NS) :]}" for name in FEET], [9]), abs=1)


def test_a_locked_toe_below_an_ik_ankle_is_only_a_warning(maya):
    take = slider(0.8, travel=1.0)
    build(take, prefix="mocap:")
    key("mocap:LeftToeBase.rotateX", [1, 24], [0, -0.4])
    build_rig(take)
    maya.setAttr(f"{NS}LeftToeBase.rotate", lock=True)
    assert "not-keyed" in codes(run("takeForgeRetarget", f"{NS}Hips", source="mocap:Hips"))


def test_ik_hands_go_down_with_the_body_and_a_handle_that_is_off_is_ignored(maya):
    rigged(slider(0.7))
    for side, x in figures.SIDES.items():
        set_vector(f"{NS}{side}ForeArm.preferredAngle", [0, -0.5 * x, 0])
        chain = {"startJoint": f"{NS}{side}Arm", "endEffector": f"{NS}{side}Hand"}
        maya.ikHandle(**chain, solver="ikRPsolver", name=f"{side}_hand")
        set_vector(f"{side}_hand.translate", [30 * x, 120, 35])
    maya.setAttr("Right_hand.ikBlend", 0)
    names = [f"{NS}Hips", f"{NS}LeftHand", f"{NS}RightHand"]
    old = positions(names, [10])
    report = run("takeForgeFootLock", f"{NS}Hips", groundSnap="take", groundOffset=-4.0)
    moves = (positions(names, [10]) - old)[0]
    assert moves == pytest.approx(np.tile(moves[0], (3, 1)), abs=0.03) and moves[0, 1] < -3
    assert "Left_hand" in report["scene"]["keyed"] and "Right_hand" not in report["scene"]["keyed"]


def test_a_foot_that_follows_its_control_only_in_part_is_corrected_by_what_it_missed(maya):
    take = slider(1.0, travel=1.2)
    rigged(take)
    free(maya, f"{NS}LeftFoot", "rotate")
    lazy = maya.createNode("transform", name="lazy")
    set_weight(maya.orientConstraint(f"{NS}Left_foot_ctl", lazy, f"{NS}LeftFoot")[0], 1, 0.1)
    key(f"{NS}Left_foot_ctl.rotateZ", [1, 30], [0.15, 0.15])
    shown = read_character(find_character([f"{NS}Hips"]), frames_of(take), ReadingOptions()).take
    assert "rig-miss" not in codes(run("takeForgeFootLock", f"{NS}Hips", levelSoles=True, keyTolerance=0.01))
    locked = takeforge_maya.foot_lock(shown, level_soles=True).take
    expected = figures.world(locked)[0][:, list(map(locked.skeleton.index, FEET))]
    assert positions(FEET, frames_of(take)) == pytest.approx(expected, abs=0.05)


def test_a_rig_that_follows_only_roughly_says_by_how_much(maya):
    rigged(slider(1.0, travel=1.2))
    maya.setAttr(f"{NS}Left_foot_ctl.rotateZ", 1.5)
    for axis in "YZ":
        maya.setAttr(f"{NS}Left_foot_ctl.rotate{axis}", lock=True)
    report = run("takeForgeFootLock", f"{NS}Hips", levelSoles=True)
    (miss,) = (note for note in report["warnings"] if note["code"] == "rig-miss")
    assert 0.1 < miss["value"] < 2 and f"at frame {miss['scene_frame']}" in miss["message"]
