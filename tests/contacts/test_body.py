from dataclasses import replace

import numpy as np
import pytest

from takeforge_maya import check_take, foot_lock, load, sync_markers
from takeforge_maya.errors import TakeForgeError
from takeforge_maya.motion.motion import Motion
from takeforge_maya.report.summary import summarise
from takeforge_maya.report.text import as_text
from takeforge_maya.ui.plants import Plants
from tests import characters, figures

FRAMES = 60
ARMS_DOWN = {"LeftArm": (0, 0, -85), "RightArm": (0, 0, 85)}
ARMS_AHEAD = {"LeftArm": (0, -90, 0), "RightArm": (0, 90, 0)}
ARMS_UP = {"LeftArm": (0, 0, 85), "RightArm": (0, 0, -85)}


def both(joint, degrees):
    return {f"{side}{joint}": (degrees, 0, 0) for side in figures.SIDES}


def holding(on, at_cm, **degrees):
    """A pose that is kept for two seconds, with the joint `on` at this height."""
    take = replace(characters.turning(characters.character(), **degrees).pick(np.zeros(FRAMES, int)), fps=30.0)
    return take.moved(0, np.array([0, at_cm - characters.place(take, on)[0, 1], 0]))


def on_all_fours():
    wrists = {"LeftHand": (0, 0, 85), "RightHand": (0, 0, -85)}
    legs = both("UpLeg", -80) | both("Leg", 90) | both("Foot", 65)
    return holding("LeftLeg", 5, Hips=(80, 0, 0), **legs, **ARMS_AHEAD, **wrists)


def bearing(take):
    return {contact.limb for contact in Motion.of(take).body_contacts}


@pytest.mark.parametrize("arms", [{}, ARMS_DOWN, ARMS_AHEAD, ARMS_UP])
def test_a_hand_that_is_merely_still_is_no_contact(arms):
    assert bearing(holding("LeftFoot", 8, **arms)) == set()


def test_a_walk_has_none():
    assert bearing(characters.performance()[0]) == set()


def test_on_all_fours_hands_and_knees_bear_weight():
    assert bearing(on_all_fours()) == {"left_hand", "right_hand", "left_knee", "right_knee"}


def test_a_chair_bears_the_seat_but_not_the_hands_beside_it():
    assert bearing(holding("LeftFoot", 8, **both("UpLeg", -90), **both("Leg", 90), **ARMS_DOWN)) == {"seat"}


def test_a_squat_that_is_in_balance_needs_no_chair():
    legs = both("UpLeg", -135) | both("Leg", 125) | both("Foot", -35)
    assert bearing(holding("LeftFoot", 8, Hips=(45, 0, 0), **legs)) == set()


def test_a_body_that_lies_rests_on_seat_and_back():
    assert bearing(holding("Hips", 10, Hips=(-90, 0, 0), **ARMS_AHEAD)) == {"seat", "back"} | {
        "left_knee",
        "right_knee",
    }


def test_a_body_hangs_from_its_hands_only_if_they_are_overhead():
    assert bearing(holding("LeftFoot", 60, **both("Foot", 50), **ARMS_UP)) == {"left_hand", "right_hand"}
    assert bearing(holding("LeftFoot", 60, **both("Foot", 50), **ARMS_DOWN)) == set()


def test_a_feet_only_lock_never_looks_at_the_body():
    take = on_all_fours()
    result = foot_lock(take)
    assert "supports" not in summarise(take, result)
    assert "whole_character" not in vars(result.motion)


def test_they_are_in_the_report_the_contacts_file_and_the_timeline():
    take = on_all_fours()
    result = check_take(take)
    summary = summarise(take, result)
    assert [leg["name"] for leg in summary["legs"]] == ["left", "right"]
    assert summary["supports"][0]["contacts"] == [[0, FRAMES]]
    assert result.documents["contacts"]["supports"]["left_hand"] == [[0, FRAMES - 1]]  # a held pose is a loop
    assert "1 left hand, 1 right hand" in as_text(summary)
    assert Plants.from_summary(summary).document(["left_knee"])["supports"] == {"left_knee": [[0, FRAMES - 1]]}


def test_a_contacts_file_corrects_them_and_the_markers_follow():
    edited = {"version": 1, "legs": {}, "supports": {"left_hand": [[10, 20]], "right_hand": []}}
    result = sync_markers(on_all_fours(), contacts=edited)
    markers = result.documents["markers"]["support_markers"]
    assert [(marker["name"], marker["frame"]) for marker in markers] == [("left_hand_down", 10), ("left_hand_up", 20)]
    assert result.take.curves["contact_left_hand"].nonzero()[0].tolist() == list(range(10, 20))
    assert "contact_right_hand" not in result.take.curves


def test_a_support_that_the_character_lacks_is_refused():
    armless = characters.without(characters.character(), "Arm", "Hand")
    with pytest.raises(TakeForgeError, match="left_hand"):
        check_take(
            characters.performing(armless, figures.stand()),
            contacts={"version": 1, "legs": {}, "supports": {"left_hand": [[0, 5]]}},
        )


@pytest.mark.parametrize(
    ("name", "supports"),
    [
        ("mass_cartwheel", {"left_hand", "right_hand"}),
        ("cmu_01_03_ladder_hang", {"left_hand", "right_hand"}),
        ("mia_stand_to_sit", {"seat"}),
        ("mixamo_aj_kneel_signal", {"right_knee"}),
        ("lafan1_aiming1_cut", set()),
        ("xsens_perfume_dance", set()),
    ],
)
def test_real_takes(shared, name, supports):
    assert bearing(load(shared / f"takes/bvh/{name}.bvh")) == supports


def test_a_crawl_with_raised_feet_rests_on_the_knees_and_gets_no_snap():
    crawl = characters.turning(on_all_fours(), **both("Leg", 125))
    result = check_take(crawl)
    assert not result.motion.contacts
    assert {"left_knee", "right_knee"} <= bearing(crawl)
    assert not any(finding.fix for finding in result.report.findings)
