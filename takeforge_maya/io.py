"""Takes from files and to files, in whichever format the suffix names."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Any

from takeforge_maya.anatomy.borrowed_pose import with_reference_pose_from
from takeforge_maya.anatomy.corrections import settled_with, with_rig
from takeforge_maya.anatomy.linkage import linked
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import FileError, OptionError, RigError
from takeforge_maya.files import PathLike, as_path, parse_encoding
from takeforge_maya.formats import PACKAGE_OF_SUFFIX, format_of, mesh_reader_of
from takeforge_maya.formats.choosing import listed
from takeforge_maya.formats.losses import has_mesh, is_from_same_file, is_in_format, left_behind
from takeforge_maya.formats.one_skeleton import on_skeleton_of, uniquely_named
from takeforge_maya.formats.outgoing import Keep, Outgoing
from takeforge_maya.model.mesh import Mesh
from takeforge_maya.model.note import Note
from takeforge_maya.model.reduction import parse_reduction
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


def save(
    take: Take | Iterable[Take],
    path: PathLike,
    *,
    reduce: float | None = None,
    animation_only: bool = False,
    character: Take | None = None,
) -> tuple[Note, ...]:
    """Write a take, or several of one skeleton, atomically. Returns a note on anything that the format could not hold.

    In the format that it was loaded from, all that no tool changed stays as it was. Takes from several files go on to
    the character of the first that has one, in place of that file's own takes.

    reduce          fit few smooth keys, which keep every joint within this many centimetres
    animation_only  write the skeleton and these takes, without the mesh or other takes
    character       a take whose file gives the mesh, and none of whose own takes are kept
    """
    if isinstance(path, Take):
        raise OptionError("The arguments of save are the wrong way round. Write save(take, path).")
    given = take if isinstance(take, Iterable) and not isinstance(take, str | Mapping) else [take]
    takes = [require_take(each, "The first argument of save") for each in given]
    path = as_path(path, "The file to save")
    if not takes:
        raise OptionError(f"{path}: the list of takes to save is empty.")
    tolerance_cm = None if reduce is None else parse_reduction(reduce)
    writer, package = format_of(path), PACKAGE_OF_SUFFIX[path.suffix.lower()]
    keep = Keep.SKELETON if animation_only else Keep.EVERYTHING
    notes: tuple[Note, ...] = ()
    if character is not None or len(takes) > 1:
        takes, keep, notes = _together(takes, character, package, keep)
    if path.suffix.lower() == ".vrma":
        if len(takes) > 1:
            raise FileError(f"{path}: a .vrma holds one take, not {len(takes)}. Write .glb or .fbx.")
        takes[0], notes = _as_vrm_animation(takes[0], path)
    else:
        notes += left_behind(takes[0], package, keep)
    return notes + writer.write([_outgoing(each, tolerance_cm) for each in takes], path, keep)


def _outgoing(take: Take, tolerance_cm: float | None) -> Outgoing:
    if tolerance_cm is None:
        return Outgoing(take)
    from takeforge_maya.motion.keys import any_motion, reduction_of  # imported only now, to keep start-up short

    return Outgoing(take, reduction_of(any_motion(take), tolerance_cm))


def _together(
    takes: list[Take], character: Take | None, package: str, keep: Keep
) -> tuple[list[Take], Keep, tuple[Note, ...]]:
    """The takes under names of their own and on one skeleton, and how much of that skeleton's file to keep."""
    takes, first = uniquely_named(takes), takes[0]
    if character is None and all(is_from_same_file(first, each) for each in takes):
        return takes, keep, ()
    if character is not None:
        require_take(character, "The character of save")
    host = character or next((each for each in takes if has_mesh(each, package)), None)
    host = host or next((each for each in takes if is_in_format(each, package)), first)
    is_home = [each is host or is_from_same_file(host, each) for each in takes]
    scaled = [each.name for each, at_home in zip(takes, is_home, strict=True) if not at_home and each.skeleton.fixed]
    message = f"The uneven or animated scale of {listed(scaled)} was not packed. Joints keep their paths."
    moved = [each if at_home else on_skeleton_of(host, each) for each, at_home in zip(takes, is_home, strict=True)]
    return moved, Keep.CHARACTER if keep is Keep.EVERYTHING else keep, (Note("dropped", message),) * bool(scaled)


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
