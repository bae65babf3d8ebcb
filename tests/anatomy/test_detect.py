import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from takeforge_maya import foot_lock, load, save
from takeforge_maya.anatomy.detect import character_of
from takeforge_maya.documents.rig import rig_document, with_rig_file
from takeforge_maya.errors import FileError, RigError
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import transformed
from tests import figures

LEFT, RIGHT = (13, 14, 15, 16), (17, 18, 19, 20)
CONVENTIONS = {
    "Mixamo": "mixamorig:{Side}UpLeg mixamorig:{Side}Leg mixamorig:{Side}Foot mixamorig:{Side}ToeBase",
    "HumanIK": "Character1_{Side}UpLeg Character1_{Side}Leg Character1_{Side}Foot Character1_{Side}ToeBase",
    "Unreal": "thigh_{s} calf_{s} foot_{s} ball_{s}",
    "Biped": "Bip01~{S}~Thigh Bip01~{S}~Calf Bip01~{S}~Foot Bip01~{S}~Toe0",
    "Acclaim": "{s}femur {s}tibia {s}foot {s}toes",
    "SMPL": "{side}_hip {side}_knee {side}_ankle {side}_foot",
    "Daz": "{s}ThighBend {s}Shin {s}Foot {s}Toe",
    "Xsens": "{Side}Hip {Side}Knee {Side}Ankle {Side}Toe",
    "Rigify": "DEF-thigh.{S} DEF-shin.{S} DEF-foot.{S} DEF-toe.{S}",
    "nameless": "~ ~ ~ ~",
    "another language": "cuisse{n} genou{n} pied{n} orteil{n}",
}


def renamed(take, convention):
    names = [f"joint{index}" for index in range(LEFT[0])]
    for number, side in enumerate(("left", "right")):
        words = convention.format(Side=side.title(), side=side, S=side[0].upper(), s=side[0], n=number).split()
        names += [word.replace("~", " ").strip() for word in words]
    return replace(take, skeleton=replace(take.skeleton, names=tuple(names)))


def still(joints, frames=1):
    """A motionless take from (name, parent's name, world position)."""
    names = [name for name, _, _ in joints]
    parents = [names.index(parent) if parent else -1 for _, parent, _ in joints]
    at = np.array([position for *_, position in joints], dtype=float)
    rest = Pose(np.tile([0.0, 0, 0, 1], (len(names), 1)), at - np.vstack([at, [0, 0, 0]])[parents])
    poses = (np.tile(values, (frames, 1, 1)) for values in (rest.rotations, rest.translations))
    return Take(Skeleton(tuple(names), tuple(parents), rest), 30.0, *poses)


def chain(parent, name, points, x=1):
    links = [f"{name}{index}" for index in range(len(points))]
    return [
        (link, above, np.multiply(point, [x, 1, 1]))
        for link, above, point in zip(links, [parent, *links], points, strict=False)
    ]


def mannequin(prefix="", x0=0):
    """Unreal's layout: a floor root, IK decoys, and here also a twist joint within each thigh."""
    joints = [("root", None, (0, 0, 0)), ("pelvis", "root", (0, 96, 0)), ("spine_01", "pelvis", (0, 130, 0))]
    joints += [("ik_foot_root", "root", (0, 0, 0))]
    for s, x in (("l", 1), ("r", -1)):
        joints += [
            (f"ik_foot_{s}", "ik_foot_root", (10 * x, 12, 0)),
            (f"thigh_{s}", "pelvis", (10 * x, 94, 0)),
            (f"thigh_twist_{s}", f"thigh_{s}", (10 * x, 73, 0)),
            (f"calf_{s}", f"thigh_twist_{s}", (10 * x, 52, 0)),
            (f"foot_{s}", f"calf_{s}", (10 * x, 12, 0)),
            (f"ball_{s}", f"foot_{s}", (10 * x, 2, 15)),
        ]
    return [(prefix + name, parent and prefix + parent, np.add(at, [x0, 0, 0])) for name, parent, at in joints]


