"""Where the result goes, and what stays as it was."""

import numpy as np
import pytest
from maya.api import OpenMayaAnim as oma

import takeforge_maya
from tests import figures
from tests.host import scenes
from tests.host.scenes import FEET, build, codes, frames_of, key, keys_on, positions, run, slider, snapshot
from tests.standin.fixtures import IN_MAYA, only_stand_in
from tests.standin.graph import scene

SNAP = {"groundSnap": "take", "groundOffset": -2.0}
EXACT = {**SNAP, "keyTolerance": 0.0}  # a key on every frame, on a layer too


def snapped(take):
    return figures.world(takeforge_maya.foot_lock(take, ground_snap="take", ground_offset_cm=-2.0).take)[0]


def curves(maya):
    return {name: state for name, state in snapshot().items() if name in maya.ls(type="animCurve")}


def test_a_layer_leaves_the_keys_below_untouched_and_muting_it_brings_them_back(maya):
    take = slider(1.0)
    joints = build(take, seed=2)
    old_curves, old = curves(maya), positions(joints, range(-1, 34))
    report = run("takeForgeFootLock", "Hips", output="layer", **EXACT)
    assert report["scene"]["layer"] == "Hips_FootLocked"
    assert positions(joints, frames_of(take)) == pytest.approx(snapped(take), abs=1e-4)
    assert positions(joints, [-1, 0, 31, 33]) == pytest.approx(old[[0, 1, -3, -1]], abs=1e-6)
    assert old_curves.items() <= curves(maya).items()
    maya.setAttr("Hips_FootLocked.mute", True)
    assert positions(joints, range(-1, 34)) == pytest.approx(old, abs=1e-6)


def test_layered_channels_are_read_combined_and_get_a_new_layer(maya):
    take = slider(1.0)
    joints = build(take)
    maya.animLayer("Raise")
    maya.animLayer("Raise", edit=True, attribute="Hips.translateY")
    target = np.ravel(maya.animLayer("Raise", query=True, layeredPlug="Hips.translateY"))[0]
    curve = maya.createNode("animCurveTL")
    oma.MFnAnimCurve(scenes.handle(curve)).addKey(scenes.time(1), 8.0)
    maya.connectAttr(f"{curve}.output", str(target))
    maya.setAttr("Raise.weight", 0.5)
    report = run("takeForgeFootLock", "Hips", **SNAP)
    assert report["before"]["ground_offset_cm"] == pytest.approx(4, abs=0.3)
    assert (report["scene"]["output"], codes(report)) == ("layer", ["layer"])
    assert positions(joints, frames_of(take)) == pytest.approx(snapped(take), abs=0.05)
    assert run("takeForgeFootLock", "Hips", groundSnap="take")["scene"]["layer"] == "Hips_FootLocked2"


def test_a_copy_has_the_result_and_the_same_joint_axes_and_the_original_stays(maya):
    take = slider(1.0)
    joints = build(take, seed=3, prefix="mixamorig:")
    old = snapshot()
    report = run("takeForgeFootLock", joints[0], output="copy", **SNAP)
    copies = [joint.replace("mixamorig:", "").replace("|Hips", "|Hips_FootLocked") for joint in joints]
    assert report["scene"]["copy"] == "Hips_FootLocked"
    assert positions(copies, frames_of(take)) == pytest.approx(snapped(take), abs=1e-4)
    assert old.items() <= snapshot().items()
    for attribute in ("jointOrient", "rotateAxis", "rotateOrder"):
        copied, original = (np.ravel(maya.getAttr(f"{names[3]}.{attribute}")) for names in (copies, joints))
        assert copied == pytest.approx(original)
    assert run("takeForgeMeasureGround", copies[0])["ground_offset_cm"] == pytest.approx(-2, abs=0.05)


