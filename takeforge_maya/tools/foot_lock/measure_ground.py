"""How far a take's planted feet are from the floor."""

from __future__ import annotations

from typing import NamedTuple

from takeforge_maya.anatomy.linkage import linked
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Measures, Motion
from takeforge_maya.motion.result import require_take


class GroundContact(NamedTuple):
    offset_cm: float | None  # the median plant's height over the floor; None without a plant
    spread_cm: float | None  # from the lowest plant to the highest
    windows: int  # how many plants there are


def measure_ground_contact(take: Take) -> GroundContact:
    """Whether the take floats (over 0) or sinks, how level its plants are, and how many were found."""
    require_take(take, "The argument of measure_ground_contact")
    return ground_contact_of(Motion.of(linked(take)))


def ground_contact_of(motion: Motion) -> GroundContact:
    measures = Measures(motion)
    return GroundContact(measures.ground_offset_cm, measures.ground_spread_cm, len(motion.contacts))
