"""Several takes in one file, and takes without their character."""

from dataclasses import replace

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya import TakeForgeError, load, save, take_names
from takeforge_maya.model.skeleton import Pose
from tests import figures
from tests.formats.fbx import scenes as fbx_scenes
from tests.formats.fbx.sdk import miss_cm, needs_sdk
from tests.formats.gltf import scenes as gltf_scenes
from tests.formats.gltf.validator import needs_validator, validator_errors


def assert_holds(path, take, name=None, cm=0.01):
    back = load(path, take=name or take.name)
    joints = [joint for joint in range(len(take.skeleton)) if joint not in take.skeleton.groups]
    theirs = [back.skeleton.index(take.skeleton.names[joint]) for joint in joints]
    assert (back.frames, back.fps) == (take.frames, pytest.approx(take.fps))
    assert np.abs(back.world(theirs)[0] - take.world(joints)[0]).max() < cm


def library():
    return [
        replace(figures.walk(seconds=2)[0], name="walk", curves={"contact_left": np.arange(60) % 2 * 1.0}),
        replace(figures.walk(seconds=1, fps=60, speed=60)[0], name="stroll"),
        replace(figures.stand(frames=12, fps=24), name="idle"),
    ]


@pytest.mark.parametrize("suffix", [".fbx", ".glb", ".gltf"])
@pytest.mark.parametrize("reduce", [None, 1])
def test_each_clip_keeps_its_motion_rate_and_curves(suffix, reduce, tmp_path):
    path = tmp_path / f"set{suffix}"
    assert save(library(), path, reduce=reduce) == ()
    assert take_names(path) == ("walk", "stroll", "idle")
    for take in library():
        assert_holds(path, take, cm=reduce or 0.01)
        assert load(path, take=take.name).curves.keys() == take.curves.keys()


def test_clips_of_other_formats_go_on_to_a_gltf_character_in_place_of_its_own(tmp_path):
    hero = gltf_scenes.character()
    save(library(), tmp_path / "set.glb", character=load(hero.save(tmp_path / "hero.glb")))
    packed = gltf_scenes.Scene.open(tmp_path / "set.glb")
    assert [clip["name"] for clip in packed.json["animations"]] == ["walk", "stroll", "idle"]
    assert packed.json["meshes"] == hero.json["meshes"]
    np.testing.assert_allclose(packed.skinning(), hero.skinning(), atol=1e-6)
    for take in library():
        gltf_scenes.assert_shows(packed, take)
    joints = [
        {(each["target"]["node"], each["target"]["path"]) for each in clip["channels"]}
        for clip in packed.json["animations"]
    ]
    assert joints[1] == joints[2] < joints[0]  # so no clip leaves a joint as the last one had it


@needs_validator
@pytest.mark.parametrize("options", [{}, {"reduce": 1}, {"animation_only": True}])
def test_a_pack_passes_the_validator(options, tmp_path):
    save(library(), tmp_path / "set.glb", **options)
    save(library(), tmp_path / "again.glb", character=load(tmp_path / "set.glb"), **options)
    assert validator_errors(tmp_path / "set.glb") == validator_errors(tmp_path / "again.glb") == []


@pytest.mark.parametrize("encoding", ["binary", "ascii"])
def test_fbx_files_whose_takes_share_a_name_are_packed_by_their_files_names(encoding, tmp_path):
    takes = [
        load(
            fbx_scenes.limb(("old", "mixamo.com"), frames)[0].save(tmp_path, encoding, f"{name}.fbx"), take="mixamo.com"
        )
        for name, frames in (("walk", 11), ("run", 17))
    ]
    save(takes, tmp_path / "set.fbx")
    named = [replace(take, name=name) for take, name in zip(takes, ("walk", "run"), strict=True)]
    for take, seen in zip(
        named, fbx_scenes.seen_by_ufbx(*((tmp_path / "set.fbx", take) for take in named)), strict=True
    ):
        assert (set(seen["takes"]), seen["vertices"], seen["skins"]) == ({"walk", "run"}, [3], 1)
        assert np.abs(seen["positions"] - take.world()[0]).max() < 0.01


@pytest.mark.parametrize("suffix", [".fbx", ".glb"])
def test_takes_of_one_file_are_patched_together_and_its_others_stay(suffix, tmp_path):
    save(library(), source := tmp_path / f"set{suffix}")
    edited = [load(source, take=name).moved(0, np.array([5.0, 0, 0])) for name in ("walk", "idle")]
    save(edited, tmp_path / f"edited{suffix}")
    for take in (*edited, library()[1]):
        assert_holds(tmp_path / f"edited{suffix}", take)


def changed(take, **parts):
    return replace(take, skeleton=replace(take.skeleton, **parts), origin="other.bvh", name="other")


