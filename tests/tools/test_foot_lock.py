import numpy as np

from takeforge_maya import foot_lock
from tests import figures


def ball_speeds(take, plants, side="Left"):
    ball = figures.world(take)[0][:, take.skeleton.index(f"{side}ToeBase")]
    down = plants[side.lower()] > figures.HEEL_UNTIL
    return np.linalg.norm(np.diff(ball, axis=0), axis=1)[down[1:] & down[:-1]] * take.fps


def test_a_sliding_walk_comes_out_planted():
    take, plants = figures.sliding_walk(seconds=4.3)
    assert ball_speeds(take, plants).mean() > 15
    assert ball_speeds(foot_lock(take).take, plants).mean() < 0.3
