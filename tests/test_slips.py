"""What newcomers pass to the public functions: it works as they mean it, or the error says what to write."""

import json
from pathlib import Path

import numpy as np
import pytest

import takeforge_maya as tf
from takeforge_maya.tools import all_tools
from tests import figures
from tests.library import put_clip, put_two_takes

RECIPE = {"version": 1, "step": [{"tool": "footlock"}]}
OF_A_TAKE = [*(tool.name for tool in all_tools()), "measure_ground_contact"]


@pytest.fixture
def take(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    put_clip(Path("clips/walk.bvh"))
    return tf.load("clips/walk.bvh")


@pytest.mark.parametrize("name", OF_A_TAKE)
def test_a_path_or_a_result_in_place_of_a_take_gets_its_remedy(name, take):
    for path in ("clips/walk.bvh", Path("clips/walk.bvh")):
        with pytest.raises(tf.TakeForgeError, match=rf"{name} must be a take.*takeforge_maya\.load"):
            getattr(tf, name)(path)
    with pytest.raises(tf.TakeForgeError, match=r"Pass its \.take"):
        getattr(tf, name)(tf.Result(take, tf.Report("foot_lock")))


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda take: tf.save("out.bvh", take), r"save\(take, path\)"),
        (lambda take: tf.save(tf.foot_lock(take), "out.bvh"), r"Pass its \.take"),
        (lambda take: tf.save(take, "clips"), "clips: is a folder"),
        (lambda take: tf.save(take, "out"), "out: there is no suffix"),
        (lambda take: tf.load(take), "must be a path, not a Take"),
        (lambda take: tf.take_names(None), "must be a path, not None"),
        (lambda take: tf.load("clips"), "clips: is a folder"),
        (lambda take: tf.load("clips/walk.bvh", fps="fast"), "rate must be from 0.1"),
        (lambda take: tf.load("clips/walk.bvh", up=1), "y or z"),
        (lambda take: tf.load("clips/walk.bvh", rest=True), "frame's whole number"),
        (lambda take: tf.load("clips/walk.bvh", rest=np.int64(-1)), "rest frame must be from 0"),
        (lambda take: tf.load("clips/walk.bvh", rig=take), "rig file must be a path"),
        (lambda take: tf.foot_lock(take, rig="rig.json"), r"Give it to takeforge_maya\.load"),
        (lambda take: tf.foot_lock(take, take), "true or false, not a Take"),
        (lambda take: tf.foot_lock(take, contacts="clips"), "clips: is a folder"),
        (lambda take: tf.foot_lock(take, max_correction_cm=-1), "a number of at least 0 cm"),
        (lambda take: tf.foot_lock(take, frame_range=range(0, 20, 2)), "two frames"),
        (lambda take: tf.retarget(take, to=take), "Did you mean 'target'"),
        (lambda take: tf.retarget(take, tf.foot_lock(take)), r"Pass its \.take"),
        (lambda take: tf.check_files(take), "must be a path, not a Take"),
        (lambda take: tf.check_files([]), "inputs is empty"),
        (lambda take: tf.check_files("clips", shard="1/2"), r"\(K, N\)"),
        (lambda take: tf.check_files("clips", jobs=None), "number of jobs"),
        (lambda take: tf.check_files("clips", progress=True), "must be a function"),
        (lambda take: tf.run_recipe("clips", "recipe.toml", "done"), "Name the recipe first"),
        (lambda take: tf.run_recipe(RECIPE, "clips", None), "output folder must be a path"),
        (lambda take: tf.load_recipe(RECIPE, ["footlock.method=ankle"]), "settings must be an object"),
        (lambda take: tf.load_recipe(take), "must be a path, not a Take"),
        (lambda take: tf.apply_recipe(RECIPE, take), "first argument of apply_recipe"),
        (lambda take: tf.write_report("out.html", []), "second argument"),
        (lambda take: tf.write_report([tf.foot_lock(take)], "out.html"), "list of summaries"),
    ],
)
def test_a_slip_gets_a_short_message_and_writes_nothing(call, complaint, take):
    with pytest.raises(tf.TakeForgeError, match=complaint) as caught:
        call(take)
    assert len(str(caught.value)) < 160
    assert [path.name for path in Path().iterdir()] == ["clips"]


