"""The vertical model against a walk and a run that were captured on force plates."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

import numpy as np
from timing import shared_takes

import takeforge_maya
from takeforge_maya import Take
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maths.runs import Runs

Windows = dict[str, list[tuple[int, int]]]
TRIALS = {"walk": "opensim_s01_walk", "run": "opensim_s02_run"}


def plate_windows(trial: str) -> Windows:
    table = np.genfromtxt(shared_takes() / f"bvh/{trial}.contacts.tsv", names=True, delimiter="\t")
    return {side: list(Runs.of(table[f"{side}_contact_gt50N"] > 0)) for side in ("left", "right")}


def heights(take: Take) -> Floats:
    return take.world([0])[0][:, 0, 1]


def stride_figures(take: Take, windows: Windows) -> tuple[float, float, float, float]:
    """The means over whole strides of period, duty, the pelvis's rise in each step, and flight in each step."""
    whole = [[(start, stop) for start, stop in own if start > 0 and stop < take.frames] for own in windows.values()]
    period = np.mean([later[0] - earlier[0] for own in whole for earlier, later in pairwise(own)])
    duty = np.mean([stop - start for own in whole for start, stop in own]) / period
    steps = list(pairwise(sorted(window for own in whole for window in own)))
    bob = np.mean([np.ptp(heights(take)[earlier[0] : later[0] + 1]) for earlier, later in steps])
    flight = np.mean([max(later[0] - earlier[1], 0) for earlier, later in steps])
    return float(period / take.fps), float(duty), float(bob), float(flight / take.fps)


def compare_generated(gait: str, take: Take, windows: Windows) -> None:
    speed = float(np.linalg.norm(np.diff(take.world([0])[0][[0, -1], 0][:, [0, 2]], axis=0))) / take.seconds
    rows = {"captured": stride_figures(take, windows)}
    period, duty, *_ = rows["captured"]
    for title, timing in (("model, same timing", {"period": period, "duty": duty}), ("model, own timing", {})):
        made = takeforge_maya.generate_gait(take, gait, speed, 10.0, **timing)
        rows[title] = stride_figures(made.take, made.documents["contacts"]["legs"])
    print(f"{gait} at {speed:.0f} cm/s")
    for title, figures in rows.items():
        print("  {:20} period {:.2f} s, duty {:.2f}, bob {:.1f} cm, flight {:.3f} s".format(title, *figures))


def compare_rebuilt(take: Take, windows: Windows) -> None:
    translations = take.translations.copy()
    translations[:, 0, 1] = translations[:, 0, 1].mean()
    flat, captured = replace(take, translations=translations), heights(take)
    print(f"  flattened            error {captured.std():.2f} cm RMS")
    for title, contacts in (("plate", {"version": 1, "legs": windows}), ("detected", None)):
        made = takeforge_maya.rebuild_vertical(flat, contacts=contacts).take
        errors, correlation = heights(made) - captured, np.corrcoef(heights(made), captured)[0, 1]
        print(
            f"  {title + ' contacts':20} error {np.sqrt(np.mean(errors**2)):.2f} cm RMS, "
            f"{np.abs(errors).max():.1f} at most, correlation {correlation:.2f}, "
            f"bob {stride_figures(made, windows)[2]:.1f} cm"
        )


def main() -> None:
    for gait, trial in TRIALS.items():
        take, windows = takeforge_maya.load(shared_takes() / f"bvh/{trial}_overground.bvh"), plate_windows(trial)
        compare_generated(gait, take, windows)
        compare_rebuilt(take, windows)


if __name__ == "__main__":
    main()
