from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import takeforge_maya
from takeforge_maya import mirror
from takeforge_maya.model.skeleton import Pose
from tests import clips, figures

FLIP = np.array([-1.0, 1, 1])


def lopsided_walk():
    take = clips.with_restless_arm(clips.arc(70))
    turns = Rotation.from_rotvec(np.outer(np.sin(3 * clips.times(take)), [0.3, 0.5, -0.2]))
    for name in ("Head", "Spine", "RightHand", "RightForeArm"):
        take = clips.with_rotation(take, name, turns)
    return take


def partners(skeleton):
    swapped = (name.replace("Left", "@").replace("Right", "Left").replace("@", "Right") for name in skeleton.names)
    return [skeleton.index(name) for name in swapped]


def skin(take, bound):
    """(frames, joints, 3, 3): points that lie 10 cm along the world's axes from each joint in the bound pose."""
    positions, rotations = figures.world(take)
    rest = figures.world(
        replace(take, rotations=bound.rotations[None], translations=bound.translations[None], curves={})
    )[1]
    return np.stack(
        [
            positions[:, joint, None] + 10 * (turn * rest[joint][0].inv()).as_matrix().swapaxes(1, 2)
            for joint, turn in enumerate(rotations)
        ],
        axis=1,
    ), positions


def assert_is_mirror_image(made, take, other, bound=None, cm=1e-6):
    (points, positions), (theirs, their_positions) = (skin(each, bound or take.skeleton.rest) for each in (made, take))
    assert np.abs(positions - their_positions[:, other] * FLIP).max() < cm
    assert np.abs(points[:, :, 1:] - theirs[:, other, 1:] * FLIP).max() < cm


@settings(max_examples=8)
@given(st.integers(0, 1000), st.booleans())
def test_joints_and_skin_are_mirrored_under_any_axes_and_without_names(seed, is_named):
    take = figures.with_random_axes(lopsided_walk(), seed)
    other = partners(take.skeleton)
    if not is_named:
        take = replace(take, skeleton=replace(take.skeleton, names=tuple(f"j{n}" for n in range(len(other)))))
    result = mirror(take)
    assert_is_mirror_image(result.take, take, other)
    assert result.report.warnings == ()


def test_a_bind_pose_with_an_arm_down_and_a_twisted_spine_does_not_skew_the_result():
    take = lopsided_walk()
    rest, rotations = take.skeleton.rest, take.skeleton.rest.rotations.copy()
    for name, degrees in (
        ("LeftArm", [20, 10, -70]),
        ("Spine", [0, 15, 8]),
        ("RightLeg", [30, 0, 0]),
        ("LeftHand", [15, 20, 0]),
    ):
        rotations[take.skeleton.index(name)] = Rotation.from_euler("xyz", degrees, degrees=True).as_quat()
    posed = replace(take, skeleton=replace(take.skeleton, rest=Pose(rotations, rest.translations)))
    assert_is_mirror_image(mirror(posed).take, take, partners(take.skeleton), bound=rest)


def test_unequal_bones_keep_their_lengths_are_reported_and_mirror_back():
    take = figures.with_random_axes(lopsided_walk())
    longer = np.where(np.arange(len(take.skeleton)) == take.skeleton.index("LeftForeArm"), 1.2, 1.0)[:, None]
    rest = Pose(take.skeleton.rest.rotations, take.skeleton.rest.translations * longer)
    take = replace(take, skeleton=replace(take.skeleton, rest=rest), translations=take.translations * longer)
    once = mirror(take)
    np.testing.assert_allclose(once.take.translations[:, 1:], take.translations[:, 1:], atol=1e-9)
    assert [(note.code, round(note.value, 1)) for note in once.report.warnings] == [("asymmetric", 5.6)]
    np.testing.assert_allclose(figures.world(mirror(once.take).take)[0], figures.world(take)[0], atol=1e-6)


def test_a_walk_along_x_still_goes_that_way():
    take = figures.walk()[0]
    take = clips.with_rotation(
        figures.with_root_path(take, lambda path: path[:, ::-1] * [1, 1, -1]),
        "Hips",
        clips.about("y", np.full(take.frames, 90)),
    )
    assert mirror(take).report.facts["axis"] == "z"
    np.testing.assert_allclose(mirror(take).take.translations[:, 0], take.translations[:, 0] * [1, 1, -1], atol=1e-9)
    np.testing.assert_allclose(
        mirror(take, axis="x").take.translations[:, 0], take.translations[:, 0] * FLIP, atol=1e-9
    )


def test_contacts_markers_and_sided_curves_change_sides():
    marked = takeforge_maya.sync_markers(figures.walk()[0])
    ramp = np.linspace(0, 1, marked.take.frames)
    take = replace(marked.take, curves={**marked.take.curves, "blink_L": ramp, "blink_R": 0 * ramp, "jaw": ramp})
    result = mirror(take)
    for name, other in (("contact_left", "contact_right"), ("blink_R", "blink_L"), ("jaw", "jaw")):
        np.testing.assert_array_equal(result.take.curves[name], take.curves[other])

    def landings(document, leg):
        return [marker["frame"] for marker in document["markers"] if marker["name"] == f"{leg}_down"]

    frames = landings(result.documents["markers"], "left")
    assert frames == landings(marked.documents["markers"], "right") != []
    assert not result.take.curves["gait_phase"][frames].any()
    given = {"version": 1, "legs": {"left": [[3, 15]], "right": [{"start": 20, "stop": 30, "intended_slide": True}]}}
    assert mirror(take, contacts=given).documents["contacts"]["legs"] == {
        "left": given["legs"]["right"],
        "right": [[3, 15]],
    }


def test_a_root_bone_stays_on_the_floor_and_turns_the_other_way():
    take = takeforge_maya.root_motion(clips.arc(70), mode="extract").take
    assert_is_mirror_image(mirror(take).take, take, partners(take.skeleton))


def test_a_take_without_legs_or_sides():
    take = clips.with_rotation(clips.tail(), "b", clips.about("z", 30 * np.sin(np.arange(91) / 5)))
    assert_is_mirror_image(mirror(take).take, take, [0, 1, 2])


def test_twice_gives_every_real_take_back_through_its_file(shared, tmp_path):
    paths = [path for path in sorted((shared / "takes").glob("*/*")) if path.suffix != ".tsv"]
    for path in (
        path for path in paths if path.suffix != ".bvh" or path.name.startswith(("cmu_02", "zup", "video", "dog"))
    ):
        take = takeforge_maya.load(path)
        takeforge_maya.save(mirror(take).take, once := tmp_path / f"once{path.suffix}")
        twice = mirror(takeforge_maya.load(once, take=take.name if take.frames > 1 else None)).take
        assert np.abs(twice.world()[0] - take.world()[0]).max() < 0.01, path.name
