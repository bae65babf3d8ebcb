"""`mayapy -m takeforge_maya`, in a process of its own in which the stand-in poses as Maya."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from maya import cmds

import takeforge_maya
from takeforge_maya.host.character import find_character
from takeforge_maya.host.stored import write_stored
from tests import figures
from tests.host import rigs, scenes
from tests.standin import scene_files
from tests.standin.cmds import COMMANDS
from tests.standin.fixtures import only_stand_in

pytestmark = only_stand_in

ROOT = Path(__file__).parents[2]
START, FRAMES = 201, 45
LEFT_PLANT = range(START + 5, START + 17)  # while its ball is down
RECIPE = 'version = 1\n[[step]]\ntool = "rootmotion"\nmode = "extract"\n[[step]]\ntool = "footlock"\n'


@pytest.fixture
def mayapy(maya, request, tmp_path, tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    reading = request.node.callspec.params["maya"]
    (site / "maya.py").write_text(f"from tests.standin.scene_files import pose_as_mayapy\npose_as_mayapy({reading!r})")
    monkeypatch.chdir(tmp_path)

    def run(words, with_maya=True):
        path = os.pathsep.join(map(str, [ROOT, *[site] * with_maya]))
        command = [sys.executable, "-m", "takeforge_maya", *words.split(), "--json"]
        done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)
        assert "Traceback" not in done.stderr and "Unexpected" not in done.stderr, done.stderr
        return done.returncode, json.loads(done.stdout or "[]"), done.stderr

    return run


def shot(path, *namespaces):
    for index, namespace in enumerate(namespaces):
        scenes.build(scenes.slider(travel=1.15 + 0.05 * index), start=START, prefix=f"{namespace}:")
    cmds.playbackOptions(minTime=START + 10, maxTime=START + 20)
    Path(path).parent.mkdir(exist_ok=True)
    scene_files.write(path)


def drift(namespace):
    path = scenes.positions([f"{namespace}:LeftToeBase"], LEFT_PLANT)[:, 0]
    return np.linalg.norm(np.ptp(path[:, [0, 2]], axis=0))


def test_a_folder_of_scenes_is_locked_beside_the_sources_and_a_bad_one_costs_itself(mayapy):
    cmds.setAttr(cmds.createNode("script", name="vaccine") + ".before", "python(...)", type="string")
    cmds.createNode("joint", name="sword")
    shot("shots/duel.mb", "hero", "rival")
    assert min(drift("hero"), drift("rival")) > 4
    Path("shots/broken.ma").write_text("not a scene")
    source = Path("shots/duel.mb").read_bytes()

    code, summaries, _ = mayapy("footlock shots")
    assert code == 2 and "broken.ma: Maya cannot open it" in summaries[0]["error"]
    assert sorted((each["take"], each["frames"]) for each in summaries[1:]) == [
        ("hero:Hips", FRAMES),
        ("rival:Hips", FRAMES),
    ]
    assert sorted(os.listdir("shots")) == ["broken.ma", "duel.mb", "duel_FootLocked.mb"]  # noqa: PTH208
    assert Path("shots/duel.mb").read_bytes() == source
    scene_files.read("shots/duel_FootLocked.mb", run_scripts=False)
    assert max(drift("hero"), drift("rival")) < 0.2
    assert f"-min {START + 10} -max {START + 20} " in cmds.getAttr(f"{scene_files.CONFIGURATION}.before")


def test_a_recipe_runs_in_workers_and_measures_each_character_in_the_saved_scene(mayapy):
    shot("a.ma", "hero", "rival")
    scene_files.write("b.ma")
    Path("recipe.toml").write_text(RECIPE)
    _, summaries, _ = mayapy("run recipe.toml a.ma b.ma -o done --jobs 2")
    assert len(summaries) == 4 and all(each["slide_cm_s"] < 1 < each["before"]["slide_cm_s"] for each in summaries)
    assert all(each["legs"][0]["joints"][0].partition(":")[0] == each["take"].partition(":")[0] for each in summaries)
    scene_files.read("done/b.ma")
    assert drift("rival") < 0.2 and cmds.listRelatives("rival:Hips", parent=True)


def test_a_referenced_rig_is_locked_through_its_controls(mayapy, tmp_path):
    rigs.referenced_rig(scenes.slider(1.0, travel=1.15), tmp_path)
    scene_files.write("shot.ma")
    code, (summary,), _ = mayapy("footlock shot.ma --overwrite")
    assert code == 0 and summary["frames"] == 30 and "layer" in [note["code"] for note in summary["warnings"]]
    scene_files.read("shot.ma")
    assert np.ptp(scenes.positions([f"{rigs.NS}LeftToeBase"], range(6, 18)), axis=0).max() < 0.2


def test_the_result_can_go_to_a_layer_or_a_copy_and_a_rerun_knows_which(mayapy):
    shot("walk.ma", "hero")
    Path("recipe.toml").write_text('version = 1\n[[step]]\ntool = "footlock"\n')
    for output in ("layer", "copy"):
        _, (summary,), _ = mayapy(f"run recipe.toml walk.ma -o done --maya-output {output}")
        assert summary["slide_cm_s"] < 1 and "resumed" not in summary
        scene_files.read("done/walk.ma")
        assert cmds.nodeType("Hips_TakeForge") == {"layer": "animLayer", "copy": "joint"}[output]
        assert (drift("hero") < 0.2) == (output == "layer")


def test_a_z_up_scene_is_locked_though_mayapy_is_set_to_y_up(mayapy):
    scenes.set_vector(f"{cmds.createNode('transform', name='stage')}.rotate", [np.pi / 2, 0, 0])
    scenes.build(scenes.slider(travel=1.15), start=START, prefix="hero:", parent="stage")
    scene_files.write("walk.ma")
    assert mayapy("footlock walk.ma")[1][0]["space"]["up"] == "z"
    scene_files.read("walk_FootLocked.ma")
    assert np.ptp(scenes.positions(["hero:LeftToeBase"], LEFT_PLANT), axis=0).max() < 0.2


def test_a_refusal_names_the_flag_as_the_command_line_has_it(mayapy):
    shot("walk.ma", "hero")
    cmds.setAttr("hero:LeftLeg.rotateX", lock=True)
    scene_files.write("walk.ma")
    assert mayapy("footlock walk.ma")[1][0]["error"].endswith("use --maya-output copy.")


def test_a_bone_map_that_is_stored_on_the_rig_is_obeyed(mayapy):
    scenes.build(scenes.slider(0.2), keyed=False)
    takeforge_maya.save(figures.walk(seconds=1.0)[0], "walk.bvh")
    bone_map = scenes.run("takeForgeRetarget", "Hips", source="walk.bvh", dryRun=True)["documents"]["map"]
    bone_map["target"]["neck"] = None
    write_stored(find_character(["Hips"]), "map", bone_map)
    scene_files.write("rig.ma")
    assert mayapy("retarget walk.bvh --to rig.ma -o done --save-map used.json")[0] == 0
    assert json.loads(Path("used.json").read_text())["target"] == bone_map["target"]


def test_contacts_edited_in_the_panel_are_obeyed(mayapy):
    shot("walk.ma", "hero")
    cmds.addAttr("hero:Hips", longName="takeForgeContacts", dataType="string")
    contacts = {"version": 1, "start_frame": START, "legs": {"left": [[31, 44]]}}
    cmds.setAttr("hero:Hips.takeForgeContacts", json.dumps(contacts), type="string")
    scene_files.write("walk.ma")
    _, (summary,), _ = mayapy("check walk.ma")
    assert summary["legs"][0]["contacts"] == [[31, 44]] and summary["warnings"][-1]["code"] == "stored-contacts"


def test_files_are_retargeted_onto_a_rig_in_a_scene(mayapy):
    scenes.build(scenes.slider(0.2), prefix="hero:", keyed=False)
    scene_files.write("rig.ma")
    takeforge_maya.save(figures.walk(seconds=1.5)[0], "clips/walk.bvh")
    takeforge_maya.save(figures.stand(10), "clips/idle.bvh")
    assert mayapy("retarget clips --to rig.ma -o done")[0] == 0
    for name, frames, travel in (("walk", FRAMES, 110 * 44 / 30), ("idle", 10, 0)):
        scene_files.read(f"done/{name}_Retargeted.ma")
        assert cmds.playbackOptions(query=True, maxTime=True) == frames
        assert np.ptp(scenes.positions(["hero:Hips"], [1, frames])[:, 0, 2]) == pytest.approx(travel, abs=1)


def test_one_character_of_a_scene_goes_to_another_format(mayapy):
    shot("duel.ma", "hero", "rival")
    assert "Name one with --take" in mayapy("convert duel.ma -o duel.glb")[2]
    assert mayapy("convert duel.ma --take rival:Hips -o duel.glb")[0] == 0
    take = takeforge_maya.load("duel.glb")
    expected = scenes.positions(["rival:LeftFoot"], range(START, START + FRAMES))[:, 0]
    assert figures.world(take)[0][:, take.skeleton.index("rival:LeftFoot")] == pytest.approx(expected, abs=0.01)


def test_fbx_goes_through_maya_only_on_request(mayapy):
    shot("theirs.fbx", "hero")
    assert mayapy("footlock theirs.fbx --maya-fbx")[0] == 0
    scene_files.read("theirs_FootLocked.fbx")
    assert drift("hero") < 0.2
    takeforge_maya.save(replace(scenes.slider(), name="walk"), "ours.fbx")
    code, _, told = mayapy("footlock ours.fbx")
    assert code == 0 and "Maya started" not in told


@pytest.mark.parametrize(
    "words", ["footlock shots/walk.ma", "check shots", "check a.fbx --maya-fbx", "footlock a.bvh --maya-output copy"]
)
def test_plain_python_names_the_mayapy_command(mayapy, words):
    Path("shots").mkdir()
    Path("shots/walk.ma").touch()
    code, _, told = mayapy(words, with_maya=False)
    assert code == 2 and "mayapy -m takeforge_maya" in told


def test_a_scene_that_loads_with_errors_is_read_but_not_saved(maya, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "maya.standalone", ModuleType("maya.standalone"))
    from takeforge_maya.host.batch.backend import SceneBackend

    scenes.build(scenes.slider(0.5))
    scene_files.write(tmp_path / "shot.ma")

    def complaining(path=None, **flags):
        scene_files.file(path, **flags)
        if flags.get("open"):
            raise RuntimeError("Plug-in vrayformaya was not found.")

    monkeypatch.setitem(COMMANDS, "file", complaining)
    monkeypatch.setitem(COMMANDS, "playbackOptions", scene_files.playbackOptions)
    take = SceneBackend().load(tmp_path / "shot.ma")
    assert [note.code for note in take.notes] == ["load-errors"] and take.frames == 15
    with pytest.raises(takeforge_maya.TakeForgeError, match=r"loaded with errors.*vrayformaya"):
        SceneBackend().save([take], tmp_path / "out.ma")
    assert not (tmp_path / "out.ma").exists()
