"""Foot Lock and Retarget on eight control rigs in the stand-in, measured on the skinned joints by the tests' own code.

python benchmarks/control_rigs.py [RIG ...]
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from timing import shared_takes

import takeforge_maya

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.standin.fixtures import new_scene  # isort: skip
from tests.host import scenes, shots


def opened(name: str) -> shots.Rig:
    new_scene()
    return shots.open_rig(name, SimpleNamespace(getfixturevalue=lambda _: shared_takes().parent))


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "walk.bvh")
        takeforge_maya.save(shots.waving_walk(), source)
        for name in names or shots.NAMES:
            rig = opened(name)
            size = rig.leg / 85
            shots.walk(rig, lift=0.06)
            before = shots.slide_and_height(rig)[0] / size
            scenes.run("takeForgeFootLock", rig.feet[0], groundSnap="take")
            after = shots.slide_and_height(rig)[0] / size
            miss = shots.miss_of_bare_joints(opened(name), "takeForgeRetarget", source=str(source))
            print(f"{name}: slide {before:.2f} to {after:.3f} cm/s, Retarget misses by {miss:.3f} cm", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
