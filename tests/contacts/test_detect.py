from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from takeforge_maya import load
from takeforge_maya.contacts.decoding import decode_contacts
from takeforge_maya.model.contact import Phase
from takeforge_maya.motion.motion import Motion, measure_take
from tests import figures


def agreement(take, plants):
    motion = Motion.of(take)
    return min(np.mean((motion.contacts.phases_by_frame(leg) > 0) == (plant >= 0)) for leg, plant in plants.items())


def with_top_turned(take, rotation, offset):
    rotations = take.rotations.copy()
    rotations[:, 0] = rotation.as_quat()
    return figures.with_root_path(replace(take, rotations=rotations), lambda hips: hips + np.array(offset))


@pytest.mark.parametrize("fps", [15, 30, 120])
@pytest.mark.parametrize("travel", [0.7, 1.0, 1.4])
def test_plants_are_found_under_heavy_slide_at_any_rate(fps, travel):
    assert agreement(*figures.sliding_walk(travel, seconds=4.3, fps=fps)) > 0.9


@pytest.mark.parametrize("axis", [0, 2])
def test_plants_are_found_in_a_take_that_wobbles_throughout(axis):
    take, plants = figures.walk(seconds=4.3)
    circle = np.arange(take.frames) / 30 * 2 * np.pi * 4
    wobble = 2.2 * np.roll(np.c_[np.sin(circle), np.zeros(take.frames), np.cos(circle)], axis, axis=1) * [1, 0.3, 1]
    assert agreement(figures.with_root_path(take, lambda hips: hips + wobble), plants) > 0.85


@pytest.mark.parametrize("speed", [550, 700])
def test_a_sprinters_low_swing_is_not_taken_for_a_plant(speed):
    assert agreement(*figures.sliding_walk(1.1, seconds=3.3, fps=60, speed=speed, period=0.5, duty=0.18)) > 0.8


def test_a_pose_held_for_two_frames_stands():
    assert len(Motion.of(figures.stand(2)).contacts) == 2


def test_a_plant_goes_from_heel_to_flat_to_ball():
    contact = Motion.of(figures.walk(seconds=3.3, fps=120)[0]).contacts.of_limb("left")[1]
    pivots = [pivot for _, pivot in contact.phases if pivot in (Phase.HEEL, Phase.FLAT, Phase.BALL)]
    assert (pivots[0], pivots[-2:]) == (Phase.HEEL, [Phase.FLAT, Phase.BALL])


def test_a_noisy_idle_is_one_unbroken_plant():
    noise = np.random.default_rng(0).normal(0, 0.15, (300, 3))
    motion = Motion.of(figures.with_root_path(figures.stand(300, fps=120), lambda hips: hips + noise))
    assert [motion.contacts.windows(contact) for contact in motion.contacts] == [[(0, 300)]] * 2


@pytest.mark.parametrize("fps", [24, 30, 60])
def test_jitter_breaks_no_plant(fps):
    def jittering(take):
        return figures.with_root_path(take, lambda hips: hips + np.random.default_rng(0).normal(0, 0.8, hips.shape))

    motion = Motion.of(jittering(figures.stand(300, fps)))
    assert [motion.contacts.windows(contact) for contact in motion.contacts] == [[(0, 300)]] * 2
    take, plants = figures.sliding_walk(seconds=4.3, fps=fps)
    assert len(Motion.of(jittering(take)).contacts) == len(Motion.of(take).contacts)
    assert agreement(jittering(take), plants) > 0.85


def test_stairs_give_plants_at_each_height():
    take, plants = figures.walk(seconds=4.3, speed=55, rise=34)
    assert agreement(take, plants) > 0.9
    assert np.diff(Motion.of(take).heights_cm[: len(Motion.of(take).contacts.of_limb("left"))]) == pytest.approx(
        34, abs=0.5
    )


def test_a_plant_across_the_seam_of_a_climbing_loop_has_the_height_of_its_own_stair():
    motion = Motion.of(figures.walk(seconds=1, speed=55, rise=34, start=0.3)[0])
    assert len(motion.contacts.of_limb("left")) == 1
    assert motion.heights_cm[0] == pytest.approx(34 * 1.31, abs=0.1)


def test_feet_that_hang_at_the_top_of_a_floaty_jump_are_no_plant():
    lift = 40 * np.sin(np.pi * np.clip((np.arange(150) - 45) / 60, 0, 1))
    motion = Motion.of(figures.with_root_path(figures.stand(150), lambda hips: hips + np.outer(lift, [0, 1, 0])))
    assert not motion.contacts.phases_by_frame("left")[lift > 10].any()


def test_stairs_climbed_in_place_have_a_ground_that_sinks():
    take, plants = figures.walk(seconds=3.3, speed=55, rise=34)
    take = figures.with_root_path(take, lambda hips: hips - np.outer(np.arange(take.frames) / 30, [0, 34, 55]))
    assert Motion.of(take).floor.velocity[0] == pytest.approx([0, -34, -55], abs=1)
    assert agreement(take, plants) > 0.85


def test_an_in_place_walk_that_speeds_up_has_a_ground_that_does_too():
    walk, plants = figures.walk(seconds=6, fps=480)
    frames = np.cumsum(np.linspace(5, 22, 200)).astype(int)
    take = replace(figures.with_root_path(walk.pick(frames), lambda hips: hips * [1, 1, 0]), fps=30.0)
    assert -Motion.of(take).floor.velocity[20:-20, 2] == pytest.approx(np.gradient(frames)[20:-20] * 110 / 16, abs=12)
    assert agreement(take, {leg: plant[frames] for leg, plant in plants.items()}) > 0.85