@pytest.mark.parametrize("output", ["joints", "layer"])
def test_a_range_changes_nothing_outside_it_even_between_sparse_keys(maya, output):
    joints = build(slider(2.0, travel=1.15), step=5, start=11)
    outside = [*np.arange(5, 27.1, 0.5), *np.arange(53, 75, 0.5)]
    old_outside, old_inside = positions(FEET, outside), positions(FEET, range(28, 53))
    run("takeForgeFootLock", joints[0], range=(28, 52), output=output, **SNAP)
    assert positions(FEET, outside) == pytest.approx(old_outside, abs=1e-3)
    assert np.abs(positions(FEET, range(28, 53)) - old_inside).max() > 1


def test_keys_beyond_the_playback_range_keep_their_animation(maya):
    take = figures.with_root_path(slider(2.0), lambda path: path * [1, 0, 1] + [0, 88, 0])  # no keys on its height
    build(take, step=3)
    maya.playbackOptions(minTime=15, maxTime=45)
    outside = [*range(1, 15), *range(46, 61)]
    old = positions(FEET, outside)
    run("takeForgeFootLock", "Hips", groundSnap="take", groundOffset=6.0)
    assert positions(FEET, outside) == pytest.approx(old, abs=1e-3)


def test_a_whole_clip_keeps_its_length(maya):
    build(slider(1.0))
    run("takeForgeFootLock", "Hips", **SNAP)
    for channel in ("Hips.translateY", "LeftLeg.rotateX", "LeftUpLeg.rotateY"):
        assert {frame for frame, _ in keys_on(channel)} <= set(range(1, 31))


@only_stand_in
def test_the_highlighted_range_comes_before_the_playback_range(maya):
    build(slider())
    scene.interactive, scene.highlighted = True, (10, 31)
    assert [run("takeForgeCheck", "Hips")["scene"][end] for end in ("start", "end")] == [10, 30]
    old = positions(FEET, [9, 31])
    run("takeForgeFootLock", "Hips", **SNAP)
    assert positions(FEET, [9, 31]) == pytest.approx(old)
    assert scene.progress_window is None


def test_euler_curves_stay_continuous_through_180_degrees(maya):
    take = slider(1.0, travel=1.15)
    build(take, seed=5)
    run("takeForgeFootLock", "Hips")
    whole, halves = positions(FEET, range(1, 31)), positions(FEET, np.arange(1.5, 30))
    assert np.abs(halves - (whole[1:] + whole[:-1]) / 2).max() < 1.5
    for joint in ("LeftUpLeg", "LeftLeg", "LeftFoot", "RightUpLeg", "RightLeg", "RightFoot"):
        for axis in "XYZ":
            assert np.abs(np.diff([value for _, value in keys_on(f"{joint}.rotate{axis}")])).max() < np.pi / 2


def test_a_foot_that_slid_between_two_keys_is_still_on_frames_and_half_frames(maya):
    drift = np.linspace(0, 4, 31)[:, None] * [0, 0, 1]
    build(figures.with_root_path(figures.stand(31, crouch=6), lambda path: path + drift), step=30)
    run("takeForgeFootLock", "Hips", inPlace="no")
    assert np.ptp(positions(FEET, np.arange(1, 31.1, 0.5)), axis=0).max() < 0.02


def test_a_cycling_curve_is_left_alone_under_a_layer(maya):
    build(slider(1.0))
    (curve,) = maya.listConnections("LeftLeg.rotateX", source=True, destination=False)
    oma.MFnAnimCurve(scenes.handle(curve)).setPostInfinityType(oma.MFnAnimCurve.kCycle)
    report = run("takeForgeFootLock", "Hips")
    assert report["warnings"][-1]["message"].startswith("LeftLeg.rotateX goes on beyond its keys")
    assert report["scene"]["output"] == "layer"


