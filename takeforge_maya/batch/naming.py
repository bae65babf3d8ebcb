"""What each clip's outputs are called, and where they go."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, repeat, takewhile
from pathlib import Path
from typing import NamedTuple

from takeforge_maya.batch.backend import Backend
from takeforge_maya.batch.inputs import Input, typed_path
from takeforge_maya.batch.job import Job
from takeforge_maya.batch.provenance import folded
from takeforge_maya.batch.recipe import Recipe
from takeforge_maya.errors import OptionError, did_you_mean
from takeforge_maya.files import PathLike

_UNSAFE_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]+')
_LONGEST_TAKE_NAME = 60


class Clip(NamedTuple):
    item: Input
    take: str | None  # if it is one of several that each get their own outputs
    recipe: Recipe
    name: Path  # of its outputs under their folder, without their endings
    first_name: Path  # before any clash was settled


class Place(NamedTuple):
    path: Path | None
    is_file: bool = False

    def of(self, clip: Clip, ending: str) -> Path:
        if self.path is None:
            return clip.item.path.parent / (clip.name.name + ending)
        return self.path if self.is_file else self.path / clip.name.parent / (clip.name.name + ending)


def check_naming(recipe: Recipe, backend: Backend) -> None:
    if recipe.format and dotted(recipe.format) not in backend.suffixes:
        raise OptionError(_unknown_format(recipe.format, backend.suffixes))
    if _UNSAFE_IN_A_NAME.search(recipe.suffix):
        raise OptionError(f"The suffix {recipe.suffix!r} cannot be part of a file's name. Use letters, digits and _.")


def dotted(format: str) -> str:
    return "." + format.strip().lower().lstrip(".")


def _unknown_format(format: str, suffixes: Sequence[str]) -> str:
    return f"The format must be one of {', '.join(suffixes)}, not '{format}'.{did_you_mean(format, suffixes)}"


def clip_of(recipe: Recipe, item: Input, take: str | None) -> Clip | None:
    """None if the recipe excludes it."""
    own = recipe.for_clip(item.path, take or recipe.reading.get("take"))
    name = item.relative.parent / item.relative.stem
    if take is not None:
        name = _extended(name, _UNSAFE_IN_A_NAME.sub("_", take)[:_LONGEST_TAKE_NAME])
    return None if own is None else Clip(item, take, own, name, name)


def _extended(name: Path, word: object) -> Path:
    return name.parent / f"{name.name}_{word}"


def place_of(where: PathLike | None, suffixes: Sequence[str], clips: int) -> Place:
    """A folder, unless it has a suffix and is not one already. A closing slash settles it."""
    if where is None:
        return Place(None)
    path = typed_path(where)
    if os.path.isdir(path):  # noqa: PTH112 never raises
        return Place(path)
    if (
        os.fspath(where).endswith(("/", os.sep))
        or not path.suffix
        or (clips > 1 and path.suffix.lower() not in suffixes)
    ):
        if os.path.lexists(path):
            raise OptionError(f"{path}: a folder is needed, but that is a file. Choose another name.")
        return Place(path)
    if path.suffix.lower() not in suffixes:
        raise OptionError(f"{path}: {_unknown_format(path.suffix, suffixes)} For a folder, end the name with /.")
    if clips > 1:
        raise OptionError(f"{path}: one file cannot hold the results of {clips} takes. Name a folder, or one take.")
    return Place(path, is_file=True)


def named_apart(clips: list[Clip], job_of: Callable[[Clip], Job]) -> list[Clip]:
    """Rename the clips whose outputs would collide: by their folders, then by their formats, at last by number."""
    clips = list(clips)
    for rename in chain([_by_folder, _by_format], repeat(_by_number)):
        writers = defaultdict(set)
        for index, clip in enumerate(clips):
            job = job_of(clip)
            for path in job.documents.values() if job.in_place else job.writes:
                writers[folded(str(path.absolute()))].add(index)
        clashes = sorted({tuple(sorted(group)) for group in writers.values() if len(group) > 1})
        if not clashes:
            break
        for group, names in [(group, rename([clips[index] for index in group])) for group in clashes]:
            for index, name in zip(group, names, strict=True):
                clips[index] = clips[index]._replace(name=name)
    return clips


def _by_folder(group: list[Clip]) -> list[Path]:
    folders = [clip.item.path.parent.resolve().parts[1:] for clip in group]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))
    if all(len(folder) == shared for folder in folders):
        return [clip.name for clip in group]
    return [Path(*folder[shared:], clip.name.name) for clip, folder in zip(group, folders, strict=True)]


def _by_format(group: list[Clip]) -> list[Path]:
    formats = [clip.item.path.suffix.lower().lstrip(".") for clip in group]
    if len(set(formats)) == 1:
        return [clip.name for clip in group]
    return [_extended(clip.name, format) for clip, format in zip(group, formats, strict=True)]


def _by_number(group: list[Clip]) -> list[Path]:
    return [_extended(clip.name, number) if number > 1 else clip.name for number, clip in enumerate(group, start=1)]
