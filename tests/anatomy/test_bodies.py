"""Legs, wings and second armatures told apart, and which way is up."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from takeforge_maya import foot_lock, load, save, take_names
from takeforge_maya.anatomy.detect import character_of
from takeforge_maya.anatomy.humanoid import find_humanoid
from takeforge_maya.errors import RigError
from tests import figures
from tests.characters import character, performing, renamed, take_of, with_joint_above
from tests.variants import Node, nodes_of, take_from


def spider(names=lambda name: name):
    """Its legs fan out from one anchor on each side, and its knees are over its back."""
    joints = [("body", None, (0, 12, 0)), ("abdomen", "body", (0, 2, -20))]
    for side, x in (("l", 1), ("r", -1)):
        joints.append((f"anchor_{side}", "body", (3 * x, 0, 0)))
        for leg, yaw in enumerate(np.radians([55, 25, -5, -40])):
            out, parent = np.array([x * np.cos(yaw), 0, np.sin(yaw)]), f"anchor_{side}"
            for link, (along, rise) in enumerate([(8, 0), (45, 35), (50, -12), (25, -35)]):
                joints.append((f"leg{leg}_{link}_{side}", parent, along * out + [0, rise, 0]))
                parent = joints[-1][0]
    return renamed(take_of(joints), names)


@pytest.mark.parametrize("names", [lambda name: name, lambda _: ""])
def test_a_spider_has_eight_legs_that_end_on_the_floor(names):
    take = spider(names)
    legs, positions = character_of(take).legs, figures.world(take)[0][0]
    tips = positions[[leg.ankle for leg in legs]]
    assert len(legs) == 8
    assert tips[:, 1] == pytest.approx(0)
    assert (tips[::2, 0] > 0).all()
    assert (np.diff(tips[::2, 2]) > 0).all()


@pytest.mark.parametrize("apart_cm", [0.0, 90.0])
def test_a_second_armature_is_a_second_candidate(apart_cm):
    walk = performing(character(fingers=False), figures.walk(seconds=1.5)[0])
    nodes, rows = nodes_of(walk), walk.frames + 1
    for name, node in list(nodes.items()):
        resting = np.tile(node.positions[0] + [apart_cm, 0, 0], (rows, 1))
        nodes[f"meta_{name}"] = Node(node.parent and f"meta_{node.parent}", resting, Rotation.identity(rows))
    nodes["Scene"] = Node(None, np.zeros((rows, 3)), Rotation.identity(rows))
    nodes["Hips"].parent = nodes["meta_Hips"].parent = "Scene"
    take = take_from(nodes, walk)
    with pytest.raises(RigError, match="LeftFoot and RightFoot; meta_LeftFoot and meta_RightFoot"):
        foot_lock(take)
    assert foot_lock(take, left_foot="LeftFoot", right_foot="RightFoot").report.after.slide_cm_s < 0.5


def test_mikumikudance_names_give_the_elbow_and_not_a_twist_bone():
    take = with_joint_above(with_joint_above(character(), "LeftForeArm", "左腕捩", 0.6), "LeftHand", "左手捩", 0.5)
    japanese = {"LeftArm": "左腕", "LeftForeArm": "左ひじ", "LeftHand": "左手首", "Head": "頭"}
    humanoid = find_humanoid(renamed(take, lambda name: japanese.get(name, name)))
    roles = ("leftUpperArm", "leftLowerArm", "leftHand", "head")
    assert [humanoid.skeleton.names[humanoid.bones[role]] for role in roles] == list(japanese.values())


@pytest.mark.parametrize(("degrees", "up"), [((180, 0, 0), "-y"), ((0, 0, -90), "x"), ((-90, 0, 0), "-z")])
def test_any_axis_can_be_up(tmp_path, degrees, up):
    take, turn = figures.walk(seconds=1.5)[0], Rotation.from_euler("xyz", degrees, degrees=True)
    rotations, translations = take.rotations.copy(), take.translations.copy()
    rotations[:, 0], translations[:, 0] = turn.as_quat(), turn.apply(translations[:, 0])
    save(replace(take, rotations=rotations, translations=translations), tmp_path / "walk.bvh")
    assert load(tmp_path / "walk.bvh").space.up == up


def test_a_long_leg_in_inches_is_read_as_inches(tmp_path):
    save(character(thigh=20.0, shin=19.6), tmp_path / "avatar.bvh")
    assert load(tmp_path / "avatar.bvh").space.cm_per_unit == 2.54


@pytest.mark.parametrize(("name", "count"), [("spider", 8), ("bird", 2), ("horse", 4)])
def test_every_clip_of_a_creature_has_the_same_legs(shared, name, count):
    path = shared / f"takes/creatures/{name}.glb"
    (legs,) = {tuple(leg.joints for leg in character_of(load(path, take=clip)).legs) for clip in take_names(path)}
    assert len(legs) == count


@pytest.mark.parametrize(("name", "clip", "tips"), [("spider", "Walk", "_tip_[lr]"), ("horse", "Run", "leg_leaf")])
def test_foot_lock_holds_a_cycle_that_was_keyed_by_eye(shared, name, clip, tips):
    take = load(shared / f"takes/creatures/{name}.glb", take=clip)
    joints = [joint for joint, each in enumerate(take.skeleton.names) if "leg" in each and re.search(tips, each)]
    before, after = (figures.world(each)[0][:, joints] for each in (take, foot_lock(take).take))
    low = before[..., 1] < before[..., 1].min(axis=0) + 2

    def slide(paths):
        moves = np.diff(paths, axis=0)[low[1:] & low[:-1]][:, ::2]
        return np.linalg.norm(moves - np.median(moves, axis=0), axis=1).mean()

    assert slide(after) < 0.2 * slide(before)
