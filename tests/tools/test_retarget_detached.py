"""Bones that hang outside the body, and what else a profile can put right."""

import numpy as np
import pytest

from takeforge_maya import load, retarget, save
from takeforge_maya.errors import FileError
from tests import bodies, figures
from tests.characters import character, performance, performing, place, rebound, renamed, turning
from tests.variants import nodes_of, rebuilt, take_from

SOURCE = performance(seconds=1.6)[0]
HERO = character(thigh=36, shin=33, spine=3, arm=22)
EXPECTED = retarget(SOURCE, HERO, keep="feet")


def under_the_root(take, *joints):
    nodes = nodes_of(rebuilt(take, ()))
    for joint in joints:
        nodes[joint].parent = "root"
    return take_from(nodes, take)


def gap(take, joint, expected=EXPECTED.take, its_joint=None):
    return np.abs(place(take, joint) - place(expected, its_joint or joint)).max()


def messages(result, code):
    return [note.message for note in result.report.warnings if note.code == code]


@pytest.mark.parametrize("joints", [["Head"], ["Neck"], ["Spine"], ["Neck", "Head"]])
def test_a_loose_part_of_the_trunk_follows_it(joints):
    result = retarget(SOURCE, under_the_root(HERO, *joints), keep="feet")
    assert gap(result.take, "Head") < 0.01
    assert not result.report.warnings


def test_a_profile_attaches_bones_whose_names_say_nothing():
    loose = under_the_root(HERO, "LeftHand", "RightHand", "LeftFoot", "RightFoot")
    code = {name: f"b{joint}" for joint, name in enumerate(loose.skeleton.names)}
    ends = {"Hand": "ForeArm", "Foot": "Leg"}
    follows = {code[side + end]: code[side + bone] for side in figures.SIDES for end, bone in ends.items()}
    target = renamed(loose, code.get)
    result = retarget(SOURCE, target, keep="feet", profile={"version": 1, "follows": follows})
    assert result.take.skeleton.parents == target.skeleton.parents
    assert max(gap(result.take, code[name], its_joint=name) for name in ("LeftHand", "RightFoot")) < 0.05
    again = retarget(SOURCE, target, keep="feet", profile=result.documents["profile"])
    assert gap(again.take, code["LeftHand"], result.take) < 1e-6


def test_skin_that_is_left_behind_is_named_and_the_advice_works(tmp_path):
    loose = renamed(under_the_root(figures.stand(2), "Head"), lambda name: name.replace("Head", "b7"))
    blobs = {name.replace("Head", "b7"): blob for name, blob in bodies.usual_blobs().items()}
    target = load(bodies.dressed_scene(tmp_path / "hero.glb", blobs, loose).save(tmp_path / "hero.glb"))
    (message,) = messages(retarget(SOURCE, target, keep="feet"), "left-behind")
    assert "b7" in message
    result = retarget(SOURCE, target, keep="feet", profile={"version": 1, "follows": {"b7": "Neck"}})
    assert not messages(result, "left-behind")
    assert np.ptp(np.linalg.norm(place(result.take, "b7") - place(result.take, "Neck"), axis=1)) < 1e-3


def test_the_reference_pose_of_a_taller_character_gives_only_its_rotations(tmp_path):
    save(character(), tmp_path / "tall.glb")
    save(HERO, tmp_path / "hero.glb")
    result = retarget(SOURCE, load(tmp_path / "hero.glb", rest=tmp_path / "tall.glb"), keep="feet")
    assert max(gap(result.take, joint) for joint in ("LeftFoot", "LeftHand", "Head")) < 0.05


@pytest.mark.parametrize(("built", "keeps", "degrees"), [(30, None, 0), (30, True, 30), (70, None, 70), (70, False, 0)])
def test_a_profile_says_whether_the_legs_keep_their_bend(built, keeps, degrees):
    bends = {"UpLeg": -built / 2, "Leg": built, "Foot": -built / 2}
    target = rebound(character(), **{side + part: (x, 0, 0) for side in figures.SIDES for part, x in bends.items()})
    stand = performing(character(), figures.stand(frames=10, crouch=0))
    made = retarget(stand, target, profile={"version": 1, "keep_leg_bend": keeps}).take
    thigh, shin = np.diff([place(made, joint)[0] for joint in ("LeftUpLeg", "LeftLeg", "LeftFoot")], axis=0)
    assert np.degrees(np.arctan2(np.linalg.norm(np.cross(thigh, shin)), thigh @ shin)) == pytest.approx(degrees, abs=1)


def test_a_leg_that_a_wrong_contact_drags_about_is_named():
    kick = np.interp(np.arange(30), [10, 13, 17, 20], [0, -80, -80, 0])[:, None] * [1, 0, 0]
    source = turning(performing(character(), figures.stand(frames=30, crouch=0)), LeftUpLeg=kick)
    held = {"version": 1, "frames": 30, "legs": {side: [{"start": 0, "stop": 30}] for side in ("left", "right")}}
    small = character(thigh=12, shin=12, foot=(3, 5))
    assert not messages(retarget(source, small, keep="feet"), "part-differs")
    assert "left" in messages(retarget(source, small, keep="feet", contacts=held), "part-differs")[0]


@pytest.mark.parametrize(
    ("entries", "complaint"),
    [
        ({"legs": {"left": {"chain": ["LeftUpLeg", "LeftLeg", "LeftToeBase"]}}}, "LeftFoot as leftFoot, but the left"),
        ({"follows": {"Neck": "Head"}}, "does not itself follow Neck"),
        ({"joint_offsets": {"Head": [1, 0, 0], "head": [2, 0, 0]}}, "a second time"),
    ],
)
def test_a_profile_that_contradicts_itself_is_refused(entries, complaint):
    with pytest.raises(FileError, match=complaint):
        retarget(SOURCE, HERO, profile=EXPECTED.documents["profile"] | entries)
