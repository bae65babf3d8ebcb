import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takeforge_maya import TakeForgeError, pin
from tests import figures
from tests.clips import about, after_a_t_pose, times, with_rotation


def swaying():
    """A stand whose hips sway 4 cm, with the left elbow bent."""
    take = figures.stand(90, crouch=10)
    take = with_rotation(take, "LeftForeArm", about("y", np.full(take.frames, -80.0)))
    return figures.with_root_path(take, lambda path: path + np.outer(4 * np.sin(2 * times(take)), [1, 0.3, 0.5]))


def path_of(take, name):
    positions, rotations = figures.world(take)
    return positions[:, take.skeleton.index(name)], rotations[take.skeleton.index(name)]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.sampled_from(["LeftHand", "RightFoot"]), st.integers(0, 60), st.integers(1, 29), st.integers(0, 89))
def test_the_limb_stays_where_it_is_in_the_chosen_frame(name, start, count, at):
    take = figures.with_random_axes(swaying(), at)
    was, made = path_of(take, name), path_of(pin(take, name, (start, start + count), at).take, name)
    assert abs(made[0][start : start + count] - was[0][at]).max() < 1e-6
    assert (made[1][start : start + count] * was[1][at].inv()).magnitude().max() < 1e-6


def test_by_default_it_is_held_at_its_mean_and_nothing_changes_beyond_the_fade():
    take = after_a_t_pose(swaying())
    result = pin(take, "left_hand", (30, 60), fade_s=0.2)
    was, made = path_of(take, "LeftHand")[0], path_of(result.take, "LeftHand")[0]
    assert abs(made[30:60] - was[30:60].mean(axis=0)).max() < 1e-6
    assert result.report.facts["miss_cm"] == 0 < result.report.facts["strayed_cm"]
    frames, joints = np.nonzero(abs(result.take.rotations - take.rotations).max(axis=-1) > 1e-12)
    assert (frames.min(), frames.max()) == (24, 65)
    assert {take.skeleton.names[joint] for joint in joints} == {"LeftArm", "LeftForeArm", "LeftHand"}
    assert np.linalg.norm(np.diff(made[1:], axis=0), axis=1).max() < 1.5


def test_a_place_out_of_reach_is_a_warning():
    result = pin(figures.walk()[0], "left_hand", (10, 70))
    assert "out-of-reach" in [note.code for note in result.report.warnings]
    assert result.report.facts["miss_cm"] > 20


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({}, "name the Limb"),
        ({"limb": "Head"}, "no arm or leg.*left_hand"),
        ({"limb": "left_hand", "frame_range": (200, 300)}, "none of the take's frames"),
        ({"limb": "left_hand", "at_frame": 90}, "0 to 89"),
    ],
)
def test_what_cannot_be_pinned_is_refused(options, complaint):
    with pytest.raises(TakeForgeError, match=complaint):
        pin(swaying(), **options)
