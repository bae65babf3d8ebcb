"""Takes from files and to files, in whichever format the suffix names."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

from takeforge_maya.anatomy.borrowed_pose import with_reference_pose_from
from takeforge_maya.anatomy.corrections import settled_with, with_rig
from takeforge_maya.anatomy.linkage import linked
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import OptionError, RigError
from takeforge_maya.files import PathLike, as_path, parse_encoding
from takeforge_maya.formats import PACKAGE_OF_SUFFIX, format_of, mesh_reader_of
from takeforge_maya.formats.losses import left_behind
from takeforge_maya.model.mesh import Mesh
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take, parse_fps
from takeforge_maya.motion.result import Result, require_take


def load(
    path: PathLike,
    *,
    take: str | None = None,
    rig: DocumentLike | None = None,
    rest: Take | PathLike | int | None = None,
    unit: str | float | None = None,
    up: str | None = None,
    fps: float | None = None,
    encoding: str | None = None,
    profile: DocumentLike | None = None,
) -> Take:
    """Read a take, in centimetres and Y up. Each keyword overrides a guess.

    take   its name, in a file that has several
    rig    a rig file that names the legs
    rest   a frame, or another file or take, in which the character stands with flat feet
    unit   a unit's name, or centimetres per unit
    up     "y" or "z"
    fps    the true rate of a file that states a wrong one
    encoding  the code page of a file that is not Unicode, such as "cp932"; also that of a `rest` file
    profile   a character profile; `rig` and `rest` win over it
    """
    path = as_path(path, "The file to load")
    encoding = None if encoding is None else parse_encoding(encoding)
    read = format_of(path).read(path, None if take is None else str(take), encoding)
    if fps is not None:
        read = replace(read, fps=parse_fps(fps))
    if rig is not None:
        read = replace(read, skeleton=with_rig(read.skeleton, rig))
    return with_rest(settled_with(read, profile, unit, up), rest, encoding)


def with_rest(loaded: Take, rest: Take | PathLike | int | None, encoding: str | None = None) -> Take:
    """The take with its reference pose from one of its own frames, or from another file or take."""
    if rest is None:
        return loaded
    if isinstance(rest, Take):
        return with_reference_pose_from(loaded, rest)
    if not is_frame(rest):
        path = as_path(rest, "The rest pose, unless it is a frame's whole number,")
        return with_reference_pose_from(loaded, load(path, encoding=encoding))
    frame = int(str(rest))
    if not 0 <= frame < loaded.frames:
        raise OptionError(f"{loaded.origin}: the rest frame must be from 0 to {loaded.frames - 1}, not {frame}.")
    return replace(loaded, skeleton=replace(loaded.skeleton, reference_pose=loaded.pose(frame)))


def is_frame(rest: object) -> bool:
    """Whether a rest pose is given as a frame's number, and not as a file."""
    return str(rest).strip().removeprefix("-").isdecimal()


def load_ground(path: PathLike) -> Mesh:
    """Read all the meshes of an OBJ, FBX or glTF file, but skinned ones, as one ground that can serve many takes."""
    path = as_path(path, "The ground")
    return mesh_reader_of(path)(path)


def with_ground_files(function: Callable[..., Result]) -> Callable[..., Result]:
    """A tool's function that also takes a file as its ground, if it takes a ground. Tools themselves read no files."""
    names = list(signature(function).parameters)
    if "ground" not in names:
        return function

    def read(name: str, value: Any) -> Any:
        return load_ground(value) if name == "ground" and value is not None and not isinstance(value, Mesh) else value

    @wraps(function)
    def reading(*values: Any, **named: Any) -> Result:
        by_position = [*map(read, names, values), *values[len(names) :]]
        return function(*by_position, **{name: read(name, value) for name, value in named.items()})

    reading.__module__ = "takeforge_maya"  # where pickle finds it
    return reading


def save(take: Take, path: PathLike) -> tuple[Note, ...]:
    """Write a take atomically, and return a note on anything that the format could not hold.

    In the format that it was loaded from, all that no tool changed stays as it was.
    """
    if isinstance(path, Take):
        raise OptionError("The arguments of save are the wrong way round. Write save(take, path).")
    require_take(take, "The first argument of save")
    path = as_path(path, "The file to save")
    writer = format_of(path)
    if path.suffix.lower() == ".vrma":
        take, notes = _as_vrm_animation(take, path)
        return notes + writer.write(take, path)
    return left_behind(take, PACKAGE_OF_SUFFIX[path.suffix.lower()]) + writer.write(take, path)


def _as_vrm_animation(take: Take, path: Path) -> tuple[Take, tuple[Note, ...]]:
    """The take as a .vrma can hold it, and what that drops. A format cannot find a humanoid's bones by itself."""
    from takeforge_maya.formats.gltf.vrm import fits_its_vrma  # imported only now, to keep start-up short
    from takeforge_maya.tools.retarget.normalised import normalised

    if fits_its_vrma(take):
        return take, ()
    try:
        made, notes = normalised(linked(take))
    except RigError as error:
        raise RigError(
            f"{path}: a .vrma holds only a whole humanoid. Write .glb, or retarget onto a humanoid first. {error}"
        ) from None
    return made, (*left_behind(take, None), *notes)


def take_names(path: PathLike, *, encoding: str | None = None) -> tuple[str, ...]:
    """The takes in a file. `encoding` is as for `load`."""
    path = as_path(path, "The file to list")
    return format_of(path).take_names(path, None if encoding is None else parse_encoding(encoding))
