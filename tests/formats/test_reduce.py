"""Few keys, as other people's readers play them."""

import importlib.util
from dataclasses import replace

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya import TakeForgeError, load, save
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.formats.fbx.stacks import stacks_of
from takeforge_maya.motion.motion import Motion
from tests import clips, figures
from tests.formats.fbx import scenes as fbx_scenes
from tests.formats.fbx.sdk import needs_sdk, seen_by_sdk
from tests.formats.gltf import scenes as gltf_scenes
from tests.formats.gltf.validator import needs_validator, validator_errors


def worst_cm(positions, others):
    return np.linalg.norm(positions - others, axis=-1).max()


def at_quarter_frames(take):
    """A stand-in that tells a reader which times to show."""
    return replace(take.pick(np.zeros(4 * take.frames - 3, int)), fps=4 * take.fps)


def fbx_keys(path, name):
    """By (joint, property): the key times of its first curve."""
    scene = FbxScene.parse(path.read_bytes())
    drivers = stacks_of(scene)[name].layers[0].drivers
    return {
        (scene.elements[node].name, channel): next(iter(driver.curves.values())).ticks
        for (node, channel), driver in drivers.items()
        if driver.curves
    }


def key_count(path, name):
    if path.suffix == ".fbx":
        return sum(map(len, fbx_keys(path, name).values()))
    scene = gltf_scenes.Scene.open(path)
    return sum(len(scene.rows(sampler["input"])) for sampler in scene.clip(name)["samplers"])


@pytest.fixture(scope="module")
def walk():
    take, plants = figures.walk(seconds=3)
    return figures.with_random_axes(clips.with_restless_arm(take)), plants


@pytest.mark.parametrize("tolerance", [0.2, 1.0, 3.0])
def test_ufbx_plays_every_joint_within_the_bound_on_and_between_frames(walk, tolerance, tmp_path):
    take, plants = walk
    save(take, tmp_path / "all.fbx")
    assert save(take, tmp_path / "few.fbx", reduce=tolerance) == ()
    fine = at_quarter_frames(take)
    every, few = (
        seen["positions"]
        for seen in fbx_scenes.seen_by_ufbx((tmp_path / "all.fbx", fine), (tmp_path / "few.fbx", fine))
    )
    assert tolerance / 10 < worst_cm(every, few) <= tolerance
    assert clips.ball_slide(take.skeleton, few[::4], plants, take.fps) < 1.5
    assert key_count(tmp_path / "few.fbx", take.name) < 0.6 * key_count(tmp_path / "all.fbx", take.name)


def test_gltf_has_cubic_keys_that_keep_the_bound_under_a_scaled_group(tmp_path):
    take = load(gltf_scenes.character().save(tmp_path / "hero.glb"))
    save(take, tmp_path / "few.glb", reduce=1)
    every, few = (gltf_scenes.Scene.open(tmp_path / name) for name in ("hero.glb", "few.glb"))
    times = np.arange(0, take.frames - 1, 0.75) / take.fps
    assert worst_cm(*(scene.positions_cm(take.skeleton.names, "Walk", times) for scene in (every, few))) <= 1
    assert "CUBICSPLINE" in {sampler["interpolation"] for sampler in few.clip("Walk")["samplers"]}
    assert len(few.buffers[0]) < len(every.buffers[0])
    gltf_scenes.assert_shows(few, load(tmp_path / "hero.glb", take="Idle"))
    np.testing.assert_array_equal(few.skinning(), every.skinning())


@pytest.mark.parametrize("scale", [(2, 2, 2), (-2, 2, 2), (1, 3, 2)])
@pytest.mark.parametrize("encoding", ["binary", "ascii"])
def test_the_bound_holds_through_pivots_orients_units_and_any_scale(scale, encoding, tmp_path):
    scene = fbx_scenes.Builder(UnitScaleFactor=2.54)
    hip = scene.joint("hip", scene.joint("group", kind="Null", S=scale), T=(0, 20, 0), RotationPivot=(3, 1, 0))
    knee = scene.joint("knee", hip, T=(0, -9, 0), PreRotation=(20, -30, 40), PostRotation=(5, 0, 9), RotationOrder=4)
    scene.joint("foot", knee, T=(0, -9, 0))
    seconds, layer = np.arange(61) / 30, scene.take("swing")
    scene.key(layer, hip, fbx_scenes.R, seconds, (np.outer(seconds, [10, 20, 200]) + 180) % 360 - 180)
    scene.key(layer, knee, fbx_scenes.R, seconds, np.outer(np.sin(5 * seconds), [40, 10, -20]))
    take = load(scene.save(tmp_path, encoding), unit="inch", up="y")
    save(take, tmp_path / "few.fbx", reduce=0.5)
    before, after = fbx_scenes.seen_by_ufbx((tmp_path / "scene.fbx", take), (tmp_path / "few.fbx", take))
    assert 2.54 * worst_cm(before["positions"], after["positions"]) <= 0.5
    is_even = len(set(map(abs, scale))) == 1
    assert (len(fbx_keys(tmp_path / "few.fbx", "swing")["knee", fbx_scenes.R]) < 30) == is_even


