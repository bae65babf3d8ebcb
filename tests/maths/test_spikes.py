import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from takeforge_maya.maths.spikes import find_spikes


def noisy_circle(seed):
    angles = np.arange(100) / 15
    return np.c_[np.cos(angles), np.sin(angles)] + np.random.default_rng(seed).normal(0, 0.01, (100, 2))


@given(st.integers(1, 96), st.integers(1, 3), st.integers(0, 1000))
def test_exactly_the_displaced_frames_are_found(start, width, seed):
    track = noisy_circle(seed)
    track[start : start + width] += 0.5
    assert np.flatnonzero(find_spikes(track, 0.1, 75)).tolist() == list(range(start, start + width))


def test_a_step_and_a_flick_are_not_spikes():
    step, flick = np.repeat([0.0, 1.0], 20), np.r_[np.zeros(20), 2, 6, 13, 22, 17, 6, 1, np.zeros(20)]
    assert not find_spikes(step[:, None], 0.1, 75).any() and not find_spikes(flick[:, None], 0.1, 75).any()
