"""Loops whose ends meet only because the last key is a copy of the first."""

from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import check_take, load, make_loop, root_motion, sync_markers
from tests.clips import about, with_rotation
from tests.figures import walk, with_random_axes, world


def cycle(in_place=False, start=0.0):
    """30 frames and a closing key."""
    take = walk(seconds=31 / 30, start=start)[0]
    return root_motion(take, mode="in-place").take if in_place else take


def seams(take):
    return [finding for finding in check_take(take).report.findings if finding.code == "seam"]


def landings(take):
    markers = sync_markers(take).documents["markers"]["markers"]
    return sorted(marker["leg"] for marker in markers if marker["event"] == "down")


@pytest.mark.parametrize("start", [0.1, 0.3, 0.45])  # no heel strike is among the lost frames, as none can be restored
@pytest.mark.parametrize("lost", [1, 2])
@pytest.mark.parametrize("in_place", [False, True])
def test_frames_lost_before_the_last_key_are_found_and_put_back(in_place, lost, start):
    whole = with_random_axes(cycle(in_place, start))
    assert seams(whole) == [] and make_loop(whole).report.warnings == ()
    broken = replace(whole, curves={"ramp": np.arange(31.0)}).pick(np.r_[: 30 - lost, 30])
    assert [finding.frame for finding in seams(broken)] == [broken.frames - 1]
    result = make_loop(broken, lock_feet=False)
    assert [note.code for note in result.report.warnings] == ["jump-mended"]
    assert result.take.frames == 30
    assert np.abs(world(result.take)[0] - world(whole)[0][:30]).max() < 3
    np.testing.assert_allclose(result.take.curves["ramp"], np.arange(30))
    assert seams(result.take) == [] and landings(result.take) == ["left", "right"]


def test_a_recoil_out_of_the_first_key_is_left_alone():
    recoil = with_rotation(cycle(), "Spine", about("z", np.r_[0, np.linspace(30, 0, 30)]))
    assert seams(recoil) == [] and make_loop(recoil).report.warnings == ()


def test_a_pose_pasted_on_the_last_key_is_found_and_the_gap_spread():
    creeping = np.r_[np.linspace(0, 30, 30), 0]
    broken = with_rotation(cycle(), "Spine", about("z", creeping))
    assert [finding.frame for finding in seams(broken)] == [30]
    result = make_loop(broken)
    assert "jump-mended" in [note.code for note in result.report.warnings]
    assert (result.take.frames, seams(result.take)) == (30, [])


def test_given_contacts_still_fit_the_mended_take():
    broken = cycle(in_place=True).pick(np.r_[:28, 30])
    made = make_loop(broken, contacts=check_take(broken).documents["contacts"]).take
    assert made.frames == 30


def test_unreals_walk_loops_at_30_fps_with_one_landing_for_each_foot(shared):
    take = load(shared / "takes/fbx/ue4_mannequin_walk_inplace.fbx")
    assert [finding.frame for finding in seams(take)] == [30]
    made = make_loop(take).take
    assert (made.fps, seams(made), landings(made)) == (30, [], ["left", "right"])
    foot = made.world([made.skeleton.index("foot_l")])[0][:, 0]
    assert np.linalg.norm(foot - np.roll(foot, 1, axis=0), axis=1).max() < 17  # its fastest in the swing is 15.7 cm
