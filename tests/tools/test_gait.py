from dataclasses import replace

import numpy as np
import pytest

import takeforge_maya
from takeforge_maya import generate_gait
from tests import creatures, figures
from tests.gait_judge import GRAVITY, judge, s_curve

FIGURES = {2: creatures.standing(figures.biped()), 4: creatures.quadruped(), 6: creatures.hexapod()}
PRESETS = [(2, "walk"), (2, "run"), (6, "tripod"), (6, "wave"), (6, "walk")]
PRESETS += [(4, gait) for gait in ("walk", "trot", "pace", "bound", "gallop")]
FLYING = ("run", "bound", "gallop")


def read_back(take, path):
    """The take with the poses that its file gives, which may list the joints in another order."""
    takeforge_maya.save(take, path)
    name = take.name if take.name in takeforge_maya.take_names(path) else None
    read = takeforge_maya.load(path, take=name, unit=take.space.cm_per_unit, up=take.space.up)
    order = [read.skeleton.names.index(name) for name in take.skeleton.names]
    return replace(take, fps=read.fps, rotations=read.rotations[:, order], translations=read.translations[:, order])


def assert_sound(result, take=None):
    """No slide, no foot under the floor, no knee bent backwards or spun round, and gravity in flight."""
    footing = result.report.after.footing
    judged = judge(take or result.take, footing.rig)
    assert judged.slide(footing) < 0.1
    assert judged.lowest > -0.2
    assert judged.folds.min() > 0
    assert judged.hinge_steps.max() * judged.fps < 20
    np.testing.assert_allclose(judged.falls, GRAVITY, rtol=0.02)
    return judged


def assert_as_asked(result, judged):
    facts = result.report.facts
    assert judged.speed(facts["period_s"]) == pytest.approx(facts["speed_cm_s"], rel=0.02)
    assert max(judged.timing_errors(facts["period_s"], facts["phases"], facts["duty"])) < 1.02
    assert len(judged.falls) > 0 or facts["gait"] not in FLYING


@pytest.mark.parametrize("path", [None, s_curve(2)], ids=["line", "curve"])
@pytest.mark.parametrize(("legs", "gait"), PRESETS)
def test_each_preset_is_sound_and_as_asked_in_the_written_file(legs, gait, path, tmp_path):
    result = generate_gait(FIGURES[legs], gait, seconds=4, fps=60, path=path)
    assert_as_asked(result, assert_sound(result, read_back(result.take, tmp_path / "gait.bvh")))


@pytest.mark.parametrize("path", [None, s_curve(2)], ids=["line", "curve"])
@pytest.mark.parametrize(
    ("file", "gaits"),
    [
        ("fbx/mixamo_ybot_skinned.fbx", ["walk", "run"]),
        ("bvh/cmu_02_01_walk.bvh", ["walk", "run"]),
    ],
)
def test_real_rigs_are_sound_and_as_asked_in_the_written_file(shared, file, gaits, path, tmp_path):
    rig = takeforge_maya.load(shared / "takes" / file)
    output = (tmp_path / "gait").with_suffix(file[-4:])
    for gait in gaits:
        result = generate_gait(rig, gait, seconds=3, fps=60, path=path)
        assert_as_asked(result, assert_sound(result, read_back(result.take, output)))
