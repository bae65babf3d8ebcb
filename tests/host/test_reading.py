"""Any scene gives the same take: whatever its units, axes, groups and rest pose."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import takeforge_maya
from takeforge_maya.host.character import find_character
from takeforge_maya.host.read.reading import read_character
from takeforge_maya.host.stored import read_stored, write_stored
from takeforge_maya.maya_data.flags import ReadingOptions
from tests import figures
from tests.host import scenes
from tests.host.scenes import FEET, build, codes, frames_of, matrix, positions, run, set_vector, slider, snapshot


def locked(take):
    return figures.world(takeforge_maya.foot_lock(take).take)[0]


def shrunk(take, factor):
    rest = replace(take.skeleton.rest, translations=take.skeleton.rest.translations / factor)
    return replace(take, skeleton=replace(take.skeleton, rest=rest), translations=take.translations / factor)


def test_a_z_up_scene_in_metres_and_radians_at_23_976_fps_under_a_scaled_group(maya):
    maya.currentUnit(time="23.976fps", linear="m", angle="rad")
    maya.upAxis(axis="z")
    take = figures.with_random_axes(slider(fps=24000 / 1001))
    group = maya.createNode("transform", name="stage")
    set_vector("stage.rotate", [np.pi / 2, 0, 0])
    set_vector("stage.scale", [100, 100, 100])
    joints = build(shrunk(take, 100), parent=group, seed=7, start=-10)
    report = run("takeForgeFootLock", group)
    expected = Rotation.from_euler("x", 90, degrees=True).apply(locked(take).reshape(-1, 3))
    assert positions(joints, frames_of(take, -10)).reshape(-1, 3) == pytest.approx(expected, abs=1e-3)
    assert (report["fps"], report["space"]["up"]) == (pytest.approx(23.976, abs=1e-3), "z")
    assert "stage" not in report["scene"]["keyed"]


def test_the_up_axis_can_differ_from_the_scenes(maya):
    maya.upAxis(axis="z")
    take = slider(1.0)
    joints = build(take)
    run("takeForgeFootLock", "Hips", upAxis="y")
    assert positions(joints, frames_of(take)) == pytest.approx(locked(take), abs=1e-4)


def test_travel_on_a_group_with_pivots_and_an_offset_parent_matrix(maya):
    take = slider(1.0)
    travel = take.translations[:, 0] * [0, 0, 1]
    group = maya.createNode("transform", name="mover")
    joints = build(figures.with_root_path(take, lambda path: path - travel), parent=group)
    set_vector("mover.rotatePivot", [3, 4, 5])
    scenes.animate("mover.translate", frames_of(take), travel)
    offset = np.eye(4)
    offset[3, :3] = take.skeleton.rest.translations[take.skeleton.index("LeftLeg")]
    maya.setAttr("LeftLeg.offsetParentMatrix", *offset.ravel().tolist(), type="matrix")
    set_vector("LeftLeg.translate", [0, 0, 0])
    run("takeForgeFootLock", group)
    assert positions(joints, frames_of(take)) == pytest.approx(locked(take), abs=1e-4)


def test_a_mirrored_character_and_a_stretched_thigh(maya):
    group = maya.createNode("transform", name="mirror")
    set_vector("mirror.scale", [-1, 1, 1])
    take = slider(1.0)
    joints = build(take, parent=group)
    set_vector("LeftUpLeg.scale", [1, 2, 1])  # its child compensates
    set_vector("LeftLeg.translate", [0, -figures.THIGH / 2, 0])
    run("takeForgeFootLock", group)
    assert positions(joints, frames_of(take)) == pytest.approx(locked(take) * [-1, 1, 1], abs=0.01)


def test_a_non_uniform_scale_is_refused_by_name_and_a_copy_is_offered(maya):
    group = maya.createNode("transform", name="squash")
    build(slider(1.0), parent=group)
    set_vector("squash.scale", [1, 0.8, 1])
    with pytest.raises(RuntimeError, match=r"LeftUpLeg lies under a non-uniform scale.*-output copy"):
        run("takeForgeFootLock", group)
    assert run("takeForgeFootLock", group, output="copy")["scene"]["copy"] == "squash_FootLocked"


def test_the_rest_pose_comes_from_the_skin_before_the_bind_pose_and_follows_a_later_scale(maya):
    take = slider(1.0)
    group = maya.createNode("transform", name="hero")
    joints = build(take, parent=group, keyed=False)
    skin = maya.createNode("skinCluster")
    for index, joint in enumerate(joints):
        maya.connectAttr(f"{joint}.worldMatrix[0]", f"{skin}.matrix[{2 * index}]")
        inverse = np.linalg.inv(matrix(joint)).ravel().tolist()
        maya.setAttr(f"{skin}.bindPreMatrix[{2 * index}]", *inverse, type="matrix")
        maya.setAttr(f"{joint}.bindPose", *(matrix(joint) * 0.5).ravel().tolist(), type="matrix")
    set_vector("LeftLeg.rotate", [1, 0, 0])
    set_vector("hero.scale", [2, 2, 2])
    skeleton = read_character(find_character([group]), range(1, 3), ReadingOptions()).take.skeleton
    assert skeleton.rest_source == "skin cluster"
    assert skeleton.world(skeleton.rest)[0][1:] == pytest.approx(2 * take.skeleton.world(take.skeleton.rest)[0])


def test_without_a_bind_pose_the_first_frames_height_is_not_taken_for_the_floor(maya):
    raised = figures.with_root_path(slider(), lambda path: path + np.array([0, 11, 0]))  # at the rest pose's height
    build(raised, bound=False)
    report = run("takeForgeMeasureGround", "Hips")
    assert (report["scene"]["rest_source"], report["floor_source"]) == ("zero rotation", "foot shape")
    assert report["ground_offset_cm"] == pytest.approx(11, abs=0.3)


def test_a_rest_frame_may_lie_outside_the_range(maya):
    build(figures.stand(20), bound=False, seed=4, start=-5)
    report = run("takeForgeMeasureGround", "Hips", restFrame=-5, range=(0, 14))
    assert (report["stance_source"], report["ground_offset_cm"]) == ("given", pytest.approx(0, abs=1e-3))


def test_two_characters_with_the_same_joint_names_are_kept_apart(maya):
    take = slider(1.0)
    first, second = (build(take, parent=maya.createNode("transform", name=name)) for name in ("anna", "bert"))
    old = positions(first, frames_of(take))
    run("takeForgeFootLock", "bert", output="layer", keyTolerance=0.0)
    assert positions(first, frames_of(take)) == pytest.approx(old)
    assert positions(second, frames_of(take)) == pytest.approx(locked(take), abs=1e-4)
    with pytest.raises(RuntimeError, match=r"Several characters are selected: anna\|Hips, bert\|Hips"):
        run("takeForgeCheck", "anna", "bert")
    with pytest.raises(RuntimeError, match=r"Several nodes answer to 'Hips'. Name one of: \|anna\|Hips, \|bert\|Hips"):
        run("takeForgeRetarget", "anna", source="Hips")
    with pytest.raises(RuntimeError, match="could mean any of"):
        run("takeForgeCheck", maya.createNode("transform", name="prop"))
    maya.select(clear=True)
    with pytest.raises(RuntimeError, match="Select a joint"):
        run("takeForgeCheck")


def test_stored_contacts_are_used_by_default_and_follow_the_range(maya):
    build(slider(2.0), start=101)
    character = find_character(["Hips"])
    contacts = run("takeForgeCheck", "Hips")["documents"]["contacts"]
    contacts["legs"]["left"] = [[2, 12], {"start": 33, "stop": 45, "intended_slide": True}]
    before = snapshot()
    write_stored(character, "contacts", contacts)
    assert read_stored(character, "contacts") == contacts
    report = run("takeForgeCheck", "Hips", range=(108, 140))
    assert report["legs"][0]["scene_contacts"] == [[108, 112], [134, 140]]
    assert [plant["intended_slide"] for plant in report["legs"][0]["plants"]] == [False, True]
    assert "stored-contacts" in codes(report)
    assert run("takeForgeCheck", "Hips", useStored=False)["legs"][0]["contacts"] != [[2, 12], [33, 45]]
    maya.undo()
    assert snapshot() == before


def test_a_profile_is_given_or_stored(maya):
    build(slider(1.0))
    plain = run("takeForgeCheck", "Hips")
    profile = plain["documents"]["profile"] | {"sole_height_cm": 5.0}
    given = run("takeForgeCheck", "Hips", profileFile=json.dumps(profile))
    assert given["ground_offset_cm"] == pytest.approx(plain["ground_offset_cm"] + 3, abs=0.2)
    write_stored(find_character(["Hips"]), "profile", profile)
    assert run("takeForgeCheck", "Hips")["ground_offset_cm"] == given["ground_offset_cm"]


def test_a_rig_file_is_a_path_or_json_text_or_stored(maya, tmp_path):
    build(slider(1.0))
    rig = run("takeForgeCheck", "Hips")["documents"]["rig"]
    del rig["legs"]["right"]
    (tmp_path / "one leg.json").write_text(json.dumps(rig))
    for given in (json.dumps(rig), str(tmp_path / "one leg.json")):
        assert len(run("takeForgeCheck", "Hips", rigFile=given)["legs"]) == 1
    write_stored(find_character(["Hips"]), "rig", rig)
    assert len(run("takeForgeCheck", "Hips")["legs"]) == 1
    with pytest.raises(RuntimeError, match="-rigFile is not valid JSON"):
        run("takeForgeCheck", "Hips", rigFile="{'legs'}")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"range": (20, 5)}, "first and a last whole frame"),
        ({"range": (1, 1e12)}, "past the limit"),
        ({"output": "layers"}, "Did you mean 'layer'"),
        ({"groundSnap": "floor"}, "must be one of off, take, contact"),
        ({"leftFoot": "Nothing", "rightFoot": "RightFoot"}, "There is no joint 'Nothing'"),
        ({"contacts": '{"version": 1, "start_frame": 1, "legs": {"left": [[1]]}}'}, r"legs\.left\[0\] must be a list"),
    ],
)
def test_bad_flags_get_a_plain_message(maya, flags, message):
    build(slider(0.5))
    with pytest.raises(RuntimeError, match=message):
        run("takeForgeFootLock", "Hips", **flags)


def test_a_single_frame_and_a_lone_joint_do_no_harm(maya):
    build(slider(0.5))
    old = positions(FEET, range(1, 16))
    run("takeForgeCheck", "Hips", range=(3, 3))
    run("takeForgeFootLock", "Hips", range=(300, 300))
    assert positions(FEET, range(1, 16)) == pytest.approx(old)
    with pytest.raises(RuntimeError, match="no pair of legs"):
        run("takeForgeFootLock", maya.createNode("joint"))


@pytest.mark.parametrize("pattern", ["dme_*_raw.bvh", "videopose_*.bvh"])
def test_a_real_capture_comes_out_as_through_the_command_line(maya, shared, tmp_path, pattern):
    from takeforge_maya.cli.main import main

    capture = takeforge_maya.load(min((shared / "takes" / "bvh").rglob(pattern)))
    capture = replace(capture.pick(slice(60)), fps=30.0, source=None)
    takeforge_maya.save(capture, tmp_path / "capture.bvh")
    assert main(["footlock", str(tmp_path / "capture.bvh")]) == 0
    take, expected = (takeforge_maya.load(tmp_path / name) for name in ("capture.bvh", "capture_FootLocked.bvh"))
    joints = build(figures.with_random_axes(take), seed=11, bound=False)
    report = run("takeForgeFootLock", joints[0])
    assert report["slide_cm_s"] < report["before"]["slide_cm_s"] / 3
    assert np.abs(positions(joints, frames_of(take)) - figures.world(expected)[0]).max() < 0.01
