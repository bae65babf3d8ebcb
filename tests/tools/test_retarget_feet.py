from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from takeforge_maya import retarget
from takeforge_maya.model.ground import Floor
from takeforge_maya.model.skeleton import Pose
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.clearance import lift_feet
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.buffer import PoseBuffer
from tests import figures
from tests.characters import character, degrees_apart, performance, performing, place, rebound, turn, turning

SOURCE, PLANTS = performance()
SHORT = character(thigh=30, shin=38, foot=(6, 11))


def balls_down(take, plants=PLANTS, ground_cm_s=0.0):
    """The (frames, 3) path of a ball over the ground, for each plant, from when the foot is flat until it lifts."""
    ground = np.outer(np.arange(take.frames) / take.fps, [0, 0, ground_cm_s])
    for side in figures.SIDES:
        path, through = place(take, f"{side}ToeBase") - ground, plants[side.lower()]
        frames = np.flatnonzero((through > 0.2) & (through < 0.95))
        yield from (path[plant] for plant in np.split(frames, np.flatnonzero(np.diff(frames) > 1) + 1))


def drift(take, **options):
    return max(np.linalg.norm(np.ptp(path, axis=0)) for path in balls_down(take, **options))


def tilt(take, side):
    """The most that a foot is tilted from its rest, in degrees, while the source's is flat."""
    through = PLANTS[side.lower()]
    ups = turn(take, f"{side}Foot").apply([0, 1, 0])[(through > 0.25) & (through < 0.6)]
    return np.degrees(np.arccos(ups[:, 1].min().clip(-1, 1)))


def lowest_tip(take):
    return (place(take, "LeftToeBase") + turn(take, "LeftToeBase").apply([0, 0, 6]))[:, 1].min()


def on_ground(height_at, seconds=4.0, **options):
    """A walk whose feet are raised by `height_at(side, distance along Z)`, under each plant; and its plants."""
    legs, plants = figures.walk(seconds, **options)
    feet, frames = {}, np.arange(legs.frames)
    for side in figures.SIDES:
        ankle, through = place(legs, f"{side}Foot"), plants[side.lower()]
        down = np.flatnonzero(through >= 0)
        runs = np.split(down, np.flatnonzero(np.diff(down) > 1) + 1)
        heights = np.concatenate([np.full(len(run), height_at(side, ankle[run, 2].mean())) for run in runs])
        feet[side] = (ankle + np.outer(np.interp(frames, down, heights), [0, 1, 0]), turn(legs, f"{side}Foot"))
    lowest = np.minimum(*(foot[:, 1] - place(legs, f"{side}Foot")[:, 1] for side, (foot, _) in feet.items()))
    hips = place(legs, "Hips") + np.outer(lowest, [0, 1, 0])
    return performing(character(), figures.posed(hips, feet, legs.fps)), plants


def plant_heights(take, plants):
    return np.array([path[0, 1] for path in balls_down(take, plants)])


def test_a_clean_walk_does_not_slide_on_shorter_legs_of_other_proportions():
    assert drift(retarget(SOURCE, SHORT, lock=False).take) > 1
    assert drift(retarget(SOURCE, SHORT).take) < 0.2


def test_a_floating_source_is_planted_on_the_targets_floor():
    made = retarget(figures.with_root_path(SOURCE, lambda path: path + np.array([0, 40, 0])), SHORT).take
    assert max(np.abs(path[:, 1]).max() for path in balls_down(made)) < 0.2


def test_a_target_in_heels_keeps_its_rest_pitch():
    made = retarget(SOURCE, character(foot=(14.6, 6.9))).take  # the source's own foot, pitched by 35 degrees
    assert max(tilt(made, side) for side in figures.SIDES) < 1.5
    assert max(np.abs(path[:, 1]).max() for path in balls_down(made)) < 0.2


def test_a_capture_whose_zero_pose_has_tilted_feet_lands_flat():
    crooked = rebound(character(), LeftFoot=(-15, 0, 8), RightFoot=(-15, 0, -8)).skeleton.rest
    hanging = Pose(crooked.rotations, crooked.translations * (np.arange(len(SOURCE.skeleton)) > 0)[:, None])
    made = retarget(replace(SOURCE, skeleton=replace(SOURCE.skeleton, rest=hanging)), SHORT).take
    assert max(tilt(made, side) for side in figures.SIDES) < 1.5


def test_stairs_keep_their_heights_to_scale():
    source, plants = performance(rise=24, speed=60, seconds=2.7)
    made = retarget(source, SHORT).take
    heights, source_heights = ([path[0, 1] for path in balls_down(take, plants)] for take in (made, source))
    assert np.ptp(source_heights) > 50
    assert np.diff(heights) == pytest.approx(np.diff(source_heights) * 74 / 93, abs=0.5)


def test_an_in_place_loop_stays_in_place_on_a_ground_that_moves_to_scale():
    cycle, plants = performance(seconds=31 / 30)
    result = retarget(figures.with_root_path(cycle, lambda path: path * [1, 1, 0]), SHORT, keep="feet")
    assert np.ptp(place(result.take, "Hips")[:, 2]) < 1e-6
    assert drift(result.take, plants=plants, ground_cm_s=-110 * 74 / 93) < 0.3
    assert figures.world(result.take)[0][-1] == pytest.approx(figures.world(result.take)[0][0], abs=0.01)


