"""Timing work beside a peer. Machines drift, so the two take turns and only their ratio is worth comparing."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path


def shared_takes() -> Path:
    """The folder of real captures."""
    folder = os.environ.get("TAKEFORGE_SHARED")
    if not folder:
        sys.exit("Set TAKEFORGE_SHARED to the folder that holds takes/.")
    return Path(folder) / "takes"


def best_seconds(
    *works: Callable[[], object], rounds: int = 15, runs: int = 1, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """The shortest time of each piece of work, in turns of some `runs` each."""
    best = [float("inf")] * len(works)
    for _ in range(rounds):
        for index, work in enumerate(works):
            for _ in range(runs):
                start = clock()
                work()
                best[index] = min(best[index], clock() - start)
    return best


def compare(title: str, ours: Callable[[], object], peer_title: str, peer: Callable[[], object], frames: int) -> None:
    """Print both speeds and their ratio. As in a batch, neither starts every run from caches that the other filled."""
    our_s, peer_s = best_seconds(ours, peer, runs=3)
    print(f"{title}: {frames / our_s:,.0f} frames/s; {peer_title}: {frames / peer_s:,.0f}; {peer_s / our_s:.1f}x")
