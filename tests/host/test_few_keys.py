"""Keys that can be edited, on controls and layers; and Trim and Mirror in a scene."""

import numpy as np
import pytest
from maya.api import OpenMayaAnim as oma

from tests import clips, figures
from tests.host import shots
from tests.host.rigs import NS, build_rig, rigged
from tests.host.scenes import build, codes, frames_of, handle, keys_on, positions, run, slider, snapshot
from tests.standin.fixtures import one_reading

POSES = [*range(1, 40, 4), 40]


def key_frames(channel):
    return [round(frame) for frame, _ in keys_on(channel)]


def curve_on(maya, channel):
    return oma.MFnAnimCurve(handle(maya.listConnections(channel, source=True, destination=False)[0]))


def baked_walk(maya):
    """A sliding walk on IK controls, with a key on every frame."""
    build_rig(slider(0.2))
    ankles, feet = (tuple(f"{NS}{side}{part}" for side in figures.SIDES) for part in ("Foot", "_foot_ctl"))
    rig = shots.Rig(f"{NS}Hips", f"{NS}LeftUpLeg", ankles, (), f"{NS}body_ctl", feet)
    maya.playbackOptions(minTime=shots.FRAMES[0], maxTime=shots.FRAMES[-1])
    shots.walk(rig)
    return rig


def posed_walk(maya, out_tangent=None):
    """The same with a key on every fourth frame."""
    rig = baked_walk(maya)
    for curve in (oma.MFnAnimCurve(handle(name)) for name in maya.ls(type="animCurve")):
        for index in reversed(range(curve.numKeys)):
            if index + 1 not in POSES:
                curve.remove(index)
            elif out_tangent:
                curve.setTangentsLocked(index, False)
                curve.setOutTangentType(index, out_tangent)
    return rig


def test_a_flat_plant_costs_two_keys_which_a_controls_channels_share(maya):
    rig = baked_walk(maya)
    before, foot = snapshot(), rig.feet[0]
    dense = run("takeForgeFootLock", foot, keyTolerance=0.0)
    solved = positions(rig.ankles, shots.FRAMES)
    maya.undo()
    report = run("takeForgeFootLock", foot)
    assert report["scene"]["keys"] < 0.65 * dense["scene"]["keys"]
    assert np.linalg.norm(positions(rig.ankles, shots.FRAMES) - solved, axis=-1).max() <= 0.1
    frames = key_frames(f"{foot}.translateZ")
    assert frames == key_frames(f"{foot}.translateY")
    landing, lift = (frame for frame in frames if 21 <= frame <= 33)
    assert lift - landing >= 10
    assert np.ptp(positions(rig.ankles[:1], np.arange(landing, lift, 0.25)), axis=0).max() < 1e-3
    curve = curve_on(maya, f"{foot}.translateZ")
    assert curve.tangentsLocked(frames.index(lift) + 1)
    after = snapshot()
    maya.undo()
    assert snapshot() == before
    maya.redo()
    assert snapshot() == after


@one_reading
@pytest.mark.parametrize(("output", "tolerance"), [("layer", None), ("layer", 1.0), ("joints", 1.0), ("copy", 1.0)])
def test_joints_keep_the_tolerance_in_the_world_and_their_feet_planted(maya, output, tolerance):
    take, plants = figures.sliding_walk(seconds=2, travel=1.1)
    joints = build(take, seed=2)
    dense = run("takeForgeFootLock", "Hips", output=output, keyTolerance=0.0)["scene"]["keys"]
    if output == "copy":
        joints = [joint.replace("|Hips", "|Hips_FootLocked") for joint in joints]
    solved = positions(joints, frames_of(take))
    maya.undo()
    report = run("takeForgeFootLock", "Hips", output=output, **({"keyTolerance": tolerance} if tolerance else {}))
    shown = positions(joints, frames_of(take))
    assert 0.001 < np.linalg.norm(shown - solved, axis=-1).max() <= (tolerance or 0.1)
    assert report["scene"]["keys"] < (0.6 if tolerance else 0.8) * dense
    slides = [clips.ball_slide(take.skeleton, each, plants, take.fps) for each in (shown, solved)]
    assert slides[0] - slides[1] < (1.5 if tolerance else 0.5)


@one_reading
def test_the_times_of_an_animators_poses_stay_keyed(maya):
    rig = posed_walk(maya)
    run("takeForgeFootLock", rig.feet[0])
    assert {17, 37} <= {*key_frames(f"{rig.feet[0]}.translateZ")}  # in the air; those within a plant may go


