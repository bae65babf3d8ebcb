from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import takeforge_maya as tf
from takeforge_maya.errors import OptionError
from takeforge_maya.model.mannequin import mannequin
from takeforge_maya.model.units import transformed
from takeforge_maya.tools import find_tool
from tests import figures


def walk(**options):
    """Long enough to judge, and no whole number of strides, so that it is no loop."""
    return figures.walk(**{"seconds": 4.3, **options})[0]


def codes(take, **options):
    return {finding.code for finding in tf.check_take(take, **options).report.findings}


def worst(take, code, **options):
    return next(finding for finding in tf.check_take(take, **options).report.findings if finding.code == code)


def verdict(take, **options):
    return tf.check_take(take, **options).report.facts["verdict"]


def moved(take, offset, frames=slice(None)):
    offsets = np.zeros((take.frames, 3))
    offsets[frames] = offset
    return figures.with_root_path(take, lambda path: path + offsets)


def turned(take, joint, degrees, frames, axis="x"):
    rotations, index = take.rotations.copy(), take.skeleton.index(joint)
    own = Rotation.from_quat(rotations[frames, index])
    rotations[frames, index] = (own * Rotation.from_euler(axis, degrees, degrees=True)).as_quat()
    return replace(take, rotations=rotations)


def in_place(take):
    return figures.with_root_path(take, lambda path: path * [1, 1, 0])


def sliding(travel=1.15, **options):
    return figures.with_root_path(walk(**options), lambda path: path * [1, 1, travel])


def drifting():
    return figures.with_root_path(
        walk(seconds=20.3), lambda path: path + np.outer(np.arange(len(path)) / 30, [0, 1, 0])
    )


def open_loop():
    """One cycle, over which an arm sinks and does not come back."""
    take = walk(seconds=31 / 30)
    rotations = take.rotations.copy()
    rotations[:, take.skeleton.index("LeftArm")] = Rotation.from_euler(
        "z", np.linspace(0, -10, take.frames)[:, None], degrees=True
    ).as_quat()
    return replace(take, rotations=rotations, name="Walk_Loop")


@pytest.mark.parametrize("fps", [24, 30, 120])
def test_a_walk_with_heel_roll_passes(fps):
    assert codes(walk(fps=fps)) == set()
    assert verdict(walk(fps=fps)) == "pass"


def test_a_walk_in_place_and_a_closed_loop_pass():
    assert codes(in_place(walk())) == set()
    assert codes(walk(seconds=1.0), loops="yes") == set()
    assert codes(walk(seconds=31 / 30), loops="yes") == set()


@pytest.mark.parametrize("travel", [1.15, 0.85])
def test_wrong_travel_is_found_as_slide_and_as_root_speed(travel):
    take = sliding(travel)
    assert worst(take, "slide").value == pytest.approx(110 * 0.15, rel=0.1)
    assert worst(take, "root-speed").value == pytest.approx(100 * (travel - 1), abs=1.5)
    assert verdict(take) == "fail"


def test_one_skid_is_found_at_its_leg_and_frame():
    take = walk()
    sideways = np.clip((np.arange(take.frames) - 64) / 10, 0, 1) * 7  # the left foot is down in frames 60 to 78
    take = figures.with_root_path(take, lambda path: path + np.outer(sideways, [1, 0, 0]))
    (finding,) = tf.check_take(take).report.findings
    assert (finding.code, finding.leg) == ("slide", "left")
    assert 64 <= finding.frame <= 74


def test_a_slow_creep_is_found_by_its_distance():
    take = figures.with_root_path(figures.stand(300), lambda path: path + np.outer(np.arange(300) / 15, [1, 0, 0]))
    assert "slide" in codes(take)


def test_an_intended_slide_is_no_finding():
    take = sliding()
    document = tf.check_take(take).documents["contacts"]
    legs = {
        leg: [{"start": start, "stop": stop, "intended_slide": True} for start, stop in windows]
        for leg, windows in document["legs"].items()
    }
    assert codes(take, contacts={**document, "legs": legs}) == set()


