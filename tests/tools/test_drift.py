import numpy as np
import pytest

from takeforge_maya import TakeForgeError, foot_lock
from tests.clips import times, with_restless_arm
from tests.figures import stand, walk, with_root_path, world


def raised(take, heights):
    return with_root_path(take, lambda path: path + np.outer(heights, [0, 1, 0]))


def worst_plant(take, plants):
    """How far a ball that should be on the floor ever is from it."""
    positions = world(take)[0]
    return max(
        np.abs(positions[(through > 0.2) & (through < 0.95), take.skeleton.index(f"{side}ToeBase"), 1]).max()
        for side, through in plants.items()
    )


@pytest.mark.parametrize("seconds", [20.0, 20.4])  # whole strides make a climbing loop
@pytest.mark.parametrize("lock", [True, False])
def test_a_rising_floor_is_taken_out_through_the_root(seconds, lock):
    take, plants = walk(seconds=seconds)
    made = foot_lock(raised(take, times(take)), lock, lock, ground_snap="drift").take
    assert worst_plant(made, plants) < 0.2
    np.testing.assert_allclose(made.translations, take.translations, atol=0.25)
    assert lock or np.array_equal(made.rotations, take.rotations)


def test_a_jump_keeps_its_height():
    take, plants = walk(seconds=20.4)
    flight = np.maximum(30 * (1 - ((times(take) - 10) / 0.25) ** 2), 0)
    made = foot_lock(raised(take, times(take) + flight), ground_snap="drift").take
    assert (made.translations - take.translations)[300, 0, 1] == pytest.approx(30, abs=0.5)
    assert worst_plant(made, {side: np.where(flight > 0, np.nan, through) for side, through in plants.items()}) < 1


def test_a_tilted_floor_is_levelled():
    take, plants = walk(seconds=10.4, rise=5)
    assert worst_plant(foot_lock(take, ground_snap="drift").take, plants) < 1


def test_a_wandering_floor_goes_to_the_offset_and_a_second_run_changes_little():
    take, plants = walk(seconds=12.4)
    drifting = raised(with_restless_arm(take), 8 * np.sin(times(take) / 2) + 30)
    once = foot_lock(drifting, ground_snap=3, ground_offset_cm=-4).take
    twice = foot_lock(once, ground_snap="drift", ground_offset_cm=-4).take
    assert worst_plant(raised(once, np.full(take.frames, 4)), plants) < 0.5
    assert np.abs(world(twice)[0] - world(once)[0]).max() < 0.5


def test_drift_under_one_long_stand_goes_too():
    take = stand(frames=600)
    made = foot_lock(raised(take, times(take)), ground_snap="drift").take
    np.testing.assert_allclose(world(made)[0], world(take)[0], atol=0.3)


def test_per_contact_points_to_drift_and_drift_refuses_stairs():
    take = walk(seconds=20.4)[0]
    with pytest.raises(TakeForgeError, match="--ground-snap drift"):
        foot_lock(raised(take, times(take)), ground_snap="contact")
    for snap in ("contact", "drift"):
        with pytest.raises(TakeForgeError, match="stairs or a slope"):
            foot_lock(walk(speed=60, rise=30)[0], ground_snap=snap)
    with pytest.raises(TakeForgeError, match="Leave out the Range"):
        foot_lock(take, ground_snap="drift", frame_range=(10, 50))