def legs_by_name(take):
    return {leg.name: [take.skeleton.names[joint] for joint in leg.joints] for leg in character_of(take).legs}


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("frames", [1, 40])
def test_legs_are_found_in_every_naming_convention(convention, frames):
    take = figures.with_random_axes(figures.walk()[0] if frames > 1 else figures.stand(1, crouch=0))
    rig = character_of(renamed(take, CONVENTIONS[convention]))
    assert [(leg.name, leg.joints) for leg in rig.legs] == [("left", LEFT), ("right", RIGHT)]


def test_twist_joints_and_ik_decoys_are_passed_over_and_the_pelvis_carries_the_body():
    take = still(mannequin())
    assert legs_by_name(take)["left"] == ["thigh_l", "calf_l", "foot_l", "ball_l"]
    assert take.skeleton.names[character_of(take).root] == "pelvis"


def both_legs(*rows):
    """A pelvis and spine, and on each side these (name, parent, position) with {} for l or r."""
    joints = [("pelvis", None, (0, 96, 0)), ("spine", "pelvis", (0, 130, 0))]
    for s, x in (("l", 1), ("r", -1)):
        joints += [(name.format(s), parent.format(s), np.multiply(at, [x, 1, 1])) for name, parent, at in rows]
    return joints


def leg(*links, parent="pelvis"):
    """Each (name, height, how far ahead) under the one before."""
    parents = [parent, *(name + "_{}" for name, _, _ in links)]
    return [(name + "_{}", above, (10, y, z)) for (name, y, z), above in zip(links, parents, strict=False)]


