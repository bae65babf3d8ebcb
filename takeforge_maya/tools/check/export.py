"""Faults of the export rather than of the motion: an absurd scale, an odd frame rate."""

from __future__ import annotations

import math
from collections.abc import Sequence

from takeforge_maya.model.note import Finding
from takeforge_maya.model.take import Take

# The rates from 12 fps up that Maya has as time units, less those of audio.
USUAL_RATES = (
    *(12, 15, 16, 20, 24, 25, 30, 40, 48, 50, 60, 75, 80, 90, 100, 120, 125, 150, 200, 240, 250, 300, 375, 400, 500),
    *(rate / 1.001 for rate in (24, 30, 48, 60, 120)),
)
_SAME_RATE = 5e-4  # half the gap between 30 and 29.97


def absurd_scale(take: Take, leg_cm: float, shortest_cm: float, longest_cm: float) -> list[Finding]:
    """By the leg that the file declares, which is what an engine would import, even if another unit was used."""
    declared = next((note.value for note in take.notes if note.code == "unit"), None)
    leg_cm = declared or leg_cm
    if shortest_cm <= leg_cm <= longest_cm:
        return []
    message = f"A leg is {leg_cm:.4g} cm long, so the unit is likely wrong. Export it again, or state the true unit."
    # By the ratio's logarithm, or a slip from cm to m would outrank any other defect a hundredfold.
    severity = 1 + math.log10(max(shortest_cm / leg_cm, leg_cm / longest_cm))
    # Its own format is written back in its own numbers; another gets the unit that was inferred.
    other_format = "glb" if take.origin.lower().endswith(".fbx") else "fbx"
    fix = f"convert --format {other_format}" if declared else None
    limit = shortest_cm if leg_cm < shortest_cm else longest_cm
    return [Finding("scale", message, value=leg_cm, severity=severity, fix=fix, limit=limit, limit_unit="cm")]


def odd_rate(take: Take, rates: Sequence[float]) -> list[Finding]:
    nearest = min(rates, key=lambda rate: abs(math.log(rate / take.fps)))
    if abs(take.fps / nearest - 1) <= _SAME_RATE or take.frames == 1:
        return []
    wanted = round(nearest) if round(nearest) in rates else nearest
    message = f"The rate is {take.fps:.5g} fps, which is not {wanted:.5g} or another of those allowed."
    return [Finding("frame-rate", message, value=take.fps, fix=f"retime --fps {wanted:.5g}")]
