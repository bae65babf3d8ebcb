import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from takeforge_maya.formats.key_times import grid_for_keys


@given(
    st.sampled_from([10, 12, 24, 24_000 / 1001, 29, 30, 30_000 / 1001, 60, 120, 240]),
    st.integers(2, 3000),
    st.integers(0, 90),
)
def test_baked_keys_in_single_precision_give_their_rate(fps, frames, first):
    grid = grid_for_keys(np.float32((first + np.arange(frames)) / fps).astype(float), "")
    assert (grid.fps, grid.frames) == (pytest.approx(fps, rel=1e-9), frames)


def test_an_hour_at_120_fps_keeps_its_rate():
    grid = grid_for_keys(np.float32(np.arange(432_000) / 120).astype(float), "")
    assert (grid.fps, grid.frames) == (120, 432_000)


def test_times_rounded_to_milliseconds_are_on_frames():
    assert grid_for_keys(np.round(np.arange(62) / 30, 3), "").fps == 30


@pytest.mark.parametrize(("frames", "fps"), [([0, 7, 12, 31], 24), ([0, 3, 11, 20], 25), ([0, 30], 30)])
def test_sparse_keys_give_a_common_rate_that_holds_them(frames, fps):
    grid = grid_for_keys(np.array(frames) / fps, "")
    assert (grid.fps, grid.frames) == (fps, frames[-1] + 1)


def test_keys_on_no_grid_keep_both_ends():
    np.testing.assert_allclose(grid_for_keys(np.array([0.1, 0.3713, 0.9041, 1.4142]), "").times[[0, -1]], [0.1, 1.4142])