def test_another_skeleton_is_refused_by_file_and_joint(tmp_path):
    walk = replace(library()[0], origin="walk.bvh")
    rest, longer = walk.skeleton.rest, np.where(np.arange(len(walk.skeleton)) == 14, 1.1, 1.0)[:, None]
    renamed = changed(walk, names=tuple(name.replace("Neck", "Throat") for name in walk.skeleton.names))
    taller = replace(
        changed(walk, rest=Pose(rest.rotations, rest.translations * longer)), translations=walk.translations * longer
    )
    for other, fault in (
        (renamed, "Throat under Spine1"),
        (taller, "LeftLeg under LeftUpLeg lies 4.3 cm"),
        (changed(figures.with_random_axes(walk)), "Spine"),
    ):
        with pytest.raises(TakeForgeError, match=rf"other\.bvh has another skeleton than walk\.bvh: .*{fault}"):
            save([walk, other], tmp_path / "set.glb")
    assert not list(tmp_path.iterdir())


def test_namespaces_do_not_make_another_skeleton(tmp_path):
    walk = library()[0]
    save([walk, changed(walk, names=tuple(f"rig7:{name}" for name in walk.skeleton.names))], tmp_path / "set.glb")
    assert_holds(tmp_path / "set.glb", walk, "other")


@pytest.mark.parametrize(
    ("takes", "name", "fault"),
    [
        (library(), "set.bvh", "holds one take, not 3"),
        (library(), "set.vrma", "holds one take"),
        ([], "set.fbx", "empty"),
        (library()[:1] * 2, "set.fbx", "both be the clip 'walk'"),
    ],
)
def test_what_cannot_be_packed_is_refused(takes, name, fault, tmp_path):
    with pytest.raises(TakeForgeError, match=fault):
        save(takes, tmp_path / name)


@pytest.mark.parametrize("encoding", ["binary", "ascii"])
def test_an_fbx_animation_keeps_its_nodes_and_bind_pose_and_nothing_else(encoding, tmp_path):
    take = load(fbx_scenes.limb(("old", "swing"))[0].save(tmp_path, encoding), take="swing")
    assert save(take, tmp_path / "clip.fbx", animation_only=True) == ()
    before, after = fbx_scenes.seen_by_ufbx((tmp_path / "scene.fbx", take), (tmp_path / "clip.fbx", take))
    assert (list(after["takes"]), after["vertices"], after["skins"], after["warnings"]) == (["swing"], [], 0, [])
    np.testing.assert_array_equal(after["axes"], before["axes"])
    assert "body" not in after["names"]
    rests = [each.skeleton.world(each.skeleton.rest)[0][1:] for each in (load(tmp_path / "clip.fbx"), take)]
    np.testing.assert_allclose(*rests, atol=1e-6)


def test_a_gltf_animation_keeps_its_nodes_and_its_morph_curves(tmp_path):
    hero = gltf_scenes.character()
    hero.key("Walk", hero.named("Body"), "weights", [0, 1], [0, 0, 1, 0.5])
    take = load(hero.save(tmp_path / "hero.glb"))
    save(take, tmp_path / "clip.glb", animation_only=True)
    clip = gltf_scenes.Scene.open(tmp_path / "clip.glb")
    assert clip.json.keys().isdisjoint({"meshes", "materials"})
    assert take_names(tmp_path / "clip.glb") == ("Walk",)
    assert clip.json["nodes"][0] == hero.json["nodes"][0]
    gltf_scenes.assert_shows(clip, take)
    np.testing.assert_allclose(load(tmp_path / "clip.glb").curves["Body.smile"], take.curves["Body.smile"], atol=1e-6)


@needs_sdk
@pytest.mark.parametrize("animation_only", [False, True])
@pytest.mark.parametrize("target", ["ue4_mannequin_skinned.fbx", "rocketbox_biped_skinned.fbx"])
def test_the_sdk_plays_each_clip_of_a_pack_on_a_real_character(shared, target, animation_only, tmp_path):
    hero = load(shared / "takes/fbx" / target)
    takes = [
        replace(takeforge_maya.retarget(figures.walk(seconds=1, speed=speed)[0], hero).take, name=f"walk{speed}")
        for speed in (60, 110)
    ]
    save(takes, tmp_path / "set.fbx", character=hero, animation_only=animation_only)
    assert take_names(tmp_path / "set.fbx") == ("walk60", "walk110")
    assert max(miss_cm(tmp_path / "set.fbx", take) for take in takes) < 0.02


def test_a_clip_does_not_get_the_animated_scale_of_the_characters_own_take(tmp_path):
    scene = fbx_scenes.Builder()
    knee = scene.joint("knee", scene.joint("hip", T=(0, 20, 0)), T=(0, -9, 0))
    scene.joint("foot", knee, T=(0, -9, 0))
    scene.key(scene.take("swell"), knee, fbx_scenes.S, [0, 1], [[1, 1, 1], [3, 3, 3]])
    host = load(scene.save(tmp_path), unit=1, up="y")
    plain = replace(host.pick(np.zeros(host.frames, int)), name="still", source=None, origin="still.bvh")
    save([replace(plain, skeleton=replace(plain.skeleton, fixed={}))], tmp_path / "set.fbx", character=host)
    packed = load(tmp_path / "set.fbx", unit=1, up="y")
    axes = fbx_scenes.seen_by_ufbx((tmp_path / "set.fbx", packed))[0]["axes"]
    assert np.linalg.norm(axes, axis=-1) == pytest.approx(1)
