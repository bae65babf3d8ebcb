"""How often Check Take finds slide in real captures, clean and damaged, beside an independent measure of it.

The captures, the kinds of damage and the measure are those of score/ in the folder that TAKEFORGE_SHARED names.
"""

from __future__ import annotations

import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from timing import shared_takes

import takeforge_maya

PLAIN_SLIDE_CM_S = 10.0  # by the independent measure, for which no clean capture reaches 9

sys.path.insert(0, str(shared_takes().parent / "score"))
warnings.filterwarnings("ignore", "Gimbal lock")


def main(scratch: Path) -> None:
    import score

    bench = score.Bench([], [], shared_takes() / "bvh", score.HERE, scratch, None, "")
    cases: Counter[str] = Counter()
    found: Counter[str] = Counter()
    for case in bench.table("cases.tsv"):
        clean, legs = bench.clean_take(case)
        plants = score.m.planted(clean, legs)
        for kind, damage in score.DAMAGES.items():
            name = f"{Path(case['file']).stem}.{kind}"
            take = damage(clean, legs.cm_per_unit, score.seeded(name))
            slide = score.m.slide_cm_s(take, legs, plants)
            if kind != "clean" and slide < PLAIN_SLIDE_CM_S:
                continue  # an idle has no travel to scale
            score.bvhfile.write(take, scratch / "take.bvh")
            findings = takeforge_maya.check_take(takeforge_maya.load(scratch / "take.bvh")).report.findings
            slides = any(finding.code in ("slide", "root-speed") for finding in findings)
            cases[kind] += 1
            found[kind] += slides
            if slides == (kind == "clean"):
                print(f"{name}: {'reported' if slides else 'missed'}, at {slide:.1f} cm/s by the independent measure")
    for kind, count in cases.items():
        print(f"{kind}: slide found in {found[kind]} of {count}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
