"""Clear Floor, judged by plain kinematics."""

import numpy as np
import pytest

from takeforge_maya import foot_lock
from takeforge_maya.errors import OptionError
from tests import figures


def scuffing(height_cm=0.0):
    """A walk whose left foot points down through the floor in mid-swing."""
    take = figures.with_root_path(figures.walk()[0], lambda path: path + np.array([0, height_cm, 0]))
    return take.turned({take.skeleton.index("LeftFoot"): np.tile([0.6, 0, 0, 0.8], (3, 1))}, start=57)


def lowest_ball(take):
    return figures.world(take)[0][:, take.skeleton.index("LeftToeBase"), 1].min()


@pytest.mark.parametrize(
    ("height_cm", "options", "floor_cm"),
    [
        (0, {}, 0),
        (-5, {}, -5),
        (-5, {"ground_snap": "take"}, 0),
        (0, {"ground_snap": "take", "ground_offset_cm": 7}, 7),
    ],
)
def test_a_swinging_foot_is_lifted_to_the_floor_that_its_plants_stand_on(height_cm, options, floor_cm):
    standing = lowest_ball(figures.walk()[0]) + floor_cm
    assert lowest_ball(foot_lock(scuffing(height_cm), **options).take) < standing - 3
    assert lowest_ball(foot_lock(scuffing(height_cm), clear_floor=True, **options).take) == pytest.approx(
        standing, abs=0.6
    )


def test_the_lift_keeps_to_max_correction():
    free = {"lock_left": False, "lock_right": False, "max_correction_cm": 2}
    lifted = foot_lock(scuffing(), clear_floor=True, **free).take
    assert lowest_ball(lifted) - lowest_ball(scuffing()) == pytest.approx(2, abs=0.01)


def test_a_range_is_refused():
    with pytest.raises(OptionError, match="Leave out the Range"):
        foot_lock(scuffing(), clear_floor=True, frame_range=(10, 20))
