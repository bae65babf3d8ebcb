from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from takeforge_maya import foot_lock, load, retarget, retime, root_motion, save
from takeforge_maya.errors import FileError, TakeError
from takeforge_maya.io import take_names
from takeforge_maya.model.skeleton import Pose
from tests import figures
from tests.formats.gltf.scenes import PNG, Scene, arm, assert_shows, character, turn


@pytest.fixture
def through(tmp_path):
    """Load a scene, pass its take through a function, and save: gives the new take and the new file's scene."""

    def run(scene, change, name="out.glb", **reading):
        take = change(load(scene.save(tmp_path / "in.glb"), **reading))
        save(take, tmp_path / name)
        return take, Scene.open(tmp_path / name)

    return run


def locked(take):
    return foot_lock(take).take


def outputs(scene, clip):
    clip = scene.clip(clip)
    return {tuple(each["target"].values()): clip["samplers"][each["sampler"]]["output"] for each in clip["channels"]}


@pytest.mark.parametrize("name", ["out.glb", "out.gltf"])
def test_only_the_changed_channels_are_replaced(through, name):
    old = character()
    take, new = through(old, locked, name)
    assert_shows(new, take, frames=range(0, 60, 7))
    assert new.buffers[0].startswith(old.buffers[0])
    for key in ("nodes", "meshes", "skins", "materials", "scenes"):
        assert new.json[key] == old.json[key]
    assert new.clip("Idle") == old.clip("Idle")
    changed = {
        old.json["nodes"][node]["name"] for (node, _), _ in outputs(new, "Walk").items() - outputs(old, "Walk").items()
    }
    assert "LeftLeg" in changed and not changed & {"Spine", "Head", "LeftArm"}


@pytest.mark.parametrize("clips", [("Walk", "Idle"), ()])
def test_an_unchanged_take_changes_nothing(through, tmp_path, clips):
    _, new = through(character(clips), lambda take: take)
    old = Scene.open(tmp_path / "in.glb")
    assert (new.json, new.buffers) == (old.json, old.buffers)


def test_a_new_name_is_a_new_clip_and_a_known_one_replaces_that_clip(through):
    old = character()
    take, new = through(old, lambda take: replace(locked(take), name="Locked"))
    assert new.json["animations"][:2] == old.json["animations"]
    assert_shows(new, take, "Locked")
    take, new = through(old, lambda take: replace(take, name="Idle"))
    assert [clip["name"] for clip in new.json["animations"]] == ["Walk", "Idle"]
    assert new.clip("Walk") == old.clip("Walk")
    assert_shows(new, take, "Idle")


def test_a_rig_without_clips_gets_one_and_its_matrices_become_animatable(through):
    rig = character(clips=())
    knee = rig.json["nodes"][rig.named("LeftLeg")]
    knee["matrix"] = [*np.eye(4)[:3].ravel(), *knee.pop("translation"), 1]
    take, new = through(rig, lambda target: retarget(figures.walk(seconds=1)[0], target).take)
    assert "matrix" not in new.json["nodes"][rig.named("LeftLeg")]
    assert take.frames == 30
    assert_shows(new, take, "figure", frames=range(0, 30, 5))


def test_length_rate_and_start_change_and_morphs_follow(through, tmp_path):
    scene = character()
    scene.key("Walk", scene.named("Body"), "weights", [0, 59 / 30], [0, 0, 0.59, 0])
    take, new = through(scene, lambda take: replace(take.pick(slice(10, 40, 2)), fps=15.0, start_s=2.0))
    assert_shows(new, take)
    again = load(tmp_path / "out.glb")
    assert (again.frames, again.fps, again.start_s) == (15, 15.0, 2.0)
    np.testing.assert_allclose(again.curves["Body.smile"], np.arange(10, 40, 2) / 100, atol=1e-6)


