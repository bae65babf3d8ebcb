from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import TakeForgeError, load, retime
from tests import figures
from tests.clips import after_a_t_pose, arc, ball_slide, body_pose, seam_over_elsewhere, tail, three_laps
from tests.figures import stand, walk, with_root_path, world


def speed(take):
    return np.ptp(take.translations[:, 0, 2]) / take.seconds


def test_twice_as_fast_is_every_other_frame():
    take = walk(seconds=2.5)[0]
    np.testing.assert_allclose(world(retime(take, 2).take)[0], world(take)[0][::2], atol=1e-9)


def test_a_new_rate_gives_the_motion_between_the_frames():
    made = retime(walk(seconds=2.5, fps=60)[0], fps=100).take
    errors = np.abs(world(made)[0] - world(walk(seconds=2.5, fps=100)[0])[0][: made.frames])
    assert (made.fps, made.frames) == (100, 249) and errors.mean() < 0.005


def test_quaternion_signs_do_not_matter():
    take = walk(seconds=2.5)[0]
    flipped = replace(take, rotations=take.rotations * (-1.0) ** np.arange(take.frames)[:, None, None])
    np.testing.assert_allclose(world(retime(flipped, 0.7).take)[0], world(retime(take, 0.7).take)[0], atol=1e-9)


def test_a_ramp_passes_through_its_factors():
    made = retime(walk(seconds=4.4)[0], ramp="1, 0.25, 2").take
    factors = np.diff(made.translations[:, 0, 2]) * 30 / 110
    assert (factors[0], factors.min(), factors[-1]) == pytest.approx((1, 0.25, 2), rel=0.04)


@pytest.mark.parametrize("closing_key", [0, 1])
def test_a_loop_stays_a_loop(closing_key):
    result = retime(walk(seconds=(30 + closing_key) / 30, start=0.2)[0], 0.7)
    assert result.take.frames == 43 + closing_key and result.report.facts["factor"] == pytest.approx(30 / 43)
    assert result.report.after.motion.loop.period == 43


@pytest.mark.parametrize("options", [{"factor": 0.7}, {"speed_cm_s": 147}])
def test_a_turning_loop_stays_a_loop(options):
    made = retime(arc(31), **options).take
    np.testing.assert_allclose(body_pose(made, -1), body_pose(made, 0), atol=1e-6)


def test_a_speed_that_is_missed_is_reported(shared):
    take = load(shared / "takes" / "bvh" / "cmu_05_20_dance.bvh")
    report = retime(take, speed_cm_s=47.5).report
    assert report.after.depicted_speed_cm_s < 45 and "speed-missed" in [note.code for note in report.warnings]


@pytest.mark.parametrize("wanted", [70, 140])
def test_a_speed_by_stride_keeps_the_timing_and_the_plants(wanted):
    take, plants = walk(seconds=4.4)
    made = retime(take, speed_cm_s=wanted, method="stride").take
    assert made.frames == take.frames and speed(made) == pytest.approx(wanted, rel=0.005)
    assert ball_slide(take.skeleton, world(made)[0], plants, 30) < 1


def test_a_speed_by_cadence_is_exact_even_for_a_short_loop():
    made = retime(walk(seconds=31 / 30, start=0.2)[0], speed_cm_s=147).take
    assert made.frames == 23 and speed(made) == pytest.approx(147, rel=0.003)
    assert max(seam_over_elsewhere(three_laps(made))) < 1.05


def test_an_in_place_take_gets_the_speed_under_its_feet():
    take, plants = walk(seconds=4.4)
    made = retime(with_root_path(take, lambda path: path * [1, 1, 0]), speed_cm_s=130, method="stride").take
    on_the_belt = world(made)[0] + np.outer(np.arange(take.frames) / 30, [0, 0, 130])[:, None]
    assert ball_slide(take.skeleton, on_the_belt, plants, 30) < 1.5


def test_a_t_pose_is_not_blended_into_the_motion_and_curves_follow():
    take = after_a_t_pose(walk(seconds=2.5)[0])
    made = retime(replace(take, curves={"row": np.arange(take.frames)}), 0.5).take
    np.testing.assert_allclose(made.rotations[:2], take.rotations[:2], atol=1e-12)
    assert made.curves["row"][:5].tolist() == pytest.approx([0, 1, 1.5, 2, 2.5])


@pytest.mark.parametrize("frames", [1, 2, 3])
def test_the_shortest_takes(frames):
    assert retime(tail().pick(slice(frames)), 0.5).take.frames == 2 * frames - 1


@pytest.mark.parametrize(
    ("take", "options", "message"),
    [
        (stand(), {"speed_cm_s": 100}, "goes nowhere"),
        (walk()[0], {"speed_cm_s": 300, "method": "stride"}, "limits are"),
        (walk()[0], {"speed_cm_s": 100, "factor": 2}, "Leave out"),
        (walk()[0], {"method": "stride"}, "needs a Speed"),
        (walk()[0], {"factor": 0}, "must be a number"),
        (walk(seconds=60)[0], {"factor": 0.01, "fps": 10_000}, "past the limit"),
    ],
)
def test_what_cannot_be_done_is_refused(take, options, message):
    with pytest.raises(TakeForgeError, match=message):
        retime(take, **options)


def test_a_take_that_would_grow_past_the_limit_is_refused():
    with pytest.raises(TakeForgeError, match="10000 frames of each one, past the limit of 1000"):
        retime(figures.stand(frames=3), factor=0.01, ramp=(0.01, 0.01))
