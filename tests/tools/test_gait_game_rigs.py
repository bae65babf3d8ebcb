import json

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya import generate_gait
from takeforge_maya.cli.main import main
from tests import figures
from tests.characters import character, place, turn, with_joint_above, with_joints

PLAIN = character(fingers=False)
GAME_RIG = with_joints(
    with_joint_above(PLAIN, "Hips", "root", 0.0),
    ("ik_foot_root", "root", (0, 0, 0)),
    ("ik_foot_l", "ik_foot_root", (9, 8, 0)),
    ("ik_hand_gun", "root", (-71, 145, 0)),
)
RAMP = {"version": 1, "points": [[0, 0, 0], [400, 80, 0]]}


def test_a_floor_root_goes_along_the_ground_without_the_sway_and_changes_nothing_else():
    rig = figures.with_random_axes(GAME_RIG)
    made, still = (generate_gait(rig, speed=100, path=RAMP, root_motion=on).take for on in (True, False))
    assert place(made, "root") == pytest.approx(np.linspace(*RAMP["points"], made.frames), abs=0.01)
    assert turn(made, "root").as_rotvec(degrees=True) == pytest.approx(np.tile([0, 90, 0], (made.frames, 1)), abs=0.01)
    assert place(made, "ik_foot_root") == pytest.approx(place(made, "root"))
    assert not place(still, "root").any()
    assert place(made, "LeftToeBase") == pytest.approx(place(still, "LeftToeBase"))


@pytest.mark.parametrize("options", [{"cycle": True}, {"path": RAMP}, {"root_motion": False}])
def test_ik_helpers_follow_their_limbs(options):
    made = generate_gait(figures.with_random_axes(GAME_RIG), "run", **options).take
    for helper, limb in (("ik_foot_l", "LeftFoot"), ("ik_hand_gun", "RightHand")):
        assert place(made, helper) == pytest.approx(place(made, limb))
        assert (turn(made, helper) * turn(made, limb).inv()).magnitude().max() < 1e-6


def test_all_of_a_cycles_travel_is_on_the_floor_root():
    made = generate_gait(GAME_RIG, speed=120, cycle=True).take
    assert np.diff(place(made, "root")[:, 2]) * made.fps == pytest.approx(120)
    assert made.translations[-1, 1:] == pytest.approx(made.translations[0, 1:])


def test_the_summary_names_the_new_take(tmp_path, capsys):
    takeforge_maya.save(PLAIN, tmp_path / "hero.glb")
    words = ["gait", str(tmp_path / "hero.glb"), "--gait", "run", "--cycle"]
    assert main(words) == 0
    assert "-> run_Gait, " in capsys.readouterr().out
    assert main([*words, "--json"]) == 0
    [summary] = json.loads(capsys.readouterr().out)
    assert summary["output_take"] in takeforge_maya.take_names(summary["output"])