def test_a_material_channel_is_stretched_to_a_new_length(tmp_path):
    scene = character()
    scene.key("Idle", 0, "pointer", [0, 0.3], [0.0, 1.0])
    pointer = {"KHR_animation_pointer": {"pointer": "/materials/0/alphaCutoff"}}
    scene.clip("Idle")["channels"][-1]["target"] = {"path": "pointer", "extensions": pointer}
    notes = save(replace(load(scene.save(tmp_path / "in.glb"), take="Idle"), fps=10.0), tmp_path / "out.glb")
    new = Scene.open(tmp_path / "out.glb")
    channel = next(each for each in new.clip("Idle")["channels"] if each["target"]["path"] == "pointer")
    np.testing.assert_allclose(new.rows(new.clip("Idle")["samplers"][channel["sampler"]]["input"]), [[0], [0.9]], 1e-6)
    assert [note.code for note in notes] == ["stretched"]


def test_under_odd_scales_a_retimed_take_keeps_its_paths_and_says_what_it_drops(tmp_path):
    scene = arm()
    scene.json["nodes"][0]["scale"] = [-1, 2, 3]
    scene.key("A", 1, "rotation", [0, 1], [turn("x", 10), turn("yz", [50, 70])])
    scene.key("A", 1, "scale", [0, 1], [[1, 1, 1], [2, 1, 2]])
    take = load(scene.save(tmp_path / "in.glb")).pick(slice(5, 20))
    assert [note.code for note in save(take, tmp_path / "out.glb")] == ["dropped"]
    assert_shows(Scene.open(tmp_path / "out.glb"), take)


@pytest.mark.parametrize("under_group", [True, False])
def test_an_added_root_joins_the_skin_and_moves_no_mesh_in_any_clip(through, under_group):
    old = character()
    if not under_group:
        old.json["skins"][0]["joints"].insert(0, 0)
        old.json["skins"][0]["inverseBindMatrices"] = old.accessor(np.linalg.inv(old.world()[:-1]).swapaxes(1, 2))
        old.json["skins"][0]["skeleton"] = 0
    take, new = through(old, lambda take: with_root(take, above=1 if under_group else 0))
    skin, count = new.json["skins"][0], len(old.json["skins"][0]["joints"])
    assert skin["joints"] == [*old.json["skins"][0]["joints"], new.named("Root")]
    assert skin["skeleton"] == new.named("Root")
    np.testing.assert_allclose(new.skinning(), np.tile(np.eye(4), (count + 1, 1, 1)), atol=1e-5)
    for clip in ("Walk", "Idle"):
        np.testing.assert_allclose(new.skinning(clip, 0.2)[:count], old.skinning(clip, 0.2), atol=1e-5)
    assert_shows(new, take)


def with_root(take, above):
    """A still joint, off the origin and turned, put in above a joint that keeps its place in the world."""
    skeleton, spin, offset = take.skeleton, Rotation.from_euler("yx", [40, 90], degrees=True), np.array([3.0, 0, 7])

    def insert(rotations, translations):
        rotations = np.insert(rotations, above, spin.as_quat(), axis=-2)
        translations = np.insert(translations, above, offset, axis=-2)
        rotations[..., above + 1, :] = (spin.inv() * Rotation.from_quat(rotations[..., above + 1, :])).as_quat()
        translations[..., above + 1, :] = spin.inv().apply(translations[..., above + 1, :] - offset)
        return rotations, translations

    rooted = replace(
        skeleton,
        names=(*skeleton.names[:above], "Root", *skeleton.names[above:]),
        parents=(*range(-1, above + 1), *(parent + 1 for parent in skeleton.parents[above + 1 :])),
        rest=Pose(*insert(skeleton.rest.rotations, skeleton.rest.translations)),
        source_nodes=(*range(above), -1, *range(above, len(skeleton))),
    )
    rotations, translations = insert(take.rotations, take.translations)
    return replace(take, skeleton=rooted, rotations=rotations, translations=translations)