@pytest.mark.parametrize("dry", [False, True])
def test_locked_and_driven_channels_are_all_named_before_anything_is_written(maya, dry):
    build(slider(1.0))
    maya.setAttr("RightLeg.rotateX", lock=True)
    (curve,) = maya.listConnections("LeftLeg.rotateX", source=True, destination=False)
    maya.disconnectAttr(f"{curve}.output", "LeftLeg.rotateX")
    mixer = maya.createNode("animBlendNodeAdditiveRotation", name="kneeMix")
    maya.connectAttr(f"{curve}.output", f"{mixer}.inputAX")
    maya.connectAttr(f"{mixer}.outputX", "LeftLeg.rotateX")
    before, edits = snapshot(), scene.calls["doIt"] + scene.calls["addKey"]
    message = r"LeftLeg\.rotateX is driven by kneeMix.*RightLeg\.rotateX is locked.*-output copy"
    with pytest.raises(RuntimeError, match=message):
        run("takeForgeFootLock", "Hips", dryRun=dry)
    assert (snapshot(), scene.calls["doIt"] + scene.calls["addKey"]) == (before, edits)


def test_a_hinge_knee_may_have_its_other_axes_locked(maya):
    take = slider(1.0)
    joints = build(take)
    for plug in (f"{side}Leg.rotate{axis}" for side in figures.SIDES for axis in "YZ"):
        maya.setAttr(plug, lock=True)
    run("takeForgeFootLock", "Hips", **SNAP)
    assert positions(joints, frames_of(take)) == pytest.approx(snapped(take), abs=0.01)
    assert maya.getAttr("LeftLeg.rotateY", lock=True)


def test_a_dry_run_reports_the_same_and_leaves_nothing_to_undo(maya):
    build(slider(1.0))
    key("Head.translateX", [1, 30], [0, 1])
    maya.setAttr("Neck.radius", 3)
    before = snapshot()
    planned = run("takeForgeFootLock", "Hips", dryRun=True, output="layer")
    assert snapshot() == before
    maya.undo()
    assert maya.getAttr("Neck.radius") != 3
    done = run("takeForgeFootLock", "Hips", output="layer", keyTolerance=0.0)
    assert planned["slide_cm_s"] == done["slide_cm_s"]
    assert (planned["scene"]["layer"], planned["scene"]["keyed"]) == (done["scene"]["layer"], done["scene"]["keyed"])


@pytest.mark.parametrize("reason", ["shares its curve", "is time-warped", "has locked keys", "locked keys"])
def test_a_curve_that_must_not_be_edited_gets_a_layer(maya, reason):
    take = slider(1.0)
    joints = build(take)
    (curve,) = maya.listConnections("LeftLeg.rotateX", source=True, destination=False)
    if reason == "shares its curve":
        maya.connectAttr(f"{curve}.output", f"{maya.createNode('transform')}.rotateX")
    elif reason == "has locked keys":
        maya.setAttr(f"{curve}.keyTimeValue", lock=True)
    elif reason == "locked keys":
        maya.setAttr(f"{curve}.keyTimeValue[3]", lock=True)
    elif IN_MAYA:
        pytest.skip("the stand-in keys a warp in plain seconds, and Maya in times")
    else:
        key(f"{curve}.input", [1, 30], [1 / 30, 1])
    assert reason in run("takeForgeFootLock", "Hips", **EXACT)["warnings"][-1]["message"]
    assert positions(joints, frames_of(take)) == pytest.approx(snapped(take), abs=1e-3)


def test_a_pelvis_that_hangs_under_a_control_is_moved_by_that_control(maya):
    take = slider(1.0)
    body = maya.curve(point=[(-20, 0, 0), (20, 0, 0)], degree=1, name="body_ctl")
    joints = build(
        figures.with_root_path(take, lambda path: 0 * path + take.skeleton.rest.translations[0]), parent=body
    )
    scenes.animate(f"{body}.translate", frames_of(take), take.translations[:, 0] - take.skeleton.rest.translations[0])
    keyed = run("takeForgeFootLock", "Hips", **EXACT)["scene"]["keyed"]
    assert "body_ctl" in keyed and "Hips" not in keyed
    assert positions(joints, frames_of(take)) == pytest.approx(snapped(take), abs=0.03)


