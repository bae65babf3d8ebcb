"""The same figure gives the same motion, however its skeleton is put together."""

import numpy as np
import pytest
from hypothesis import Phase, example, given, settings
from hypothesis import strategies as st

from takeforge_maya import check_take, foot_lock, generate_gait, load, retarget, root_motion, save
from tests import figures
from tests.characters import character, performance, place, turning
from tests.variants import CHANGES, nodes_of, rebuilt, take_from

SOURCE = turning(performance(seconds=1.6)[0], Neck=(10, 35, 0))
SLIDING = figures.with_root_path(SOURCE, lambda path: path * [1, 1, 1.1])
HERO = character(thigh=36, shin=33, spine=3, arm=22)


def furthest(take, expected):
    """The most that any joint of `expected`, or a copy of it, is from where that has it."""
    own, others = figures.world(take)[0], figures.world(expected)[0]
    gaps = {
        name: np.abs(own[:, joint] - others[:, expected.skeleton.names.index(plain)]).max()
        for joint, name in enumerate(take.skeleton.names)
        if (plain := name.removesuffix("_D").removesuffix("_ctrl")) in expected.skeleton.names
    }
    return max((gap, name) for name, gap in gaps.items())


def conventions(test):
    # A flat file says nothing of which joint on one spot carries which.
    mixes = st.sets(st.sampled_from(sorted(CHANGES))).map(
        lambda mix: (
            mix - {"pelvis bone", "finger bases", "doubled legs", "feet under controls"} if "flat" in mix else mix
        )
    )
    test = example({"twist bones", "doubled legs"}, 0)(test)
    for change in CHANGES:
        test = example({change}, 0)(test)
    return settings(phases=[Phase.explicit, Phase.generate], max_examples=20, deadline=None, derandomize=True)(
        given(mixes, st.integers(0, 99))(test)
    )


def variant(take, changes, seed):
    return figures.with_random_axes(rebuilt(take, changes, seed), seed)


@conventions
def test_foot_lock_moves_every_build_alike(changes, seed):
    take = variant(SLIDING, changes, seed)
    locked = foot_lock(take).take
    assert locked.skeleton.parents == take.skeleton.parents
    assert furthest(locked, foot_lock(SLIDING).take)[0] < 0.05


@conventions
def test_every_build_is_the_same_source(changes, seed):
    result = retarget(variant(SOURCE, changes, seed), HERO, keep="feet")
    assert furthest(result.take, retarget(SOURCE, HERO, keep="feet").take) < (0.05,)
    assert not result.report.warnings


@conventions
def test_every_build_is_the_same_target(changes, seed):
    target = variant(HERO, changes, seed)
    result = retarget(SOURCE, target, keep="feet")
    assert result.take.skeleton.parents == target.skeleton.parents
    assert furthest(result.take, retarget(SOURCE, HERO, keep="feet").take) < (0.05,)


def test_a_gait_carries_detached_feet():
    made = generate_gait(rebuilt(HERO, {"feet under controls", "doubled legs"}), seconds=1.5).take
    assert furthest(made, generate_gait(HERO, seconds=1.5).take) < (0.05,)


def test_a_root_bone_can_be_added_over_a_body_with_doubled_legs():
    nodes = nodes_of(SOURCE)
    CHANGES["doubled legs"](nodes, None)
    take = take_from(nodes, SOURCE)
    made = root_motion(take, mode="extract").take
    assert made.skeleton.names[1:] == take.skeleton.names
    assert made.skeleton.parents[1:] == tuple(parent + 1 for parent in take.skeleton.parents)
    assert furthest(made, SOURCE) < (1e-6,)


@pytest.mark.parametrize("change", ["flat", "feet under controls"])
def test_the_rig_file_and_profile_of_a_detached_skeleton_can_be_given_back(tmp_path, change):
    save(rebuilt(SLIDING, {change}), tmp_path / "walk.glb")
    take = load(tmp_path / "walk.glb")
    documents, locked = check_take(take).documents, foot_lock(take).take
    for kind in ("rig", "profile"):
        again = foot_lock(load(tmp_path / "walk.glb", **{kind: documents[kind]})).take
        assert np.abs(place(again, "LeftFoot") - place(locked, "LeftFoot")).max() < 1e-6
