"""What stays behind when a take is saved in another format than it came from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol, runtime_checkable

from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take


@runtime_checkable
class Container(Protocol):
    """The `source` of a take whose file can hold more than a skeleton and its animation."""

    @property
    def package(self) -> str:
        """Of its format, as in `PACKAGE_OF_SUFFIX`."""

    def contents(self) -> Mapping[str, int]:
        """How many it holds of all else, by the singular of each kind's name: {"mesh": 2, "other take": 0}."""


def left_behind(take: Take, package: str | None) -> tuple[Note, ...]:
    """A note on what a file of this format will lack of the take's source. None is a new file that keeps the roles."""
    source = take.source
    if not isinstance(source, Container) or source.package == package:
        return ()
    lost = [_counted(kind, count) for kind, count in source.contents().items() if count]
    lost += ["the humanoid map"] * bool(package and take.skeleton.roles.humanoid)
    lost += ["uneven or animated scale (joints keep their paths)"] * bool(take.skeleton.fixed)
    message = f"Only the skeleton and its animation were converted. Dropped: {', '.join(lost)}."
    return (Note("dropped", message),) if lost else ()


def _counted(kind: str, count: int) -> str:
    return f"{count} {kind}" + ("" if count == 1 else "es" if kind.endswith("sh") else "s")
