import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import takeforge_maya
from takeforge_maya.errors import FileError, OptionError, TakeError
from takeforge_maya.formats.fbx.reader import fbx_take_names, read_fbx
from takeforge_maya.formats.fbx.records import Record
from tests.formats.fbx import scenes
from tests.formats.fbx.scenes import Builder, R, S, T, limb, seen_by_ufbx


def assert_as_ufbx(path, tolerance=1e-3):
    take = read_fbx(path)
    (seen,) = seen_by_ufbx((path, take))
    np.testing.assert_allclose(take.world()[0], seen["positions"], atol=tolerance)
    return take


def sliding(scene, name, seconds, span=None):
    """A take in which the scene's first joint, made if need be, goes along X at 1 cm/s."""
    scene.slider = getattr(scene, "slider", None) or scene.joint("slider")
    scene.key(scene.take(name, span), scene.slider, T, seconds, np.outer(seconds, [1, 0, 0]))
    return scene


def codes(take):
    return [note.code for note in take.notes]


@pytest.mark.parametrize(("encoding", "version"), [("binary", 7100), ("binary", 7700), ("text", 7100), ("text", 7500)])
def test_both_encodings_of_old_and_new_versions_are_read(tmp_path, encoding, version):
    take = assert_as_ufbx(limb(version=version)[0].save(tmp_path, encoding))
    assert (take.name, take.frames, take.fps, take.notes) == ("swing", 11, 30, ())
    assert (take.skeleton.names, take.skeleton.groups) == (("group", "hip", "knee", "foot"), {0})


def test_every_order_pivot_and_inherit_type_under_any_scale_gives_ufbx_positions(tmp_path):
    random, scene = np.random.default_rng(1), Builder()
    layer = scene.take("all")
    for chain, inherit_types in enumerate(
        [(1, 1, 1, 1), (0, 0, 0, 0), (2, 2, 2, 2), (1, 2, 1, 2), (1, 0, 1, 0), (0, 1, 2, 1)]
    ):
        parent = 0
        for depth, inherit_type in enumerate(inherit_types):
            vectors = ("T", "RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset")
            settings = {name: random.uniform(-9, 9, 3) for name in vectors}
            settings |= {name: random.uniform(-180, 180, 3) for name in ("PreRotation", "PostRotation")}
            parent = scene.joint(
                f"{chain}_{depth}", parent, RotationOrder=(chain + depth) % 6, InheritType=inherit_type, **settings
            )
            scene.key(layer, parent, R, [0, 0.2], random.uniform(-180, 180, (2, 3)))
            scene.key(layer, parent, S, [0, 0.2], random.uniform(0.5, 2, (2, 3)) * [1, 1, (-1) ** chain])
    assert_as_ufbx(scene.save(tmp_path))


def test_pre_and_post_rotation_are_xyz_and_the_latter_is_inverted(tmp_path):
    scene = Builder()
    turns = {"PreRotation": (90, -90, 90), "R": (10, 20, 30), "PostRotation": (5, 15, 25)}
    scene.joint("active", RotationOrder=4, **turns)
    scene.joint("inactive", RotationOrder=4, RotationActive=0, **turns)
    active, inactive = Rotation.from_quat(np.array(read_fbx(scene.save(tmp_path)).rotations[0]))
    pre, plain, post = (Rotation.from_euler("xyz", angles, degrees=True) for angles in turns.values())
    assert active.approx_equal(pre * Rotation.from_euler("zxy", (30, 10, 20), degrees=True) * post.inv())
    assert inactive.approx_equal(plain)


KEY_STYLES = {
    "step": {"flags": scenes.STEP},
    "step next": {"flags": scenes.STEP_NEXT},
    "linear": {},
    "auto": {"flags": scenes.AUTO},
    "auto with bias": {"flags": scenes.AUTO, "data": (40, -40, 0, 0)},
    "auto with a bias past 500": {"flags": scenes.AUTO, "data": (800, -800, 0, 0)},
    "auto with a bias past -500": {"flags": scenes.AUTO, "data": (-650, 650, 0, 0)},
    "time independent with a bias": {"flags": scenes.AUTO | 0x2000, "data": (800, -800, 0, 0)},
    "clamped with a bias": {"flags": scenes.AUTO | 0x1000, "data": (800, -800, 0, 0)},
    "progressive with a bias": {"flags": scenes.AUTO | 0x4000, "data": (-800, 800, 0, 0)},
    "time independent": {"flags": scenes.AUTO | 0x2000},
    "clamped": {"flags": scenes.AUTO | 0x1000},
    "progressive": {"flags": scenes.AUTO | 0x6000},
    "tcb": {"flags": scenes.TCB, "data": (0.3, -0.4, 0.5, 0)},
    "user": {"flags": scenes.USER, "data": (30, -50, 0, 0)},
    "weighted": {"flags": scenes.USER | scenes.WEIGHTED, "data": (30, -50, 0, 0), "weights": (0.8, 0.1)},
    "mixed": {"flags": [scenes.USER, scenes.LINEAR, scenes.STEP, scenes.AUTO, scenes.LINEAR]},
    "slope": {"before": ("K", -1), "after": ("K", -1)},
    "repeat": {"before": ("R", -1), "after": ("R", 1)},
    "mirror": {"before": ("M", 1), "after": ("M", -1)},
    "offset": {"before": ("A", -1), "after": ("A", 2)},
}


