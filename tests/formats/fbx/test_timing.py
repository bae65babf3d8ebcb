"""The rate of files whose keys are not all on frames, and the span of what is written."""

from dataclasses import replace

import numpy as np
import pytest

import takeforge_maya as forge
from takeforge_maya.formats.fbx.reader import read_fbx
from takeforge_maya.formats.fbx.scene import FbxScene
from takeforge_maya.formats.fbx.stacks import stacks_of
from tests.formats.fbx.scenes import STEP, USER, Builder, R, S, limb, ticks


def baked(folder, rates, **settings):
    """A second of motion, with a joint keyed at each of these rates."""
    scene = Builder(**settings)
    layer = scene.take("take")
    for number, rate in enumerate(rates):
        seconds = np.arange(rate + 1) / rate
        scene.key(layer, scene.joint(f"joint{number}"), R, seconds, np.outer(seconds, [10, 20, 30]))
    return read_fbx(scene.save(folder))


@pytest.mark.parametrize(
    ("mode", "rates", "fps"),
    [
        (6, [30, 30, 300], 30),
        (6, [30, 15, 10, 300], 30),  # the others' keys were reduced
        (0, [30, 30, 300], 30),
        (11, [60, 60, 600], 60),
        (11, [120, 120, 24], 120),
        (6, [30, 300], 300),
    ],
)
def test_a_few_curves_with_keys_between_frames_do_not_set_the_rate(tmp_path, mode, rates, fps):
    take = baked(tmp_path, rates, TimeMode=mode)
    assert (take.fps, take.frames) == (fps, fps + 1)


def test_real_files_with_odd_keys_are_read_at_30_fps(shared):
    clap, walk = (
        forge.load(shared / f"takes/fbx/{name}.fbx")
        for name in ("mixamo_clap_subframe_keys", "ue4_mannequin_walk_inplace")
    )
    assert (clap.frames, clap.fps, clap.notes) == (36, 30, ())
    assert (walk.frames, walk.fps) == (31, 30)


@pytest.mark.parametrize("encoding", ["binary", "text"])
@pytest.mark.parametrize("frames", [1, 4])
def test_every_constant_curve_fits_a_new_span(tmp_path, encoding, frames):
    scene, (hip, knee, _) = limb()
    prop, old = scene.joint("prop", kind="Mesh"), [0, 1 / 3]
    scene.key(scene.base, hip, "Visibility", old, [1, 1], flags=STEP)
    scene.key(scene.base, knee, "Visibility", [0.2], [0])
    scene.key(scene.base, prop, S, old, [[2, 3, 4]] * 2)
    scene.key(scene.layer(Mute=1), knee, R, old, [[5, 5, 5]] * 2)
    take = replace(forge.load(scene.save(tmp_path, encoding)).pick(slice(frames)), start_s=2.0)
    assert forge.save(take, tmp_path / "out.fbx") == ()
    (stack,) = stacks_of(FbxScene.parse((tmp_path / "out.fbx").read_bytes())).values()
    first, last = ticks([2, 2 + (frames - 1) / 30])
    for curve in (curve for layer in stack.layers for each in layer.drivers.values() for curve in each.curves.values()):
        assert (curve.ticks[0], curve.ticks[-1]) == (first, last if curve.count > 1 else first)
    assert stack.sample((prop, S), ticks([2]), np.ones(3)).tolist() == [[2, 3, 4]]
    assert [stack.sample_number((joint, "Visibility"), ticks([2]))[0] for joint in (hip, knee)] == [1, 0]
    assert stack.layers[0].drivers[hip, "Visibility"].curves["d|Visibility"].keys().flags[0] == STEP


def test_a_curve_that_moves_by_its_tangents_alone_is_not_flattened(tmp_path):
    scene, _ = limb()
    lamp = scene.joint("lamp", kind="Light")
    scene.key(scene.base, lamp, "Intensity", [0, 1 / 3], [5, 5], flags=USER, data=(30, -30, 0, 0))
    notes = forge.save(forge.load(scene.save(tmp_path)).pick(slice(4)), tmp_path / "out.fbx")
    assert [note.code for note in notes] == ["not-retimed"]
