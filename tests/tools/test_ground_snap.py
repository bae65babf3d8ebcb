from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from takeforge_maya import foot_lock, load, measure_ground_contact, save
from takeforge_maya.errors import TakeError
from tests import figures


def raised(height, **options):
    take, plants = figures.sliding_walk(1.05, seconds=3.3, **options)
    return figures.with_root_path(take, lambda hips: hips + np.array([0, height, 0])), plants


def while_flat(take, plants, side):
    """The ankle's heights and the foot's rotations."""
    flat = (plants[side.lower()] > figures.HEEL_UNTIL + 0.05) & (plants[side.lower()] < figures.FLAT_UNTIL)
    positions, rotations = figures.world(take)
    ankle = take.skeleton.index(f"{side}Foot")
    return positions[flat, ankle, 1] - figures.ANKLE_HEIGHT, rotations[ankle][flat]


@pytest.mark.parametrize("height", [3, -3])
@pytest.mark.parametrize("mode", ["take", "contact"])
@pytest.mark.parametrize("lock", [True, False])
def test_a_floating_or_sunken_walk_ends_on_the_floor_in_the_written_file(tmp_path, height, mode, lock):
    take, plants = raised(height)
    assert measure_ground_contact(take).offset_cm == pytest.approx(height, abs=0.05)
    save(foot_lock(take, lock, lock, ground_snap=mode).take, tmp_path / "snapped.bvh")
    for side in figures.SIDES:
        assert while_flat(load(tmp_path / "snapped.bvh"), plants, side)[0] == pytest.approx(0, abs=0.2)


def test_whole_take_is_one_shift_of_the_root():
    take, _ = raised(3)
    snapped = foot_lock(take, False, False, ground_snap="take").take
    assert np.array_equal(snapped.rotations, take.rotations)
    assert np.ptp(snapped.translations - take.translations, axis=0).max() < 1e-12


@pytest.mark.parametrize("mode", ["take", "contact"])
@pytest.mark.parametrize("method", ["pivot", "ankle"])
def test_the_offset_is_a_destination(mode, method):
    take, _ = raised(-3)
    for _ in range(2):
        take = foot_lock(take, ground_snap=mode, ground_offset_cm=-5, method=method).take
        assert measure_ground_contact(take).offset_cm == pytest.approx(-5, abs=0.3)


def test_an_offset_without_a_snap_is_pointed_out():
    assert [note.code for note in foot_lock(figures.stand(), ground_offset_cm=-5).report.warnings] == ["unused-option"]


def test_per_contact_mends_one_foot_that_floats_while_the_other_sinks():
    stand = figures.stand(crouch=6)
    feet = {side: (np.tile([9 * x, 8 + 2 * x, 0], (60, 1)), Rotation.identity(60)) for side, x in figures.SIDES.items()}
    take = figures.posed(stand.translations[:, 0], feet)
    assert measure_ground_contact(take) == pytest.approx((0, 4, 2), abs=1e-6)
    snapped = foot_lock(take, ground_snap="contact").take
    assert figures.world(snapped)[0] == pytest.approx(figures.world(stand)[0], abs=0.01)


@pytest.mark.parametrize("method", ["pivot", "ankle"])
def test_per_contact_lowers_the_pelvis_for_legs_that_cannot_reach_the_floor(method):
    take = figures.with_root_path(figures.stand(crouch=0.5), lambda hips: hips + np.array([0, 3, 0]))
    ankle = take.skeleton.index("LeftFoot")
    lowered = foot_lock(take, ground_snap="contact", method=method).take
    assert figures.world(lowered)[0][:, ankle, 1] == pytest.approx(figures.ANKLE_HEIGHT, abs=0.05)
    kept = foot_lock(take, ground_snap="contact", method=method, lower_pelvis=False).take
    assert np.array_equal(kept.translations, take.translations)


@pytest.mark.parametrize(("degrees", "rise"), [(15, 0), (-15, 0), (0, 34)])
def test_level_soles_follows_a_ramp_but_not_stairs(degrees, rise):
    take, plants = raised(0, speed=55, rise=rise)
    slope, rotations = Rotation.from_euler("x", degrees, degrees=True), take.rotations.copy()
    rotations[:, 0] = slope.as_quat()
    take = figures.with_root_path(replace(take, rotations=rotations), slope.apply)
    feet = while_flat(foot_lock(take, level_soles=True).take, plants, "Left")[1]
    assert np.degrees((feet * slope.inv()).magnitude()).max() < 1


def test_per_contact_refuses_stairs_and_points_to_whole_take():
    with pytest.raises(TakeError, match="Whole take"):
        foot_lock(raised(0, speed=55, rise=34)[0], ground_snap="contact")


@pytest.mark.parametrize("method", ["pivot", "ankle"])
def test_level_soles_lays_a_tilted_foot_flat_and_keeps_its_yaw(method):
    take, plants = raised(0, fps=60)
    rotations, ankle = take.rotations.copy(), take.skeleton.index("LeftFoot")
    tilt = Rotation.from_rotvec([0.12, 0, 0.1]) * Rotation.from_euler("y", 20, degrees=True)
    rotations[:, ankle] = (Rotation.from_quat(rotations[:, ankle]) * tilt).as_quat()
    feet = while_flat(
        foot_lock(replace(take, rotations=rotations), level_soles=True, method=method).take, plants, "Left"
    )[1]
    assert np.degrees(np.arccos(feet.apply([0, 1.0, 0])[:, 1].clip(max=1))).max() < 1
    assert feet.as_euler("YXZ", degrees=True)[:, 0] == pytest.approx(20, abs=1)