@pytest.mark.parametrize("encoding", ["binary", "text"])
def test_sparse_uneven_keys_of_every_kind_give_ufbx_values(tmp_path, encoding):
    scene = Builder()
    layer = scene.take("keys")
    scene.key(layer, scene.joint("clock"), T, np.arange(121) / 30, np.zeros((121, 3)))
    for name, style in KEY_STYLES.items():
        values = np.column_stack([[0, 8, 8, -3, 5], [1, 2, 6, 7, 20], [4] * 5])
        scene.key(layer, scene.joint(name), T, [1.51, 1.62, 1.85, 1.91, 2.24], values, **style)
    assert_as_ufbx(scene.save(tmp_path, encoding))


def test_layers_of_every_mode_give_ufbx_positions(tmp_path):
    random, scene = np.random.default_rng(2), Builder()
    layers = [scene.take("layers")]
    for mode, by_channel in [(1, 0), (0, 0), (0, 1), (2, 0), (2, 1)]:
        modes = {"BlendMode": mode, "RotationAccumulationMode": by_channel, "ScaleAccumulationMode": by_channel}
        layers.append(scene.layer(Weight=60.0, **modes))
    scene.key(layers[2], layers[2], "Weight", [0, 0.3], [10, 90])
    for number, layer in enumerate(layers[1:]):
        joint = scene.joint(f"joint{number}")
        scene.joint(f"tip{number}", joint, T=(3, 4, 5))
        for each in (layers[0], layer):
            for name, low, high in ((T, -9, 9), (R, -70, 70), (S, 0.5, 2)):
                scene.key(each, joint, name, [0, 0.3], random.uniform(low, high, (2, 3)))
    assert_as_ufbx(scene.save(tmp_path))


@pytest.mark.parametrize(("first", "second", "x"), [({}, {}, 111), ({"Mute": 1}, {}, 101), ({"Solo": 1}, {}, 11)])
def test_muted_layers_and_those_beside_a_solo_are_silent(tmp_path, first, second, x):
    scene = Builder()
    joint = scene.joint("joint")
    for layer, value in ((scene.take("take"), 1), (scene.layer(**first), 10), (scene.layer(**second), 100)):
        scene.key(layer, joint, T, [0], [[value, 0, 0]])
    assert read_fbx(scene.save(tmp_path)).translations[0, 0, 0] == x


def test_constant_uniform_scale_is_folded_and_any_other_fixes_the_joints_under_it(tmp_path):
    scene = Builder()
    uniform = scene.joint("uniform", S=(2, 2, 2))
    scene.joint("folded", uniform, T=(1, 0, 0))
    scene.joint("below compensated", scene.joint("compensated", uniform, T=(1, 0, 0), InheritType=2), T=(1, 0, 0))
    scene.joint("squashed", scene.joint("uneven", S=(1, 2, 1)))
    take = read_fbx(scene.save(tmp_path))
    assert take.translations[0, 1:4, 0].tolist() == [2, 2, 1]
    take.require_editable(range(5))
    with pytest.raises(TakeError, match=r"squashed .* uneven above it has a non-uniform scale"):
        take.require_editable([5])


def test_scales_that_multiply_past_all_reason_are_refused(tmp_path):
    scene, parent = Builder(), 0
    for _ in range(40):
        parent = scene.joint("joint", parent, S=(1e12, 1e12, 1e12))
    with pytest.raises(FileError, match="scales multiply"):
        read_fbx(scene.save(tmp_path))


