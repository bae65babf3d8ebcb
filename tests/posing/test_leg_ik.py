"""Both leg solvers, on random chains, judged by posing the take again with plain kinematics."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from takeforge_maya.contacts.tracks import LimbTrack
from takeforge_maya.model.character import Limb
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take
from takeforge_maya.posing.chain import pose_chain
from takeforge_maya.posing.two_bone import Knee, pose_leg
from tests import figures

FRAMES = 12
seeds = st.integers(0, 10**6)


def zigzag(random, bones, bends=None):
    """A leg whose hinges fold in turn backwards and forwards, as knee and hock do, and its hinge axes."""
    hinges = np.outer((-1.0) ** np.arange(bones - 1), [1, 0, 0])
    offsets = np.vstack([np.zeros(3), np.outer(random.uniform(15, 40, bones), [0, -1, 0])])
    skeleton = Skeleton(
        ("",) * (bones + 1), tuple(range(-1, bones)), Pose(np.tile([0.0, 0, 0, 1], (bones + 1, 1)), offsets)
    )
    rotations = Rotation.random(FRAMES * (bones + 1), random_state=random).as_quat().reshape(FRAMES, -1, 4)
    bends = random.uniform(0.2, 1.2, (FRAMES, bones - 1)) if bends is None else bends
    rotations[:, 1:-1] = (
        Rotation.from_rotvec((bends[..., None] * hinges).reshape(-1, 3)).as_quat().reshape(FRAMES, -1, 4)
    )
    return Take(skeleton, 30.0, rotations, np.tile(offsets, (FRAMES, 1, 1))), hinges


def track_of(take, hinges):
    positions, rotations = figures.world(take)
    leg = Limb("left", tuple(range(len(take.skeleton))), None, hinges, None, 0.0)
    return LimbTrack(leg, positions.swapaxes(0, 1).copy(), np.array([turn.as_quat() for turn in rotations]), None, None)


def posed(take, turns):
    rotations = take.rotations.copy()
    for joint, turn in turns.items():
        rotations[:, joint] = (Rotation.from_quat(rotations[:, joint]) * Rotation.from_quat(turn)).as_quat()
    return replace(take, rotations=rotations)


def bends_of(take, hinges):
    """Each hinge's angle, and how far its rotation strays from its axis."""
    rotvecs = Rotation.from_quat(take.rotations[:, 1:-1].reshape(-1, 4).copy()).as_rotvec().reshape(FRAMES, -1, 3)
    return (rotvecs * hinges).sum(axis=-1), np.abs(rotvecs[..., 1:]).max()


def targets(random, take, shares):
    return (
        Rotation.random(FRAMES, random_state=random).apply([0, 1.0, 0])
        * (-take.translations[0, :, 1].sum() * shares)[:, None]
    )


NO_TURN = np.tile([0.0, 0, 0, 1], (FRAMES, 1))


@given(seeds)
def test_two_bones_meet_a_reachable_target_and_turn_the_foot_as_asked(seed):
    random = np.random.default_rng(seed)
    take, hinges = zigzag(random, 2, random.uniform(-0.1, 2, (FRAMES, 1)))
    track, aim, turn = (
        track_of(take, hinges),
        targets(random, take, random.uniform(0.5, 1, FRAMES)),
        Rotation.random(FRAMES, random_state=random),
    )
    knee = Knee.of(track)
    solved = posed(take, pose_leg(track, knee.angle_for(np.linalg.norm(aim, axis=1)) - knee.angle, aim, turn.as_quat()))
    positions, rotations = figures.world(solved)
    assert positions[:, -1] == pytest.approx(aim, abs=1e-9)
    assert (rotations[-1] * (turn * figures.world(take)[1][-1]).inv()).magnitude().max() < 1e-9
    assert bends_of(solved, hinges)[0].min() >= 0


@given(seeds, st.integers(2, 6), st.booleans())
def test_a_chain_meets_reachable_targets_with_hinges_that_stay_hinges_and_never_invert(seed, bones, straight):
    random = np.random.default_rng(seed)
    take, hinges = zigzag(random, bones, np.zeros((FRAMES, bones - 1)) if straight else None)
    aim = targets(random, take, random.uniform(0.7, 0.999, FRAMES))
    solved = posed(take, pose_chain(track_of(take, hinges), aim, NO_TURN, gains=random.uniform(0.3, 3, bones - 1)))
    bends, stray = bends_of(solved, hinges)
    assert figures.world(solved)[0][:, -1] == pytest.approx(aim, abs=1e-3)
    assert (figures.world(solved)[1][-1] * figures.world(take)[1][-1].inv()).magnitude().max() < 1e-9
    assert bends.min() > -1e-9
    assert stray < 1e-9


@given(seeds)
def test_the_pull_towards_centre_angles_changes_the_pose_but_does_not_move_the_foot(seed):
    random = np.random.default_rng(seed)
    take, hinges = zigzag(random, 3, random.uniform(0.7, 1.2, (FRAMES, 2)))
    track = track_of(take, hinges)
    solved = posed(take, pose_chain(track, track.positions[-1], NO_TURN, centres=np.array([0.3, -0.3])))
    assert figures.world(solved)[0][:, -1] == pytest.approx(track.positions[-1], abs=1e-5)
    folds = bends_of(solved, hinges)[0] - bends_of(take, hinges)[0]
    off_centre = np.linalg.norm(folds - [0.3, -0.3], axis=1) / np.hypot(0.3, 0.3)
    assert off_centre.max() <= 1
    assert off_centre.mean() < 0.95


@pytest.mark.parametrize("bones", [3, 4, 5])
def test_centre_angles_that_would_straighten_the_whole_leg_give_way_to_the_target(bones):
    random = np.random.default_rng(bones)
    take, hinges = zigzag(random, bones)
    aim = targets(random, take, np.full(FRAMES, 0.85))
    solved = posed(take, pose_chain(track_of(take, hinges), aim, NO_TURN, centres=np.full(bones - 1, -2.0)))
    assert figures.world(solved)[0][:, -1] == pytest.approx(aim, abs=1e-3)


def test_a_stiff_hinge_keeps_its_angle():
    take, hinges = zigzag(np.random.default_rng(1), 3, np.full((FRAMES, 2), 0.8))
    track = track_of(take, hinges)
    solved = posed(take, pose_chain(track, 0.9 * track.positions[-1], NO_TURN, gains=np.array([1.0, 1000.0])))
    knee, hock = np.abs(bends_of(solved, hinges)[0] - 0.8).max(axis=0)
    assert knee > 100 * hock


@given(seeds)
def test_out_of_reach_a_chain_points_at_the_target_nearly_straight(seed):
    random = np.random.default_rng(seed)
    take, hinges = zigzag(random, 3)
    aim = targets(random, take, np.full(FRAMES, 1.2))
    solved = posed(take, pose_chain(track_of(take, hinges), aim, NO_TURN))
    assert figures.world(solved)[0][:, -1] == pytest.approx(aim / 1.2, abs=0.05)


def test_a_chain_already_on_target_is_not_touched():
    take, hinges = zigzag(np.random.default_rng(2), 4)
    track = track_of(take, hinges)
    assert posed(take, pose_chain(track, track.positions[-1], NO_TURN)).rotations == pytest.approx(
        take.rotations, abs=1e-9
    )
