import numpy as np
import pytest

import takeforge_maya
from takeforge_maya import generate_gait, rebuild_vertical
from takeforge_maya.motion.flights import find_flights
from takeforge_maya.motion.motion import Motion
from tests import creatures, figures
from tests.gait_judge import GRAVITY

FPS = 60
OFF, ON = 60, 102  # a jump's last frame on the ground, and its first back on it


def jump(height=25.0, tuck=0.0, skid=0.0):
    """A crouch, 0.7 s in the air, and another crouch. Gravity would take the hips 60 cm up in that time."""
    frames = np.arange(165)
    through = np.clip((frames - OFF) / (ON - OFF), 0, 1)
    arc = 4 * through * (1 - through)
    crouch = sum(12 * np.sin(np.pi * np.clip((frames - start) / 30, 0, 1)) ** 2 for start in (OFF - 30, ON))
    along = np.c_[0 * arc, 0 * arc, skid * through]
    hips = along + np.outer(96 + height * arc - crouch, [0, 1, 0])
    ankle = along + np.outer(figures.ANKLE_HEIGHT + (height + tuck) * arc * (skid == 0), [0, 1, 0])
    flat = figures.pitched(np.zeros(len(frames)))
    return figures.posed(hips, {side: (np.add(ankle, [9 * x, 0, 0]), flat) for side, x in figures.SIDES.items()}, FPS)


def heights(take):
    return figures.world(take)[0][:, 0, 1]


def flattened(take):
    return figures.with_root_path(take, lambda path: path * [1, 0, 1] + [0, path[:, 1].mean(), 0])


def feet(take):
    return figures.world(take)[0][
        :, [take.skeleton.index(side + part) for side in figures.SIDES for part in ("Foot", "ToeBase")]
    ]