def test_the_rest_pose_is_the_skins_then_the_bind_poses_then_the_default(tmp_path):
    scene = Builder()
    hip = scene.joint("hip", T=(50, 50, 50), R=(0, 0, 90))
    unweighted = scene.joint("unweighted", hip, T=(0, -1, 0))
    scene.joint("unbound", unweighted, T=(0, 0, 7))
    scene.skin({hip: (0, 90, 0)}, {unweighted: (0, 50, 0)})
    scene.take("Take 001", span=(0, 2))
    take = read_fbx(scene.save(tmp_path))
    assert (take.frames, take.name, take.skeleton.rest_source) == (1, "Take 001", "bind pose")
    np.testing.assert_allclose(take.world()[0][0], [[0, 90, 0], [0, 50, 0], [0, 50, 7]], atol=1e-9)


def test_a_mesh_that_was_bound_in_another_pose_does_not_tear_the_rest_pose(tmp_path):
    scene = Builder()
    hip = scene.joint("hip")
    spine = scene.joint("spine", hip)
    head = scene.joint("head", spine)
    scene.skin({head: (300, 100, 0), scene.joint("hair", head): (300, 110, 0)})
    scene.skin({hip: (0, 90, 0), spine: (0, 120, 0), head: (0, 150, 0)})
    positions = read_fbx(scene.save(tmp_path)).world()[0][0]
    np.testing.assert_allclose(positions, [[0, 90, 0], [0, 120, 0], [0, 150, 0], [0, 160, 0]], atol=1e-9)


def test_a_rig_scaled_after_binding_rests_at_its_present_size(tmp_path):
    skeleton = read_fbx(limb()[0].save(tmp_path)).skeleton
    np.testing.assert_allclose(skeleton.world(skeleton.rest)[0][1:, 1], [92, 52, 12])


def test_the_default_take_is_the_active_one_unless_that_is_empty(tmp_path):
    scene, _ = limb(takes=("walk", "run"))
    scene.take("Take 001")
    for scene.active, expected in (("run", "run"), ("Take 001", "walk"), ("gone", "walk")):
        assert read_fbx(scene.save(tmp_path)).name == expected
    path = scene.save(tmp_path)
    assert fbx_take_names(path) == ("walk", "run")
    with pytest.raises(OptionError, match=r"no take 'Wlak', only walk, run, Take 001\. Did you mean 'walk'"):
        read_fbx(path, "Wlak")


def test_a_take_is_found_in_any_case(tmp_path):
    assert read_fbx(limb(takes=("walk", "Run"))[0].save(tmp_path), "run").name == "Run"


def test_a_baked_take_in_which_only_a_group_moves_is_not_the_default(tmp_path):
    scene = Builder()
    group = scene.joint("armature", kind="Null")
    hip = scene.joint("hip", group)
    for name, mover, still in (("camera", group, hip), ("walk", hip, group)):
        layer = scene.take(name)
        scene.key(layer, mover, T, [0, 1], [[0, 0, 0], [9, 0, 0]])
        scene.key(layer, still, T, [0, 1], np.ones((2, 3)))
    assert read_fbx(scene.save(tmp_path)).name == "walk"


@pytest.mark.parametrize(
    ("role", "active", "notes"),
    [("Constrained object (Child)", 1, ["constraint"]), ("Constrained Object", 0, []), ("Source", 1, [])],
)
def test_a_constraint_on_a_joint_is_reported(tmp_path, role, active, notes):
    scene, (hip, _, _) = limb()
    scene.connect(hip, scene.add("Constraint", "pin", "Parent-Child", Active=active), role)
    assert codes(read_fbx(scene.save(tmp_path))) == notes


def test_takes_of_one_name_can_both_be_read(tmp_path):
    path = sliding(sliding(Builder(), "take", [0, 1]), "take", [0, 2]).save(tmp_path)
    assert [read_fbx(path, name).frames for name in fbx_take_names(path)] == [31, 61]


@pytest.mark.parametrize("span", [(0, 1), (0, 3), (0, 10), None])
def test_takes_that_declare_one_span_get_their_lengths_from_their_keys(tmp_path, span):
    path = sliding(sliding(Builder(), "short", [0, 1], span), "long", [0, 3], span).save(tmp_path)
    assert [read_fbx(path, name).seconds for name in ("short", "long")] == [1, 3]


def test_a_take_trimmed_by_its_own_span_says_so(tmp_path):
    take = read_fbx(sliding(Builder(), "cut", [0, 3], span=(1, 2)).save(tmp_path))
    assert (take.start_s, take.seconds, take.translations[0, 0, 0], codes(take)) == (1, 1, 1, ["span"])


