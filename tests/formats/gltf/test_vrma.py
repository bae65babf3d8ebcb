"""VRM animations, judged by the plain evaluator against the rules of VRMC_vrm_animation 1.0."""

from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import foot_lock, load, retarget, root_motion, save
from takeforge_maya.anatomy.humanoid import find_humanoid
from takeforge_maya.errors import FileError, RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP
from takeforge_maya.model.units import transformed
from tests import characters, creatures, figures
from tests.formats.gltf.scenes import Scene, turn

EXTENSION = "VRMC_vrm_animation"


def performance(figure=None, **walk):
    return characters.performance(figure, **walk)[0]


def bones_of(scene):
    return {role: bone["node"] for role, bone in scene.json["extensions"][EXTENSION]["humanoid"]["humanBones"].items()}


def assert_is_a_vrma(scene):
    assert scene.json["extensionsUsed"] == [EXTENSION] and scene.json["extensions"][EXTENSION]["specVersion"] == "1.0"
    bones = bones_of(scene)
    for channel in scene.json["animations"][0]["channels"]:
        node, path = channel["target"]["node"], channel["target"]["path"]
        assert node not in bones.values() or path == "rotation" or (node, path) == (bones["hips"], "translation")
    assert not any("scale" in node for node in scene.json["nodes"]) and "leftEye" not in bones
    at = {role: scene.world()[node, :3, 3] for role, node in bones.items()}
    for side, outwards in (("left", [1, 0, 0]), ("right", [-1, 0, 0])):
        for start, end, direction in (
            ("UpperArm", "LowerArm", outwards),
            ("LowerArm", "Hand", outwards),
            ("IndexProximal", "IndexDistal", outwards),
            ("UpperLeg", "LowerLeg", [0, -1, 0]),
            ("LowerLeg", "Foot", [0, -1, 0]),
        ):
            bone = at[side + end] - at[side + start]
            np.testing.assert_allclose(bone / np.linalg.norm(bone), direction, atol=0.02)
        assert at[side + "Toes"][2] > at[side + "Foot"][2] and 0 < at[side + "Foot"][1] < 0.15


def assert_plays(scene, take, yaw=0.0):
    """Each bone is where the take has the joint of its name, once that is turned by `yaw`."""
    names = [scene.json["nodes"][node]["name"] for node in bones_of(scene).values()]
    frames = np.array([0, 7, take.frames - 1])
    wanted = take.world([*map(take.skeleton.index, names)])[0][frames]
    shown = scene.positions_cm(names, scene.json["animations"][0]["name"], frames / take.fps)
    np.testing.assert_allclose(shown, quaternions.rotate(quaternions.about(UP, yaw), wanted), atol=5e-3)


def written(take, path):
    notes = save(take, path)
    return Scene.open(path), notes


@pytest.mark.parametrize("yaw", [0.0, np.pi, np.pi / 2])
def test_any_humanoid_rests_in_a_t_pose_facing_z_and_moves_as_it_did(tmp_path, yaw):
    a_posed = characters.rebound(characters.character(), LeftArm=[0, 0, -45], RightArm=[0, 0, 45])
    take = figures.with_random_axes(retarget(performance(), a_posed).take)
    take = transformed(replace(take, start_s=3600.0), quaternions.about(UP, yaw), 1.0)
    scene, notes = written(take, tmp_path / "a.vrma")
    assert_is_a_vrma(scene)
    assert_plays(scene, take, -yaw)
    assert notes == ()
    assert load(tmp_path / "a.vrma").skeleton.roles.humanoid.keys() == bones_of(scene).keys()


def avatar(path, version):
    """The test character as a VRM. One of version 0 faces -Z."""
    figure = characters.character()
    save(figure, path.with_suffix(".glb"))
    scene = Scene.open(path.with_suffix(".glb"))
    del scene.json["animations"], scene.json["skins"]
    bones = {role: scene.named(figure.skeleton.names[joint]) for role, joint in find_humanoid(figure).bones.items()}
    if version == 1:
        humanoid = {"humanBones": {role: {"node": node} for role, node in bones.items()}}
    else:
        humanoid = {"humanBones": [{"bone": role, "node": node} for role, node in bones.items() if "Thumb" not in role]}
        scene.json["nodes"][bones["hips"]]["rotation"] = turn("y", 180)
    scene.json["extensions"] = {"VRMC_vrm" if version else "VRM": {"humanoid": humanoid}}
    return load(scene.save(path))