def test_a_floaty_jump_falls_at_g_over_feet_that_stay_planted():
    take = jump()
    made = rebuild_vertical(take).take
    np.testing.assert_allclose(-np.diff(heights(made)[OFF + 1 : ON], 2) * FPS**2, GRAVITY, rtol=0.02)
    grounded = np.r_[:OFF, ON + 1 : take.frames]
    np.testing.assert_allclose(feet(made)[grounded], feet(take)[grounded], atol=0.01)
    assert feet(made)[..., 1].min() > -0.01 and feet(made)[(OFF + ON) // 2, :, 1].min() > 45
    assert np.abs(heights(made) - heights(take))[[0, -1]].max() < 0.5
    np.testing.assert_array_equal(made.translations[:, :, [0, 2]], take.translations[:, :, [0, 2]])


def test_legs_are_not_stretched_in_the_air():
    def legs(take):
        return heights(take) - feet(take)[:, 0, 1]

    take = jump()
    assert (legs(rebuild_vertical(take).take) - legs(take))[OFF : ON + 1].max() < 0.01


@pytest.mark.parametrize(("bob_cm", "flies"), [(0, True), (3, True), (-3, False)], ids=["flat", "arc", "dip"])
def test_a_short_gap_at_speed_is_a_flight_unless_the_root_is_in_a_dip(bob_cm, flies):
    run = generate_gait(creatures.standing(figures.biped()), "run", fps=FPS).take
    bob = heights(run) - heights(run).mean()
    take = figures.with_root_path(run, lambda path: path + np.outer(bob_cm * bob / bob.max() - bob, [0, 1, 0]))
    gap = np.abs(np.arange(take.frames) - (60 + bob[60:120].argmax())) < 3
    assert find_flights(Motion.of(take), gap, np.full(take.frames, 350.0), 1.5, detected=True).any() == flies


def test_a_jump_that_is_too_high_for_its_time_comes_down():
    made = rebuild_vertical(jump(height=110)).take
    assert heights(made).max() - 96 == pytest.approx(60, abs=8)
    assert feet(made)[..., 1].min() > -0.01


def test_the_blend_goes_from_the_take_to_the_model():
    take = jump()
    none, half, full = (rebuild_vertical(take, blend).take for blend in (0, 0.5, 1))
    assert none is take
    np.testing.assert_allclose(heights(half), (heights(take) + heights(full)) / 2, atol=1e-9)


def test_a_much_higher_flight_is_reported():
    assert [note.code for note in rebuild_vertical(jump(height=12)).report.warnings] == ["high-flight"]


@pytest.mark.parametrize(
    ("take", "options"),
    [(jump(height=0, tuck=30), {}), (jump(height=1, skid=120), {}), (jump(), {"max_flight_s": 0.5})],
    ids=["hang", "skid", "long"],
)
def test_what_is_no_flight_keeps_its_height(take, options):
    result = rebuild_vertical(take, **options)
    assert np.abs(heights(result.take) - heights(take)).max() < 1.5
    assert "not-a-flight" in [note.code for note in result.report.warnings]


def test_a_quick_shuffle_is_not_made_a_hop():
    frames = np.arange(120)
    along = np.outer(np.clip((frames - 50) / 12, 0, 1), [0, 0, 25])
    flat = figures.pitched(np.zeros(len(frames)))
    ankles = {side: (np.add(along, [9 * x, figures.ANKLE_HEIGHT, 0]), flat) for side, x in figures.SIDES.items()}
    take = figures.posed(np.add(along, [0, 92, 0]), ankles, FPS)
    result = rebuild_vertical(take)
    assert result.report.facts["flights"] == 0
    assert np.abs(heights(result.take) - 92).max() < 0.5


def test_the_feet_of_a_captured_run_stay_where_they_were(shared):
    result = rebuild_vertical(takeforge_maya.load(shared / "takes/bvh/cmu_02_03_run.bvh"))
    assert result.report.facts["flights"] > 2 and not result.report.facts["feet_relocked"]


def test_given_contacts_are_believed():
    take, windows = jump(height=0, tuck=30), [[0, OFF + 1], [ON, 165]]
    made = rebuild_vertical(take, contacts={"version": 1, "legs": {"left": windows, "right": windows}}).take
    assert heights(made).max() > 96 + 50


def test_a_stand_is_left_alone():
    take = figures.stand()
    np.testing.assert_allclose(figures.world(rebuild_vertical(take).take)[0], figures.world(take)[0], atol=1e-6)


@pytest.mark.parametrize("gait", ["walk", "run"])
def test_a_flattened_gait_gets_its_bob_back_and_its_feet_on_the_ground(gait):
    made = generate_gait(creatures.standing(figures.biped()), gait, seconds=5, fps=FPS)
    rebuilt = rebuild_vertical(flattened(made.take), contacts=made.documents["contacts"]).take
    assert np.abs(heights(rebuilt) - heights(made.take))[45:-45].max() < 0.2 * np.ptp(heights(made.take))
    assert np.abs(feet(rebuilt) - feet(made.take))[45:-45].max() < 1.5


def test_a_loop_stays_a_loop():
    cycle = generate_gait(creatures.standing(figures.biped()), "run", cycle=True, fps=FPS).take
    rebuilt = heights(rebuild_vertical(flattened(cycle)).take)
    assert np.ptp(rebuilt) > 2 and rebuilt[-1] == pytest.approx(rebuilt[0], abs=0.01)


@pytest.mark.parametrize("frames", [1, 2, 3, 5])
def test_the_shortest_takes_come_back(frames):
    assert rebuild_vertical(figures.stand(frames)).take.frames == frames


def test_the_flattened_force_plate_run_comes_nearer_to_its_captured_height(shared):
    take = takeforge_maya.load(shared / "takes/bvh/opensim_s02_run_overground.bvh")
    rebuilt, captured = heights(rebuild_vertical(flattened(take)).take), heights(take)
    assert np.std(rebuilt - captured) < 0.8 * np.std(captured)


@pytest.mark.parametrize("make", [jump, lambda: figures.walk(speed=140)[0]])
def test_a_second_run_changes_next_to_nothing(make):
    once = again = rebuild_vertical(make()).take
    for _ in range(9):
        again = rebuild_vertical(again).take
    assert abs(figures.world(again)[0] - figures.world(once)[0]).max() < 0.5


def test_a_miss_that_the_legs_have_no_room_to_mend_brings_no_second_change(shared):
    once = rebuild_vertical(takeforge_maya.load(shared / "takes/bvh/kimodo_run_leap.bvh")).take
    assert abs(figures.world(rebuild_vertical(once).take)[0] - figures.world(once)[0]).max() < 0.01
