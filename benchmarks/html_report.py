"""The size of an HTML report of 400 takes, and how soon Chromium shows it. Needs playwright and Chromium."""

from __future__ import annotations

import json
import shutil
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright
from timing import best_seconds, shared_takes

import takeforge_maya
from takeforge_maya.report.html.page import as_html
from takeforge_maya.report.html.previews import preview
from takeforge_maya.report.summary import summarise

TAKES = 400

takes = [takeforge_maya.load(path) for path in sorted((shared_takes() / "bvh").glob("*.bvh"))]
results = [takeforge_maya.check_take(take) for take in takes]
summaries = [summarise(*pair) | {"preview": preview(*pair)} for pair in zip(takes, results, strict=True)]
sizes = [len(json.dumps(summary["preview"])) / 1000 for summary in summaries]
print(f"{len(takes)} previews: median {np.median(sizes):.0f} kB, largest {max(sizes):.0f} kB")

longest = max(takes, key=lambda take: take.frames)
hour = longest.pick(np.arange(round(3600 * longest.fps)) % longest.frames)
checked = takeforge_maya.check_take(hour)
preview_s, check_s = best_seconds(lambda: preview(hour, checked), lambda: takeforge_maya.check_take(hour), rounds=1)
size = len(json.dumps(preview(hour, checked))) / 1000
label = f"An hour at {hour.fps:.0f} fps with {len(checked.report.findings)} findings"
print(f"{label}: {size:.0f} kB, in {preview_s / check_s:.0%} of the time of the check itself")

with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
    path = Path(folder, "report.html")
    path.write_text(as_html(islice(cycle(summaries), TAKES)), encoding="utf-8")
    page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_selector("canvas")
    print(
        f"{TAKES} takes: {path.stat().st_size / 1e6:.1f} MB, first take drawn after {time.perf_counter() - start:.1f} s"
    )