@pytest.mark.parametrize("tool", [lambda take: root_motion(take, mode="extract"), lambda take: retime(take, fps=24)])
def test_what_the_clip_tools_make_is_written(through, tool):
    old = character()
    take, new = through(old, lambda take: tool(take).take)
    assert_shows(new, take)
    np.testing.assert_allclose(new.skinning("Idle")[:21], old.skinning("Idle"), atol=1e-5)


def test_a_joint_moved_to_another_parent_is_refused(through):
    with pytest.raises(TakeError, match="joint end has been moved"):
        through(arm(), lambda take: replace(take, skeleton=replace(take.skeleton, parents=(-1, 0, 1, 0))))


def test_custom_curves_come_back_and_reuse_their_nodes(through, tmp_path):
    curve = np.linspace(-1, 2, 60)
    take, first = through(character(), lambda take: replace(take, curves={"Left plant": curve}))
    again = load(tmp_path / "out.glb")
    np.testing.assert_allclose(again.curves["Left plant"], curve, atol=1e-6)
    assert again.skeleton.names == take.skeleton.names
    save(replace(again, curves={"Left plant": -curve}), tmp_path / "out.glb")
    assert Scene.open(tmp_path / "out.glb").json["nodes"] == first.json["nodes"]
    np.testing.assert_allclose(load(tmp_path / "out.glb").curves["Left plant"], -curve, atol=1e-6)


def test_a_file_in_the_wrong_unit_is_written_back_in_its_own_numbers(through):
    scene = character()
    scene.json["nodes"][0]["scale"] = [1, 1, 1]
    take, new = through(scene, locked)
    assert take.space.cm_per_unit == 1
    np.testing.assert_allclose(new.world("Walk", 1.0)[:-1, :3, 3], take.world()[0][30], atol=1e-3)


@pytest.mark.parametrize("name", ["new.glb", "new.gltf"])
@pytest.mark.parametrize("take", [figures.with_random_axes(figures.walk(fps=120)[0]), figures.stand(fps=25.0)])
def test_a_take_from_elsewhere_becomes_a_skinned_skeleton_in_metres(tmp_path, name, take):
    save(take, tmp_path / name)
    new, again = Scene.open(tmp_path / name), load(tmp_path / name)
    assert_shows(new, take)
    np.testing.assert_allclose(new.skinning(), np.tile(np.eye(4), (21, 1, 1)), atol=1e-5)
    assert (again.skeleton.names, again.frames, again.fps) == (take.skeleton.names, take.frames, take.fps)
    for joint, tip in take.skeleton.tips.items():
        np.testing.assert_allclose(again.skeleton.tips[joint], tip, atol=1e-9)


def test_a_vrm_is_not_made_up(tmp_path):
    with pytest.raises(FileError, match="humanoid map"):
        save(figures.stand(), tmp_path / "a.vrm")
    assert not list(tmp_path.iterdir())


def textured(folder, picture=PNG, clips=("Walk",)):
    scene = character(clips)
    scene.json["images"] = [
        {"uri": "maps/my%20skin.png"},
        {"uri": "../common.png"},
        {"uri": "https://example.org/a.png"},
    ]
    path = scene.save(folder / "scene.gltf", "scene.bin")
    (folder / "maps").mkdir()
    (folder / "maps" / "my skin.png").write_bytes(picture)
    return path


def test_buffers_and_images_resolve_from_another_folder(tmp_path):
    take, output = locked(load(textured(tmp_path / "in"))), tmp_path / "out" / "deep" / "a.gltf"
    assert save(take, output) == ()
    new = Scene.open(output)
    assert_shows(new, take)
    uris = [image["uri"] for image in new.json["images"]]
    assert uris == ["maps/my%20skin.png", "../../common.png", "https://example.org/a.png"]
    assert (output.parent / "maps" / "my skin.png").read_bytes() == PNG