@pytest.mark.parametrize(("height", "code"), [(3.0, "float"), (-3.0, "sink"), (-9.0, "sink")])
def test_a_take_off_the_floor_is_reported_once(height, code):
    (finding,) = tf.check_take(moved(walk(), [0, height, 0])).report.findings
    assert finding.code == code
    assert finding.value == pytest.approx(height, abs=0.2)


def test_a_small_float_is_only_a_warning_when_the_sole_is_unknown():
    take = moved(walk(), [0, 4, 0])
    rest = take.skeleton.rest
    hanging = replace(rest, translations=rest.translations * (np.arange(len(take.skeleton)) > 0)[:, None])
    report = tf.check_take(replace(take, skeleton=replace(take.skeleton, rest=hanging))).report
    assert not report.findings
    assert [note.code for note in report.warnings] == ["floor-unsure"]


def test_the_step_in_which_a_sprinting_foot_lands_is_no_skid():
    sprint = tf.generate_gait(mannequin(), "run", 520.0, 2.5).take
    assert "slide" not in codes(sprint)
    assert "slide" in codes(figures.with_root_path(sprint, lambda path: path * [1, 1, 1.2]))


def test_stairs_pass_with_a_warning_but_drift_does_not():
    report = tf.check_take(walk(rise=30, speed=60)).report
    assert not report.findings
    assert [note.code for note in report.warnings] == ["terrain"]
    assert worst(drifting(), "drift").value == pytest.approx(20, abs=1)


def test_a_foot_that_swings_through_the_floor_is_found():
    take = turned(walk(), "LeftFoot", 80, slice(57, 60))
    finding = worst(take, "penetration")
    assert finding.leg == "left"
    assert 57 <= finding.frame < 60
    assert finding.fix == "footlock --clear-floor"


def test_a_spike_is_one_finding_that_names_the_topmost_joint():
    (finding,) = tf.check_take(turned(walk(), "LeftArm", 30, slice(40, 41), "z")).report.findings
    assert (finding.code, finding.frame) == ("spike", 40)
    assert "LeftForeArm" in finding.message
    assert finding.value == pytest.approx(2 * 54 * np.sin(np.radians(15)), rel=0.02)


def popping():
    """The left knee swings out about the leg's own line at frame 30, and stays out."""
    take = figures.stand(crouch=8.0)
    rotations, hip = take.rotations.copy(), take.skeleton.index("LeftUpLeg")
    swivel = Rotation.from_euler("y", 30, degrees=True)
    rotations[30:, hip] = (swivel * Rotation.from_quat(rotations[30:, hip])).as_quat()
    return replace(take, rotations=rotations)


def test_a_knee_pop_is_found():
    finding = worst(popping(), "knee-pop")
    assert (finding.leg, finding.frame) == ("left", 30)
    assert finding.value == pytest.approx(2 * 18.0 * np.sin(np.radians(15)), rel=0.05)


def test_a_cut_is_absurd_speed_but_a_spike_of_the_root_is_only_a_spike():
    assert worst(moved(walk(), [200, 0, 0], slice(50, None)), "speed").frame == 50
    assert "speed" not in codes(moved(walk(), [200, 0, 0], slice(50, 51)))


def test_a_seam_is_judged_only_in_a_clip_that_is_meant_to_loop():
    assert worst(open_loop(), "seam").value == pytest.approx(54 * np.radians(10), rel=0.1)
    assert "seam" not in codes(open_loop(), loops="no")
    assert "seam" not in codes(replace(walk(), name="bicycle"))
    assert "seam" in codes(walk(), loops="yes")


