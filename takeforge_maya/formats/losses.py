"""What stays behind when a take is saved in another format than it came from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Protocol, runtime_checkable

from takeforge_maya.formats.outgoing import Keep
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take


@runtime_checkable
class Container(Protocol):
    """The `source` of a take whose file can hold more than a skeleton and its animation."""

    @property
    def package(self) -> str:
        """Of its format, as in `PACKAGE_OF_SUFFIX`."""

    @property
    def identity(self) -> object:
        """Equal for two readings of one file."""

    def contents(self) -> Mapping[str, int]:
        """How many it holds of all else, by the singular of each kind's name: {"mesh": 2, "other take": 0}."""


def is_in_format(take: Take, package: str) -> bool:
    """Whether a writer of this format can patch the take's source."""
    return isinstance(take.source, Container) and take.source.package == package


def has_mesh(take: Take, package: str) -> bool:
    """Whether the take's source has a mesh that a file of this format would keep."""
    source = take.source
    return isinstance(source, Container) and source.package == package and source.contents()["mesh"] > 0


def is_from_same_file(take: Take, other: Take) -> bool:
    """Whether both were read from one file as it then was, and still have the same joints."""
    first, second = take.source, other.source
    return (
        isinstance(first, Container)
        and isinstance(second, Container)
        and first.identity == second.identity
        and (take.skeleton.names, take.skeleton.parents) == (other.skeleton.names, other.skeleton.parents)
    )


def left_behind(take: Take, package: str | None, keep: Keep = Keep.EVERYTHING) -> tuple[Note, ...]:
    """A note on what a file of this format will lack of the take's source. None is a new file that keeps the roles."""
    source = take.source
    if not isinstance(source, Container) or source.package == package:
        return ()
    wanted = {} if keep is Keep.SKELETON else source.contents()
    unwanted = "other take" if keep is Keep.CHARACTER else None
    lost = [_counted(kind, count) for kind, count in wanted.items() if count and kind != unwanted]
    lost += ["the humanoid map"] * bool(package and take.skeleton.roles.humanoid)
    lost += ["uneven or animated scale (joints keep their paths)"] * bool(take.skeleton.fixed)
    message = f"Only the skeleton and its animation were converted. Dropped: {', '.join(lost)}."
    return (Note("dropped", message),) if lost else ()


def _counted(kind: str, count: int) -> str:
    return f"{count} {kind}" + ("" if count == 1 else "es" if kind.endswith("sh") else "s")
