"""Limits on joints, which Autodesk's SDK obeys and ufbx ignores. Both have to show what we wrote."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from takeforge_maya import foot_lock, generate_gait, load, retarget, save
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.maths import quaternions
from tests import characters, figures
from tests.formats.fbx.scenes import R, S, T, seen_by_ufbx, with_keys, with_limits
from tests.formats.fbx.sdk import miss_cm, needs_sdk

KNEES = ("LeftLeg", "RightLeg")
X_HINGE = {f"Rotation{end}{axis}": 1 for end in ("Min", "Max") for axis in "YZ"}
SECONDS = np.arange(11) / 30


def rig(folder, take=None, joints=KNEES, **limits):
    save(take or figures.stand(11, crouch=10), folder / "rig.fbx")
    return with_limits(folder / "rig.fbx", joints, **(limits or X_HINGE))


def switched_on(path, joint):
    model = next(model for model in FbxScene.parse(path.read_bytes()).all("Model") if model.name == joint)
    return {name for name in model.properties if name[-4:-1] in ("Min", "Max") and model.number(name, 0)}


def saved(take, folder):
    """The path and the warnings by code. Our reader must find the take there, with no key past a limit."""
    notes = {note.code: note.message for note in save(take, folder / "out.fbx")}
    back = load(folder / "out.fbx", take=take.name)
    assert "limited" not in [note.code for note in back.notes]
    np.testing.assert_allclose(back.world()[0], take.world()[0], atol=0.01)
    return folder / "out.fbx", notes


def knee_at(take, x, y, z):
    """The left knee twisted by y, and then bent by x and sideways by z."""
    x, y, z = (np.full(take.frames, float(degrees)) for degrees in (x, y, z))
    turns = quaternions.multiply(quaternions.multiply(about(2, z), about(0, x)), about(1, y))
    rotations = take.rotations.copy()
    rotations[:, take.skeleton.index("LeftLeg")] = turns
    return replace(take, rotations=rotations)


def about(axis, degrees):
    return quaternions.about(np.eye(3)[axis], np.radians(degrees))


@given(bend=st.floats(25, 140), sign=st.sampled_from([1, -1]), twist=st.floats(-80, 80), sideways=st.floats(1, 8))
def test_a_hinge_keeps_its_limits_and_only_two_bones_roll(tmp_path_factory, bend, sign, twist, sideways):
    folder = tmp_path_factory.mktemp("hinge")
    take = knee_at(load(rig(folder)), sign * bend, twist, sideways)
    path, notes = saved(take, folder)
    assert list(notes) == ["hinged"]
    assert switched_on(path, "LeftLeg") == set(X_HINGE)
    turned = quaternions.angle_between(load(path).world()[1], take.world()[1]).max(axis=0) > 1e-4
    assert {take.skeleton.names[joint] for joint in np.flatnonzero(turned)} <= {"LeftUpLeg", "LeftLeg"}


def test_a_helper_beside_the_hinge_stays_where_it_is(tmp_path):
    figure = characters.with_joints(characters.character(), ("Holster", "LeftUpLeg", (8, -20, 3)))
    take = knee_at(load(rig(tmp_path, figure.pick(np.zeros(5, int)))), 60, 20, 8)
    assert list(saved(take, tmp_path)[1]) == ["hinged"]


def test_a_straight_knee_that_bends_sideways_loses_that_limit_alone(tmp_path):
    path, notes = saved(knee_at(load(rig(tmp_path)), 0, 0, 10), tmp_path)
    assert list(notes) == ["limits-off"] and "LeftLeg (rotation Z)" in notes["limits-off"]
    assert switched_on(path, "LeftLeg") == set(X_HINGE) - {"RotationMaxZ"}
    assert switched_on(path, "RightLeg") == set(X_HINGE)


def test_motion_within_the_limits_leaves_them_on_and_says_nothing(tmp_path):
    path, notes = saved(knee_at(load(rig(tmp_path)), 70, 0, 0), tmp_path)
    assert (notes, switched_on(path, "LeftLeg")) == ({}, set(X_HINGE))


def test_a_translation_limit_that_the_motion_passes_is_switched_off(tmp_path):
    limits = {"TranslationActive": 1, "TranslationMinZ": 1, "TranslationMaxZ": 1}
    source = rig(tmp_path, joints=["Hips"], TranslationMin=(0, 0, -5), TranslationMax=(0, 0, 5), **limits)
    take = load(source).moved(0, np.outer(np.arange(11), [0, 0, 3.0]))
    path, notes = saved(take, tmp_path)
    assert "Hips (translation Z)" in notes["limits-off"]
    assert switched_on(path, "Hips") == {"TranslationMinZ"}


def test_keys_past_a_limit_are_read_as_held_and_written_so_that_ufbx_agrees(tmp_path):
    source = rig(tmp_path, joints=["LeftLeg"], RotationMaxX=1, RotationMax=(50, 0, 0))
    take = load(with_keys(source, "LeftLeg", R, SECONDS, np.outer(np.arange(11), [10, 0, 0])))
    assert [note.code for note in take.notes] == ["limited"]
    held = about(0, np.minimum(10.0 * np.arange(11), 50))
    assert quaternions.angle_between(take.rotations[:, take.skeleton.index("LeftLeg")], held).max() < 1e-6
    take = take.moved(0, np.ones((11, 3)))
    path, notes = saved(take, tmp_path)
    assert notes == {}
    np.testing.assert_allclose(seen_by_ufbx((path, take))[0]["positions"], take.world()[0], atol=0.01)


@pytest.mark.parametrize(("old_degrees", "is_named"), [(40, False), (80, True)])
def test_another_take_is_named_if_the_lifted_limit_held_it(tmp_path, old_degrees, is_named):
    source = rig(tmp_path, joints=["LeftLeg"], RotationMaxX=1, RotationMax=(50, 0, 0))
    old = load(with_keys(source, "LeftLeg", R, SECONDS, np.outer(np.linspace(0, 1, 11), [old_degrees, 0, 0])))
    notes = saved(replace(knee_at(old, 90, 0, 0), name="new"), tmp_path)[1]
    assert (old.name in notes["limits-off"]) == is_named


@needs_sdk
@pytest.mark.parametrize(
    "limits",
    [
        {"TranslationActive": 1, "TranslationMaxX": 1, "TranslationMax": (3, 0, 0)},
        {"TranslationActive": 0, "TranslationMaxX": 1, "TranslationMax": (3, 0, 0)},
        {"RotationMaxZ": 1, "RotationMax": (0, 0, 20), "PreRotation": (10, 20, 30)},
        {"RotationMaxZ": 1, "RotationMax": (0, 0, 20), "RotationActive": 0},
        {"RotationMaxZ": 1, "RotationMax": (0, 0, 20), "RotationSpaceForLimitOnly": 1},
        {"RotationMaxZ": 1, "RotationMax": (0, 0, 20), "RotationSpaceForLimitOnly": 1, "PreRotation": (10, 20, 30)},
        {"RotationMinZ": 1, "RotationMaxZ": 1, "RotationMin": (0, 0, 40), "RotationMax": (0, 0, 20)},
        {"ScalingActive": 1, "ScalingMaxY": 1, "ScalingMax": (1, 1.2, 1)},
        {"ScalingActive": 1, "ScalingMaxY": 1},
    ],
)
def test_limits_are_read_as_the_sdk_shows_them(tmp_path, limits):
    path = rig(tmp_path, joints=["LeftLeg"], **limits)
    for name, start, speed in ((T, [0, -40, 0], [30, 0, 0]), (R, 0, [30, 50, 500]), (S, 1, [3, 3, 3])):
        with_keys(path, "LeftLeg", name, SECONDS, np.outer(SECONDS, speed) + start)
    assert miss_cm(path, load(path)) < 0.01


def assert_the_sdk_shows_every_tool(target, performances, folder):
    made = [generate_gait(target).take, *(retarget(each, target).take for each in performances)]
    for take in made:
        path, _ = saved(take, folder)
        assert miss_cm(path, take) < 0.05
        locked = foot_lock(load(path, take=take.name)).take
        assert miss_cm(saved(locked, folder)[0], locked) < 0.05


@needs_sdk
def test_the_sdk_shows_every_tool_on_a_rig_with_hinges(tmp_path):
    path = rig(tmp_path, characters.character())
    elbows = {f"Rotation{end}{axis}": 1 for end in ("Min", "Max") for axis in "XZ"}
    target = load(with_limits(path, ["LeftForeArm", "RightForeArm"], **elbows))
    assert_the_sdk_shows_every_tool(target, [characters.performance()[0]], tmp_path)


@needs_sdk
@pytest.mark.parametrize("name", ["ozz_pab_arnaud_skinned", "rocketbox_biped_skinned"])
def test_the_sdk_shows_every_tool_on_a_real_biped(shared, tmp_path, name):
    clips = [load(shared / f"takes/fbx/mixamo_{clip}.fbx") for clip in ("walk_inplace", "hiphop_prerot")]
    assert_the_sdk_shows_every_tool(load(shared / f"takes/fbx/{name}.fbx"), clips, tmp_path)
