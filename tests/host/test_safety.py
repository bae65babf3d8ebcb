"""Failures, cancelling, and how much is asked of Maya."""

from dataclasses import replace

import numpy as np
import pytest
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.errors import SceneError
from takeforge_maya.host.character import find_character
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.panel_scene import PanelScene
from takeforge_maya.host.progress import CancelledError, reporting_to
from takeforge_maya.host.run import run_tool
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.motion.result import Report, Result
from takeforge_maya.tools import find_tool
from tests.host.rigs import NS, rigged
from tests.host.scenes import build, key, positions, run, slider, snapshot
from tests.standin.fixtures import only_stand_in
from tests.standin.graph import scene

SNAP = {"groundSnap": "take", "groundOffset": 2.0}


def busy_scene(maya, kind):
    """Returns its top joint. The animator is mid-shot, with auto-key on and something else selected."""
    take = slider(0.5)
    rigged(take) if kind == "rig" else build(take, step=2)
    maya.select(maya.createNode("transform", name="camera_rig"))
    maya.currentTime(7)
    maya.autoKeyframe(state=True)
    return f"{NS}Hips" if kind == "rig" else "Hips"


@pytest.mark.parametrize(("kind", "output"), [("joints", "joints"), ("joints", "copy"), ("rig", "layer")])
def test_cancelling_at_any_stage_leaves_the_scene_as_it_was(maya, kind, output):
    top = busy_scene(maya, kind)
    before, stages = snapshot(), []
    with reporting_to(lambda stage, _: stages.append(stage)):
        run("takeForgeFootLock", top, output=output, **SNAP)
    assert {*stages} - {"Reading channels"} == {
        "Sampling",
        "Solving",
        "Keying",
        "Checking",
        *["Posing controls"] * (kind == "rig"),
    }
    assert [snapshot()[part] for part in ("time", "selection", "auto-key")] == [7, ["|camera_rig"], True]
    maya.undo()
    last_of_each = {stage: index for index, stage in enumerate(stages)}
    for stop in last_of_each.values():
        reports = iter(range(len(stages)))

        def cancel(*_, stop=stop, reports=reports):
            if next(reports) == stop:
                raise CancelledError

        with reporting_to(cancel), pytest.raises(RuntimeError, match="Cancelled"):
            run("takeForgeFootLock", top, output=output, **SNAP)
        assert snapshot() == before


@only_stand_in
@pytest.mark.parametrize(
    ("owner", "method", "output"),
    [
        (om.MPlug, "asDouble", "joints"),
        (oma.MFnAnimCurve, "remove", "joints"),
        (oma.MFnAnimCurve, "addKey", "joints"),
        (oma.MFnAnimCurve, "addKeys", "layer"),
        (type(scene), "connect", "layer"),  # half-way through a modifier
        (type(scene), "rename", "copy"),
    ],
)
def test_a_failure_inside_maya_leaves_the_scene_as_it_was(maya, monkeypatch, owner, method, output):
    top = busy_scene(maya, "joints")
    before, working, calls = snapshot(), getattr(owner, method), iter(range(10**6))

    def failing(*arguments):
        if next(calls) == 7:
            raise RuntimeError("(kFailure): Unexpected Internal Failure")
        return working(*arguments)

    monkeypatch.setattr(owner, method, failing)
    with pytest.raises(RuntimeError, match="kFailure"):
        run("takeForgeFootLock", top, output=output, **SNAP)
    assert (snapshot(), scene.context) == (before, None)


@only_stand_in
def test_escape_in_mayas_own_progress_window_cancels(maya, monkeypatch):
    top = busy_scene(maya, "joints")
    scene.interactive, before, add_key = True, snapshot(), oma.MFnAnimCurve.addKey

    def with_escape(*arguments):
        scene.progress_window["cancelled"] = True
        return add_key(*arguments)

    monkeypatch.setattr(oma.MFnAnimCurve, "addKey", with_escape)
    with pytest.raises(RuntimeError, match="Cancelled"):
        run("takeForgeFootLock", top)
    assert (snapshot(), scene.progress_window) == (before, None)


def with_fingers(take, count):
    skeleton, hand = take.skeleton, take.skeleton.index("LeftHand")

    def extended(values):
        return np.concatenate([values, np.repeat(values[..., [hand], :], count, axis=-2)], axis=-2)

    names, parents = skeleton.names + tuple(f"finger{n}" for n in range(count)), skeleton.parents + (hand,) * count
    rest = Pose(extended(skeleton.rest.rotations), extended(skeleton.rest.translations))
    rotations, translations = extended(take.rotations), extended(take.translations)
    return replace(take, skeleton=Skeleton(names, parents, rest), rotations=rotations, translations=translations)


def calls_of(command, take, **flags):
    scene.clear()
    scene.units["time"] = "ntsc"
    build(take)
    scene.calls.clear()
    report = run(command, "Hips", **flags)
    return scene.calls, report


@only_stand_in
@pytest.mark.parametrize("fingers", [0, 30])
def test_each_further_frame_costs_only_the_joints_that_are_needed(maya, fingers):
    short, long = (with_fingers(slider(seconds), fingers) for seconds in (2.2, 3.2))
    legs = 9  # the hips, and four joints a leg
    for command, needed in (("takeForgeCheck", len(long.skeleton)), ("takeForgeMeasureGround", legs)):
        assert calls_of(command, long)[0]["read"] - calls_of(command, short)[0]["read"] == 30 * needed
    more = calls_of("takeForgeFootLock", long)[0]["read"] - calls_of("takeForgeFootLock", short)[0]["read"]
    assert more <= 30 * legs * (11 + 1)  # two matrices and nine numbers, to solve and to key; one to check


@only_stand_in
def test_new_curves_are_keyed_in_bulk_and_plain_keys_need_no_stepping(maya):
    calls, report = calls_of("takeForgeFootLock", slider(), output="layer")
    assert (calls["addKey"], calls["setCurrentTime"]) == (0, 0)
    assert 0 < calls["addKeys"] <= 6 * len(report["scene"]["keyed"]) < report["scene"]["keys"] / 5


def test_a_change_outside_the_legs_is_solved_again_on_true_poses(maya):
    take = slider()
    joints = build(take)
    key("Head.translateX", range(1, 46), np.sin(np.arange(45)))
    head = take.skeleton.index("Head")

    def nod(given, _):
        translations = given.translations.copy()
        translations[:, head] *= 2
        return Result(replace(given, translations=translations), Report("foot_lock"))

    run_tool(replace(find_tool("footlock"), run=nod), find_character(["Hips"]), {}, Edit())
    offsets = np.diff(positions([joints[head - 1], joints[head]], range(1, 46)), axis=1)
    assert offsets[:, 0, 0] == pytest.approx(2 * np.sin(np.arange(45)))


def test_the_panel_gets_a_refusal_in_its_own_words_however_maya_wraps_it(maya):
    build(slider(1.0))
    maya.setAttr("LeftLeg.rotateX", lock=True)
    maya.select("Hips")
    with pytest.raises(SceneError, match=r"^Nothing was keyed, because LeftLeg\.rotateX is locked.*copy\.$"):
        PanelScene().run(find_tool("footlock"), {}, lambda *_: True)
