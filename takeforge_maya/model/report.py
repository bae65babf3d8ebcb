"""What a tool hands back."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from takeforge_maya.errors import OptionError, shown
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take


@dataclass(frozen=True, eq=False)
class Measures:
    """A take's feet in figures. Those that need a contact are None without one."""

    footing: Footing
    contact_slides_cm_s: tuple[float, ...]  # for each of the footing's contacts
    slide_cm_s: float | None  # the weight-bearing points' mean speed over the ground
    ground_offset_cm: float | None  # the median plant's height over the floor
    ground_spread_cm: float | None  # from the lowest plant to the highest
    depicted_speed_cm_s: float  # the body's speed over the ground, moving or not
    heading_degrees: float | None  # of that travel, from +Z towards +X


@dataclass(frozen=True, eq=False)
class Report:
    tool: str  # its Python name
    before: Measures | None = None  # of the take that went in, if it has legs
    after: Measures | None = None  # of the one that came out, if the tool changes it
    facts: Mapping[str, Any] = field(default_factory=dict)  # the tool's own figures, as plain JSON values
    warnings: tuple[Note, ...] = ()
    findings: tuple[Note, ...] = ()  # defects of the take, from a check


@dataclass(frozen=True, eq=False)
class Result:
    take: Take
    report: Report
    documents: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # JSON that users may keep, by kind


def require_take(value: object, role: str) -> None:
    """Refuse what scripts pass in place of a take, as `role`: most often its file, or the result that holds it."""
    if isinstance(value, Result):
        raise OptionError(f"{role} must be a take, not a tool's result. Pass its .take.")
    if not isinstance(value, Take):
        remedy = " Read it with takeforge_maya.load." * isinstance(value, str | os.PathLike)
        raise OptionError(f"{role} must be a take, not {shown(value)}.{remedy}")