@one_reading
@pytest.mark.parametrize("output", ["joints", "layer"])
def test_only_the_frames_that_have_keys_are_keyed(maya, output):
    rig = posed_walk(maya)
    before, slide = snapshot(), shots.slide_and_height(rig)[0]
    run("takeForgeFootLock", rig.feet[0], keyTolerance=0.0)
    solved = positions(rig.ankles, shots.FRAMES)
    maya.undo()
    report = run("takeForgeFootLock", rig.feet[0], existingKeys=True, output=output)
    assert shots.slide_and_height(rig)[0] < slide / 2
    misses = np.linalg.norm(positions(rig.ankles, shots.FRAMES) - solved, axis=-1)
    assert misses[np.array(POSES) - 1].max() <= 0.1
    (note,) = (note for note in report["warnings"] if note["code"] == "between-keys")
    assert note["value"] == pytest.approx(misses.max(), abs=0.02)
    assert note["scene_frame"] == 1 + misses.max(axis=1).argmax()
    for name in maya.ls(type="animCurve"):
        curve = oma.MFnAnimCurve(handle(name))
        frames = [curve.input(index).asUnits(oma.MAnimControl.currentTime().uiUnit()) for index in range(curve.numKeys)]
        assert [round(frame) for frame in frames if 0.5 < frame < 40.5] == POSES
    maya.undo()
    assert snapshot() == before


@one_reading
def test_stepped_poses_stay_stepped(maya):
    rig = posed_walk(maya, oma.MFnAnimCurve.kTangentStep)
    old = positions(rig.ankles, shots.FRAMES)
    run("takeForgeMirror", rig.feet[0], existingKeys=True)
    assert positions(rig.ankles[::-1], shots.FRAMES) * [-1, 1, 1] == pytest.approx(old, abs=0.02)
    assert key_frames(f"{rig.feet[0]}.translateZ") == POSES


@one_reading
@pytest.mark.parametrize(
    ("command", "flags", "words"),
    [
        ("takeForgeRetime", {"factor": 2.0}, "another timing"),
        ("takeForgeFootLock", {"output": "copy"}, "A copy"),
        ("takeForgeFootLock", {"range": (3, 14), "groundSnap": "take", "groundOffset": 2.0}, "no keys in the range"),
    ],
)
def test_keys_that_cannot_be_kept_are_refused(maya, command, flags, words):
    build(
        figures.with_root_path(figures.stand(16, crouch=6), lambda path: path + np.arange(16)[:, None] * 1e-3), step=15
    )
    maya.playbackOptions(minTime=2, maxTime=15)
    before = snapshot()
    with pytest.raises(RuntimeError, match=f"{words}.*-existingKeys"):
        run(command, "Hips", existingKeys=True, **flags)
    assert snapshot() == before


@one_reading
@pytest.mark.parametrize("is_rigged", [False, True])
def test_mirror_swaps_the_sides_of_joints_and_of_a_rig(maya, is_rigged):
    take = slider(0.8, travel=1.0)
    rigged(take) if is_rigged else build(take, prefix=NS, seed=4)
    lefts, rights = ([f"{NS}{side}{part}" for part in ("Foot", "ToeBase", "Hand")] for side in ("Left", "Right"))
    old = positions(lefts + rights, frames_of(take))
    report = run("takeForgeMirror", f"{NS}Hips")
    assert positions(rights + lefts, frames_of(take)) * [-1, 1, 1] == pytest.approx(old, abs=0.1 if is_rigged else 1e-3)
    assert codes(report) == []


@one_reading
@pytest.mark.parametrize("is_rigged", [False, True])
def test_trim_brings_the_range_to_the_first_frame_and_cuts_the_rest(maya, is_rigged):
    take = slider(0.8, travel=1.0)
    rigged(take) if is_rigged else build(take, prefix=NS, seed=4)
    names = [f"{NS}{name}" for name in ("Hips", "LeftFoot", "RightFoot", "LeftHand")]
    old = positions(names, range(6, 21))
    report = run("takeForgeTrim", names[0], range=(6, 20), origin=True)
    expected = old - old[0, 0] * [1, 0, 1]
    assert positions(names, [*range(1, 16), 24]) == pytest.approx(expected[[*range(15), 14]], abs=0.1)
    assert (report["scene"]["end"], codes(report)) == (15, ["new-range"])
