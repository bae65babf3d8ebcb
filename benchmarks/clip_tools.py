"""The clip tools on walks of 1 and 10 minutes: time should grow no faster than the frames.

python benchmarks/clip_tools.py
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from timing import best_seconds, shared_takes

import takeforge_maya as tf
from takeforge_maya.maths import quaternions

MINUTES = (1, 10)
TOOLS: dict[str, Callable[[tf.Take], object]] = {
    "loop, gait cycle": partial(tf.make_loop, window="cycle"),
    "loop, idle": partial(tf.make_loop, window="idle"),
    "rootmotion, in-place": tf.root_motion,
    "rootmotion, travel": partial(tf.root_motion, mode="travel", speed_cm_s=150),
    "rootmotion, extract": partial(tf.root_motion, mode="extract"),
    "retime, factor": partial(tf.retime, factor=1.3),
    "retime, stride": partial(tf.retime, speed_cm_s=120, method="stride"),
    "smooth": tf.smooth,
    "markers": tf.sync_markers,
    "footlock, drift": partial(tf.foot_lock, ground_snap="drift"),
}


def long_walk(minutes: float) -> tf.Take:
    """One captured cycle over and over, with a little noise so that no two laps are alike."""
    cycle = tf.make_loop(tf.load(shared_takes() / "bvh" / "cmu_12_01_walk.bvh"), closing_key=True).take
    laps, rows = np.divmod(np.arange(round(minutes * 60 * cycle.fps)), cycle.frames - 1)
    take = cycle.pick(rows)
    noise = quaternions.from_rotvec(np.random.default_rng(0).normal(0, 3e-4, take.translations.shape))
    translations = take.translations + laps[:, None, None] * (cycle.translations[-1] - cycle.translations[0])
    return replace(take, rotations=quaternions.multiply(take.rotations, noise), translations=translations)


def main() -> None:
    short, long = map(long_walk, MINUTES)
    print(f"{len(long.skeleton)} joints; {short.frames:,} and {long.frames:,} frames")
    for title, tool in TOOLS.items():
        short_s, long_s = best_seconds(partial(tool, short), partial(tool, long), rounds=3)
        print(f"{title:22} {short_s:6.3f} s {long_s:6.3f} s  x{long_s / short_s:.1f}")


if __name__ == "__main__":
    main()
