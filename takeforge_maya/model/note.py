"""A coded remark about a take: a warning from a reader or a tool, or a finding of a check."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    code: str  # stable, for scripts: "frame-count"
    message: str  # whole sentences, for people
    leg: str | None = None
    frame: int | None = None  # counted from 0, as rows of the take
    value: float | None = None


@dataclass(frozen=True)
class Finding(Note):
    """A defect of a take."""

    severity: float = 1.0  # how many times its limit the amount is
    fix: str | None = None  # the subcommand and flags that would mend it: "footlock --ground-snap take"
    limit: float | None = None  # the one that was passed, as scaled for this character
    limit_unit: str | None = None  # that of `value`, except "cm" for a slide that goes too far rather than too fast
