"""Where a job's takes come from and go to. Nothing else in this package opens a take's file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from takeforge_maya import io
from takeforge_maya.batch.loading import Loader, existing, stamp
from takeforge_maya.batch.steps import Step
from takeforge_maya.formats import PACKAGE_OF_SUFFIX
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take


class Backend(Loader):
    """BVH, FBX and glTF files. A subclass can add Maya's scenes; workers get a pickled copy of it."""

    suffixes: tuple[str, ...] = tuple(PACKAGE_OF_SUFFIX)  # what it looks for in folders, and can write
    settings: tuple[object, ...] = ()  # whatever makes it write another file for the same job

    def keeps_together(self, path: Path) -> bool:
        """Whether all takes of a file are worked on by default and saved as one, like the characters of a scene."""
        return False

    def take_names(self, path: Path) -> tuple[str, ...]:
        return _take_names(existing(path), stamp(path))

    def take_names_as_read(self, path: Path, reading: Mapping[str, Any]) -> tuple[str, ...]:
        """The names that `load` knows the takes by, given these keywords."""
        if reading.get("encoding") is None or self.keeps_together(path):
            return self.take_names(path)
        return _take_names(existing(path), stamp(path), reading["encoding"])

    def save(self, takes: Sequence[Take], path: Path, **writing: Any) -> tuple[Note, ...]:
        """Write atomically. The keywords are those of `takeforge_maya.save`."""
        return io.save(takes, path, **writing)

    def steps_for(self, take: Take, steps: Sequence[Step]) -> Sequence[Step]:
        """The steps, with whatever options the take's file holds for them."""
        return steps

    def name_when_saved(self, take: Take, path: Path) -> str | None:
        """By which `load` finds a take in the file that it was saved to."""
        reading = {"encoding": getattr(take.source, "encoding", None)}
        return take.name if take.name in self.take_names_as_read(path, reading) else None


@lru_cache(maxsize=4)
def _take_names(path: Path, _stamp: object, encoding: str | None = None) -> tuple[str, ...]:
    """A job asks several times, and each answer means parsing the file."""
    return io.take_names(path, encoding=encoding)
