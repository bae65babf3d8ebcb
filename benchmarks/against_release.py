"""This checkout beside a release, in one run: short clips, a recipe, a long take, and memory.

    python benchmarks/against_release.py [COMMIT]

Needs git, a C compiler, and `pip install --no-deps upc-pymotion`. Each side runs in a process of its own, in turns.
"""

from __future__ import annotations

import cProfile
import json
import os
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from pymotion.ops.skeleton import fk
from timing import best_seconds, shared_takes

import takeforge_maya as forge
from takeforge_maya.model.take import Take

RELEASE = "7b2ee36"
CHECKOUT = Path(__file__).resolve().parents[1]
TURNS = 5
CLIP_FRAMES = 100
RECIPE = {"version": 1, "step": [{"tool": tool} for tool in ("smooth", "loop", "rootmotion", "footlock")]}


def main() -> None:
    commit = sys.argv[1] if len(sys.argv) > 1 else RELEASE
    with tempfile.TemporaryDirectory() as folder:
        release = Path(commit) if Path(commit).is_dir() else built(commit, Path(folder))
        turns = [[figures_of(root) for root in (release, CHECKOUT)] for _ in range(TURNS)]
    old, new = ({key: min(turn[side][key] for turn in turns) for key in turns[0][0]} for side in (0, 1))
    print(f"{'':58}{'release':>9}{'now':>9}{'ratio':>7}")
    for key in old:
        print(f"{key:58}{old[key]:9.2f}{new[key]:9.2f}{old[key] / new[key]:7.2f}")
    for name, side in (("release", old), ("now", new)):
        ratio = side["pymotion's kinematics, whole take (ms)"] / side["foot_lock, whole take (ms)"]
        print(f"foot_lock is {ratio:.1f} times as fast as pymotion's kinematics ({name})")


def built(commit: str, folder: Path) -> Path:
    archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", "built", "."]
    subprocess.run(install, cwd=folder, check=True)
    return folder / "built"


def figures_of(root: Path) -> dict[str, float]:
    environment = {**os.environ, "PYTHONPATH": str(root), "OPENBLAS_NUM_THREADS": "1"}
    return json.loads(subprocess.check_output([sys.executable, __file__, "--measure"], env=environment))


def measure() -> dict[str, float]:
    """With whichever TakeForge is on the path."""

    take = forge.load(shared_takes() / "bvh/cmu_01_01_jumps_turn.bvh")
    target = forge.load(shared_takes() / "fbx/mixamo_ybot_skinned.fbx")
    with tempfile.TemporaryDirectory() as folder:  # each from a file of its own, with the T-pose that CMU opens with
        paths = [Path(folder, f"{start}.bvh") for start in range(1, 1000, CLIP_FRAMES)]
        for path in paths:
            forge.save(take.pick(np.r_[0, int(path.stem) + np.arange(CLIP_FRAMES - 1)]), path)
        clips = [forge.load(path) for path in paths]
    walk = forge.load(shared_takes() / "bvh/cmu_12_01_walk.bvh")
    wxyz, root = np.roll(take.rotations, 1, axis=-1), take.translations[:, 0].copy()
    offsets, parents = take.skeleton.rest.translations.copy(), np.maximum(take.skeleton.parents, 0)

    def retarget_feet(clip: Take) -> forge.Result:
        """The job that the release does."""
        return forge.retarget(clip, target, **({"keep": "feet"} if hasattr(forge, "clean_take") else {}))

    def with_figures(result: forge.Result) -> object:
        return [each and each.slide_cm_s for each in (result.report.before, result.report.after)]

    works: dict[str, tuple[Callable[[], object], int]] = {
        "foot_lock, a 100-frame clip (ms)": (lambda: [forge.foot_lock(clip) for clip in clips], len(clips)),
        "the same, reading its slide (ms)": (lambda: [with_figures(forge.foot_lock(c)) for c in clips], len(clips)),
        "retarget, a 100-frame clip (ms)": (lambda: [retarget_feet(clip) for clip in clips], len(clips)),
        "the same by default, which now keeps touches (ms)": (lambda: forge.retarget(clips[0], target), 1),
        "a recipe of four steps (ms)": (lambda: forge.apply_recipe(walk, RECIPE), 1),
        "foot_lock, whole take (ms)": (lambda: forge.foot_lock(take), 1),
        "pymotion's kinematics, whole take (ms)": (lambda: fk(wxyz, root, offsets, parents), 1),
    }
    seconds = best_seconds(*(work for work, _ in works.values()), rounds=3, runs=3)
    figures = {name: 1000 * best / count for (name, (_, count)), best in zip(works.items(), seconds, strict=True)}
    figures["searches for the anatomy in that recipe"] = searches(lambda: forge.apply_recipe(nameless(walk), RECIPE))
    long = take.pick(np.resize(np.r_[1 : take.frames, take.frames - 2 : 1 : -1], 20_000))
    figures["peak memory of foot_lock, 20,000 frames (MB)"] = peak_mb(lambda: forge.foot_lock(long))
    figures["the same, reading its slide (MB)"] = peak_mb(lambda: with_figures(forge.foot_lock(long)))
    figures["peak memory of retarget, 20,000 frames (MB)"] = peak_mb(lambda: with_figures(retarget_feet(long)))
    return figures


def nameless(take: Take) -> Take:
    """So that no earlier clip of the skeleton can have answered for it."""
    return replace(take, skeleton=replace(take.skeleton, names=tuple(map(str, range(len(take.skeleton))))))


def searches(work: Callable[[], object]) -> int:
    """How often the reference pose is looked for, which each search for the anatomy does once."""
    with cProfile.Profile() as profile:
        work()
    names = ("find_stance", "find_reference_pose")  # in the release, and now
    return sum(entry.callcount for entry in profile.getstats() if getattr(entry.code, "co_name", "") in names)


def peak_mb(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    if sys.argv[1:] == ["--measure"]:
        print(json.dumps(measure()))
    else:
        main()