def test_a_take_is_chosen_by_name_and_a_number_lists_the_names(tmp_path):
    put_two_takes(tmp_path / "two.glb")
    with pytest.raises(tf.TakeForgeError, match="there is no take '1', only"):
        tf.load(tmp_path / "two.glb", take=1)


def test_lists_ranges_and_single_numbers_mean_what_their_text_does(take):
    for frames in (range(10, 40), slice(10, 40), np.array([10, 40])):
        np.testing.assert_array_equal(
            tf.foot_lock(take, frame_range=frames).take.rotations,
            tf.foot_lock(take, frame_range="10:40").take.rotations,
        )
    joints = take.skeleton.names[-2:]
    np.testing.assert_array_equal(
        tf.smooth(take, joints=joints).take.rotations, tf.smooth(take, joints=",".join(joints)).take.rotations
    )
    findings = tf.check_take(take, rates=60, ignore=["slide", "root-speed"]).report.findings
    assert [finding.code for finding in findings] == ["frame-rate"]


def test_a_document_may_hold_numpy_values(take):
    contacts = {"version": np.int64(1), "legs": {"left": np.array([[4, 12]]), "right": [[np.int32(20), 28]]}}
    legs = tf.foot_lock(take, contacts=contacts).documents["contacts"]["legs"]
    assert json.dumps(legs) == '{"left": [[4, 12]], "right": [[20, 28]]}'


def test_load_takes_a_rate_as_text_and_a_rest_pose_as_a_take(take):
    assert tf.load("clips/walk.bvh", fps="60").fps == 60.0
    tf.save(figures.stand(), "stand.bvh")
    by_take, by_path = (tf.load("clips/walk.bvh", rest=rest) for rest in (tf.load("stand.bvh"), "stand.bvh"))
    np.testing.assert_array_equal(by_take.skeleton.reference_pose.rotations, by_path.skeleton.reference_pose.rotations)


def test_one_report_merges_without_a_list(take):
    tf.write_report(tf.check_files("clips", shard=(np.int64(1), np.int64(1))), "report.json")
    assert [Path(summary["file"]).name for summary in tf.merge_reports("report.json")] == ["walk.bvh"]


@pytest.mark.parametrize(
    "call",
    [
        lambda take, speed: tf.generate_gait(take, speed=speed, seconds=1),
        lambda take, speed: tf.retime(take, speed_cm_s=speed),
        lambda take, speed: tf.root_motion(take, "travel", speed_cm_s=speed),
    ],
)
def test_a_speed_in_metres_a_second_is_doubted(call, take):
    def doubts(speed):
        return [note.message for note in call(take, speed).report.warnings if note.code == "speed-unit"]

    assert doubts(2.5) == ["Speed is in cm/s, so this is very slow. For 2.5 m/s, give 250."]
    assert doubts(100) == []


def test_a_star_imports_the_public_names():
    names = {}
    exec("from takeforge_maya import *", names)
    assert names["foot_lock"] is tf.foot_lock and "import_module" not in names


def test_a_recipe_is_not_told_to_do_what_it_does(take):
    def codes(*steps):
        locked = tf.foot_lock(take).take
        return {note.code for note in tf.apply_recipe(locked, {"version": 1, "step": list(steps)}).report.warnings}

    blur = {"tool": "smooth", "cutoff": 2}
    assert "slide-added" in codes(blur) - codes(blur, {"tool": "footlock"})
    assert "unchanged" in codes({"tool": "retime"}) - codes({"tool": "retime", "fps": take.fps})
