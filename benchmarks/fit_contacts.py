"""Fit the contact detector's parameters on half of the captures, and score them on the other half and on force plates.

A table is judged by what Foot Lock makes of clean and damaged captures with it, by the measures of score/ in the
folder that TAKEFORGE_SHARED names. With --score, the table in use is only scored.
"""

from __future__ import annotations

import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from timing import shared_takes

import takeforge_maya
from takeforge_maya.contacts.detect import detect_contacts
from takeforge_maya.contacts.parameters import FITTED, ContactModel
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.pivot_method import lock_pivots
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.buffer import PoseBuffer

sys.path.insert(0, str(shared_takes().parent / "score"))
warnings.filterwarnings("ignore", "Gimbal lock")

SECONDS = 10  # of each capture, so that long ones do not take all the time
TARGETS_CM = {"slide": 0.1, "pop": 1.0, "legs moved": 3.0}  # by which the measures are weighed; slide is per second
FACTORS = (1.3, 1.12)  # by which each parameter is tried up and down, in successive rounds
LEAST_GAIN = 0.002  # of the loss: less is taken for chance


class Legs:
    """The legs of a take, as the scorer's measures read them."""

    def __init__(self, take: Take, joints: list[int]) -> None:
        self.frame_time, self._world = 1 / take.fps, take.world(joints)

    def world(self) -> tuple[Floats, Floats]:
        return self._world


class Case(NamedTuple):
    motion: Motion
    joints: list[int]
    legs: Any
    plants: Bools  # by the scorer, in the clean capture


def cases_by_capture(scratch: Path) -> Iterator[list[Case]]:
    import score

    bench = score.Bench([], [], shared_takes() / "bvh", score.HERE, scratch, None, "")
    for row in bench.table("cases.tsv"):
        clean, legs = bench.clean_take(row)
        clean = clean.with_values(clean.values[: round(SECONDS / clean.frame_time)])
        cases = []
        for kind, damage in (score.DAMAGES | {"shaky": score.PATH_DAMAGES["shaky"]}).items():
            damaged = damage(clean, legs.cm_per_unit, score.seeded(f"{Path(row['file']).stem}.{kind}"))
            score.bvhfile.write(damaged, scratch / "take.bvh")
            take = takeforge_maya.load(scratch / "take.bvh")
            joints = [take.skeleton.index(clean.names[joint]) for chain in legs.chains for joint in chain]
            picked = score.m.Legs([[0, 1, 2, 3], [4, 5, 6, 7]], legs.cm_per_unit / take.space.cm_per_unit)
            cases.append(Case(Motion.of(take), joints, picked, score.m.planted(clean, legs)))
        yield cases


def detected(motion: Motion, model: ContactModel) -> Motion:
    return replace(motion, known=detect_contacts(motion.tracks, {}, None, model))


def lock_measures(case: Case, model: ContactModel) -> tuple[float, float, float]:
    import measures

    motion = detected(case.motion, model)
    poses = PoseBuffer.of(motion)
    plant_feet(poses, motion.contacts, motion.floor, LockSettings(), lock_pivots)
    source, result = Legs(motion.take, case.joints), Legs(poses.to_take(), case.joints)
    return (
        measures.slide_cm_s(result, case.legs, case.plants),
        measures.pop_cm(result, source, case.legs),
        measures.moved_cm(result, source, case.legs, [1, 2, 3, 5, 6, 7]).mean(),
    )


def means(cases: list[Case], model: ContactModel) -> Floats:
    return np.nanmean([lock_measures(case, model) for case in cases], axis=0)


def fitted(cases: list[Case], model: ContactModel) -> ContactModel:
    """By coordinate descent."""

    def loss(tried: ContactModel) -> float:
        return float((means(cases, tried) / list(TARGETS_CM.values())).sum())

    least = loss(model)
    for factor in FACTORS:
        for name, value in asdict(model).items():
            for tried in (replace(model, **{name: float(f"{value * each:.2g}")}) for each in (factor, 1 / factor)):
                if (cost := loss(tried)) < least * (1 - LEAST_GAIN):
                    model, least = tried, cost
                    print(f"{name} = {getattr(model, name)}: loss {least:.3f}", flush=True)
                    break
    return model


def force_plate_scores(model: ContactModel) -> Iterator[str]:
    for labels in sorted((shared_takes() / "bvh").glob("opensim_*.contacts.tsv")):
        loaded = np.loadtxt(labels, skiprows=1)[:, -2:].T > 0.5
        for file in sorted(labels.parent.glob(labels.name.replace(".contacts.tsv", "_*.bvh"))):
            down = detected(Motion.of(takeforge_maya.load(file)), model).down
            yield f"{file.stem}: F1 {2 * (down & loaded).sum() / (down.sum() + loaded.sum()):.3f}"


def main(scratch: Path) -> None:
    captures = list(cases_by_capture(scratch))
    fitting, held_out = ([case for cases in captures[half::2] for case in cases] for half in (0, 1))
    model = FITTED if "--score" in sys.argv else fitted(fitting, FITTED)
    print(model)
    for title, cases in (("Fitted on", fitting), ("Held out", held_out)):
        figures = (f"{name} {value:.3f}" for name, value in zip(TARGETS_CM, means(cases, model), strict=True))
        print(f"{title}, {len(cases)} takes:", ", ".join(figures))
    print(*force_plate_scores(model), sep="\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
