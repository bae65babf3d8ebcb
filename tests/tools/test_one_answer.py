"""The tools set against each other, and the formats against each other, on one character."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

import takeforge_maya as tf
from takeforge_maya.anatomy import detect
from takeforge_maya.model.mesh import Mesh
from takeforge_maya.model.skeleton import Pose
from takeforge_maya.report.html.previews import preview
from takeforge_maya.report.summary import summarise
from tests import figures
from tests.characters import character
from tests.clips import after_a_t_pose, arc, body_pose, times, with_restless_arm

TARGET = character(thigh=30, shin=30)
TOOLS = {
    "clean": tf.clean_take,
    "footlock": tf.foot_lock,
    "footlock with a snap": lambda take: tf.foot_lock(take, ground_snap="contact", clear_floor=True),
    "retarget": lambda take: tf.retarget(take, TARGET),
    "ballistic": tf.rebuild_vertical,
    "smooth": tf.smooth,
    "retime": lambda take: tf.retime(take, factor=1.25),
    "longer strides": lambda take: tf.retime(take, speed_cm_s=125, method="stride"),
    "loop": lambda take: tf.make_loop(take, closing_key=True),
    "extract": lambda take: tf.root_motion(take, "extract"),
    "markers": tf.sync_markers,
    "footlock of all limbs": lambda take: tf.foot_lock(take, limbs="all"),
    "retarget of the feet alone": lambda take: tf.retarget(take, TARGET, keep="feet"),
    "trim": lambda take: tf.trim(take, origin=True, face="forward"),
    "mirror": tf.mirror,
    "pin at the start": lambda take: tf.pin(take, "left_foot", (0, 4)),
    "pin at the end": lambda take: tf.pin(take, "left_hand", (take.frames - 3, None)),
    "terrain": lambda take: tf.fit_to_ground(take, ground=slope(0.0)),
}
LOOPS = {
    "straight": lambda: figures.sliding_walk(1.05, seconds=31 / 30)[0],
    "turning": lambda: arc(31),
    "gently turning": lambda: arc(31, degrees=10),
    "in place": lambda: figures.with_root_path(figures.walk(seconds=31 / 30)[0], lambda path: path * [1, 1, 0]),
}


def slope(rise):
    """A ground through the origin that rises by this much for each centimetre along +Z."""
    corners = np.array([(x, rise * z, z) for x, z in ((-900, -900), (-900, 900), (900, 900), (900, -900))], float)
    return Mesh(corners, np.array([(0, 1, 2), (0, 2, 3)]))


def summary_of(take, tool=tf.check_take):
    return summarise(take, tool(take))


def codes(summary):
    return {note["code"] for note in (*summary["findings"], *summary["warnings"])}


def scaled(take, factor):
    rest = Pose(take.skeleton.rest.rotations, take.skeleton.rest.translations * factor)
    tips = {joint: tip * factor for joint, tip in take.skeleton.tips.items()}
    return replace(take, skeleton=replace(take.skeleton, rest=rest, tips=tips), translations=take.translations * factor)


def ball_heights(take):
    """Of the lower ball in each frame, over its height at rest."""
    balls = [take.skeleton.index(f"{side}ToeBase") for side in ("Left", "Right")]
    return figures.world(take)[0][:, balls, 1].min(axis=1)


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("tool", TOOLS)
def test_a_loop_in_is_a_loop_out(loop, tool):
    result = TOOLS[tool](LOOPS[loop]())
    np.testing.assert_allclose(body_pose(result.take, -1), body_pose(result.take, 0), atol=0.02)
    assert summary_of(result.take)["loops"]
    assert "loop-opened" not in {note.code for note in result.report.warnings}


def test_a_tool_that_has_to_open_a_loop_says_so():
    stairs = figures.walk(seconds=31 / 30, rise=25, speed=70)[0]
    result = tf.foot_lock(stairs, ground_snap="contact")
    assert np.abs(body_pose(result.take, -1) - body_pose(result.take, 0)).max() > 1
    assert "loop-opened" in {note.code for note in result.report.warnings}


def test_a_recipe_says_nothing_of_a_loop_that_a_later_step_has_closed_again():
    stairs = figures.walk(seconds=31 / 30, rise=25, speed=70)[0]
    steps = [{"tool": "footlock", "ground_snap": "contact"}, {"tool": "loop", "window": "whole"}]
    opened, closed = (tf.apply_recipe(stairs, {"version": 1, "step": each}) for each in (steps[:1], steps))
    assert ["loop-opened" in codes(summarise(stairs, each)) for each in (opened, closed)] == [True, False]


def test_a_recipe_names_the_step_whose_lock_can_be_undone():
    recipe = {"version": 1, "step": [{"tool": "clean"}, {"tool": "smooth"}]}
    messages = [note.message for note in tf.apply_recipe(arc(31), recipe).report.warnings]
    assert "'smooth' after 'clean' can bring slide back. Put 'clean' after it." in messages


def test_a_turning_loop_slides_no_more_in_place_than_on_its_way():
    locked = tf.foot_lock(arc(31)).take
    assert summary_of(tf.root_motion(locked, "in-place").take)["slide_cm_s"] < 10


def test_loop_mends_the_gap_in_height_that_check_sends_to_it():
    take = figures.walk(seconds=31 / 30)[0]
    take = figures.with_root_path(take, lambda path: path + np.outer(np.linspace(-2, 2, 31), [0, 1, 0]))
    assert "seam" in codes(summary_of(take))
    result = tf.make_loop(take, window="whole", closing_key=True)
    assert result.take.translations[-1, 0] - result.take.translations[0, 0] == pytest.approx([0, 0, 110], abs=0.01)
    assert [note.value for note in result.report.warnings if note.code == "jump-mended"] == pytest.approx([4])
    assert "seam" not in codes(summary_of(result.take))


def test_one_lap_of_a_ramp_is_terrain_as_several_are_and_keeps_its_climb():
    take = figures.walk(seconds=31 / 30, rise=8)[0]
    checked, looped = summary_of(take), tf.make_loop(take, window="whole", closing_key=True).take
    assert (checked["ground"], "seam" in codes(checked)) == ("terrain", False)
    assert looped.translations[-1, 0, 1] - looped.translations[0, 0, 1] == pytest.approx(8, abs=0.01)


def test_a_turning_loop_passes_check_with_foot_locks_own_contacts():
    locked = tf.foot_lock(arc(31))
    report = tf.check_take(locked.take, contacts=locked.documents["contacts"], loops="yes").report
    assert report.findings == ()


@pytest.mark.parametrize("tool", TOOLS)
def test_plants_stay_on_the_ground(tool):
    take = with_restless_arm(figures.walk(seconds=3.4)[0])
    take = figures.with_root_path(take, lambda path: path + np.outer(0.4 * np.sin(times(take)), [0, 1, 0]))
    assert abs(tf.measure_ground_contact(TOOLS[tool](take).take).offset_cm) < 0.5


def test_closing_a_seam_leaves_the_plants_where_they_were():
    take = figures.walk(seconds=1.0)[0]
    ends_high = figures.with_root_path(take, lambda path: path + np.outer(4.0 * (times(take) > 0.95), [0, 1, 0]))
    assert np.median(ball_heights(tf.make_loop(ends_high, window="whole").take)) == pytest.approx(0, abs=0.6)


def test_closing_a_wide_seam_leaves_each_plant_of_a_real_run_on_the_floor(shared):
    """The cycle ends in the crouch before a leap. Spreading that gap alone would leave one foot 11 cm in the air."""
    take = tf.load(shared / "takes/bvh/kimodo_run_leap.bvh")
    looped = tf.make_loop(take).take
    for side in ("Left", "Right"):
        was, now = (figures.world(each)[0][:, take.skeleton.index(f"{side}ToeBase"), 1] for each in (take, looped))
        assert np.quantile(now, 0.15) == pytest.approx(np.quantile(was, 0.15), abs=2.5)


@pytest.mark.parametrize("size", [0.3, 1.0, 4.0])
def test_the_limit_on_uneven_plants_scales_with_the_character(size):
    with pytest.raises(tf.TakeForgeError, match="stairs or a slope"):
        tf.foot_lock(scaled(figures.walk(seconds=2.3, speed=60, rise=15)[0], size), ground_snap="contact")
    level = figures.walk(seconds=4.3)[0]
    bobbing = figures.with_root_path(level, lambda path: path + np.outer(3 * np.sin(times(level) * 2), [0, 1, 0]))
    assert tf.foot_lock(scaled(bobbing, size), ground_snap="contact").report.after.ground_spread_cm < 0.3 * size


@pytest.mark.parametrize("kind", ["terrain", "drifting"])
def test_check_retarget_and_the_snap_give_one_verdict_on_the_ground(kind):
    """Both rise by 8 cm a second. On the ramp each foot rests where it lands, and on the other it rises too."""
    take = figures.walk(seconds=4.3, rise=8 * (kind == "terrain"))[0]
    if kind == "drifting":
        take = figures.with_root_path(take, lambda path: path + np.outer(8 * times(take), [0, 1, 0]))
    checked, retargeted = summary_of(take), tf.retarget(take, TARGET).take
    assert checked["ground"] == kind
    assert codes(checked) & {"terrain", "drift"} == {"terrain" if kind == "terrain" else "drift"}
    assert (np.ptp(ball_heights(retargeted)) > 15) == (kind == "terrain")
    with pytest.raises(tf.TakeForgeError, match="stairs or a slope" if kind == "terrain" else "The floor drifts"):
        tf.foot_lock(take, ground_snap="contact")


def test_slide_is_one_figure_in_table_finding_and_footprint():
    take = figures.sliding_walk(1.15, seconds=4.3)[0]
    result = tf.check_take(take)
    summary = summarise(take, result)
    plants = sorted(plant["slide_cm_s"] for leg in summary["legs"] for plant in leg["plants"])
    findings = [note for note in summary["findings"] if note["code"] == "slide"]
    over_the_limit = [slide for slide in plants if slide > findings[0]["limit"]]
    assert sorted(note["value"] for note in findings) == pytest.approx(over_the_limit)
    footprints = preview(take, result)["after"]["excerpts"][0]["plants"]
    assert sorted(plant["slide"] for plant in footprints) == pytest.approx(plants, abs=0.01)
    assert summary["slide_cm_s"] == pytest.approx(0.15 * 110, rel=0.02)


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_a_converted_clip_retargets_as_its_source_does(tmp_path, suffix):
    take = after_a_t_pose(figures.walk(seconds=2.3)[0])
    rest = take.skeleton.rest
    hanging = Pose(rest.rotations, rest.translations * (np.arange(len(take.skeleton)) > 0)[:, None])
    tf.save(replace(take, skeleton=replace(take.skeleton, rest=hanging)), tmp_path / "a.bvh")
    tf.save(tf.load(tmp_path / "a.bvh"), tmp_path / f"a.{suffix}")
    first, second = (tf.retarget(tf.load(tmp_path / f"a.{each}"), TARGET).take for each in ("bvh", suffix))
    np.testing.assert_allclose(second.world()[0], first.world()[0], atol=0.01)


def test_real_captures_retarget_alike_from_every_format(tmp_path, shared):
    for path in sorted((shared / "takes/bvh").glob("*walk*.bvh")):
        take = tf.load(path).pick(slice(150))
        try:
            wanted = tf.retarget(take, TARGET).take.world()[0]
        except tf.TakeForgeError:  # a dog
            continue
        for suffix in ("glb", "fbx"):
            tf.save(take, tmp_path / f"a.{suffix}")
            got = tf.retarget(tf.load(tmp_path / f"a.{suffix}"), TARGET).take.world()[0]
            assert np.abs(got - wanted).max() < 0.1, (path.name, suffix)


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_rounding_in_a_converted_clip_does_not_make_its_rest_pose_a_posed_one(tmp_path, suffix):
    take = figures.walk(seconds=0.5)[0]
    rest = take.skeleton.rest
    uneven = Pose(rest.rotations, rest.translations + np.random.default_rng(0).normal(0, 1, rest.translations.shape))
    tf.save(replace(take, skeleton=replace(take.skeleton, rest=uneven)), tmp_path / "a.bvh")
    tf.save(first := tf.load(tmp_path / "a.bvh"), tmp_path / f"a.{suffix}")
    assert tf.load(tmp_path / f"a.{suffix}").skeleton.rest_source is first.skeleton.rest_source


def test_a_real_cartwheel_has_one_verdict_at_every_rate(shared):
    take = tf.load(shared / "takes/bvh/mass_cartwheel.bvh")
    thinned = [replace(take.pick(slice(None, None, step)), fps=take.fps / step) for step in (1, 2, 4)]
    resampled = [tf.retime(take, fps=fps).take for fps in (60, 30)]
    assert {summary_of(each)["verdict"] for each in thinned + resampled} == {
        "fail"
    }  # an arm flips for a tenth of a second


def test_a_recipe_searches_for_the_anatomy_once():
    take = figures.sliding_walk(seconds=3.3)[0]
    nameless = replace(take, skeleton=replace(take.skeleton, names=tuple(map(str, range(len(take.skeleton))))))
    steps = [{"tool": tool} for tool in ("smooth", "loop", "rootmotion", "footlock")]
    with mock.patch.object(detect, "analyse_character", wraps=detect.analyse_character) as search:
        tf.apply_recipe(nameless, {"version": 1, "step": steps})
    assert search.call_count == 1


def test_clips_of_one_skeleton_share_its_anatomy_but_not_their_results(tmp_path):
    for name, speed in (("slow", 60), ("fast", 110)):
        tf.save(figures.walk(seconds=2.3, speed=speed)[0], tmp_path / f"{name}.bvh")
    slow, fast = (tf.load(tmp_path / f"{name}.bvh") for name in ("slow", "fast"))
    detect._from_rest_pose.cache_clear()
    alone = tf.retarget(fast, TARGET).take
    detect._from_rest_pose.cache_clear()
    tf.retarget(slow, TARGET)
    with mock.patch.object(detect, "analyse_character") as search:
        np.testing.assert_array_equal(tf.retarget(fast, TARGET).take.rotations, alone.rotations)
    search.assert_not_called()
