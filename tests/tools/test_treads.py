"""Planted feet stand on their skin, whatever its shape."""

import numpy as np
import pytest

from takeforge_maya import foot_lock, load, retarget
from takeforge_maya.model.ground import Floor
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.clearance import bend_toes
from takeforge_maya.posing.buffer import PoseBuffer
from tests import bodies, figures
from tests.characters import performance, place, turn, turning, without

WIDE_SHOE = ((0, -4, 12), (14, 4, 26))


def shod(path, take):
    blobs = bodies.usual_blobs() | {f"{side}Foot": WIDE_SHOE for side in figures.SIDES}
    return load(bodies.dressed_scene(path, blobs, take).save(path))


def lowest_skin(take):
    points = bodies.ellipsoid(*WIDE_SHOE)[0]
    return (turn(take, "LeftFoot").as_matrix()[:, 1] @ points.T).min(axis=1) + place(take, "LeftFoot")[:, 1]


@pytest.mark.parametrize("keep", ["all", "feet"])
def test_a_long_shoe_without_a_toe_joint_stays_on_the_floor(tmp_path, keep):
    source, target = performance(seconds=2.0)[0], shod(tmp_path / "hero.glb", without(figures.stand(2), "Toe"))
    heights = lowest_skin(retarget(source, target, keep=keep).take)
    speeds = np.linalg.norm(np.gradient(place(source, "LeftFoot"), axis=0), axis=1)
    assert heights[speeds < 0.01] == pytest.approx(0, abs=0.2)
    assert heights.min() > -1


def test_a_snap_stands_a_wide_shoe_on_its_edge(tmp_path):
    take = shod(tmp_path / "hero.glb", turning(figures.stand(), LeftFoot=(0, 0, 15)))
    assert lowest_skin(take).max() < -1
    assert lowest_skin(foot_lock(take, ground_snap="contact").take) == pytest.approx(0, abs=0.2)
    clamped = foot_lock(take, ground_snap="contact", max_correction_cm=0.5, lower_pelvis=False).take
    assert np.abs(place(clamped, "LeftFoot") - place(take, "LeftFoot")).max() < 0.501


def test_toes_do_not_stay_folded_under_a_foot_that_turns_over():
    pitches = np.interp(np.arange(60), [30, 50], [140, 10])[:, None] * [1, 0, 0]
    take = turning(figures.stand(crouch=0), LeftFoot=pitches)
    poses = PoseBuffer.of(Motion.of(take))
    bend_toes(poses, Floor(30.0))
    toes = turn(poses.to_take(), "LeftToeBase").apply([0, 0, 1])
    assert toes[-1, 2] > 0.95
    assert toes[0, 2] < -0.9
