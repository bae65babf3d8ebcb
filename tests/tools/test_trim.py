from dataclasses import replace

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya import TakeForgeError, trim
from tests import clips, figures


def elsewhere(take, degrees, place=(300.0, 0, -120)):
    """The take turned about the vertical and moved."""
    turn = clips.about("y", np.full(take.frames, degrees))
    turned = clips.with_rotation(take, take.skeleton.names[0], turn * figures.world(take)[1][0])
    return figures.with_root_path(turned, lambda path: turn.apply(path.copy()) + place)


def test_a_range_keeps_its_frames_and_curves_exactly():
    take = figures.walk()[0]
    made = trim(replace(take, curves={"ramp": np.arange(120.0)}), frame_range="10:40").take
    np.testing.assert_array_equal(made.rotations, take.rotations[10:40])
    np.testing.assert_array_equal(made.translations, take.translations[10:40])
    assert made.curves["ramp"].tolist() == list(range(10, 40))


def test_a_leading_t_pose_goes():
    take = figures.walk()[0]
    result = trim(clips.after_a_t_pose(take))
    np.testing.assert_array_equal(result.take.rotations, take.rotations)
    assert result.report.facts["source_frames"] == [1, 121]
    assert [note.code for note in trim(take).report.warnings] == ["unchanged"]


def test_the_frame_before_a_recoil_is_no_t_pose():
    stand = figures.walk()[0].pick(np.zeros(30, dtype=int))
    kick = np.r_[0, np.linspace(-12, 0, 29)]
    shot = figures.with_root_path(stand, lambda path: path + np.outer(kick, [0, 0, 1]))
    assert trim(shot).take.frames == 30


@pytest.mark.parametrize("degrees", [0, 37, 180, -100])
def test_it_starts_at_the_origin_and_walks_along_z(degrees):
    take = figures.with_random_axes(figures.walk()[0])
    made = trim(elsewhere(take, degrees), frame_range=(30, 91), origin=True, face="forward").take
    wanted = figures.world(take)[0][30:91]
    np.testing.assert_allclose(figures.world(made)[0], wanted - wanted[0, 0] * [1, 0, 1], atol=0.5)


def test_a_strafe_faces_forward_and_goes_sideways():
    take = figures.with_root_path(figures.stand(), lambda path: path + np.outer(np.arange(60), [3.0, 0, 0]))
    hips = figures.world(trim(elsewhere(take, 70), origin=True, face="forward").take)[0][:, 0]
    np.testing.assert_allclose(hips[-1, ::2], [177, 0], atol=0.01)


def test_a_root_bone_starts_unturned_at_the_origin():
    take = takeforge_maya.root_motion(elsewhere(figures.walk()[0], 60), mode="extract").take
    made = trim(take, frame_range=(20, None), origin=True, face="forward").take
    positions, rotations = figures.world(made)
    assert np.abs(positions[0, 0, ::2]).max() < 1e-6
    assert rotations[0][0].magnitude() < 1e-6
    assert abs(positions[-1, 0, 0]) < 3 < 300 < positions[-1, 0, 2]


def test_a_root_bone_that_stands_still_goes_to_the_origin_too():
    take = takeforge_maya.root_motion(figures.walk()[0], mode="extract").take
    translations, rotations = take.translations.copy(), take.rotations.copy()
    translations[:, 0], rotations[:, 0] = [40, 0, -25], [0, 0, 0, 1]
    take = replace(take, translations=translations, rotations=rotations)
    old, new = figures.world(take)[0], figures.world(trim(take, origin=True).take)[0]
    np.testing.assert_allclose(new[:, 0], 0, atol=1e-9)
    np.testing.assert_allclose(new[:, 1:], old[:, 1:] - old[0, 1] * [1, 0, 1], atol=1e-9)


def test_a_range_past_the_end_is_refused():
    with pytest.raises(TakeForgeError, match="frames 0 to 119"):
        trim(figures.walk()[0], frame_range="200:300")
