"""Standing bends, guessed reference poses, the check of the transfer, and the character profile."""

import json
from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import load, retarget, save
from takeforge_maya.cli.main import main
from takeforge_maya.errors import FileError, RigError
from tests import figures
from tests.characters import (
    character,
    degrees_apart,
    performance,
    performing,
    place,
    rebound,
    turn,
    turning,
    with_offsets,
)

SOURCE = performance(seconds=1.6)[0]
HERO = character(thigh=36, shin=33, spine=3, arm=22)
STAND = performing(character(), figures.stand(frames=10, crouch=0))


def bend(take, *joints):
    upper, lower = np.diff([place(take, joint) for joint in joints], axis=0)
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(upper, lower), axis=1), (upper * lower).sum(axis=1)))


def codes(result):
    return {note.code for note in result.report.warnings}


def resting_in_its_first_frame(take):
    return replace(take, skeleton=replace(take.skeleton, rest=take.pose(0), rest_source="default pose"))


def test_a_digitigrade_keeps_its_standing_bend():
    bones = {"Leg": (0, -33, 18), "Foot": (0, -30, -28), "ToeBase": (0, -30, 10)}
    target = with_offsets(character(), **{side + part: bone for side in figures.SIDES for part, bone in bones.items()})
    for joints in (("LeftUpLeg", "LeftLeg", "LeftFoot"), ("LeftLeg", "LeftFoot", "LeftToeBase")):
        assert bend(retarget(STAND, target).take, *joints) == pytest.approx(bend(target, *joints)[0], abs=0.5)
    assert np.ptp(bend(retarget(SOURCE, target).take, "LeftUpLeg", "LeftLeg", "LeftFoot")) > 15


@pytest.mark.parametrize("lean", [12, 40, 85])
def test_a_meshless_clip_that_rests_in_its_first_frame_keeps_its_lean(lean):
    wave = np.sin(np.arange(STAND.frames))[:, None]
    clip = turning(
        STAND, Hips=(lean, 0, 0), LeftUpLeg=(-lean, 0, 0), RightUpLeg=(-lean, 0, 0), LeftArm=wave * [0, 9, 0]
    )
    result = retarget(resting_in_its_first_frame(clip), HERO, lock=False)
    assert result.report.facts["source_stance"] == "motion"
    assert degrees_apart(result.take, clip, "Hips", "Neck") < 1


def test_a_reference_pose_that_cannot_be_mended_names_the_option():
    with pytest.raises(RigError, match="--rest"):
        retarget(SOURCE, rebound(HERO, Spine=(85, 0, 0)))


def test_a_part_that_points_elsewhere_is_named():
    assert "part-differs" not in codes(retarget(SOURCE, HERO))
    bone_map = retarget(SOURCE, HERO).documents["map"]
    bone_map["source"] |= dict.fromkeys(["spine", "chest", "upperChest", "neck", "head"])
    warnings = retarget(turning(SOURCE, Spine=(60, 0, 0)), HERO, bone_map=bone_map).report.warnings
    (note,) = (note for note in warnings if note.code == "part-differs" and "chest" in note.message)
    assert "--map" in note.message
    assert note.value > 30


def test_an_unedited_profile_changes_nothing():
    result = retarget(SOURCE, HERO)
    again = retarget(SOURCE, HERO, profile=json.loads(json.dumps(result.documents["profile"])))
    assert np.abs(figures.world(again.take)[0] - figures.world(result.take)[0]).max() < 1e-9


def test_a_profile_spreads_the_arms_turns_a_joint_and_thickens_the_sole():
    hanging = turning(STAND, LeftArm=(0, 0, -90), RightArm=(0, 0, 90))
    profile = {"version": 1, "arm_spread_degrees": 15, "joint_offsets": {"Head": [10, 0, 0]}, "sole_height_cm": 11}
    made = retarget(hanging, HERO, profile=profile).take
    for side, x in figures.SIDES.items():
        arm = (place(made, f"{side}ForeArm") - place(made, f"{side}Arm"))[0]
        assert np.degrees(np.arctan2(x * arm[0], -arm[1])) == pytest.approx(15)
    assert turn(made, "Head")[0].as_rotvec(degrees=True) == pytest.approx([10, 0, 0], abs=1e-6)
    assert place(made, "LeftFoot")[:, 1] == pytest.approx(11, abs=0.05)


def test_a_saved_profile_holds_the_reference_pose_that_was_given(tmp_path):
    save(turning(STAND, Spine=(20, 0, 0)), tmp_path / "stooped.glb")
    save(SOURCE, tmp_path / "walk.glb")
    save(HERO, tmp_path / "hero.glb")
    walk, hero, stooped, profile = (str(tmp_path / name) for name in ("walk.glb", "hero.glb", "stooped.glb", "p.json"))
    assert main(["check", stooped, "--rest", "0", "--save-profile", profile]) in (0, 1)
    made = {}
    for name, flags in {"profile": ["--source-profile", profile], "plain": []}.items():
        assert main(["retarget", walk, "--to", hero, *flags, "-o", str(tmp_path / f"{name}.bvh")]) == 0
        made[name] = load(tmp_path / f"{name}.bvh")
    assert degrees_apart(made["profile"], made["plain"], "Spine", "Neck") == pytest.approx(20, abs=2)


@pytest.mark.parametrize(
    ("entries", "complaint"),
    [
        ({"sole_height": 3}, "Did you mean 'sole_height_cm'"),
        ({"sole_height_cm": -1}, "must be from 0"),
        ({"joint_offsets": {"Hed": [0, 0, 0]}}, "Did you mean 'Head'"),
        ({"joint_offsets": {"Head": [0, 0]}}, "list of 3"),
        ({"reference_pose": {"Head": [0] * 7}}, "unit quaternion"),
        ({"bones": {"hips": "Hips"}}, "no joint for leftUpperLeg"),
        ({"root": "Hips"}, "needs the legs"),
    ],
)
def test_a_wrong_profile_says_where_and_why(entries, complaint):
    with pytest.raises(FileError, match=complaint):
        retarget(SOURCE, HERO, profile={"version": 1, **entries})


def test_scale_keys_in_the_targets_own_clip_do_not_stop_a_new_one(shared):
    target = load(shared / "takes/gltf/gdquest_mannequiny.glb")
    assert target.skeleton.fixed
    assert np.ptp(bend(retarget(SOURCE, target).take, "thigh.l", "calf.l", "foot.l")) > 20


def test_a_cmu_wrist_keeps_its_bend(shared):
    source = load(shared / "takes/fbx/cmu_49_08_cartwheels.fbx")
    made = retarget(source, HERO, keep="feet").take  # or the floor would turn the hands as they near it
    own = bend(source, "LeftForeArm", "LeftHand", "LeftHandIndex1")
    assert own.max() > 40
    assert np.abs(bend(made, "LeftForeArm", "LeftHand", "LeftHandMiddle1") - own)[1:].max() < 8
