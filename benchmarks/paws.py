"""Null-space against knee-plane solving on four legs (Girard and Maciejewski's model, experiment 6).

The dog's travel is scaled by 1.15 and locked. Slide is the mean horizontal speed of its finger and toe joints over
plants taken from the unscaled take, by a plain speed rule that shares nothing with the product's detector.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import ndimage
from timing import shared_takes

import takeforge_maya
from takeforge_maya.anatomy.detect import character_of
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.model.take import Take

PLANT_CM_S = 15.0
RUN_CM_S = 200.0
SOLVERS = ("null-space", "knee-plane")


def speeds(points: Floats, fps: float) -> Floats:
    return np.linalg.norm(np.gradient(ndimage.gaussian_filter1d(points, 0.015 * fps, axis=0), axis=0), axis=-1) * fps


def slide(take: Take, paws: list[int], plants: Bools) -> float:
    step = max(1, round(take.fps / 30))
    points = take.world(paws)[0][..., ::2]
    moves = np.linalg.norm(points[step:] - points[:-step], axis=-1) * take.fps / step
    return float(moves[plants[step:] & plants[:-step]].mean())


def hinge_change(source: Take, result: Take) -> str:
    hinges = [joint for leg in character_of(source).legs[:2] for joint in leg.chain[1:-1]]
    degrees = np.degrees(quaternions.angle_between(source.rotations[:, hinges], result.rotations[:, hinges]))
    drop = np.abs(result.translations - source.translations).max()
    rms = np.sqrt((degrees**2).mean())
    return f"hind hinges turned {rms:.1f} degrees RMS, {degrees.max():.1f} at most; body lowered {drop:.1f} cm"


def scaled_travel(take: Take, factor: float) -> Take:
    translations = take.translations.copy()
    translations[:, character_of(take).root, ::2] *= factor
    return replace(take, translations=translations)


def dog() -> None:
    clean = takeforge_maya.load(shared_takes() / "bvh/dog_walkrun_007.bvh").pick(slice(2, None))
    rig = character_of(clean)
    paws = [leg.joints[-1] for leg in rig.legs]
    plants = ndimage.binary_opening(speeds(clean.world(paws)[0], clean.fps) < PLANT_CM_S, np.ones((5, 1), bool))
    running = (
        ndimage.gaussian_filter1d(speeds(clean.world([rig.root])[0], clean.fps), 0.2 * clean.fps, axis=0) > RUN_CM_S
    )
    source = scaled_travel(clean, 1.15)
    for solver in SOLVERS:
        result = takeforge_maya.foot_lock(source, leg_solver=solver).take
        print(f"dog, {solver}: {hinge_change(source, result)}")
        for part, frames in (("all", plants), ("walk", plants & ~running), ("run", plants & running)):
            before, after = slide(source, paws, frames), slide(result, paws, frames)
            print(
                f"  {part}, {frames.sum()} paw frames: {before:.2f} -> {after:.2f} cm/s, {1 - after / before:.1%} less"
            )


def fox() -> None:
    """Its hind chains are carried on through the hocks, since two bones leave nothing to choose."""
    path = shared_takes() / "gltf/khronos_fox.glb"
    take = takeforge_maya.load(path, take="Walk")
    legs = {
        leg.name: {"chain": [take.skeleton.label(joint) for joint in leg.joints]} for leg in character_of(take).legs
    }
    source = takeforge_maya.load(path, take="Walk", rig={"version": 1, "legs": legs})
    for solver in SOLVERS:
        result = takeforge_maya.foot_lock(source, leg_solver=solver)
        before, after = result.report.before, result.report.after
        print(f"fox, {solver}: {hinge_change(source, result.take)}")
        print(f"  by the product's own measure: {before.slide_cm_s:.2f} -> {after.slide_cm_s:.2f} cm/s")


if __name__ == "__main__":
    dog()
    fox()