def test_a_sharp_bounce_at_the_seam_is_no_jump():
    cycle = walk(seconds=31 / 30).pick(slice(0, 30))
    bouncing = moved(cycle, np.outer(np.sin(np.pi * np.arange(30) / 30), [0, 90, 0]))
    assert "seam" not in codes(bouncing, loops="yes")
    assert "seam" in codes(bouncing.pick(slice(0, 26)), loops="yes")


def test_limits_scale_with_the_figure_and_an_absurd_one_is_found():
    upright = np.array([0.0, 0, 0, 1])
    assert codes(transformed(sliding(), upright, 0.3)) == codes(sliding())
    assert codes(transformed(walk(), upright, 100.0)) == {"scale"}


def test_frame_rates():
    assert worst(replace(walk(), fps=29.476), "frame-rate").fix == "retime --fps 30"
    assert codes(replace(walk(), fps=29.97)) == set()
    assert worst(replace(walk(), fps=29.97), "frame-rate", rates="30, 60").fix == "retime --fps 30"


def test_no_contacts_and_no_motion_are_never_a_pass():
    falling = figures.with_root_path(
        walk(), lambda path: path + np.outer(np.arange(len(path))[::-1] * 9 + 99, [0, 1, 0])
    )
    assert (verdict(falling), codes(falling)) == ("cannot tell", {"no-contacts"})
    assert (verdict(figures.stand()), codes(figures.stand())) == ("cannot tell", {"no-motion"})


@pytest.mark.parametrize("frames", range(1, 10))
def test_very_short_takes_are_checked(frames):
    assert verdict(walk().pick(slice(frames))) in ("pass", "cannot tell")


def test_limits_are_settable_and_findings_can_be_ignored():
    assert codes(sliding(), max_slide_cm_s=30, max_skid_cm=30, max_mismatch_percent=20) == set()
    assert codes(sliding(1.03)) == set()
    assert codes(sliding(1.03), max_slide_cm_s=1) == {"slide"}
    assert codes(sliding(), ignore="Slide") == {"root-speed"}
    with pytest.raises(OptionError, match="Did you mean 'slide'"):
        tf.check_take(sliding(), ignore="slid")


@pytest.mark.parametrize(
    ("code", "make"),
    [
        ("slide", sliding),
        ("root-speed", sliding),
        ("float", lambda: moved(walk(), [0, 5, 0])),
        ("sink", lambda: moved(walk(), [0, -5, 0])),
        ("drift", drifting),
        ("penetration", lambda: moved(walk(), np.outer(np.sin(np.linspace(0, np.pi, 30)), [0, -6, 0]), slice(55, 85))),
        ("spike", lambda: turned(walk(), "LeftArm", 30, slice(40, 41), "z")),
        ("knee-pop", popping),
        ("speed", lambda: moved(walk(), [100, 0, 0], slice(50, None))),
        ("seam", open_loop),
        ("frame-rate", lambda: replace(walk(), fps=29.476)),
    ],
)
def test_each_fix_mends_its_finding(code, make):
    take = make()
    command, *flags = worst(take, code).fix.split()
    tool = find_tool(command)
    values = {flag[2:].replace("-", "_"): value for flag, value in zip_longest(flags[::2], flags[1::2], fillvalue=True)}
    assert code not in codes(tool.run(take, tool.options.from_mapping(values)).take)


@pytest.mark.parametrize(
    "name", ["cmu_12_01_walk", "cmu_02_03_run", "pymo_figure8_walk", "mixamo_beta_walk", "opensim_s01_walk_treadmill"]
)
def test_clean_captures_pass(shared, name):
    assert codes(tf.load(shared / "takes" / "bvh" / f"{name}.bvh")) == set()


@pytest.mark.parametrize("name", ["dme_styletransfer_3d_1_raw", "videopose_cxk_dance", "smpl_momask_floating_dance"])
def test_real_sliders_are_found(shared, name):
    assert "slide" in codes(tf.load(shared / "takes" / "bvh" / f"{name}.bvh"))
