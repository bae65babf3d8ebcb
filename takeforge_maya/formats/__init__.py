"""File formats. Each is a package with the three functions of `Format`."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from takeforge_maya.errors import FileError
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take

PACKAGE_OF_SUFFIX = {".bvh": "bvh", ".fbx": "fbx", ".glb": "gltf", ".gltf": "gltf", ".vrm": "gltf", ".vrma": "gltf"}
SCENE_SUFFIXES = (".ma", ".mb")
NEEDS_MAYAPY = "Maya scenes need Maya's own Python. Run 'mayapy -m takeforge_maya' with the same words after it."


class Format(Protocol):
    def take_names(self, path: Path, encoding: str | None = None) -> tuple[str, ...]:
        """The takes that `read` can be asked for."""

    def read(self, path: Path, name: str | None = None, encoding: str | None = None) -> Take:
        """A take in the file's own numbers, with the unit and up axis that the file declares as its `space`.

        `encoding` is the code page of text that is not Unicode, as `files.parse_encoding` spells it.
        """

    def write(self, take: Take, path: Path) -> tuple[Note, ...]:
        """Write an engine-space take atomically, and say what had to be dropped.

        If its `source` is of this format, only what changed is patched into that, in the file's own space.
        """


def format_of(path: Path) -> Format:
    """The format that a file's suffix names. It is imported only now, to keep start-up short."""
    package = PACKAGE_OF_SUFFIX.get(path.suffix.lower())
    if path.suffix.lower() in SCENE_SUFFIXES:
        raise FileError(f"{path}: {NEEDS_MAYAPY}")
    if package is None and os.path.isdir(path):  # noqa: PTH112 never raises
        raise FileError(f"{path}: is a folder, not a file. Name a {', '.join(PACKAGE_OF_SUFFIX)} file.")
    if package is None:
        cause = f"unknown format '{path.suffix}'" if path.suffix else "there is no suffix to tell the format by"
        raise FileError(f"{path}: {cause}. Use one of {', '.join(PACKAGE_OF_SUFFIX)}.")
    return cast(Format, import_module(f"{__name__}.{package}"))
