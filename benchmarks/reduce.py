"""What --reduce 1 keeps of locked captures at 30 fps, and how its time grows with a take's length."""

from __future__ import annotations

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import best_seconds, shared_takes

import takeforge_maya
from takeforge_maya.formats.gltf.document import read_document
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion


def locked(path: Path) -> Take:
    return takeforge_maya.foot_lock(takeforge_maya.retime(takeforge_maya.load(path), fps=30).take).take


def keys_in(path: Path) -> int:
    document = read_document(path)
    samplers = document.root.children("animations")[0].children("samplers")
    return sum(document.accessors[sampler.integer("input")].integer("count") for sampler in samplers)


def figures(take: Take, folder: Path) -> tuple[float, float, float]:
    """The share of keys kept, the worst joint's error in cm, and the mean slide added to planted balls in cm/s."""
    takeforge_maya.save(take, folder / "all.glb", animation_only=True)
    takeforge_maya.save(take, folder / "few.glb", animation_only=True, reduce=1)
    every, few = (takeforge_maya.load(folder / name) for name in ("all.glb", "few.glb"))
    motion, added = Motion.of(every), []
    for leg, down in zip(motion.character.legs, motion.down, strict=True):
        steps = [np.diff(each.world([leg.joints[-1]])[0][:, 0, ::2], axis=0) for each in (few, every)]
        added += list(30 * np.subtract(*np.linalg.norm(steps, axis=-1))[down[1:] & down[:-1]])
    error = np.linalg.norm(few.world()[0] - every.world()[0], axis=-1).max()
    return keys_in(folder / "few.glb") / keys_in(folder / "all.glb"), float(error), float(np.mean(added))


def main() -> None:
    kinds = ("walk", "run", "dance", "hiphop")
    paths = [path for path in sorted(shared_takes().glob("[bf][vb][hx]/*")) if any(kind in path.stem for kind in kinds)]
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        for path in (path for path in paths if path.suffix != ".tsv"):
            rows.append(figures(locked(path), folder))
            print("{:45} {:4.0%} of keys, {:.2f} cm, {:+.2f} cm/s".format(path.name, *rows[-1]))
        print(f"{len(rows)} takes. Median {np.median(rows, axis=0).round(2)}, worst {np.max(rows, axis=0).round(2)}")
        dance = locked(shared_takes() / "bvh/cmu_05_06_dance.bvh")
        swing = np.r_[1 : dance.frames, dance.frames - 2 : 1 : -1]
        for minutes in (1, 10):
            write = partial(takeforge_maya.save, dance.pick(np.resize(swing, minutes * 1800)), folder / "long.fbx")
            plain_s, reduced_s = best_seconds(write, partial(write, reduce=1), rounds=1)
            print(f"{minutes} min of {len(dance.skeleton)} joints to FBX: {plain_s:.1f} s; reduced {reduced_s:.1f} s")


if __name__ == "__main__":
    main()
