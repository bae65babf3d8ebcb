"""Motions and measures for the tests of the clip tools, made with SciPy and none of the product's maths."""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take
from tests.figures import walk, with_root_path, world


def with_rotation(take, name, turns):
    """The take with a joint given this local Rotation track."""
    rotations = take.rotations.copy()
    rotations[:, take.skeleton.index(name)] = turns.as_quat()
    return replace(take, rotations=rotations)


def about(axis, degrees):
    return Rotation.from_rotvec(np.outer(np.radians(degrees), np.eye(3)["xyz".index(axis)]))


def times(take):
    return np.arange(take.frames) / take.fps


def with_restless_arm(take):
    """An arm that wanders to a rhythm of its own, so that no two strides are quite alike."""
    return with_rotation(take, "LeftArm", about("z", 12 * np.sin(0.9 * times(take)) + 5 * np.sin(3.7 * times(take))))


def after_a_t_pose(take):
    rest = take.skeleton.rest
    return replace(
        take,
        rotations=np.concatenate([rest.rotations[None], take.rotations]),
        translations=np.concatenate(
            [rest.translations[None] + np.outer(np.arange(len(take.skeleton)) == 0, [99, 0, 0]), take.translations]
        ),
    )


def arc(frames, degrees=40.0):
    """A walk with swaying hips that bends left by this much in each stride of 30 frames."""
    take = walk(seconds=frames / 30, start=0.2)[0]
    turns = about("y", degrees * times(take))
    centre = np.array([110 / np.radians(degrees), 0, 0])
    take = with_root_path(take, lambda path: centre + turns.apply(path * [1, 1, 0] - centre))
    return with_rotation(take, "Hips", turns * about("y", 5 * np.sin(2 * np.pi * times(take) + 1)))


def body_pose(take, frame):
    """The joints' positions as the top joint sees them."""
    positions, rotations = world(take)
    return rotations[0][frame].inv().apply(positions[frame] - positions[frame, 0])


def tail(seconds=3.0, fps=30.0):
    """Three joints and no legs, wagging once a second and travelling at 50 cm/s."""
    rest = Pose(np.tile([0.0, 0, 0, 1], (3, 1)), np.array([[0.0, 0, 0], [0, 30, 0], [0, 30, 0]]))
    time = np.arange(round(seconds * fps) + 1) / fps
    translations = np.tile(rest.translations, (len(time), 1, 1))
    translations[:, 0, 2] = 50 * time
    take = Take(
        Skeleton(("a", "b", "c"), (-1, 0, 1), rest), fps, np.tile(rest.rotations, (len(time), 1, 1)), translations
    )
    return with_rotation(take, "b", about("x", 30 * np.sin(2 * np.pi * time)))


def three_laps(keyed):
    """World positions of a loop that has its closing key, played three times."""
    positions = world(keyed)[0]
    return np.concatenate([positions[:-1] + lap * (positions[-1, 0] - positions[0, 0]) for lap in range(3)])


def seam_over_elsewhere(positions):
    """The largest step, and the largest kink, at a seam of three laps, over the largest anywhere else."""
    period = len(positions) // 3
    steps, kinks = (np.linalg.norm(np.diff(positions, order, axis=0), axis=-1).max(axis=1) for order in (1, 2))
    return steps[period - 1] / steps[: period - 1].max(), kinks[period - 2 : period].max() / kinks[: period - 2].max()


def ball_slide(skeleton, positions, plants, fps):
    """The mean speed in cm/s of the balls, while `plants` has them on the ground."""
    speeds = []
    for side, through in plants.items():
        down = (through > 0.2) & (through < 0.95)
        steps = np.diff(positions[:, skeleton.index(f"{side}ToeBase")], axis=0)[down[1:] & down[:-1]]
        speeds += list(np.linalg.norm(steps, axis=1) * fps)
    return np.mean(speeds)
