import json

import numpy as np
import pytest

from takeforge_maya import TakeForgeError, load, retarget, save
from takeforge_maya.cli.main import main
from tests.characters import character, degrees_apart, performance, renamed, turn, with_joints

SOURCE, _ = performance()
TARGET = with_joints(character(thigh=36, spine=4), ("Tail", "Hips", (0, 0, -10)))
FOUND = retarget(SOURCE, TARGET)


def edited(**target):
    document = FOUND.documents["map"]
    return {**document, "target": {**document["target"], **target}}


def test_a_saved_map_gives_the_same_result_also_under_another_namespace():
    again = retarget(renamed(SOURCE, lambda name: f"mixamorig7:{name}"), TARGET, FOUND.documents["map"])
    assert np.array_equal(again.take.rotations, FOUND.take.rotations)


def test_a_role_set_to_null_keeps_its_rest():
    joint = TARGET.skeleton.index("LeftHandIndex2")
    assert FOUND.take.rotations[:, joint, :3].any()
    assert not retarget(SOURCE, TARGET, edited(leftIndexIntermediate=None)).take.rotations[:, joint, :3].any()


def test_extras_alone_leave_the_roles_to_be_found():
    made = retarget(SOURCE, TARGET, {"version": 1, "extras": {"Tail": "Head"}}, keep="feet").take
    assert (turn(made, "Tail") * turn(SOURCE, "Head").inv()).magnitude().max() < 1e-9
    assert degrees_apart(made, SOURCE, "LeftArm", "LeftForeArm") < 0.01


ARMS_CROSSED = {
    role: name and name.replace(*(("Left", "Right") if role.startswith("left") else ("Right", "Left")))
    for role, name in FOUND.documents["map"]["target"].items()
    if name and any(part in name for part in ("Shoulder", "Arm", "Hand"))
}


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"version": 1}, "maps no joints"),
        ({"version": 1, "source": {}, "target": {}, "extras": {}}, "maps no joints"),
        ({"version": 1, "target": {"hips": "Hips"}}, "target has no joint for leftUpperLeg"),
        (edited(leftLowerArm=None), "no joint for leftLowerArm"),
        (edited(leftForearm="LeftForeArm"), "unknown key 'leftForearm'. Did you mean 'leftLowerArm'"),
        (edited(head="Haed"), r"target\.head does not fit.*Did you mean 'Head'"),
        (edited(head="Neck"), "Neck as both neck and head"),
        (edited(head="Tail"), r"head \(Tail\) where it is not below neck"),
        (edited(**ARMS_CROSSED), "other side"),
        ({"version": 1, "extras": {"Wing": "Head"}}, r"extras\.Wing does not fit"),
        ({"version": 1, "extras": {"LeftArm": "Head"}}, "LeftArm is among the extras, but it has a role"),
    ],
)
def test_an_empty_or_faulty_map_is_an_error(document, message):
    with pytest.raises(TakeForgeError, match=message):
        retarget(SOURCE, TARGET, document)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(SOURCE, "walk.bvh")
    save(TARGET, "hero.glb")
    return tmp_path


def test_the_command_line_prints_saves_and_takes_back_a_map(folder, capsys):
    assert main(["bonemap", "walk.bvh", "--to", "hero.glb", "--save-map", "map.json"]) == 0
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"leftUpperLeg LeftUpLeg LeftUpLeg", "spine Spine 50% Hips, 50% Spine"} <= set(rows)
    assert main(["retarget", "walk.bvh", "--to", "hero.glb", "--map", "map.json", "--keep", "feet"]) == 0
    made = load("walk_Retargeted.glb", take="walk")
    assert made.frames == SOURCE.frames
    assert degrees_apart(made, SOURCE, "LeftArm", "LeftForeArm") < 0.01


def test_an_empty_map_fails_the_command_and_writes_nothing(folder, capsys):
    (folder / "map.json").write_text(json.dumps({"version": 1}))
    assert main(["retarget", "walk.bvh", "--to", "hero.glb", "--map", "map.json"]) == 2
    assert "map.json" in capsys.readouterr().err
    assert not list(folder.glob("*Retargeted*"))
