"""Whether time and memory grow in line with the take: an hour of 120 Hz capture against six minutes."""

from __future__ import annotations

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
from timing import best_seconds, shared_takes

import takeforge_maya


def there_and_back(minutes: float, path: Path) -> None:
    """Write a real capture played forwards and backwards until it lasts this long."""
    take = takeforge_maya.load(shared_takes() / "bvh/cmu_01_01_jumps_turn.bvh")
    swing = np.r_[1 : take.frames, take.frames - 2 : 1 : -1]
    takeforge_maya.save(take.pick(np.resize(swing, round(minutes * 60 * take.fps))), path)


def lock_file(path: Path) -> int:
    """File to file. Returns the size of the take's own arrays."""
    take = takeforge_maya.load(path)
    takeforge_maya.save(takeforge_maya.foot_lock(take).take, path.with_stem("locked"))
    return take.rotations.nbytes + take.translations.nbytes


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder) / "short.bvh", Path(folder) / "long.bvh"
        there_and_back(6, short)
        there_and_back(60, long)
        short_s, long_s = best_seconds(lambda: lock_file(short), lambda: lock_file(long), rounds=3)
        print(f"Six minutes: {short_s:.2f} s; an hour: {long_s:.2f} s; {long_s / short_s:.1f} times as long")
        tracemalloc.start()
        own = lock_file(long)
        peak = tracemalloc.get_traced_memory()[1]
        print(f"Peak memory: {peak >> 20} MB, {peak / own:.1f} times the take's own {own >> 20} MB")


if __name__ == "__main__":
    main()
