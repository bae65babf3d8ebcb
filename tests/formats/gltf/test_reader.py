import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from takeforge_maya import foot_lock, load
from takeforge_maya.errors import OptionError, TakeError
from takeforge_maya.io import take_names
from tests import figures
from tests.formats.gltf.scenes import arm, assert_shows, character, turn


def rest_positions(take):
    return take.skeleton.world(take.skeleton.rest)[0]


def assert_rests_like_the_biped(take):
    biped = figures.biped()
    joints = [take.skeleton.index(name) for name in biped.names]
    np.testing.assert_allclose(rest_positions(take)[joints], biped.world(biped.rest)[0], atol=1e-3)


@pytest.mark.parametrize(("name", "buffer"), [("a.glb", None), ("a.gltf", None), ("a.gltf", "my%20data.bin")])
def test_every_container_gives_the_motion_in_centimetres(tmp_path, name, buffer):
    take = load(character().save(tmp_path / name, buffer))
    walk = figures.sliding_walk(seconds=2)[0]
    assert (take.name, take.fps, take.frames, take.skeleton.groups) == ("Walk", 30.0, 60, {0})
    np.testing.assert_allclose(take.world()[0][:, 1:], figures.world(walk)[0], atol=1e-3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_saved_by_a_windows_editor_is_read(tmp_path, encoding):
    path = character().save(tmp_path / "a.gltf")
    clean = load(path)
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert np.array_equal(load(path).rotations, clean.rotations)


def test_a_binary_file_with_the_wrong_suffix_is_read(tmp_path):
    assert load(character().save(tmp_path / "a.glb").rename(tmp_path / "a.GLTF")).frames == 60


def test_clips_are_chosen_by_name_in_any_case(tmp_path):
    path = character().save(tmp_path / "a.glb")
    assert take_names(path) == ("Walk", "Idle")
    assert load(path, take="idle").frames == 10
    with pytest.raises(OptionError, match="Did you mean 'Idle'"):
        load(path, take="Idel")


def test_nameless_and_namesake_clips_can_each_be_asked_for(tmp_path):
    scene = character()
    walk, idle = scene.json["animations"]
    scene.json["animations"] = [walk, idle | {"name": "Walk"}, {**idle, "name": ""}]
    path = scene.save(tmp_path / "a.glb")
    assert {name: load(path, take=name).frames for name in take_names(path)} == {
        "Walk": 60,
        "Walk_1": 10,
        "animation_2": 10,
    }


def test_nameless_joints_are_locked_by_their_shape(tmp_path):
    scene = character()
    for node in scene.json["nodes"]:
        del node["name"]
    report = foot_lock(load(scene.save(tmp_path / "a.glb"))).report
    assert report.after.slide_cm_s < report.before.slide_cm_s / 4


@pytest.mark.parametrize("interpolation", ["LINEAR", "STEP", "CUBICSPLINE"])
def test_sparse_keys_are_interpolated_as_the_format_says(tmp_path, interpolation):
    scene, random = arm(), np.random.default_rng(0)
    turns, moves = np.array([turn("y", angle) for angle in (0, 120, 170)]), random.normal(size=(3, 3))
    for node, path, times, keys in ((1, "rotation", [0.5, 1, 2], turns), (2, "translation", [0.8, 1.1, 1.5], moves)):
        if interpolation == "CUBICSPLINE":
            tangents = random.normal(size=(2, *keys.shape))
            keys = np.stack([tangents[0], keys, tangents[1]], axis=1).reshape(9, -1)
        scene.key("Wave", node, path, times, keys, interpolation)
    take = load(scene.save(tmp_path / "a.glb"))
    assert (take.start_s, take.fps, take.frames) == (0.5, 30.0, 46)
    np.testing.assert_allclose(np.linalg.norm(take.rotations, axis=-1), 1)
    assert_shows(scene, take, frames=range(46))


def test_normalised_sparse_and_interleaved_accessors(tmp_path):
    scene, times = arm(), [0, 0.1, 0.2]
    turns = np.array([turn("x", angle) for angle in (0, -50, 200)])
    scene.key("A", 0, "rotation", times, scene.accessor(np.round(turns * 32767), 5122, normalized=True))
    places = {"bufferView": scene.view(bytes([2])), "componentType": 5121}
    sparse = {"count": 1, "indices": places, "values": {"bufferView": scene.view(np.float32([4, 5, 6]).tobytes())}}
    scene.key(
        "A", 1, "translation", times, scene.add("accessors", componentType=5126, count=3, type="VEC3", sparse=sparse)
    )
    view = scene.view(np.arange(15, dtype="<f4").tobytes(), byteStride=20)
    woven = scene.add("accessors", bufferView=view, byteOffset=4, componentType=5126, count=3, type="VEC3")
    scene.key("A", 2, "translation", times, woven)
    take = load(scene.save(tmp_path / "a.glb"))
    np.testing.assert_allclose(take.rotations[:, 0], turns, atol=1e-4)
    np.testing.assert_allclose(take.translations[:, 1], [[0, 0, 0], [0, 0, 0], [400, 500, 600]])
    np.testing.assert_allclose(take.translations[:, 2] / 100, [[1, 2, 3], [6, 7, 8], [11, 12, 13]])


@given(st.lists(st.sampled_from([1, 1, 2, 0.5, -1, -2]), min_size=6, max_size=6), st.booleans())
def test_positions_are_exact_under_any_scale(tmp_path_factory, sizes, animated):
    scene = arm()
    scene.json["nodes"][0]["scale"], scene.json["nodes"][2]["scale"] = sizes[:3], sizes[3:]
    scene.key("A", 1, "rotation", [0, 0.1], [turn("xy", [10, 40]), turn("z", 70)])
    if animated:
        scene.key("A", 1, "scale", [0, 0.1], [[1, 1, 1], [3, 3, 3]])
    assert_shows(scene, load(scene.save(tmp_path_factory.getbasetemp() / "scaled.glb")), frames=(0, 1))


def test_a_mirroring_matrix_is_read(tmp_path):
    scene = arm()
    scene.json["nodes"][1] = {
        "name": "upper",
        "children": [2],
        "matrix": [0, 2, 0, 0, 2, 0, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1],
    }
    scene.key("A", 2, "rotation", [0, 0.1], [turn("x", 30), turn("y", 60)])
    take = load(scene.save(tmp_path / "a.glb"))
    assert not take.skeleton.fixed
    assert_shows(scene, take)


def test_a_tool_refuses_a_leg_under_uneven_scale_by_name(tmp_path):
    scene = character()
    scene.json["nodes"][scene.named("LeftUpLeg")]["scale"] = [1.1, 1, 1]
    with pytest.raises(TakeError, match=r"LeftLeg .* LeftUpLeg above it has a non-uniform scale"):
        foot_lock(load(scene.save(tmp_path / "a.glb")))


def crouch(scene):
    scene.json["nodes"][scene.named("Hips")]["translation"] = [5, 0, 70]
    scene.json["nodes"][scene.named("LeftLeg")]["rotation"] = turn("x", 80)
    scene.json["nodes"][scene.named("RightArm")]["rotation"] = turn("z", 60)
    return scene


def rebind(scene, space=None):
    skin = scene.json["skins"][0]
    inverse_binds = np.linalg.inv(scene.world()[skin["joints"]]) @ (np.eye(4) if space is None else space)
    skin["inverseBindMatrices"] = scene.accessor(inverse_binds.swapaxes(1, 2))
    return scene


@pytest.mark.parametrize("bound_in", ["world", "armature"])
def test_the_rest_pose_is_the_bind_pose_and_not_the_nodes(tmp_path, bound_in):
    scene = character()
    rebind(scene, scene.world()[0] if bound_in == "armature" else None)
    take = load(crouch(scene).save(tmp_path / "a.glb"))
    assert take.skeleton.rest_source == "bind pose"
    assert_rests_like_the_biped(take)


def test_a_quantised_mesh_does_not_move_the_rest_pose(tmp_path):
    dequantise = np.diag([0.003, 0.003, 0.003, 1])
    dequantise[:3, 3] = [-0.9, 0.1, 0.3]
    assert_rests_like_the_biped(load(rebind(character(), dequantise).save(tmp_path / "a.glb")))


def test_a_posed_file_with_a_joint_of_scale_minus_one_has_no_flipped_limb(tmp_path):
    scene = character(clips=())
    scene.json["nodes"][scene.named("RightArm")]["scale"] = [-1, -1, -1]
    for name in ("RightForeArm", "RightHand"):
        scene.json["nodes"][scene.named(name)]["translation"][0] *= -1
    assert_rests_like_the_biped(load(crouch(rebind(scene)).save(tmp_path / "a.glb")))


def test_without_inverse_bind_matrices_the_nodes_are_the_rest_pose(tmp_path):
    scene = character()
    del scene.json["skins"][0]["inverseBindMatrices"]
    take = load(scene.save(tmp_path / "a.glb"))
    assert take.skeleton.rest_source.is_bound is False
    assert_rests_like_the_biped(take)


def test_a_rig_without_animation_is_one_frame_of_its_rest_pose(tmp_path):
    path = crouch(character(clips=())).save(tmp_path / "hero.glb")
    take = load(path)
    assert (take.frames, take_names(path)) == (1, ("hero",))
    assert_rests_like_the_biped(take)
    np.testing.assert_allclose(take.world()[0][0], rest_positions(take), atol=1e-9)


def test_both_versions_of_vrm_give_the_bone_names_of_the_later(tmp_path):
    scene = character(clips=())
    foot, hand = scene.named("LeftFoot"), scene.named("LeftHand")
    old = [{"bone": "leftFoot", "node": foot}, {"bone": "leftThumbProximal", "node": hand}, {"bone": "jaw", "node": -1}]
    new = {"leftFoot": {"node": foot}, "leftThumbMetacarpal": {"node": hand}}
    for extension, bones in (("VRM", old), ("VRMC_vrm", new)):
        scene.json["extensions"] = {extension: {"humanoid": {"humanBones": bones}}}
        skeleton = load(scene.save(tmp_path / "a.vrm")).skeleton
        named = {bone: skeleton.names[joint] for bone, joint in skeleton.roles.humanoid.items()}
        assert named == {"leftFoot": "LeftFoot", "leftThumbMetacarpal": "LeftHand"}


def test_morph_weights_are_curves(tmp_path):
    scene = character()
    scene.key("Idle", scene.named("Body"), "weights", [0, 0.3], [0, 1, 0.9, 0.1])
    curves = load(scene.save(tmp_path / "a.glb"), take="Idle").curves
    np.testing.assert_allclose(curves["Body.smile"], np.linspace(0, 0.9, 10), atol=1e-6)
    np.testing.assert_allclose(curves["Body.blink"], np.linspace(1, 0.1, 10), atol=1e-6)


def test_a_clip_that_moves_only_a_camera_is_read_only_by_name(tmp_path):
    scene = character()
    camera = scene.node("camera", None)
    scene.key("Fly", camera, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    scene.json["animations"].reverse()
    path = scene.save(tmp_path / "filmed.glb")
    assert "Fly" not in (load(path).name, *take_names(path))
    assert load(path, take="Fly").seconds == 1


@pytest.mark.parametrize("name", ["歩き\u3000データ.bin", "no\u00a0break.bin", "my%20hero.bin"])
def test_a_buffer_may_have_any_kind_of_space_in_its_name(tmp_path, name):
    scene = arm()
    scene.key("A", 1, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    assert_shows(scene, load(scene.save(tmp_path / "arm.gltf", name)), frames=(0, 1))