@pytest.mark.parametrize("version", [0, 1])
def test_a_take_on_an_avatar_goes_to_a_vrma_and_a_vrm_warns(tmp_path, version):
    target = avatar(tmp_path / "hero.vrm", version)
    take = retarget(performance(), target).take
    scene, _ = written(take, tmp_path / "a.vrma")
    assert_is_a_vrma(scene)
    assert_plays(scene, take, 0.0 if version else np.pi)
    (note,) = save(take, tmp_path / "a.vrm")
    assert note.code == "clip-in-vrm" and ".vrma" in note.message
    assert save(target, tmp_path / "b.vrm") == ()


def test_what_cannot_be_held_is_reported(tmp_path):
    take = performance(characters.with_joints(characters.character(), ("Tail", "Hips", (0, 0, -20))))
    swing = np.linspace(0, 1, take.frames)
    take = take.turned({take.skeleton.index("Tail"): quaternions.about(UP, swing)})
    take = take.moved(take.skeleton.index("LeftHand"), np.outer(swing, [3.0, 0, 0]))
    scene, (joints, slide) = written(take, tmp_path / "a.vrma")
    assert_is_a_vrma(scene)
    assert (joints.code, slide.code) == ("dropped", "dropped")
    assert "Tail" in joints.message and slide.value == pytest.approx(3.0)


def test_a_root_bone_is_folded_into_the_hips(tmp_path):
    save(performance(), tmp_path / "in.vrma")
    take = root_motion(load(tmp_path / "in.vrma"), mode="extract").take
    scene, notes = written(take, tmp_path / "a.vrma")
    assert_is_a_vrma(scene)
    assert_plays(scene, take)
    assert notes == ()


def test_an_edited_vrma_keeps_its_gaze_and_its_expressions(tmp_path):
    scene, _ = written(replace(performance(), name="Walk"), tmp_path / "in.vrma")
    scene.buffers[0] = bytearray(scene.buffers[0])
    smile, gaze = scene.node("Expression 1"), scene.node("Gaze")
    scene.key("Walk", smile, "translation", [0, 1], [[0, 0, 0], [0.6, 0, 0]])
    scene.key("Walk", gaze, "rotation", [0, 1], [turn("y", 0), turn("y", 20)])
    scene.json["extensions"][EXTENSION] |= {
        "expressions": {"preset": {"happy": {"node": smile}}},
        "lookAt": {"node": gaze},
    }
    take = load(scene.save(tmp_path / "in.vrma"))
    assert take.curves["happy"][15] == pytest.approx(0.3)
    locked = foot_lock(take).take
    new, notes = written(locked, tmp_path / "a.vrma")
    assert_is_a_vrma(new)
    assert_plays(new, locked)
    assert notes == () and new.json["extensions"] == scene.json["extensions"]
    new, (note,) = written(replace(locked, name="Other"), tmp_path / "b.vrma")
    assert "Gaze" in note.message and len(new.json["animations"]) == 1
    smile = new.json["extensions"][EXTENSION]["expressions"]["preset"]["happy"]["node"]
    assert new.world("Other", 0.5)[smile, 0, 3] == pytest.approx(0.3)


def test_a_retarget_onto_a_vrma_is_its_only_clip_since_players_take_the_first(tmp_path):
    save(replace(performance(), name="Old"), tmp_path / "in.vrma")
    take = retarget(replace(performance(speed=80.0), name="New"), load(tmp_path / "in.vrma")).take
    scene, _ = written(take, tmp_path / "a.vrma")
    assert [clip["name"] for clip in scene.json["animations"]] == ["New"]
    assert_plays(scene, take)
    with pytest.raises(FileError, match="needs an avatar"):
        save(take, tmp_path / "a.vrm")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (creatures.quadruped, "has two legs"),
        (lambda: characters.without(characters.character(), "Shoulder", "Arm", "Hand"), "no joint for leftUpperArm"),
    ],
)
def test_anything_but_a_whole_humanoid_is_refused(tmp_path, make, cause):
    with pytest.raises(RigError, match=f"only a whole humanoid.*{cause}"):
        save(make(), tmp_path / "a.vrma")
    assert not list(tmp_path.iterdir())