def test_toes_bend_rather_than_go_through_the_floor():
    assert lowest_tip(SOURCE) < -2.5  # its toes are stiff
    assert lowest_tip(retarget(SOURCE, SHORT).take) > -0.3


def test_a_contacts_file_of_the_source_says_what_is_held():
    result = retarget(SOURCE, SHORT, contacts={"version": 1, "legs": {"left": [[5, 15]], "right": []}})
    assert [(each.limb, each.start, each.stop) for each in result.report.after.motion.contacts] == [("left", 5, 15)]
    assert np.ptp(place(result.take, "LeftToeBase")[6:14], axis=0).max() < 0.1
    assert drift(result.take) > 1


@pytest.mark.parametrize("floating", [0, 40])
@pytest.mark.parametrize("step", [7, 12])
def test_a_low_step_keeps_its_height_to_scale(step, floating):
    source, plants = on_ground(lambda _, z: floating + step * (z > 220))
    wanted = (plant_heights(source, plants) - floating) * 74 / 93
    assert plant_heights(retarget(source, SHORT).take, plants) == pytest.approx(wanted, abs=0.3)


@pytest.mark.parametrize(
    "height_at",
    [lambda _, z: z / 45, lambda side, _: 7 * (side == "Left"), lambda _, z: 4 * np.sin(z)],
    ids=["tilted capture", "one foot high", "noise"],
)
def test_a_captures_errors_are_not_taken_for_steps(height_at):
    source, plants = on_ground(height_at)
    assert np.ptp(plant_heights(source, plants)) > 6
    assert np.abs(plant_heights(retarget(source, SHORT).take, plants)).max() < 0.3


@pytest.mark.parametrize("target", [SHORT, character(thigh=12, shin=11, foot=(4, 16))], ids=["short", "big feet"])
def test_a_foot_does_not_swing_through_the_floor(target):
    dipping = turning(SOURCE, LeftFoot=np.outer(np.isnan(PLANTS["left"]), [60, 0, 0]))
    source = replace(
        SOURCE, rotations=np.where(np.isnan(PLANTS["left"])[:, None, None], dipping.rotations, SOURCE.rotations)
    )
    assert place(retarget(source, target, lock=False).take, "LeftToeBase")[:, 1].min() < -2
    made = retarget(source, target).take
    assert min(place(made, "LeftToeBase")[:, 1].min(), lowest_tip(made)) > -0.7


def test_toes_that_are_curled_under_stay_out_of_the_floor():
    assert lowest_tip(retarget(turning(SOURCE, LeftToeBase=(100, 0, 0)), SHORT).take) > -0.3


def test_a_fall_from_a_ledge_is_not_caught_by_the_floor():
    fall = np.outer(np.maximum(np.arange(SOURCE.frames) - 60, 0) ** 2, [0, -0.5, 0])
    source = figures.with_root_path(SOURCE, lambda path: path + fall)
    assert (
        degrees_apart(
            retarget(source, SHORT).take.pick(slice(70, None)), source.pick(slice(70, None)), "LeftUpLeg", "LeftLeg"
        )
        < 10
    )


@pytest.mark.parametrize(("bend", "height"), [(20, 8 + 85 * np.cos(np.radians(20))), (50, 0.9 * 93)])
def test_a_rig_bound_with_bent_knees_travels_by_its_bound_height_unless_it_crouches(bend, height):
    bends = {"UpLeg": -bend, "Leg": 2 * bend, "Foot": -bend}
    target = rebound(character(), **{side + part: (x, 0, 0) for side in figures.SIDES for part, x in bends.items()})
    lowered = target.translations[0].copy()
    lowered[0, 1] -= 85 * (1 - np.cos(np.radians(bend)))
    rest = Pose(target.rotations[0], lowered)
    target = replace(target, translations=lowered[None], skeleton=replace(target.skeleton, rest=rest))
    result = retarget(SOURCE, target)
    assert result.report.facts["hip_scale"] == pytest.approx(height / 93, abs=1e-4)
    assert np.ptp(place(result.take, "Hips")[:, 2]) == pytest.approx(height / 93 * np.ptp(place(SOURCE, "Hips")[:, 2]))
    assert drift(result.take) < 0.2
    assert np.abs(plant_heights(retarget(SOURCE, target, lock=False).take, PLANTS)).max() < 1


def test_a_dip_of_one_frame_is_lifted_without_a_knee_pop():
    frame = int(Motion.of(SOURCE).tracks[0].sole_heights.argmax())
    sinking = np.outer(np.arange(SOURCE.frames) == frame, [0, Motion.of(SOURCE).tracks[0].sole_heights[frame] + 6, 0])
    motion = Motion.of(SOURCE.moved(0, -sinking))
    poses = PoseBuffer.of(motion)
    lift_feet(poses, Motion.of(SOURCE).contacts, Floor(), LockSettings())
    lifted = motion.edited(poses.to_take())
    knees = (each.take.rotations[:, SOURCE.skeleton.index("LeftLeg")].copy() for each in (motion, lifted))
    bends = np.degrees((Rotation.from_quat(next(knees)).inv() * Rotation.from_quat(next(knees))).magnitude())
    assert lifted.tracks[0].sole_heights[frame] > -0.5
    assert bends[frame] > 8
    assert np.abs(np.diff(bends)).max() == pytest.approx(120 / SOURCE.fps)
