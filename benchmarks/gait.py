"""How many times faster than real time a quadruped gait is generated, at 30 fps, with its report and documents."""

from __future__ import annotations

from functools import partial

import numpy as np
from timing import best_seconds, shared_takes

import takeforge_maya

FPS = 30.0


def main() -> None:
    along = np.linspace(0.0, 15_000.0, 61)
    winding = {"version": 1, "points": np.column_stack([150 * np.sin(along / 300), along]).tolist()}
    for file in ("gltf/khronos_fox.glb", "bvh/dog_walkrun_007.bvh"):
        rig = takeforge_maya.load(shared_takes() / file)
        for seconds in (10.0, 60.0):
            trot = partial(takeforge_maya.generate_gait, rig, "trot", seconds=seconds, fps=FPS)
            line_s, curve_s = best_seconds(trot, partial(trot, path=winding))
            print(
                f"{file}, {len(rig.skeleton)} joints, a trot of {seconds:g} s: {seconds / line_s:,.0f} times real time "
                f"on a line, {seconds / curve_s:,.0f} on a winding path"
            )


if __name__ == "__main__":
    main()
