"""The command as a whole process: its start-up beside `import numpy`, and a library on one core and on two.

python benchmarks/command_line.py [start-up] [library]
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

from timing import best_seconds, shared_takes

TAKEFORGE = ("-c", "import sys; from takeforge_maya.cli.main import start; sys.exit(start())")  # as pip's launcher
CLIPS = 400
RECIPE = 'version = 1\n[[step]]\ntool = "footlock"\nground_snap = "take"\n'
LIBRARY = ("cmu_12_01_walk", "cmu_02_03_run", "pymo_figure8_walk", "kimodo_run_leap", "lafan1_aiming1_cut")


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mb: float  # of the largest process


def python(scratch: Path, *words: object) -> Cost:
    """Run as an installed package does, with cached byte code. The peer gets the one BLAS thread that we ask for."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(scratch / "cache"), "OPENBLAS_NUM_THREADS": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, words)], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    if status:
        sys.exit(f"Failed: {words}")
    megabyte = 1 << (20 if sys.platform == "darwin" else 10)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / megabyte)


def start_up(scratch: Path) -> None:
    take = shared_takes() / "bvh" / "cmu_01_01_jumps_turn.bvh"
    ours = partial(python, scratch, *TAKEFORGE, "footlock", take, "-o", scratch / "locked.bvh")
    our_s, peer_s = best_seconds(
        ours, partial(python, scratch, "-c", "import numpy"), rounds=40, clock=time.perf_counter
    )
    print(
        f"footlock on {take.stat().st_size / 1e6:.1f} MB, file to file: {our_s * 1000:.0f} ms; "
        f"import numpy: {peer_s * 1000:.0f} ms; {our_s / peer_s:.2f}x"
    )


def library(scratch: Path) -> None:
    (scratch / "recipe.toml").write_text(RECIPE)
    for number in range(CLIPS):
        folder = scratch / "clips" / ("few" if number < CLIPS // 10 else "rest")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shared_takes() / "bvh" / f"{LIBRARY[number % len(LIBRARY)]}.bvh", folder / f"{number}.bvh")

    def run(clips: str, *flags: object) -> Cost:
        words = ("run", scratch / "recipe.toml", scratch / clips, "-o", scratch / "out", "--quiet", *flags)
        return python(scratch, *TAKEFORGE, *words)

    few = run("clips/few")
    rounds = [[run("clips", "--no-resume", "--jobs", jobs) for jobs in (1, 2)] for _ in range(3)]
    one, two = (min(costs) for costs in zip(*rounds, strict=True))
    print(f"{CLIPS} clips, 1 job: {one.wall_s:.1f} s ({one.cpu_s:.1f} s of CPU)")
    print(f"{CLIPS} clips, 2 jobs: {two.wall_s:.1f} s ({two.cpu_s:.1f} s of CPU); {one.wall_s / two.wall_s:.2f}x")
    print(f"A rerun with nothing to do: {run('clips').wall_s:.1f} s")
    print(f"Peak memory with 1 job: {few.peak_mb:.0f} MB for {CLIPS // 10} clips, {one.peak_mb:.0f} MB for {CLIPS}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["start-up", "library"]:
        with tempfile.TemporaryDirectory() as temporary:
            {"start-up": start_up, "library": library}[name](Path(temporary))