@pytest.mark.parametrize(
    ("settings", "keys_a_second", "fps", "notes"),
    [
        ({"TimeMode": 0}, 29, 30, ["frame-rate"]),
        ({"TimeMode": 6}, 29, 30, []),
        ({"TimeMode": 0}, 37, 37, ["frame-rate"]),
        ({"TimeMode": 14, "CustomFrameRate": 29.0}, 29, 29, []),
        ({"TimeMode": 11}, 120, 120, ["frame-rate"]),
        ({"TimeMode": 6}, 15, 30, []),
        ({"TimeMode": 13}, 24000 / 1001, 24000 / 1001, []),
        ({"TimeMode": 14, "CustomFrameRate": 37.5}, 37.5, 37.5, []),
        ({"time_code": 0, "version": 7700}, 30, 30, []),
        ({"time_code": 127, "version": 7700}, 30, 30, []),
    ],
)
def test_the_declared_rate_holds_unless_the_keys_were_baked_at_another(tmp_path, settings, keys_a_second, fps, notes):
    take = read_fbx(sliding(Builder(**settings), "take", np.arange(30) / keys_a_second).save(tmp_path))
    assert (take.fps, codes(take)) == (pytest.approx(fps), notes)
    assert take.seconds == pytest.approx(29 / keys_a_second)


def test_metres_and_z_up_become_centimetres_and_y_up(tmp_path):
    scene = Builder(UnitScaleFactor=100.0, UpAxis=2, FrontAxis=1, FrontAxisSign=-1)
    scene.joint("hips", T=(0.1, -0.2, 0.9))
    take = takeforge_maya.load(scene.save(tmp_path))
    np.testing.assert_allclose(take.world()[0][0, 0], [10, 90, 20])
    assert take.notes == ()


def test_left_handed_axes_are_reported(tmp_path):
    assert codes(read_fbx(limb(CoordAxisSign=-1)[0].save(tmp_path))) == ["left-handed"]


def test_a_humanik_character_names_the_humanoid_bones(tmp_path):
    scene = Builder()
    character = scene.add("Constraint", "hero", "Character")
    for slot in ("Hips", "Spine", "Spine1", "Spine2", "Spine3", "Spine4", "LeftUpLeg", "RightHandPinky2", "Props0"):
        scene.connect(scene.joint(f"j{len(scene.objects)}"), character, slot + "Link")
    expected = {"hips": 0, "spine": 1, "chest": 3, "upperChest": 5, "leftUpperLeg": 6, "rightLittleIntermediate": 7}
    assert read_fbx(scene.save(tmp_path)).skeleton.roles.humanoid == expected


def test_custom_attributes_and_blend_shapes_are_extra_curves(tmp_path):
    scene = Builder()
    hip = scene.joint("hip", grip=0.0)
    hand, layer = scene.joint("hand", hip, grip=0.0), scene.take("take")
    scene.key(layer, hip, T, [0, 1], np.zeros((2, 3)))
    shape = scene.add("Deformer", "smile", "BlendShapeChannel")
    for target, name, last in (
        (hand, "grip", 2),
        (hip, "grip", 1),
        (shape, "DeformPercent", 100),
        (hip, "Visibility", 1),
    ):
        scene.key(layer, target, name, [0, 1], [0, last])
    curves = read_fbx(scene.save(tmp_path)).curves
    assert {name: curve[15] for name, curve in curves.items()} == {"grip": 0.5, "hand.grip": 1, "smile": 50}


@pytest.mark.parametrize("encoding", ["binary", "text"])
def test_odd_names_are_kept_whole(tmp_path, encoding):
    names = ("a:b::Hips", 'say "hi"; {now}, ok', "Bip01 L Foot", "腰", "")
    scene = Builder()
    for name in names:
        scene.joint(name)
    assert read_fbx(scene.save(tmp_path, encoding)).skeleton.names == names


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"\xef\xbb\xbf" + data.rstrip(),
        lambda data: data.replace(b"\t", b"  ").replace(b",", b",\n"),
        lambda data: data.replace(b"\n\tModel", b" ; a remark\n\n\tModel") + b"\0\x1a",
    ],
)
def test_ascii_as_editors_save_it_gives_the_same_take(tmp_path, resave):
    scene, _ = limb()
    scene.add("Video", "picture", "Clip", [Record("Content", "AAAA", "BBBB")])
    (tmp_path / "resaved.fbx").write_bytes(resave(scene.encode("text")))
    np.testing.assert_allclose(
        read_fbx(tmp_path / "resaved.fbx").world()[0], read_fbx(scene.save(tmp_path)).world()[0], atol=1e-6
    )