@pytest.mark.parametrize("seconds_to_lift", [0.3, 2.0])
def test_a_raised_foot_held_still_is_no_plant(seconds_to_lift):
    stand = figures.stand(240)
    lift = np.interp(np.arange(240) / 30, [1, 1 + seconds_to_lift], [0, 25])
    feet = {
        side: (np.c_[np.full(240, 9 * x), 8 + lift * (x > 0), np.zeros(240)], Rotation.identity(240))
        for side, x in figures.SIDES.items()
    }
    down = Motion.of(figures.posed(stand.translations[:, 0], feet)).contacts.phases_by_frame("left") > 0
    assert down[:28].all()
    assert not down[lift > 9].any()


@pytest.mark.parametrize("height", [8, 40])
def test_the_top_of_a_jump_is_no_plant(height):
    seconds = np.arange(240) / 120
    flight = np.maximum(height - 490.5 * (seconds - 1) ** 2, 0)
    motion = Motion.of(figures.with_root_path(figures.stand(240, 120), lambda hips: hips + np.outer(flight, [0, 1, 0])))
    assert not motion.contacts.phases_by_frame("left")[flight > 4].any()
    assert motion.contacts.phases_by_frame("left")[:60].all()


def test_lying_feet_are_no_plants():
    assert not Motion.of(
        with_top_turned(figures.stand(), Rotation.from_euler("x", -90, degrees=True), [0, -85, 0])
    ).contacts


def test_dangling_feet_are_no_plants_but_a_floating_stand_is():
    floating = figures.with_root_path(figures.stand(), lambda hips: hips + np.array([0, 60, 0]))
    rotations = floating.rotations.copy()
    for side in figures.SIDES:
        rotations[:, floating.skeleton.index(f"{side}Foot")] = Rotation.from_euler("x", 40, degrees=True).as_quat()
    assert len(Motion.of(floating).contacts) == 2
    assert not Motion.of(replace(floating, rotations=rotations)).contacts


def test_measures_give_the_slide_and_speed_that_were_put_in():
    measures = measure_take(figures.sliding_walk(1.1, seconds=4.3)[0])
    assert measures.slide_cm_s == pytest.approx(11, abs=1)
    assert (measures.depicted_speed_cm_s, measures.heading_degrees) == pytest.approx((121, 0), abs=0.5)


def test_a_ladder_has_plants_at_several_heights_and_none_while_hanging(shared):
    measures = measure_take(load(shared / "takes/bvh/cmu_01_03_ladder_hang.bvh"))
    assert measures.ground_spread_cm > 60
    assert not measures.motion.contacts.phases_by_frame("left")[3960:4040].any()


def shaking(take, degrees=0.5):
    noise = Rotation.from_rotvec(
        np.random.default_rng(0).normal(0, np.radians(degrees), (take.rotations[..., 0].size, 3))
    )
    return replace(
        take,
        rotations=(Rotation.from_quat(take.rotations.reshape(-1, 4).copy()) * noise)
        .as_quat()
        .reshape(take.rotations.shape),
    )


@pytest.mark.parametrize("fps", [30, 120])
def test_a_stand_whose_angles_all_shake_is_one_plant_a_foot(fps):
    motion = Motion.of(shaking(figures.stand(5 * fps, fps)))
    assert [motion.contacts.windows(contact) for contact in motion.contacts] == [[(0, 5 * fps)]] * 2


def test_a_foot_that_is_barely_still_is_less_sure():
    take, _ = figures.walk(seconds=4.3)
    sure, shaky = ([contact.confidence for contact in Motion.of(each).contacts] for each in (take, shaking(take, 1.0)))
    assert np.median(sure) > np.median(shaky) + 0.03 > 0.53


def test_pointed_feet_that_bob_in_the_air_are_no_plants():
    bob = np.outer(3 * np.sin(np.arange(90) / 90 * 2 * np.pi), [0, 1, 0])
    take = figures.with_root_path(figures.stand(90), lambda hips: hips + bob)
    rotations = take.rotations.copy()
    for side in figures.SIDES:
        rotations[:, take.skeleton.index(f"{side}Foot")] = Rotation.from_euler("x", 35, degrees=True).as_quat()
    assert not Motion.of(replace(take, rotations=rotations)).contacts


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=8), st.floats(0.01, 1))
def test_decoding_finds_the_best_of_all_paths(evidence, switch):
    def merit(down):
        return np.dot(down, evidence) - switch * np.count_nonzero(np.diff(np.array(down, int)))

    best = max(map(merit, product((False, True), repeat=len(evidence))))
    assert merit(decode_contacts(np.array(evidence), 1.0, switch).down) == pytest.approx(best, abs=1e-9)


def test_a_dance_on_the_spot_is_no_treadmill(shared):
    assert not Motion.of(load(shared / "takes/bvh/mixamo_vampire_running_man.bvh")).in_place


def test_a_running_slide_is_meant(shared):
    contacts = Motion.of(load(shared / "takes/bvh/mixamo_vampire_running_slide.bvh")).contacts
    assert [contact.intended_slide for contact in contacts] == [True, True, False]


def test_a_gallop_at_30_fps_has_a_plant_for_each_hoof_and_flight_has_none(shared):
    assert (
        len({contact.limb for contact in Motion.of(load(shared / "takes/creatures/horse.glb", take="Run")).contacts})
        == 4
    )
    assert not Motion.of(load(shared / "takes/creatures/bird.glb")).contacts
    assert not Motion.of(load(shared / "takes/bodies/mannequin_clips.glb", take="Jump_Loop")).contacts


def test_a_burst_of_noise_does_not_part_a_plant(shared):
    assert len(Motion.of(load(shared / "cases/shaky_stand.bvh")).contacts) == 2