def test_a_joints_channels_share_keys_which_fall_on_contact_changes_and_extremes(tmp_path):
    take = figures.walk(seconds=3)[0]
    take = clips.with_rotation(take, "LeftArm", clips.about("z", 40 * np.cos(np.arange(take.frames) * np.pi / 13)))
    save(take, tmp_path / "few.fbx", reduce=1)
    frames = {
        plug: set(np.rint(ticks / fbx_scenes.ticks(1 / 30)).astype(int))
        for plug, ticks in fbx_keys(tmp_path / "few.fbx", take.name).items()
    }
    assert {13, 26, 39, 52, 65, 78} <= frames["LeftArm", fbx_scenes.R]
    resting = Motion.of(take).contacts.phases_by_frame("left") > 0
    changes = np.flatnonzero(np.diff(resting))
    assert len(changes) >= 4
    assert set(changes + ~resting[changes]) <= frames["LeftFoot", fbx_scenes.R] & frames["LeftUpLeg", fbx_scenes.R]


def test_curves_do_not_overshoot_a_limit(tmp_path):
    take = clips.with_rotation(clips.tail(), "b", clips.about("x", np.clip(90 * np.sin(np.arange(91) / 5), -30, 30)))
    save(take, tmp_path / "tail.fbx")
    limits = {"RotationMinX": 1, "RotationMaxX": 1, "RotationMin": (-30, 0, 0), "RotationMax": (30, 0, 0)}
    limited = load(fbx_scenes.with_limits(tmp_path / "tail.fbx", ["b"], **limits))
    assert save(limited, tmp_path / "few.fbx", reduce=2) == ()
    assert load(tmp_path / "few.fbx").notes == ()


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".gltf"])
@pytest.mark.parametrize(("fps", "frames"), [(24, 50), (30_000 / 1001, 91), (120, 200), (37.5, 40), (60, 2), (30, 1)])
def test_it_reads_back_at_its_rate_and_length(suffix, fps, frames, tmp_path):
    take = replace(clips.tail(seconds=9, fps=fps).pick(slice(frames)), name="wag")
    save(take, tmp_path / f"few{suffix}", reduce=5)
    back = load(tmp_path / f"few{suffix}", unit=1 if suffix == ".fbx" else 100, up="y")
    assert (back.frames, back.fps) == (frames, pytest.approx(fps))


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_a_long_take_that_two_keys_would_do_for_reads_back(suffix, tmp_path):
    take = clips.tail(seconds=400, fps=120)
    save(
        replace(take, rotations=np.broadcast_to(take.rotations[0], take.rotations.shape)),
        tmp_path / f"few{suffix}",
        reduce=1,
    )
    assert load(tmp_path / f"few{suffix}").frames == take.frames


def test_a_reduced_loop_still_loops_and_passes_the_check(tmp_path):
    loop = takeforge_maya.make_loop(figures.walk(seconds=4)[0]).take
    save(loop, tmp_path / "few.glb", reduce=1)
    back = load(tmp_path / "few.glb")
    assert Motion.of(back).loop
    assert takeforge_maya.check_take(back).report.findings == ()


def test_bvh_says_that_it_keeps_every_frame(walk, tmp_path):
    assert [note.code for note in save(walk[0], tmp_path / "walk.bvh", reduce=1)] == ["not-reduced"]


@pytest.mark.parametrize("tolerance", [0, -1, float("nan"), "1,5", True, 1e9])
def test_a_bad_tolerance_is_refused_before_writing(walk, tolerance, tmp_path):
    with pytest.raises(TakeForgeError, match=r"from 0\.001 to 100 cm"):
        save(walk[0], tmp_path / "walk.fbx", reduce=tolerance)
    assert not list(tmp_path.iterdir())


REAL = ["bvh/cmu_02_01_walk.bvh", "bvh/cmu_02_03_run.bvh", "bvh/cmu_05_06_dance.bvh", "fbx/mixamo_hiphop_prerot.fbx"]


@needs_sdk
@needs_validator
@pytest.mark.parametrize("name", REAL)
def test_locked_captures_keep_half_their_keys_at_most_and_do_not_slide(shared, name, tmp_path):
    locked = takeforge_maya.foot_lock(takeforge_maya.retime(load(shared / "takes" / name), fps=30).take)
    take, motion = locked.take, Motion.of(locked.take)
    for suffix in (".fbx", ".glb"):
        save(take, tmp_path / f"all{suffix}")
        save(take, tmp_path / f"few{suffix}", reduce=1)
        assert key_count(tmp_path / f"few{suffix}", take.name) <= key_count(tmp_path / f"all{suffix}", take.name) / 2
    assert validator_errors(tmp_path / "few.glb") == []
    spec = importlib.util.spec_from_file_location("gltffile", shared / "score/gltffile.py")
    spec.loader.exec_module(reader := importlib.util.module_from_spec(spec))
    glb = reader.Glb(tmp_path / "few.glb")
    nodes = [glb.names.index(joint) for joint in take.skeleton.names]
    by_gltf = 100 * glb.world(take.name, np.arange(take.frames) / 30)[..., :3, 3][:, nodes]
    by_ufbx = fbx_scenes.seen_by_ufbx((tmp_path / "few.fbx", take))[0]["positions"]
    true = take.world()[0]
    for positions in (by_gltf, by_ufbx, seen_by_sdk(tmp_path / "few.fbx", take)):
        assert worst_cm(positions, true) <= 1
        for leg, down in zip(motion.character.legs, motion.down, strict=True):
            slides = [
                np.linalg.norm(np.diff(each[:, leg.joints[-1], ::2], axis=0), axis=1) for each in (positions, true)
            ]
            assert 30 * (slides[0] - slides[1])[down[1:] & down[:-1]].mean() < 1.5