def test_two_files_with_namesake_buffers_share_an_output_folder(tmp_path):
    takes = [load(textured(tmp_path / clip, PNG + clip.encode(), (clip,))) for clip in ("Walk", "Idle")]
    for take in takes * 2:
        save(take, tmp_path / "out" / f"{take.name}.gltf")
    for take in takes:
        new = Scene.open(tmp_path / "out" / f"{take.name}.gltf")
        assert_shows(new, take)
        assert (
            (tmp_path / "out" / new.json["images"][0]["uri"].replace("%20", " "))
            .read_bytes()
            .endswith(take.name.encode())
        )
    assert len(list((tmp_path / "out").glob("*.bin"))) == 2


def test_saving_over_the_input_leaves_its_buffer_file_alone(tmp_path):
    path = textured(tmp_path / "in")
    buffer, take = path.with_suffix(".bin").read_bytes(), locked(load(path))
    save(take, path)
    assert path.with_suffix(".bin").read_bytes() == buffer
    assert_shows(Scene.open(path), take)
    assert take_names(path) == ("Walk",)


def test_a_binary_file_takes_in_its_images_and_a_missing_one_is_reported(tmp_path):
    path = textured(tmp_path / "in")
    save(load(path), tmp_path / "out" / "a.glb")
    new = Scene.open(tmp_path / "out" / "a.glb")
    view = new.json["bufferViews"][new.json["images"][0]["bufferView"]]
    assert new.buffers[0][view["byteOffset"] :][: view["byteLength"]] == PNG
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["a.glb"]
    (path.parent / "maps" / "my skin.png").unlink()
    assert [note.code for note in save(load(path), tmp_path / "out" / "a.glb")] == ["missing-images"]


def test_a_compressed_mesh_passes_through(through):
    scene = character()
    scene.json["buffers"] = [{}, {"byteLength": 96, "extensions": {"EXT_meshopt_compression": {"fallback": True}}}]
    packed = {"EXT_meshopt_compression": {"buffer": 0, "byteOffset": 8, "byteLength": 40}}
    view = scene.add("bufferViews", buffer=1, byteLength=96, extensions=packed)
    _, new = through(scene, locked)
    assert new.json["bufferViews"][view] == scene.json["bufferViews"][view]
    assert new.json["buffers"][1:] == scene.json["buffers"][1:]


def test_the_node_pose_stands_in_for_compressed_bind_matrices(tmp_path):
    scene = character(clips=())
    scene.json["buffers"] = [{}, {"byteLength": 4096, "extensions": {"EXT_meshopt_compression": {"fallback": True}}}]
    view = scene.json["bufferViews"][scene.json["accessors"][0]["bufferView"]]
    view.update(buffer=1, extensions={"EXT_meshopt_compression": {"buffer": 0, "byteLength": 40}})
    target, walk = load(scene.save(tmp_path / "packed.glb")), figures.sliding_walk()[0]
    result, plain = retarget(walk, target), retarget(walk, load(character(clips=()).save(tmp_path / "plain.glb")))
    assert target.skeleton.rest_source.is_bound is False
    assert "node-pose" in [note.code for note in result.report.warnings]
    np.testing.assert_allclose(result.take.world()[0], plain.take.world()[0], atol=1e-3)
    save(result.take, tmp_path / "out.glb")
    new = load(tmp_path / "out.glb")
    np.testing.assert_allclose(new.world()[0], result.take.world()[0], atol=1e-3)


def test_a_side_file_replaces_nothing_even_under_its_second_name(tmp_path):
    scene, out = character(), tmp_path / "out"
    take = load(scene.save(tmp_path / "in" / "a.gltf", "a.bin"))
    out.mkdir()
    (out / "a.bin").write_bytes(b"mine")
    save(take, out / "a.gltf")
    (second,) = out.glob("a-*.bin")
    second.write_bytes(b"mine too")
    save(take, out / "a.gltf")
    assert ((out / "a.bin").read_bytes(), second.read_bytes()) == (b"mine", b"mine too")
    assert_shows(Scene.open(out / "a.gltf"), take)
