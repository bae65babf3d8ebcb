from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from takeforge_maya import load, save
from takeforge_maya.formats.fbx.bind_pose import entries_of
from takeforge_maya.formats.fbx.records import Record
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.formats.fbx.stacks import stacks_of
from takeforge_maya.maths import quaternions
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.units import to_file_space
from tests import figures
from tests.formats.fbx.scenes import USER, Builder, R, S, T, limb, objects_of, seen_by_ufbx, ticks

both_encodings = pytest.mark.parametrize("encoding", ["binary", "text"])
Z_UP_METRES = {"UnitScaleFactor": 100.0, "UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}


def bent(take, joint, radians=1.0):
    rotations = take.rotations.copy()
    turns = quaternions.about(np.array([0.6, 0.0, 0.8]), np.linspace(0.2, radians, take.frames))
    rotations[:, joint] = quaternions.multiply(rotations[:, joint], turns)
    return replace(take, rotations=rotations)


def with_root_above(take, joint):
    """A root that rests unturned and walks along X, carrying the joint."""
    old = take.skeleton
    parents = [parent + (parent >= joint) for parent in old.parents]
    parents[joint : joint + 1] = [old.parents[joint], joint]

    def inserted(poses, value):
        return np.insert(poses, joint, value, axis=-2)

    skeleton = Skeleton(
        (*old.names[:joint], "root", *old.names[joint:]),
        parents,
        Pose(inserted(old.rest.rotations, quaternions.IDENTITY), inserted(old.rest.translations, 0)),
        source_nodes=(*range(joint), -1, *range(joint, len(old))),
    )
    translations = inserted(take.translations, 0)
    translations[:, joint, 0] = np.arange(take.frames)
    return replace(
        take, skeleton=skeleton, rotations=inserted(take.rotations, quaternions.IDENTITY), translations=translations
    )


def written(take, folder, notes=()):
    """Save a take, and check that ufbx and our reader both see it. Returns the path and what ufbx saw."""
    path = folder / "written.fbx"
    assert tuple(note.code for note in save(take, path)) == notes
    (seen,) = seen_by_ufbx((path, take))
    np.testing.assert_allclose(seen["positions"], (to_file_space(take) if take.source else take).world()[0], atol=1e-3)
    assert seen["warnings"] == []
    back = load(path, take=take.name)
    assert (back.frames, back.fps, back.start_s) == pytest.approx((take.frames, take.fps, take.start_s))
    joints = [back.skeleton.index(name) for name in take.skeleton.names]
    np.testing.assert_allclose(back.world(joints)[0], take.world()[0], atol=1e-3 * take.space.cm_per_unit)
    return path, seen


@both_encodings
def test_an_unchanged_take_gives_the_same_bytes(tmp_path, encoding):
    source = limb(**Z_UP_METRES)[0].save(tmp_path, encoding)
    save(load(source), tmp_path / "copy.fbx")
    assert (tmp_path / "copy.fbx").read_bytes() == source.read_bytes()


@both_encodings
def test_only_the_changed_curves_change(tmp_path, encoding):
    source = limb(takes=("walk", "run"), **Z_UP_METRES)[0].save(tmp_path, encoding)
    take = bent(load(source, take="run"), 2)
    lift = np.zeros_like(take.translations)
    lift[:, 1, 1] = 3
    path, seen = written(replace(take, translations=take.translations + lift), tmp_path)
    before, after = objects_of(source), objects_of(path)
    assert before.keys() == after.keys()
    assert [after[id][0] for id in before if before[id] != after[id]] == ["AnimationCurve"] * 4
    assert (seen["vertices"], seen["skins"], list(seen["takes"])) == ([3], 1, ["walk", "run"])
    assert b"kept; as {it} is" in path.read_bytes()
    assert load(path).name == "walk"


@both_encodings
def test_a_joint_without_curves_gets_them_and_the_definitions_count_them(tmp_path, encoding):
    path, _ = written(bent(load(limb()[0].save(tmp_path, encoding)), 1), tmp_path)
    definitions = FbxScene.parse(path.read_bytes()).root.find("Definitions")
    counts = {each.text(): each.find("Count").integer() for each in definitions.all("ObjectType")}
    assert (counts, definitions.find("Count").integer()) == ({"AnimationCurveNode": 1, "AnimationCurve": 3}, 4)


def test_one_source_serves_many_results(tmp_path):
    take = load(limb()[0].save(tmp_path))
    save(replace(bent(take, 1), name="first"), tmp_path / "first.fbx")
    assert list(written(bent(take, 2), tmp_path)[1]["takes"]) == ["swing"]


def test_curves_stay_continuous_through_whole_turns(tmp_path):
    take = bent(load(limb(frames=61)[0].save(tmp_path)), 1, radians=4 * np.pi)
    path, _ = written(take, tmp_path)
    (halves,) = seen_by_ufbx((path, replace(take, start_s=0.5 / take.fps)))
    knees = take.world()[0][:, 2]
    assert np.abs(halves["positions"][:-1, 2] - (knees[1:] + knees[:-1]) / 2).max() < 2


@both_encodings
@pytest.mark.parametrize(("frames", "fps"), [(4, 30.0), (25, 120.0), (25, 47.5), (1, 30.0)])
def test_a_take_can_change_length_rate_and_start(tmp_path, encoding, frames, fps):
    take = load(limb()[0].save(tmp_path, encoding))
    take = replace(take.pick(np.arange(frames) % take.frames), fps=fps, start_s=2.0)
    _, seen = written(take, tmp_path)
    assert (*seen["takes"]["swing"], seen["fps"]) == pytest.approx((2, 2 + take.seconds, fps))


@both_encodings
def test_a_new_name_adds_an_active_take_and_a_known_one_replaces_it(tmp_path, encoding):
    source = limb(takes=("walk", "run"))[0].save(tmp_path, encoding)
    walk = load(source)
    path, seen = written(replace(bent(walk, 1), name='my "take"'), tmp_path)
    assert (list(seen["takes"]), load(path).name) == (["walk", "run", 'my "take"'], 'my "take"')
    assert np.array_equal(load(path, take="walk").rotations, walk.rotations)
    _, seen = written(replace(walk.pick(slice(5)), name="run"), tmp_path)
    assert list(seen["takes"]) == ["walk", "run"]


@both_encodings
def test_a_rig_with_no_take_gets_one(tmp_path, encoding):
    source = limb(takes=())[0].save(tmp_path, encoding)
    rig = load(source)
    path, seen = written(replace(bent(rig.pick(np.zeros(9, int)), 1), name="wave", fps=60.0), tmp_path)
    assert (list(seen["takes"]), seen["skins"]) == (["wave"], 1)
    np.testing.assert_allclose(load(path).skeleton.rest.translations, rig.skeleton.rest.translations, atol=1e-9)


def test_a_new_take_has_the_keyed_scale_of_the_one_that_was_read(tmp_path):
    scene, (hip, _, _) = limb()
    scene.key(scene.base, hip, S, [0], [[3, 3, 3]])
    _, seen = written(replace(load(scene.save(tmp_path)), name="new"), tmp_path)
    assert np.linalg.norm(seen["axes"][0, 1], axis=1) == pytest.approx([6, 6, 6])


@both_encodings
@pytest.mark.parametrize("joint", [0, 1, 3], ids=["above all", "under a scaled group", "above a compensating joint"])
def test_an_added_root_leaves_skin_bind_pose_and_other_takes_alone(tmp_path, encoding, joint):
    scene, (_, _, foot) = limb(takes=("walk", "run"), **Z_UP_METRES)
    scene.joint("toe", foot, T=(0, 0, 5))
    source = scene.save(tmp_path, encoding)
    run = load(source, take="run")
    path, _ = written(with_root_above(load(source), joint), tmp_path)
    before, after = seen_by_ufbx((source, run), (path, run))
    np.testing.assert_allclose(
        after["columns"][0][after["names"].index("root")][3], before["positions"][0, joint - 1] * bool(joint)
    )
    np.testing.assert_allclose(after["axes"], before["axes"], atol=1e-9)
    np.testing.assert_allclose(after["positions"], before["positions"], atol=1e-9)
    assert after["bound_at"] == before["bound_at"]
    scene = FbxScene.parse(path.read_bytes())
    pose = scene.all("Pose")[0].record
    assert "root" in [scene.elements[id].name for id in entries_of(pose)]
    assert pose.find("NbPoseNodes").integer() == 4


def test_an_added_leaf_rests_where_it_was_put(tmp_path):
    take = load(limb()[0].save(tmp_path))
    turn, offset, old = Rotation.from_rotvec([0.3, 0.2, 1]).as_quat(), np.array([1.0, 2, 3]), take.skeleton
    rest = Pose(np.vstack([old.rest.rotations, turn]), np.vstack([old.rest.translations, offset]))
    skeleton = Skeleton((*old.names, "socket"), (*old.parents, 3), rest, source_nodes=(0, 1, 2, 3, -1))
    poses = {
        "rotations": np.insert(take.rotations, 4, turn, 1),
        "translations": np.insert(take.translations, 4, offset, 1),
    }
    back = load(written(replace(take, skeleton=skeleton, **poses), tmp_path)[0]).skeleton.rest
    np.testing.assert_allclose([*back.rotations[4], *back.translations[4]], [*turn, *offset], atol=1e-9)


def test_a_rearranged_skeleton_gives_a_new_file_and_says_so(tmp_path):
    take = load(limb()[0].save(tmp_path))
    _, seen = written(replace(take, skeleton=replace(take.skeleton, parents=(-1, 0, 1, 1))), tmp_path, ("dropped",))
    assert seen["skins"] == 0


@both_encodings
def test_custom_curves_are_added_and_later_replaced(tmp_path, encoding):
    take = load(limb()[0].save(tmp_path, encoding))
    ramp = np.linspace(0, 1, take.frames)
    path, _ = written(replace(take, curves={"left contact": ramp, "InheritType": ramp}), tmp_path)
    marked, objects = load(path), len(objects_of(path))
    assert list(marked.curves) == ["left contact", "InheritType_"]
    path, _ = written(replace(marked, curves={"left contact": 1 - ramp}), tmp_path)
    np.testing.assert_allclose(list(load(path).curves.values()), [1 - ramp, ramp], atol=1e-6)
    assert len(objects_of(path)) == objects


def test_a_changed_channel_leaves_the_upper_layers_and_the_others_stay(tmp_path):
    scene, (hip, knee, _) = limb()
    layer = scene.layer(Weight=50.0)
    scene.key(layer, knee, R, [0, 1 / 3], [[0, 0, 0], [30, 20, 10]])
    kept = scene.key(layer, hip, T, [0, 1 / 3], [[0, 0, 0], [5, 0, 0]])
    source = scene.save(tmp_path)
    path, _ = written(bent(load(source), 2), tmp_path, ("layers-merged",))
    before, after = objects_of(source), objects_of(path)
    assert kept in after
    assert Counter(before[id][0] for id in before.keys() - after.keys()) == {
        "AnimationCurveNode": 1,
        "AnimationCurve": 3,
    }


def test_changing_a_shared_curve_or_curve_node_leaves_its_other_users_alone(tmp_path):
    scene = Builder()
    layer, joints = scene.take("take"), [scene.joint(name) for name in "abc"]
    curve = scene.curve([0, 1], [0, 90])
    scene.connect(scene.drive(layer, joints[0], R, {"X": curve, "Y": curve}), joints[1], R)
    scene.drive(layer, joints[2], R, {"Z": curve})
    take = load(scene.save(tmp_path))
    for joint in range(3):
        path, _ = written(bent(take, joint), tmp_path)
        assert quaternions.angle_between(load(path).rotations, bent(take, joint).rotations).max() < 1e-6


def test_what_cannot_follow_new_frames_is_reported(tmp_path):
    scene, _ = limb(takes=("other", "swing"))
    scene.key(scene.base, scene.joint("camera", kind="Camera"), T, [0, 1], [[0, 0, 0], [9, 0, 0]])
    written(replace(load(scene.save(tmp_path), take="swing"), fps=24.0), tmp_path, ("frame-rate", "not-retimed"))


@both_encodings
@pytest.mark.parametrize(("last", "notes"), [(1, ()), (2, ("not-retimed",))])
def test_a_take_with_keyed_scale_can_be_cut(tmp_path, encoding, last, notes):
    scene, (hip, _, _) = limb()
    scene.key(scene.base, hip, S, [0, 1 / 3], [[1] * 3, [last] * 3])
    written(load(scene.save(tmp_path, encoding)).pick(slice(2, 9)), tmp_path, notes)


def test_a_take_of_another_format_becomes_a_new_file_with_its_rest_pose(tmp_path):
    take = replace(figures.with_random_axes(figures.walk(seconds=0.5)[0]), name="walk")
    toe = take.skeleton.index("LeftToeBase")
    take = replace(take, skeleton=replace(take.skeleton, tips={toe: np.array([0.0, 0, 6])}))
    back = load(written(take, tmp_path)[0]).skeleton
    joints = [back.index(name) for name in take.skeleton.names]
    assert quaternions.angle_between(back.rest.rotations[joints], take.skeleton.rest.rotations).max() < 1e-9
    assert back.rest.translations[back.index("LeftToeBase_End")].tolist() == [0, 0, 6]


def curves_of(path, model, name):
    """A property's curves in the first take's base layer."""
    stack = next(iter(stacks_of(FbxScene.parse(path.read_bytes())).values()))
    return list(stack.layers[0].drivers[model, name].curves.values())


@both_encodings
def test_a_property_that_gains_curves_is_flagged_as_animated_and_keeps_its_locks(tmp_path, encoding):
    scene, (hip, _, foot) = limb()
    scene.objects[3].find("Properties70").add(Record("P", R, R, "", "AL6", 1.0, 2.0, 3.0))
    path, _ = written(bent(bent(load(scene.save(tmp_path, encoding)), 1), 3), tmp_path)
    models = FbxScene.parse(path.read_bytes()).elements
    assert [models[id].properties[R][3:] for id in (hip, foot)] == [("A+", 0, 0, 0), ("A+L6", 1, 2, 3)]


def test_new_keys_lie_on_whole_frames(tmp_path):
    scene, (_, knee, _) = limb()
    save(replace(load(scene.save(tmp_path)), start_s=1 / 30, fps=50.0), tmp_path / "out.fbx")
    assert np.array_equal(curves_of(tmp_path / "out.fbx", knee, R)[0].ticks, ticks(np.arange(2, 13) / 50))


def test_the_curves_of_one_property_get_the_same_key_times(tmp_path):
    scene, (hip, _, _) = limb()
    path, _ = written(load(scene.save(tmp_path)).pick(slice(9)), tmp_path)
    assert [[curve.count for curve in curves_of(path, hip, name)] for name in (T, R)] == [[9, 9, 9], [2, 2, 2]]


@both_encodings
def test_keys_outside_the_span_of_a_take_outlast_a_change(tmp_path, encoding):
    scene = Builder()
    joint = scene.joint("joint")
    scene.joint("tip", joint, T=(3, 4, 5))
    angles = np.outer([0, 9, 30, 20, 50, 10], [1, 2, -1])
    scene.key(scene.take("cut", span=(2, 3)), joint, R, range(6), angles, flags=USER, data=(30, -50, 0, 0))
    source = scene.save(tmp_path, encoding)
    take = load(source)
    path, _ = written(bent(take, 0), tmp_path)
    for start_s in (0.0, 4.0):
        before, after = seen_by_ufbx(*((each, replace(take, start_s=start_s)) for each in (source, path)))
        np.testing.assert_allclose(after["positions"], before["positions"], atol=1e-5)


def test_joints_under_a_scale_of_zero_keep_their_curves(tmp_path):
    scene, (hip, _, _) = limb()
    holster = scene.joint("holster", hip)
    scene.key(scene.base, holster, S, [0, 0.1], [[0, 0, 0], [1, 1, 1]])
    scene.joint("blade", holster, T=(1, 2, 3))
    source = scene.save(tmp_path)
    path, _ = written(bent(load(source), 2), tmp_path)
    assert objects_of(path).keys() == objects_of(source).keys()


@pytest.mark.parametrize(("scale", "inherit_type"), [((-2, 2, 2), 1), ((2, -2, -2), 2), ((-1, 2, 3), 0)])
def test_joints_that_still_move_rigidly_under_an_odd_scale_can_be_changed(tmp_path, scale, inherit_type):
    scene, parent = Builder(), 0
    layer = scene.take("take")
    for depth in range(4):
        settings = {
            "T": (1, 9, 2),
            "PreRotation": (20, -30, 40),
            "RotationPivot": (1, 2, 0),
            "S": (1, 1, 1) if depth else scale,
        }
        parent = scene.joint(f"j{depth}", parent, InheritType=inherit_type, **settings)
        scene.key(layer, parent, R, [0, 0.3], [[0, 0, 0], [30, 20, 10]])
    take = load(scene.save(tmp_path))
    take.require_editable(range(4))
    written(bent(bent(take, 1), 2), tmp_path)