PLAIN = (("thigh", 94, 0), ("calf", 52, 0), ("foot", 12, 0), ("toe", 2, 15))
LAYOUTS = {
    "a thigh in three short parts": (
        leg(("hip", 94, 0), ("hipPart1", 80, 0), ("hipPart2", 66, 0), ("knee", 52, 0), ("ankle", 12, 0)),
        "hip knee ankle",
    ),
    "segments with a kink": (
        leg(("upperleg01", 94, 0), ("upperleg02", 86, 2), ("lowerleg01", 52, 0), ("lowerleg02", 32, -1), *PLAIN[2:]),
        "upperleg01 lowerleg01 foot toe",
    ),
    "a hock named as a second shin": (
        leg(("thigh", 94, 0), ("shin1", 62, 14), ("shin2", 36, -12), *PLAIN[2:]),
        "thigh shin1 shin2 foot toe",
    ),
    "a skinning helper before the ankle": (
        leg(*PLAIN[:2]) + leg(("ankle_fix", 14, 0), parent="calf_{}") + leg(*PLAIN[2:], parent="calf_{}"),
        "thigh calf foot toe",
    ),
    "a skinning helper before the toe": (
        leg(*PLAIN[:3]) + leg(("toeShareBone", 2, 15), parent="foot_{}") + leg(PLAIN[3], parent="foot_{}"),
        "thigh calf foot toe",
    ),
    "original and deforming copies": (
        [row for copy in ("ORG-", "DEF-") for row in leg(*((copy + name, y, z) for name, y, z in PLAIN))],
        "DEF-thigh DEF-calf DEF-foot DEF-toe",
    ),
    "a long coat": (
        leg(*PLAIN) + leg(("coat1", 96, -16), ("coat2", 60, -24), ("coat3", 24, -28), ("coat4", 8, -28)),
        "thigh calf foot toe",
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_joints_that_bend_a_leg_are_told_from_those_around_them(layout):
    rows, expected = LAYOUTS[layout]
    assert legs_by_name(still(both_legs(*rows))) == {
        side: [f"{name}_{side[0]}" for name in expected.split()] for side in ("left", "right")
    }


def test_ankles_that_rest_in_one_spot_still_give_soles_a_direction():
    joints = [(name, parent, np.multiply(at, [at[1] > 50, 1, 1])) for name, parent, at in both_legs(*leg(*PLAIN[:3]))]
    assert character_of(still(joints)).legs[0].sole.forward == pytest.approx([0, 0, 1])


def test_a_foot_without_a_toe_joint_gets_a_ball_ahead_of_it():
    leg = character_of(still([joint for joint in mannequin() if not joint[0].startswith("ball")])).legs[0]
    assert leg.toe is None
    assert leg.sole.ball == pytest.approx([0, -12, 12.3])


def test_two_characters_make_it_unsure_and_the_candidates_are_listed():
    take = still(mannequin("a:") + mannequin("b:", 100))
    with pytest.raises(RigError, match="a:foot_l and a:foot_r; b:foot_l and b:foot_r"):
        character_of(take)
    legs = foot_lock(take, left_foot="b:foot_l", right_foot="b:foot_r").report.before.motion.character.legs
    assert take.skeleton.names[legs[0].hip] == "b:thigh_l"


def test_toes_given_as_the_feet_stand_for_their_ankles():
    result = foot_lock(figures.stand(), left_foot="LeftToeBase", right_foot="RightToeBase")
    assert [(leg.chain, leg.toe) for leg in result.report.before.motion.character.legs] == [
        (joints[:3], joints[3]) for joints in (LEFT, RIGHT)
    ]


def test_a_skeleton_without_legs_is_refused():
    with pytest.raises(RigError, match="no pair of legs"):
        character_of(still([("a", None, (0, 0, 0)), *chain("a", "tail", [(0, 0, 10), (0, 0, 20), (0, 0, 30)])]))


def test_feet_that_are_not_under_the_shins_are_refused_for_that_cause():
    joints = [(name, "root" if name.startswith("foot") else parent, at) for name, parent, at in mannequin()]
    with pytest.raises(RigError, match="not under the shins"):
        character_of(still(joints))


@pytest.mark.parametrize("ahead", [1, -1])
def test_a_nameless_quadruped_has_its_front_where_the_spine_leads(ahead):
    joints = [
        ("hips", None, (0, 50, -30 * ahead)),
        *chain("hips", "s", [(0, 52, 0), (0, 52, 30 * ahead), (0, 70, 50 * ahead)]),
    ]
    for tag, x in (("p", 1), ("q", -1)):
        joints += chain(
            "hips", f"h{tag}", np.multiply([(8, 50, -30), (8, 28, -22), (8, 4, -34), (8, 0, -28)], [1, 1, ahead]), x
        )
        joints += chain("s1", f"f{tag}", np.multiply([(8, 48, 30), (8, 25, 24), (8, 2, 30)], [1, 1, ahead]), x)
    hips = {name: chain[0] for name, chain in legs_by_name(still(joints)).items()}
    left, right = "pq"[::ahead]
    assert hips == {"left": f"h{left}0", "right": f"h{right}0", "front_left": f"f{left}0", "front_right": f"f{right}0"}


def test_a_hexapods_three_pairs_are_named_along_its_body():
    joints = [("body", None, (0, 20, 0))]
    for pair, z in (("mid", 0), ("a", 20), ("b", -20)):
        for side, x in (("L", 1), ("R", -1)):
            joints += chain("body", f"{pair}_{side}_", [(8, 20, z), (28, 30, z * 1.3), (38, 0, z * 1.5)], x)
    hips = {name: chain[0] for name, chain in legs_by_name(still(joints)).items()}
    assert list(hips.values()) == ["b_L_0", "b_R_0", "mid_L_0", "mid_R_0", "a_L_0", "a_R_0"]
    assert list(hips)[2::2] == ["middle_left", "front_left"]


def test_a_humanoid_lying_face_down_still_has_two_legs():
    take = figures.stand()
    rotations = take.rotations.copy()
    rotations[:, 0] = Rotation.from_euler("x", 90, degrees=True).as_quat()
    assert len(character_of(replace(take, rotations=rotations)).legs) == 2


def test_the_floor_comes_from_a_rest_pose_that_stands_on_it_and_else_from_the_foot():
    standing = character_of(still(mannequin()))
    hanging = character_of(still([(name, parent, at - [0, 96, 0]) for name, parent, at in mannequin()]))
    assert (standing.floor_source.value, standing.legs[0].sole.ankle_height_cm) == ("reference pose", pytest.approx(12))
    assert (hanging.floor_source.value, hanging.legs[0].sole.ankle_height_cm) == ("foot shape", pytest.approx(10))


def test_a_collapsed_rest_pose_is_not_used():
    take = figures.with_random_axes(figures.walk()[0])
    along_x = np.outer(np.linalg.norm(take.skeleton.rest.translations, axis=1), [1.0, 0, 0])
    rig = character_of(
        replace(take, skeleton=replace(take.skeleton, rest=Pose(figures.biped().rest.rotations, along_x), tips={}))
    )
    assert rig.reference_source.value == "motion"
    assert rig.legs[0].sole.ankle_height_cm == pytest.approx(figures.ANKLE_HEIGHT, abs=0.5)


@pytest.mark.parametrize("cm_per_unit", [0.1, 1.0, 2.54, 100.0])
@pytest.mark.parametrize("up", ["y", "z"])
def test_unit_and_up_axis_are_guessed(tmp_path, cm_per_unit, up):
    take, _ = figures.walk(seconds=2)
    save(
        transformed(take, Rotation.from_euler("x", 90 * (up == "z"), degrees=True).as_quat(), 1 / cm_per_unit),
        tmp_path / "a.bvh",
    )
    loaded = load(tmp_path / "a.bvh")
    assert (loaded.space.cm_per_unit, loaded.space.up) == (cm_per_unit, up)
    assert figures.world(loaded)[0] == pytest.approx(figures.world(take)[0], abs=1e-3)


def test_a_rest_frame_or_file_sets_the_stance(tmp_path):
    take, _ = figures.walk(seconds=2)
    save(take, tmp_path / "walk.bvh")
    save(figures.with_root_path(figures.stand(1), lambda hips: hips + np.array([0, 2, 0])), tmp_path / "stand.bvh")
    assert character_of(load(tmp_path / "walk.bvh", rest=3)).reference_source.value == "given"
    assert character_of(load(tmp_path / "walk.bvh", rest=tmp_path / "stand.bvh")).legs[
        0
    ].sole.ankle_height_cm == pytest.approx(10, abs=1e-3)


def test_a_rig_file_overrides_the_guess():
    take = figures.stand()
    document = rig_document(character_of(take))
    document["legs"] = {"Right": document["legs"]["left"], "left": document["legs"]["right"]}
    assert character_of(replace(take, skeleton=with_rig_file(take.skeleton, document))).legs[0].joints == RIGHT


@pytest.mark.parametrize(
    ("legs", "complaint"),
    [
        ({"left": {"chian": []}}, "Did you mean 'chain'"),
        ({"left": {"chain": ["LeftUpLeg", "LeftLeg", "LeftFot"]}}, r"legs.left.chain\[2\].*Did you mean 'LeftFoot'"),
        ({"left": {"chain": ["LeftUpLeg", "RightLeg", "LeftFoot"]}}, "not below"),
        ({"port": {}}, "left or right"),
        ({}, "at least one leg"),
    ],
)
def test_a_wrong_rig_file_says_where_and_why(legs, complaint):
    with pytest.raises(FileError, match=complaint):
        with_rig_file(figures.biped(), {"version": 1, "legs": legs})


def test_the_feet_of_every_real_bvh_are_found_with_and_without_names(shared):
    with (shared / "takes/MANIFEST.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["file"].endswith(".bvh")]
    assert rows
    for row in rows:
        take = load(shared / "takes" / row["file"])
        legs = character_of(take).legs
        assert [take.skeleton.names[leg.ankle] for leg in legs[:2]] == [row["left ankle"], row["right ankle"]]
        assert take.space.up == row["up axis"].lower()
        nameless = character_of(replace(take, skeleton=replace(take.skeleton, names=("",) * len(take.skeleton)))).legs
        assert len(legs) == len(nameless) == (4 if "quadruped" in row["rig family"] else 2), row["file"]
        assert [leg.chain[:3] for leg in nameless] == [leg.chain[:3] for leg in legs], row["file"]


def test_a_straight_knee_under_a_long_hip_bone_is_found_in_a_nameless_pose_that_never_moves():
    leg = [[0, 0, 0], [9, -9, 2], [0, -44, 0], [0, -41, 0], [0, -3, 13]]
    translations = np.array([[0, 97, 0], *leg, *(np.array(leg) * [-1, 1, 1])], dtype=float)
    rest = Pose(np.tile([0.0, 0, 0, 1], (11, 1)), translations)
    skeleton = Skeleton([f"b{joint}" for joint in range(11)], [-1, 0, 1, 2, 3, 4, 0, 6, 7, 8, 9], rest)
    rig = character_of(Take(skeleton, 30.0, rest.rotations[None], rest.translations[None]))
    assert [leg.joints for leg in rig.legs] == [(2, 3, 4, 5), (7, 8, 9, 10)]