def test_keys_that_the_scene_does_not_follow_are_taken_back(maya):
    take = slider(1.0, travel=1.2)
    build(take)
    maya.setAttr("LeftFoot.inheritsTransform", False)
    scenes.animate("LeftFoot.translate", frames_of(take), figures.world(take)[0][:, take.skeleton.index("LeftFoot")])
    before = snapshot()
    with pytest.raises(RuntimeError, match="did not follow the new keys, so they were taken back: LeftFoot"):
        run("takeForgeFootLock", "Hips")
    assert snapshot() == before


@pytest.mark.parametrize("output", ["joints", "layer"])
def test_undo_gives_a_channel_without_keys_its_old_value_back(maya, output):
    build(figures.stand(10, crouch=6))
    before = snapshot()
    assert run("takeForgeFootLock", "Hips", output=output, **SNAP)["scene"]["keyed"] == ["Hips"]
    maya.undo()
    assert snapshot() == before


@pytest.mark.parametrize("tangent", ["kTangentSmooth", "kTangentAutoEase"])
@pytest.mark.parametrize("keyed", [(1, 4, 8), (33, 37, 40), (1, 6, 14, 27, 34, 40)])
def test_a_curve_keeps_its_shape_wherever_its_keys_lie_about_the_range(maya, keyed, tangent):
    build(figures.stand(40, crouch=6))
    height = scenes.matrix("Hips")[3, 1]
    key("Hips.translateY", keyed, height + 0.1 * np.arange(len(keyed)) ** 2, getattr(oma.MFnAnimCurve, tangent))
    outside = [*range(1, 15), *range(27, 41)]
    old, before = positions(["Hips"], outside), snapshot()
    assert "Hips" in run("takeForgeFootLock", "Hips", range=(15, 26), **SNAP)["scene"]["keyed"]
    assert positions(["Hips"], outside) == pytest.approx(old, abs=1e-4)
    maya.undo()
    assert snapshot() == before


def test_quaternion_curves_are_left_alone_under_a_layer(maya):
    take = slider(1.0)
    joints = build(take, seed=1)
    for axis in "XYZ":
        (curve,) = maya.listConnections(f"LeftLeg.rotate{axis}", source=True, destination=False)
        maya.setAttr(f"{curve}.rotationInterpolation", 5)
    report = run("takeForgeFootLock", "Hips", **EXACT)
    assert report["warnings"][-1]["message"].startswith("LeftLeg.rotateX has quaternion or synchronised keys")
    assert positions(joints, frames_of(take)) == pytest.approx(snapped(take), abs=1e-3)


@pytest.mark.parametrize("output", ["joints", "layer"])
def test_the_members_of_a_character_set_are_keyed_through_it(maya, output):
    take = slider(1.0)
    joints = build(take)
    maya.character(*joints, name="hero")
    before = snapshot()
    assert run("takeForgeFootLock", "Hips", output=output, **EXACT)["scene"]["output"] == output
    assert positions(joints, frames_of(take)) == pytest.approx(snapped(take), abs=1e-3)
    maya.undo()
    assert snapshot() == before


def test_a_layer_is_made_while_another_namespace_is_current(maya):
    take = slider(1.0)
    joints = build(take)
    maya.namespace(addNamespace="shot")
    maya.namespace(setNamespace="shot")
    layer = run("takeForgeFootLock", "Hips", output="layer", **EXACT)["scene"]["layer"]
    maya.namespace(setNamespace=":")
    assert layer.endswith("Hips_FootLocked") and maya.nodeType(layer) == "animLayer"
    assert positions(joints, frames_of(take)) == pytest.approx(snapped(take), abs=1e-3)
