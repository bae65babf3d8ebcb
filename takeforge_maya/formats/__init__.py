"""File formats. Each is a package that defines its `Format`."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from takeforge_maya.errors import FileError
from takeforge_maya.formats.outgoing import Keep, Outgoing
from takeforge_maya.model.mesh import Mesh
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take

PACKAGE_OF_SUFFIX = {".bvh": "bvh", ".fbx": "fbx", ".glb": "gltf", ".gltf": "gltf", ".vrm": "gltf", ".vrma": "gltf"}
MESH_MODULE_OF_SUFFIX = {".obj": "obj", ".fbx": "fbx.ground", ".glb": "gltf.ground", ".gltf": "gltf.ground"}
SCENE_SUFFIXES = (".ma", ".mb")
NEEDS_MAYAPY = "Maya scenes need Maya's own Python. Run 'mayapy -m takeforge_maya' with the same words after it."


@dataclass(frozen=True)
class Format:
    """Three functions. An encoding is the code page of text that is not Unicode, as `parse_encoding` spells it."""

    # From a path and an encoding: the takes that `read` can be asked for.
    take_names: Callable[[Path, str | None], tuple[str, ...]]
    # From a path, a take's name and an encoding: a take in the file's own numbers, with the unit and up axis that the
    # file declares as its `space`.
    read: Callable[[Path, str | None, str | None], Take]
    # Writes engine-space takes of one skeleton atomically, and says what had to be dropped. If their `source` is of
    # this format, only what changed is patched into the first one's file, in the file's own space.
    write: Callable[[Sequence[Outgoing], Path, Keep], tuple[Note, ...]]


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
    return getattr(import_module(f"{__name__}.{package}"), package.upper())


def mesh_reader_of(path: Path) -> Callable[[Path], Mesh]:
    """What reads a ground from a file with this suffix."""
    if (module := MESH_MODULE_OF_SUFFIX.get(path.suffix.lower())) is None:
        raise FileError(f"{path}: a ground must be one of {', '.join(MESH_MODULE_OF_SUFFIX)}. Export the set as one.")
    return getattr(import_module(f"{__name__}.{module}"), f"read_{module.replace('.', '_')}")
