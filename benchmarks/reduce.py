"""What --reduce 1 keeps of locked captures at 30 fps, and how its time grows with a take's length.

The files are played by ufbx, by Autodesk's SDK (in FBX2glTF) and by the scorer's glTF reader.
"""

from __future__ import annotations

import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from timing import best_seconds, shared_takes

import takeforge_maya
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion

sys.path.insert(0, str(shared_takes().parent / "score"))
sys.path.insert(0, str(Path(__file__).parents[1]))
from gltffile import Glb

from tests.formats.fbx.scenes import seen_by_ufbx
from tests.formats.fbx.sdk import seen_by_sdk
from tests.formats.test_reduce import key_count

FPS, MOST_SECONDS = 30, 10
KINDS = ("walk", "run", "dance", "hiphop")


def locked(path: Path) -> Take:
    """Without its file, so that both formats hold the skeleton alone, in centimetres or metres and Y up."""
    take = takeforge_maya.load(path)
    take = takeforge_maya.retime(take.pick(slice(round(MOST_SECONDS * take.fps))), fps=FPS).take
    return replace(takeforge_maya.foot_lock(take).take, source=None, name="clip", start_s=0.0)


def figures(take: Take, folder: Path) -> tuple[float, float, float, float]:
    """The share of keys kept in FBX and in glTF; and of any reader, the worst error in cm and added slide in cm/s."""
    shares = []
    for every, few in ((folder / f"all{suffix}", folder / f"few{suffix}") for suffix in (".fbx", ".glb")):
        takeforge_maya.save(take, every)
        takeforge_maya.save(take, few, reduce=1)
        shares.append(key_count(few, take.name) / key_count(every, take.name))
    glb, fbx, true, motion = Glb(folder / "few.glb"), folder / "few.fbx", take.world()[0], Motion.of(take)
    nodes = [glb.names.index(name) for name in take.skeleton.names]
    by_gltf = 100 * glb.world(take.name, np.arange(take.frames) / FPS)[..., :3, 3][:, nodes]
    errors, slides = [], []
    for shown in (by_gltf, seen_by_ufbx((fbx, take))[0]["positions"], seen_by_sdk(fbx, take)):
        errors.append(np.linalg.norm(shown - true, axis=-1).max())
        added = []
        for leg, down in zip(motion.character.legs, motion.down, strict=True):
            new, old = (np.linalg.norm(np.diff(each[:, leg.joints[-1], ::2], axis=0), axis=1) for each in (shown, true))
            added += list(FPS * (new - old)[down[1:] & down[:-1]])
        slides.append(np.mean(added))
    return shares[0], shares[1], max(errors), max(slides)


def main() -> None:
    paths = [path for suffix in ("bvh", "fbx") for path in sorted(shared_takes().glob(f"{suffix}/*.{suffix}"))]
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        for path in (path for path in paths if any(kind in path.stem for kind in KINDS)):
            rows.append(figures(locked(path), folder))
            print("{:40} keys {:4.0%} FBX, {:4.0%} glTF, {:.2f} cm, {:+.2f} cm/s".format(path.name, *rows[-1]))
        print(f"{len(rows)} takes. Median {np.median(rows, axis=0).round(2)}, worst {np.max(rows, axis=0).round(2)}")
        dance = locked(shared_takes() / "bvh/cmu_05_06_dance.bvh")
        swing = np.r_[1 : dance.frames, dance.frames - 2 : 1 : -1]
        for minutes in (1, 10):
            long = dance.pick(np.resize(swing, minutes * 60 * FPS))
            write = partial(takeforge_maya.save, long, folder / "long.fbx")
            plain_s, reduced_s = best_seconds(write, partial(write, reduce=1), rounds=1)
            print(f"{minutes} min of {len(dance.skeleton)} joints to FBX: {plain_s:.1f} s; reduced {reduced_s:.1f} s")


if __name__ == "__main__":
    main()
