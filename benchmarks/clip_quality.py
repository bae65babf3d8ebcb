"""How well Loop, Root Motion, Retime and Gait do on real files, judged by the scorer's and the tests' own code.

python benchmarks/clip_quality.py [loops] [travel] [strides] [gaits]
"""

from __future__ import annotations

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
from timing import shared_takes

import takeforge_maya as tf

sys.path.insert(0, str(shared_takes().parent / "score"))
sys.path.insert(0, str(Path(__file__).parents[1]))
import bvhfile
import measures

from tests import creatures
from tests.gait_judge import GRAVITY, judge, s_curve
from tests.tools.test_gait import read_back

WALKS = ("cmu_12_01_walk", "mixamo_beta_walk", "opensim_s01_walk_overground", "bandai_walk_normal")
SLIDING = ("cmu_02_01_walk", "cmu_02_03_run")
TREADMILLS_CM_S = {"opensim_s01_walk_treadmill": 113.2, "opensim_s02_run_treadmill": 399.5}


def capture(name: str) -> tf.Take:
    return tf.load(next(shared_takes().glob(f"*/{name}.[bfg]*")))


def as_the_scorer_reads(take: tf.Take) -> bvhfile.Bvh:
    with tempfile.TemporaryDirectory() as folder:
        tf.save(take, path := Path(folder, "take.bvh"))
        return bvhfile.read(path)


def legs_of(take: bvhfile.Bvh) -> measures.Legs:
    return measures.legs_of(take, [name for name in take.names if name.endswith(("LeftToeBase", "RightToeBase"))])


def loops() -> None:
    """Each loop is played three times."""
    for name in ("cmu_12_01_walk", "cmu_02_03_run", "mixamo_idle"):
        take = capture(name)
        result = tf.make_loop(take, closing_key=True)
        source, loop = as_the_scorer_reads(take), as_the_scorer_reads(result.take)
        legs, lap, period = legs_of(source), loop.values[-1] - loop.values[0], len(loop.values) - 1
        played = loop.with_values(np.vstack([loop.values[:-1] + count * lap for count in range(3)]))
        steps = np.linalg.norm(np.diff(measures.positions_cm(played, legs), axis=0), axis=-1).max(axis=1)
        at_seam = np.arange(len(steps)) % period == period - 1
        cut = slice(*result.report.facts["source_frames"])
        plants = measures.planted(source, legs)[cut]
        before = measures.slide_cm_s(source.with_values(source.values[cut]), legs, plants)
        after = measures.slide_cm_s(played, legs, np.tile(plants, (3, 1)))
        print(
            f"{name}: step {steps[at_seam].max():.2f} cm at the seam, {steps[~at_seam].max():.2f} elsewhere;"
            f" slide {before:.2f} -> {after:.2f} cm/s"
        )


def travel() -> None:
    def distance(take: tf.Take) -> float:
        """The median of all joints, from the frame after any T-pose to the last."""
        path = as_the_scorer_reads(take).world()[0]
        return float(np.median(np.linalg.norm((path[-1] - path[1])[:, [0, 2]], axis=1)))

    for name, speed in TREADMILLS_CM_S.items():
        print(f"{name}: depicted {tf.check_take(capture(name)).report.before.depicted_speed_cm_s / speed - 1:+.1%}")
    takes = {name: capture(name) for name in (*WALKS, *SLIDING)}
    takes |= {f"{name}, locked": tf.foot_lock(takes[name]).take for name in SLIDING}
    for name, take in takes.items():
        back = tf.root_motion(tf.root_motion(take, "in-place").take, "travel").take
        print(f"{name}: distance after in-place and travel {distance(back) / distance(take) - 1:+.1%}")


def strides() -> None:
    for name, scale in product(("cmu_12_01_walk", "cmu_02_03_run", "mixamo_beta_walk"), (0.45, 0.75, 1.25, 1.45)):
        take = capture(name)
        speed = scale * tf.check_take(take).report.before.depicted_speed_cm_s
        source, made = map(as_the_scorer_reads, (take, tf.retime(take, speed_cm_s=speed, method="stride").take))
        legs = legs_of(source)
        before, after = (measures.positions_cm(each, legs)[1:, 0] for each in (source, made))
        gone = [np.linalg.norm((path[-1] - path[0])[[0, 2]]) for path in (before, after)]
        print(
            f"{name} x{scale}: distance {gone[1] / gone[0] / scale - 1:+.1%},"
            f" slide {measures.slide_cm_s(made, legs, measures.planted(source, legs)):.2f} cm/s,"
            f" hips lowered by up to {(before - after)[:, 1].max():.1f} cm"
        )


def gaits() -> None:
    """The worst over each preset, on a line and on a curve, at 30 and 120 fps."""
    rigs = {
        "Y Bot.fbx": (capture("mixamo_ybot_skinned"), ("walk", "run")),
        "CMU.bvh": (capture("cmu_02_01_walk"), ("walk", "run")),
        "fox.glb": (capture("khronos_fox"), ("walk", "trot", "pace", "bound", "gallop")),
        "hexapod.bvh": (creatures.hexapod(), ("walk", "tripod", "wave")),
    }
    for name, (rig, presets) in rigs.items():
        rows = []
        for preset, path, fps in product(presets, (None, s_curve(2)), (30, 120)):
            result = tf.generate_gait(rig, preset, seconds=4, fps=fps, path=path)
            motion, facts = result.report.after.motion, result.report.facts
            with tempfile.TemporaryDirectory() as folder:
                judged = judge(read_back(result.take, Path(folder, name)), motion.character)
            speed = abs(judged.speed(facts["period_s"]) / facts["speed_cm_s"] - 1)
            timing = max(judged.timing_errors(facts["period_s"], facts["phases"], facts["duty"]))
            gravity = np.abs(judged.falls / GRAVITY - 1).max(initial=0)
            rows.append((judged.slide(motion), -judged.lowest, speed, timing, gravity))
        worst = "slide {:.3f} cm/s, {:.2f} cm under the floor, speed {:.2%}, timing {:.2f} frames, gravity {:.2%}"
        print(f"{name}: {worst.format(*np.max(rows, axis=0))}")


if __name__ == "__main__":
    for part in (loops, travel, strides, gaits):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
