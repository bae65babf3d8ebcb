"""Speeds as users type them."""

from __future__ import annotations

from takeforge_maya.model.note import Note

_FASTEST_IN_METRES = 10.0  # a sprint in m/s; as cm/s it is hardly a creep


def doubt_unit(speed_cm_s: float | None) -> tuple[Note, ...]:
    """A warning for a speed that was probably meant in m/s, in which reports print it."""
    if not speed_cm_s or speed_cm_s >= _FASTEST_IN_METRES:
        return ()
    message = f"Speed is in cm/s, so this is very slow. For {speed_cm_s:g} m/s, give {100 * speed_cm_s:g}."
    return (Note("speed-unit", message, value=speed_cm_s),)
