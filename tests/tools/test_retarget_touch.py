"""Touches are judged on the bodies' true ellipsoids, posed with SciPy."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from takeforge_maya import check_take, generate_gait, load, retarget
from takeforge_maya.anatomy.humanoid import find_humanoid
from takeforge_maya.anatomy.shapes import fit
from takeforge_maya.errors import FileError, OptionError
from tests import bodies, characters, figures
from tests.contacts.test_body import on_all_fours

HOLD = slice(45, 55)


def gesture(left_arm, frames=100):
    """A stand in which the arms go from out to the sides to these rotation vectors, in degrees, and back."""
    take = figures.stand(frames)
    share = np.interp(np.arange(frames), [20, 40, 60, 80], [0, 1, 1, 0])
    share, rotations = share * share * (3 - 2 * share), take.rotations.copy()
    for side, mirror in (("Left", [1, 1, 1]), ("Right", [1, -1, -1])):
        for bone, turn in left_arm.items():
            turns = Rotation.from_rotvec(np.outer(share, np.multiply(turn, mirror)), degrees=True)
            rotations[:, take.skeleton.index(side + bone)] = turns.as_quat()
    return replace(take, rotations=rotations)


def clap():
    return gesture({"Arm": (0, -80, 0), "ForeArm": (0, -38, 0)})


def arms_down():
    return gesture({"Arm": (0, 0, -84), "ForeArm": (0, -15, 0)})


def broadened(take, cm, arm=1.0):
    def moved(translations):
        translations = translations.copy()
        for side, x in figures.SIDES.items():
            translations[..., take.skeleton.index(f"{side}Arm"), 0] += x * cm
            translations[..., [take.skeleton.index(side + bone) for bone in ("ForeArm", "Hand")], :] *= arm
        return translations

    rest = replace(take.skeleton.rest, translations=moved(take.skeleton.rest.translations))
    return replace(take, skeleton=replace(take.skeleton, rest=rest), translations=moved(take.translations))


def skin_of(take, joint, blobs):
    """(frames, points, 3)."""
    (positions, rotations), at = figures.world(take), take.skeleton.index(joint)
    return positions[:, at, None] + bodies.ellipsoid(*blobs[joint])[0] @ rotations[at].as_matrix().swapaxes(1, 2)


def depth(take, joint, other, blobs):
    """(frames,): about how far one blob is inside another."""
    (positions, rotations), at = figures.world(take), take.skeleton.index(other)
    centre, halves = blobs[other]
    local = (skin_of(take, joint, blobs) - positions[:, at, None]) @ rotations[at].as_matrix() - centre
    return (np.linalg.norm(local, axis=-1) * (1 / np.linalg.norm(local / halves, axis=-1) - 1)).max(axis=1)


def between_hands(take, frames=HOLD):
    left, right = (skin_of(take, f"{side}Hand", bodies.usual_blobs())[frames] for side in figures.SIDES)
    return left[..., 0].min(axis=1) - right[..., 0].max(axis=1)


def test_hands_meet_on_broader_shoulders_and_nothing_changes_away_from_that():
    source, target = clap(), broadened(figures.stand(2), 12)
    kept, plain = retarget(source, target), retarget(source, target, keep="feet")
    assert between_hands(plain.take).min() > 20
    assert between_hands(kept.take) == pytest.approx(between_hands(source), abs=2.5)
    new, old = (figures.world(each.take)[0] for each in (kept, plain))
    assert np.abs(new - old)[:10].max() < 0.2
    assert np.abs(np.diff(new - old, 2, axis=0)).max() < 12 / 3, "each hand makes up its 12 cm over several frames"
    assert kept.take.translations[:, 1:] == pytest.approx(plain.take.translations[:, 1:])
    (touch,) = kept.report.facts["touches"]
    assert (touch["part"], touch["on"], touch["start"] < 42, touch["stop"] > 58) == (
        "left hand",
        "right hand",
        True,
        True,
    )
    assert "touches" not in plain.report.facts


def test_arms_go_round_a_belly_and_check_finds_them_inside_it_otherwise(tmp_path):
    blobs, target = bodies.usual_blobs(belly=32), bodies.dressed(tmp_path / "fat.glb", belly=32)
    source = broadened(arms_down(), 1)
    kept, plain = (retarget(source, target, keep=keep).take for keep in ("all", "feet"))
    assert depth(plain, "LeftForeArm", "Spine", blobs).max() > 9
    assert depth(kept, "LeftForeArm", "Spine", blobs).max() < 2
    assert [note.code for note in check_take(plain).report.findings] == ["inside-body"] * 2
    assert not check_take(kept).report.findings
    feet = [kept.skeleton.index(f"{side}Foot") for side in figures.SIDES]
    assert np.ptp(figures.world(kept)[0][:, feet][..., ::2], axis=0).max() < 0.01


def test_a_big_head_stays_out_of_the_floor(tmp_path):
    lying = figures.stand(20)
    rotations, translations = lying.rotations.copy(), lying.translations.copy()
    rotations[:, 0], translations[:, 0] = Rotation.from_euler("x", -90, degrees=True).as_quat(), (0, 11, 0)
    source = bodies.dressed(tmp_path / "lying.glb", replace(lying, rotations=rotations, translations=translations))
    blobs, target = bodies.usual_blobs(head=28), bodies.dressed(tmp_path / "toon.glb", head=28)
    kept, plain = (retarget(source, target, keep=keep).take for keep in ("all", "feet"))
    assert skin_of(plain, "Head", blobs)[..., 1].min() < -10
    assert skin_of(kept, "Head", blobs)[..., 1].min() > -1.5
    assert abs(skin_of(kept, "Hips", blobs)[..., 1].min()) < 3


def test_a_touch_that_a_body_cannot_make_is_reported():
    result = retarget(clap(), broadened(figures.stand(2), 25, arm=0.25))
    (note,) = (note for note in result.report.warnings if note.code == "touch-missed")
    left, right = (
        figures.world(result.take)[0][note.frame, result.take.skeleton.index(f"{side}Hand")] for side in figures.SIDES
    )
    assert note.value == pytest.approx(np.linalg.norm(left - right) - 2 * 0.72 * 26 / 4, abs=4), (
        "less two estimated hands"
    )
    assert all(words in note.message for words in ("left hand", "right hand", f"frames {note.frame} to"))


def test_touches_can_be_saved_edited_and_given_back():
    source, target = clap(), broadened(figures.stand(2), 12)
    found = retarget(source, target)
    assert retarget(source, target, touches=found.documents["touches"]).take.rotations == pytest.approx(
        found.take.rotations
    )
    without = retarget(source, target, touches={"version": 1, "touches": {"left hand on right hand": []}})
    assert between_hands(without.take).min() > 12
    added = retarget(source, target, touches={"version": 1, "touches": {"left hand on right hand": [[40, 68]]}})
    assert between_hands(added.take, slice(66, 67)) < 10 < between_hands(found.take, slice(66, 67)) / 3
    for touches, words in (({"left hand on haed": []}, "left hand on head"), ({"head on floor": [[5, 500]]}, "<= 100")):
        with pytest.raises(FileError, match=words):
            retarget(source, target, touches={"version": 1, "touches": touches})
    with pytest.raises(OptionError, match="only with --keep all"):
        retarget(source, target, touches=found.documents["touches"], keep="feet")


def test_a_loop_still_loops(tmp_path):
    walk = figures.walk(61 / 30)[0]
    rotations = walk.rotations.copy()
    swing = 25 * np.sin(np.arange(61) * np.pi / 15)
    for side, x in figures.SIDES.items():
        turns = Rotation.from_euler("zx", np.c_[np.full(61, -80 * x), swing * x], degrees=True)
        rotations[:, walk.skeleton.index(f"{side}Arm")] = turns.as_quat()
    source, target = broadened(replace(walk, rotations=rotations), 1), bodies.dressed(tmp_path / "fat.glb", belly=30)
    kept, plain = (figures.world(retarget(source, target, keep=keep).take)[0] for keep in ("all", "feet"))
    assert np.abs(kept - plain).max() > 5
    assert kept[-1] - kept[-1, 0] == pytest.approx(kept[0] - kept[0, 0], abs=0.02)


def test_a_runners_arms_clear_his_body(tmp_path):
    blobs = bodies.usual_blobs(belly=28)
    run = generate_gait(bodies.dressed(tmp_path / "fat.glb", belly=28), gait="run").take
    deepest = max(
        depth(run, f"Left{bone}", part, blobs).max() for bone in ("Hand", "ForeArm") for part in ("Spine", "Hips")
    )
    assert -4 < deepest < 1


def test_a_hand_that_is_leant_on_lies_on_its_palm_and_not_on_its_thumb(tmp_path):
    figure = characters.with_offsets(characters.character(arm=22), LeftHandThumb2=(3, -3, 2), LeftHandThumb3=(3, -3, 2))
    blobs = bodies.usual_blobs() | {"LeftHandThumb3": ((0, 0, 0), (1.5, 1, 1.5))}
    target = load(bodies.dressed_scene(tmp_path / "thumbs.glb", blobs, figure).save(tmp_path / "thumbs.glb"))
    made = retarget(on_all_fours(), target).take
    palm, thumb = (skin_of(made, joint, blobs)[..., 1] for joint in ("LeftHand", "LeftHandThumb3"))
    assert abs(palm.min()) < 1 and thumb.min() > -1
    assert np.ptp(palm) < 3.5, "the hand is 3 cm thick"


def carrying():
    source = gesture({"Arm": (0, -70, 0), "ForeArm": (0, -30, 0)}).pick(np.full(60, 50))
    rotations, pitch = source.rotations.copy(), 25 * np.sin(np.arange(60) / 7)
    for arm in (source.skeleton.index(f"{side}Arm") for side in figures.SIDES):
        raised = Rotation.from_euler("x", pitch[:, None], degrees=True) * Rotation.from_quat(rotations[:, arm].copy())
        rotations[:, arm] = raised.as_quat()
    return replace(source, rotations=rotations)


def left_hand_from(take, joint):
    (positions, turns), at = figures.world(take), take.skeleton.index(joint)
    return turns[at].inv().apply(positions[:, take.skeleton.index("LeftHand")] - positions[:, at])


def test_hands_that_carry_something_stay_one_rigid_pair_and_the_prop_goes_along():
    source = carrying()
    target = characters.with_joints(characters.character(fingers=False), ("weapon", "RightHand", (-8, 0, 5)))
    wanted = left_hand_from(source, "RightHand") - (-8, 0, 5)
    kept, plain = (retarget(source, broadened(target, 10), keep=keep).take for keep in ("all", "feet"))
    assert np.linalg.norm(left_hand_from(plain, "weapon") - wanted, axis=1).min() > 18
    assert np.linalg.norm(left_hand_from(kept, "weapon") - wanted, axis=1).max() < 3


def test_a_grip_is_listed_and_can_be_taken_away_or_shortened():
    source, target = carrying(), broadened(figures.stand(2), 10)
    found = retarget(source, target)
    (grip,) = found.report.facts["touches"]
    assert (grip["part"], grip["on"], grip["start"], grip["stop"]) == ("left hand", "grip", 0, 60)
    assert grip["miss_cm"] < 3 and not found.report.warnings
    assert retarget(source, target, touches=found.documents["touches"]).take.rotations == pytest.approx(
        found.take.rotations
    )

    def misses(windows):
        made = retarget(source, target, touches={"version": 1, "touches": {"left hand on grip": windows}}).take
        return np.linalg.norm(left_hand_from(made, "RightHand") - left_hand_from(source, "RightHand"), axis=1)

    assert misses([]).min() > 18
    shortened = misses([[0, 20]])
    assert shortened[:20].max() < 3 and shortened[50:].min() > 18


def test_a_grip_that_a_body_cannot_make_is_reported():
    source = carrying()
    result = retarget(source, broadened(figures.stand(2), 80))
    (note,) = (note for note in result.report.warnings if note.code == "touch-missed")
    wanted, made = (left_hand_from(take, "RightHand") for take in (source, result.take))
    assert note.value == pytest.approx(np.linalg.norm(made - wanted, axis=1).max(), rel=0.25), "wrists are not palms"
    assert all(words in note.message for words in ("left hand", f"{note.value:.1f} cm", "grip", "frames 0 to 59"))


def test_feet_that_brush_past_each_other_are_no_touch_but_feet_that_stand_together_are():
    def touches(take):
        rotations = take.rotations.copy()
        for side, x in figures.SIDES.items():
            leg = take.skeleton.index(f"{side}UpLeg")
            inwards = Rotation.from_euler("z", -3.5 * x, degrees=True)
            rotations[:, leg] = (inwards * Rotation.from_quat(rotations[:, leg].copy())).as_quat()
        report = retarget(replace(take, rotations=rotations), broadened(figures.stand(2), 5)).report
        return [each for each in report.facts["touches"] if each["on"] == "right foot"]

    assert touches(figures.stand(30)) and not touches(figures.walk(3.0)[0])


def test_a_limb_that_is_inside_the_body_for_one_frame_is_reported(tmp_path):
    rotations, take = arms_down().rotations.copy(), arms_down()
    rotations[:] = rotations[0]
    rotations[51, take.skeleton.index("LeftArm")] = Rotation.from_euler("z", -105, degrees=True).as_quat()
    result = retarget(broadened(replace(take, rotations=rotations), 1), bodies.dressed(tmp_path / "fat.glb", belly=25))
    assert depth(result.take, "LeftForeArm", "Spine", bodies.usual_blobs(belly=25))[51] > 5
    assert {note.frame for note in result.report.warnings if note.code == "not-clear"} == {51}


def test_a_body_is_fitted_once_for_all_its_clips(tmp_path, monkeypatch):
    source, target = bodies.dressed(tmp_path / "clap.glb", clap()), bodies.dressed(tmp_path / "fat.glb", belly=20)
    retarget(source, target)
    monkeypatch.setattr(fit, "segments_of", None)
    assert retarget(source.pick(np.arange(30, 70)), target).report.facts["touches"]


def test_a_body_that_rolls_quickly_stays_on_the_floor(tmp_path):
    take = gesture({"Arm": (0, 0, 90)}).pick(np.full(30, 50))
    rotations, translations = take.rotations.copy(), take.translations.copy()
    rotations[:, 0] = Rotation.from_euler("yx", np.c_[np.arange(30) * 40, np.full(30, -90)], degrees=True).as_quat()

    def lowest(take, blobs):
        return np.min([skin_of(take, joint, blobs)[..., 1].min(axis=1) for joint in blobs], axis=0)

    translations[:, 0, 1] -= lowest(replace(take, rotations=rotations), bodies.usual_blobs())
    source = bodies.dressed(tmp_path / "roll.glb", replace(take, rotations=rotations, translations=translations))
    made = retarget(source, bodies.dressed(tmp_path / "fat.glb", belly=26)).take
    assert lowest(made, bodies.usual_blobs(belly=26)).max() < 3


def test_feet_that_push_off_without_a_plant_are_on_the_floor(shared):
    roll, zombie = (shared / "takes" / "bodies" / f"{name}.glb" for name in ("mannequin_clips", "kenney_zombie"))
    made = retarget(load(roll, take="Roll"), load(zombie)).take
    shapes = find_humanoid(made).shapes
    assert shapes.lowest_cm(made.world())[:3].min(axis=1).max() < 2 * shapes.scale, "which counts as a touch"
