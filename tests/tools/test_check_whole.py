"""Check and the figures after a fix cover all that bears weight, and own up to the rest."""

import numpy as np
import pytest

import takeforge_maya as tf
from takeforge_maya.report.summary import summarise
from takeforge_maya.report.text import as_text
from tests import characters, figures
from tests.contacts.test_body import FRAMES, on_all_fours


def test_plants_that_a_lock_was_not_told_of_show_in_its_figures():
    take, _ = figures.sliding_walk(1.2, seconds=4.3)
    found = tf.check_take(take).documents["contacts"]
    one_each = found | {"legs": {leg: windows[1:2] for leg, windows in found["legs"].items()}}
    result = tf.foot_lock(take, contacts=one_each)
    summary = summarise(take, result)
    assert summary["slide_cm_s"] == pytest.approx(tf.check_take(result.take).report.before.slide_cm_s, abs=0.01)
    assert summary["slide_cm_s"] > 12
    assert len(summary["missed_plants"]) == sum(map(len, found["legs"].values())) - 2
    assert "Missed" in as_text(summary)
    assert "missed_plants" not in summarise(take, tf.foot_lock(take))


def test_a_hand_that_skates_is_a_finding_that_its_fix_mends():
    swing = np.outer(np.interp(np.arange(FRAMES), [20, 35], [-9, 9]), [0, 0, 1])
    take = characters.turning(on_all_fours(), LeftShoulder=(0, 0, 0), LeftArm=swing[:, [0, 2, 1]] + [0, -90, 0])
    held = {"version": 1, "legs": {}, "supports": {"left_hand": [[20, 36]]}}
    (slide,) = [note for note in tf.check_take(take, contacts=held).report.findings if note.code == "slide"]
    assert (slide.leg, slide.fix) == ("left_hand", "footlock --limbs all")
    mended = tf.foot_lock(take, limbs="all", contacts=held).take
    assert "slide" not in [note.code for note in tf.check_take(mended, contacts=held).report.findings]


def test_a_hand_through_the_floor_is_found():
    take = characters.turning(on_all_fours(), Spine=(25, 0, 0))
    assert any("hand is" in note.message for note in tf.check_take(take).report.findings if note.code == "penetration")


def test_stairs_get_no_pass_until_the_floor_is_waived():
    stairs, _ = figures.walk(seconds=4.3, rise=30, speed=60)
    assert tf.check_take(stairs).report.facts["verdict"] == "cannot tell"
    waived = tf.check_take(stairs, ignore="float,sink")
    assert waived.report.facts["verdict"] == "pass"
    assert "Not judged  the floor" in as_text(summarise(stairs, waived))


def test_feet_that_skate_with_no_plant_get_no_pass():
    path = np.outer(np.clip(np.arange(150) - 60, 0, 45) * 5.0, [0, 0, 1])
    report = tf.check_take(figures.with_root_path(figures.stand(150), lambda hips: hips + path)).report
    assert report.facts["verdict"] != "pass"
    assert any("never at rest" in what for what in report.facts["not_judged"])


def test_a_tilted_world_is_named_and_a_kneel_is_not_taken_for_one(shared):
    tilted = tf.load(shared / "cases/tilted_world.bvh")
    (finding,) = [note for note in tf.check_take(tilted).report.findings if note.code == "drift"]
    assert (finding.fix, finding.value) == ("clean", pytest.approx(8, abs=1))
    kneel = tf.load(shared / "takes/bodies/mannequin_clips.glb", take="Fixing_Kneeling")
    assert "drift" not in [note.code for note in tf.check_take(kneel).report.findings]


def test_the_skin_is_judged_against_the_floor(shared):
    fall = tf.load(shared / "takes/bodies/mannequin_clips.glb", take="Death01")
    assert any("skin of the head" in note.message for note in tf.check_take(fall).report.findings)


def test_the_offered_command_also_mends_what_it_would_bring_up(shared):
    (summary,) = tf.check_files(shared / "takes/bvh/smpl_momask_floating_dance.bvh")
    assert "penetration" not in [note["code"] for note in summary["findings"]]
    assert "--clear-floor" in summary["findings"][0]["command"]


def test_the_feet_of_someone_who_lies_do_not_make_the_take_float(shared):
    report = tf.check_take(tf.load(shared / "takes/bvh/mixamo_aj_getting_up.bvh")).report
    assert (report.facts["verdict"], report.before.ground_offset_cm) == ("pass", pytest.approx(0, abs=0.6))


def test_a_slide_too_long_for_the_legs_is_sent_to_clean():
    gliding = figures.with_root_path(figures.stand(150), lambda hips: hips + np.outer(np.arange(150), [1.2, 0, 0]))
    assert {note.fix for note in tf.check_take(gliding).report.findings} == {"clean"}
    assert tf.check_take(tf.clean_take(gliding).take).report.before.slide_cm_s < 0.1


def test_slide_on_a_treadmill_that_changes_speed_is_not_judged():
    take, _ = figures.walk(seconds=6.3)
    in_place = figures.with_root_path(take, lambda hips: hips * [1, 1, 0])
    assert "not_judged" not in tf.check_take(in_place).report.facts
    speeding_up = in_place.pick(np.r_[0:90, 90 : take.frames : 2])
    assert any("changes speed" in what for what in tf.check_take(speeding_up).report.facts["not_judged"])
