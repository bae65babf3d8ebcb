"""A tool with its options as a user gave them, in a form that can be sent to another process."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from takeforge_maya.batch.loading import Loader, stamp
from takeforge_maya.documents.base import DocumentLike, require_document
from takeforge_maya.errors import OptionError
from takeforge_maya.files import parse_encoding, require_file
from takeforge_maya.io import is_frame, load_ground
from takeforge_maya.model.mesh import Mesh
from takeforge_maya.model.take import Take, parse_fps
from takeforge_maya.model.units import UP_AXES, parse_unit
from takeforge_maya.options import Options, describe
from takeforge_maya.tools import find_tool
from takeforge_maya.tools.base import Tool

READING = ("take", "rig", "rest", "unit", "up", "fps", "encoding", "profile")  # the keywords of `load`


class Step(NamedTuple):
    command: str
    # By option name. One of kind "take" is a path, or a mapping with a "file" and keywords of `load`.
    values: Mapping[str, Any] = {}
    backend_type: type[Loader] = Loader  # what reads those takes

    @property
    def tool(self) -> Tool:
        return find_tool(self.command)

    def options(self) -> Options:
        """The checked options. One that is a take or a mesh is read only once, however many clips it serves."""
        targets = self._of_kind("take").items()
        takes = {name: _load_target(self.backend_type, *_file_and_reading(value)) for name, value in targets}
        meshes = {name: _load_mesh(Path(value)) for name, value in self._of_kind("mesh").items()}
        return self.tool.options.from_mapping({**self.values, **takes, **meshes})

    def with_contacts(self, contacts: DocumentLike | None) -> Step:
        """The step with these contacts, if it takes any and has none of its own."""
        if contacts is None or not any(option.name == "contacts" for option in describe(self.tool.options)):
            return self
        return self._replace(values={"contacts": contacts, **self.values})

    def target(self) -> Path | None:
        """The file whose skeleton the result has, if that is not the source's."""
        return next((path for path, _ in self._targets()), None)

    def target_reading(self) -> Mapping[str, Any]:
        """The keywords of `load` for that file."""
        return next((reading for _, reading in self._targets()), {})

    def _targets(self) -> list[tuple[Path, dict[str, Any]]]:
        names = (option.name for option in describe(self.tool.options) if option.kind == "take" and option.required)
        return [_file_and_reading(self.values[name]) for name in names]

    def validate(self) -> None:
        self.options()
        require_files(self.files())
        for path in self._documents():
            require_document(path)

    def files(self) -> list[Path]:
        """All that the options name."""
        found = [*self._documents(), *map(Path, self._of_kind("mesh").values())]
        for path, reading in map(_file_and_reading, self._of_kind("take").values()):
            found += [path, *reading_files(reading)]
        return found

    def _documents(self) -> list[Path]:
        return [Path(value) for value in self._of_kind("file").values() if not isinstance(value, Mapping)]

    def _of_kind(self, kind: str) -> dict[str, Any]:
        names = (option.name for option in describe(self.tool.options) if option.kind == kind)
        return {name: self.values[name] for name in names if self.values.get(name) is not None}


def home_of(source: Path, steps: Sequence[Step]) -> Path:
    """The file whose skeleton, mesh and format the result of these steps has."""
    return next((target for step in reversed(steps) if (target := step.target())), source)


def reading_files(reading: Mapping[str, Any]) -> list[Path]:
    """The files that keywords of `load` name."""
    return [Path(value) for key, value in reading.items() if names_a_file(key, value)]


def names_a_file(key: str, value: Any) -> bool:
    return key in ("rig", "rest", "profile") and isinstance(value, str | Path) and not is_frame(value)


def check_reading(reading: Mapping[str, Any]) -> None:
    """Refuse now what would otherwise be refused once for every file."""
    if "unit" in reading:
        parse_unit(reading["unit"])
    if str(reading.get("up", "y")).lower() not in UP_AXES:
        raise OptionError(f"The up axis must be y or z, not '{reading['up']}'.")
    if "fps" in reading:
        parse_fps(reading["fps"])
    if "encoding" in reading:
        parse_encoding(reading["encoding"])
    require_files(reading_files(reading))
    for key in ("rig", "profile"):
        if names_a_file(key, reading.get(key)):
            require_document(reading[key])


def require_files(paths: list[Path]) -> None:
    for path in paths:
        require_file(path)


def _file_and_reading(value: Any) -> tuple[Path, dict[str, Any]]:
    reading = dict(value) if isinstance(value, Mapping) else {"file": value}
    return Path(reading.pop("file")), reading


def _load_target(backend_type: type[Loader], path: Path, reading: dict[str, Any]) -> Take:
    files = [path, *reading_files(reading)]
    require_files(files)
    stamps = tuple(map(stamp, files))
    return _load_once(backend_type, path, tuple(reading.items()), stamps)  # type: ignore[arg-type]  # a class hashes


def _load_mesh(path: Path) -> Mesh:
    require_file(path)
    return _load_mesh_once(path, stamp(path))


@lru_cache(maxsize=2)
def _load_mesh_once(path: Path, _stamp: object) -> Mesh:
    return load_ground(path)


@lru_cache(maxsize=4)
def _load_once(backend_type: type[Loader], path: Path, reading: tuple[tuple[str, Any], ...], _stamps: object) -> Take:
    return backend_type().load(path, **dict(reading))
