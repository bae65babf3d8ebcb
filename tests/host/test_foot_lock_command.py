from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import takeforge_maya
from takeforge_maya.maya_data.echo import mel_command
from tests import figures
from tests.host import scenes
from tests.host.scenes import build, frames_of, positions, run, slider, snapshot


def test_the_scene_ends_where_the_python_function_does(maya):
    take = slider()
    joints = build(take, seed=1)
    maya.select(joints[-1])
    report = run("takeForgeFootLock", groundSnap="take", groundOffset=-2.0)
    expected = takeforge_maya.foot_lock(take, ground_snap="take", ground_offset_cm=-2.0)
    assert positions(joints, frames_of(take)) == pytest.approx(figures.world(expected.take)[0], abs=1e-4)
    assert report["slide_cm_s"] < report["before"]["slide_cm_s"] / 5
    assert report["scene"]["output"] == "joints"


@pytest.mark.parametrize("output", ["joints", "layer", "copy"])
def test_one_undo_restores_the_scene_and_redo_repeats_it_without_solving(maya, output, monkeypatch):
    joints = build(slider(1.0), step=4)
    before = snapshot()
    run("takeForgeFootLock", joints[0], output=output, groundSnap="take", groundOffset=1.0)
    after = snapshot()
    assert after != before
    monkeypatch.setattr("takeforge_maya.host.commands.run_tool", None)
    for _ in range(2):
        maya.undo()
        assert snapshot() == before
        maya.redo()
        assert snapshot() == after


def test_measure_and_check_report_in_scene_frames_and_change_nothing(maya):
    take = figures.with_root_path(slider(travel=1.3), lambda path: path + np.array([0, 3, 0]))
    joints = build(take, start=101)
    before = snapshot()
    ground, check = run("takeForgeMeasureGround", joints[0]), run("takeForgeCheck", joints[0])
    expected = takeforge_maya.measure_ground_contact(take)
    assert ground["facts"] == pytest.approx(expected._asdict(), abs=1e-3)
    assert ground["facts"]["offset_cm"] == pytest.approx(3, abs=0.3)
    for leg in check["legs"]:
        assert leg["scene_contacts"] == [[start + 101, stop + 100] for start, stop in leg["contacts"]]
    slides = [finding for finding in check["findings"] if finding["code"] == "slide"]
    assert slides
    assert all(finding["scene_frame"] == finding["frame"] + 101 for finding in slides)
    assert snapshot() == before
    assert scenes.keys_on("Hips.translateZ")[0][0] == 101


def test_check_sees_a_fault_in_the_upper_body(maya):
    take = slider(travel=1.0)
    rotations = take.rotations.copy()
    rotations[22, take.skeleton.index("LeftArm")] = Rotation.from_euler("z", 80, degrees=True).as_quat()
    build(replace(take, rotations=rotations))
    findings = run("takeForgeCheck", "Hips")["findings"]
    assert [finding["scene_frame"] for finding in findings if finding["code"] == "spike"] == [23]


def test_a_dry_run_is_echoed_without_a_value_which_mel_would_take_for_an_object():
    assert mel_command("takeForgeLoop", {"dryRun": True, "lockFeet": True}) == "takeForgeLoop -dryRun -lockFeet true;"
    assert mel_command("takeForgeLoop", {"dryRun": False}) == "takeForgeLoop;"
