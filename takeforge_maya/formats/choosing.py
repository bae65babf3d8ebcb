"""Choosing among the takes of one file, in the same way for every format."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from pathlib import Path

from takeforge_maya.errors import OptionError, did_you_mean

_MOST_LISTED = 12


def take_called(name: str, names: Collection[str], path: Path) -> str:
    """The take that a user means. Case matters only where it tells two apart."""
    alike = [name] if name in names else [known for known in names if known.casefold() == name.strip().casefold()]
    if len(alike) != 1:
        raise OptionError(f"{path}: there is no take '{name}', only {listed([*names])}.{did_you_mean(name, names)}")
    return alike[0]


def listed(names: Sequence[str]) -> str:
    """For a message, however many there are."""
    return ", ".join(names[:_MOST_LISTED]) + (f" and {len(names) - _MOST_LISTED} more" if names[_MOST_LISTED:] else "")
