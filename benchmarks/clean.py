"""Clean's speed beside Foot Lock's, and its memory, on a 120 Hz capture of 31 joints that needs every stage."""

from __future__ import annotations

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
from timing import best_seconds, shared_takes

import takeforge_maya


def rough_take(minutes: float) -> takeforge_maya.Take:
    """A real capture played forwards and backwards, with jitter, travel that is too long, and a rising floor."""
    take = takeforge_maya.load(shared_takes() / "bvh/cmu_01_01_jumps_turn.bvh")
    swing = np.r_[1 : take.frames, take.frames - 2 : 1 : -1]
    take = take.pick(np.resize(swing, round(minutes * 60 * take.fps)))
    rotations = take.rotations + np.random.default_rng(0).normal(0, 0.005, take.rotations.shape)
    translations = take.translations.copy()
    translations[:, 0] = translations[:, 0] * [1.2, 1, 1.2] + np.outer(np.linspace(0, 40, take.frames), [0, 1, 0])
    return replace(
        take, rotations=rotations / np.linalg.norm(rotations, axis=-1, keepdims=True), translations=translations
    )


def main() -> None:
    for minutes in (0.5, 6, 60):
        take = rough_take(minutes)
        works = (partial(tool, take) for tool in (takeforge_maya.clean_take, takeforge_maya.foot_lock))
        clean_s, lock_s = best_seconds(*works, rounds=1 if minutes > 10 else 3)
        print(f"{minutes:g} min: Clean {60 * minutes / clean_s:.0f}x real time; Foot Lock {60 * minutes / lock_s:.0f}")
    take = rough_take(20)
    own = take.rotations.nbytes + take.translations.nbytes
    tracemalloc.start()
    applied = takeforge_maya.clean_take(take).report.facts["applied"]
    peak = own + tracemalloc.get_traced_memory()[1]
    print(f"Peak memory, the take included: {peak / own:.1f} times its own; stages: {applied}")


if __name__ == "__main__":
    main()
