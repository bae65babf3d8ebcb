from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from takeforge_maya import TakeForgeError, check_take, clean_take, smooth
from tests.clips import about, after_a_t_pose, arc, body_pose, tail, times, with_rotation
from tests.figures import stand, walk, world


def swinging(hz=1.0, fps=60.0, noise=0.0):
    take = stand(frames=round(6.3 * fps), fps=fps)
    degrees = 30 * np.sin(2 * np.pi * hz * times(take)) + np.random.default_rng(0).normal(0, noise, take.frames)
    return with_rotation(take, "LeftArm", about("z", degrees))


def swing(take):
    return np.degrees(Rotation.from_quat(take.rotations[:, take.skeleton.index("LeftArm")].copy()).as_rotvec()[:, 2])


def gain_and_lag(take, hz):
    waves = np.c_[np.sin(2 * np.pi * hz * times(take)), np.cos(2 * np.pi * hz * times(take))]
    return np.linalg.lstsq(waves, swing(take), rcond=None)[0] / 30


@pytest.mark.parametrize("fps", [30, 120])
def test_a_slow_swing_keeps_its_size_and_timing_while_noise_goes(fps):
    noisy = swinging(fps=fps, noise=2)
    result = smooth(noisy)
    assert gain_and_lag(result.take, 1) == pytest.approx([1, 0], abs=0.015)
    jitter = [np.diff(swing(take) - swing(swinging(fps=fps)), 2).std() for take in (noisy, result.take)]
    assert jitter[1] < jitter[0] / 2.5 and result.report.facts["amplitude_lost_percent"] < 1


def test_the_cutoff_is_three_decibels_down_and_the_loss_is_reported():
    result = smooth(swinging(hz=3), cutoff_hz=3)
    assert gain_and_lag(result.take, 3)[0] == pytest.approx(0.707, abs=0.01)
    assert result.report.facts["worst_joint"] == "LeftArm"
    assert result.report.facts["worst_amplitude_lost_percent"] == pytest.approx(29, abs=2)
    assert [note.code for note in result.report.warnings] == ["amplitude-lost"]


@pytest.mark.parametrize(("frames", "degrees"), [([40], 25), ([40, 41], -60), ([100], 180), ([40, 47, 90], 30)])
def test_spikes_are_bridged_and_not_smeared(frames, degrees):
    clean = swinging()
    spiked = swing(clean) + degrees * np.isin(np.arange(clean.frames), frames)
    result = smooth(with_rotation(clean, "LeftArm", about("z", spiked)))
    assert np.abs(swing(result.take) - swing(clean))[5:-5].max() < 0.1
    assert result.report.facts["spikes"] == len(frames)


@pytest.mark.parametrize("tool", [smooth, clean_take])
@pytest.mark.parametrize("width", [8, 11])
def test_the_longest_spike_that_check_finds_is_taken_out(tool, width):
    clean = swinging(fps=120.0)
    jump = 60 * np.isin(np.arange(clean.frames), 100 + np.arange(width))
    spiked = with_rotation(clean, "LeftArm", about("z", swing(clean) + jump))
    assert "spike" in [each.code for each in check_take(spiked).report.findings]
    assert np.abs(swing(tool(spiked).take) - swing(clean))[10:-10].max() < 1


def test_a_spike_in_the_root_goes_too():
    take = walk(seconds=3.4)[0]
    translations = take.translations.copy()
    translations[50, 0] += [20, 9, 0]
    made = smooth(replace(take, translations=translations)).take
    assert np.abs(made.translations - take.translations).max() < 0.1


@pytest.mark.parametrize("closing_key", [0, 1])
def test_a_loop_is_smoothed_as_if_it_went_on_for_ever(closing_key):
    frames = 30 + closing_key
    looped = smooth(walk(seconds=frames / 30, start=0.2)[0], cutoff_hz=2).take
    endless = smooth(walk(seconds=8.5, start=-3.8)[0], cutoff_hz=2).take
    np.testing.assert_allclose(world(looped)[0], world(endless)[0][120 : 120 + frames], atol=0.02)


def test_only_the_named_joints_change_and_a_t_pose_does_not():
    take = after_a_t_pose(walk(seconds=2.5)[0])
    made = smooth(take, joints="LeftLeg").take
    changed = np.abs(made.rotations - take.rotations).max(axis=2) > 1e-12
    assert [take.skeleton.names[joint] for joint in np.flatnonzero(changed.any(axis=0))] == ["LeftLeg", "LeftFoot"]
    assert not changed[0].any()
    with pytest.raises(TakeForgeError, match="Did you mean 'LeftLeg'"):
        smooth(take, joints="LeftLg")


def test_a_cutoff_that_the_rate_cannot_hold_is_pointed_out():
    assert [note.code for note in smooth(swinging(fps=30), 20).report.warnings] == ["cutoff-too-high"]
    with pytest.raises(TakeForgeError, match=r"0\.9 Hz or more"):
        smooth(stand(fps=9000), 0.1)


@pytest.mark.parametrize("frames", [1, 2, 3, 7, 91])
def test_takes_without_legs_and_of_any_length(frames):
    take = tail().pick(slice(frames))
    np.testing.assert_allclose(world(smooth(take).take)[0], world(take)[0], atol=0.2)


def test_a_turning_loop_stays_closed():
    made = smooth(arc(31), cutoff_hz=3).take
    np.testing.assert_allclose(body_pose(made, -1), body_pose(made, 0), atol=1e-3)
