"""How far a take's planted feet are from the floor."""

from __future__ import annotations

from typing import NamedTuple

from takeforge_maya.contacts.detect import detect_footing
from takeforge_maya.contacts.measures import measure
from takeforge_maya.contacts.tracks import observe
from takeforge_maya.model.report import require_take
from takeforge_maya.model.take import Take


class GroundContact(NamedTuple):
    offset_cm: float | None  # the median plant's height over the floor; None without a plant
    spread_cm: float | None  # from the lowest plant to the highest
    windows: int  # how many plants there are


def measure_ground_contact(take: Take) -> GroundContact:
    """Whether the take floats (over 0) or sinks, how level its plants are, and how many were found."""
    require_take(take, "The argument of measure_ground_contact")
    motion = observe(take)
    measures = measure(motion, detect_footing(motion))
    return GroundContact(measures.ground_offset_cm, measures.ground_spread_cm, len(measures.footing.contacts))
