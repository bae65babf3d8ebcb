"""From a recipe and its inputs to jobs, no two of which write one file, and none of which replaces an input."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, repeat, takewhile
from pathlib import Path
from typing import NamedTuple

from takeforge_maya.batch.inputs import Input, find_inputs, identity, typed_path
from takeforge_maya.batch.job import Job
from takeforge_maya.batch.recipe import Recipe
from takeforge_maya.batch.steps import home_of
from takeforge_maya.batch.store import Store
from takeforge_maya.errors import OptionError, did_you_mean
from takeforge_maya.files import PathLike

_UNSAFE_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]+')
_LONGEST_TAKE_NAME = 60
_WITHOUT_CURVES = (".bvh",)


class Destination(NamedTuple):
    """Where results go. Each place is a file, a folder, or None for beside the source."""

    takes: PathLike | None = None
    documents: Mapping[str, PathLike | None] = {}  # by kind
    writes_takes: bool = True
    overwrite: bool = False  # a source may be replaced; with no place for takes, it is
    only_curves: bool = False  # are new in the takes, so a format without curves is not written


class _Clip(NamedTuple):
    item: Input
    take: str | None  # if it is one of several that each get their own outputs
    recipe: Recipe
    name: Path  # of its outputs under their folder, without their endings


class _Place(NamedTuple):
    path: Path | None
    is_file: bool = False

    def of(self, clip: _Clip, ending: str) -> Path:
        if self.path is None:
            return clip.item.path.parent / (clip.name.name + ending)
        return self.path if self.is_file else self.path / clip.name.parent / (clip.name.name + ending)


def plan_jobs(
    recipe: Recipe, inputs: Iterable[PathLike], destination: Destination, store: Store, *, preview: bool = False
) -> list[Job]:
    """A job for each file, or for each take that gets an output of its own. The same inputs give the same list."""
    _check_naming(recipe, store)
    avoid = typed_path(destination.takes) if destination.takes else None
    items = find_inputs(inputs, store.suffixes, avoid)
    helpers = {identity(path) for step in recipe.active_steps for path in step.files()}
    items = [item for item in items if item.named or identity(item.path) not in helpers]
    writes = destination.writes_takes or bool(destination.documents)
    clips = [clip for item in items for clip in _clips(recipe, item, store, writes)]
    if not clips:
        raise OptionError("No input is left once the target and the excluded clips are set aside.")
    job_of = _job_maker(destination, store, len(clips), preview)
    jobs = [job_of(clip) for clip in _apart(_without_old_outputs(clips, job_of), job_of)]
    _protect_inputs(jobs, destination.overwrite)
    return jobs


def _check_naming(recipe: Recipe, store: Store) -> None:
    if recipe.format and _dotted(recipe.format) not in store.suffixes:
        raise OptionError(_unknown_format(recipe.format, store.suffixes))
    if _UNSAFE_IN_A_NAME.search(recipe.suffix):
        raise OptionError(f"The suffix {recipe.suffix!r} cannot be part of a file's name. Use letters, digits and _.")


def _dotted(format: str) -> str:
    return "." + format.strip().lower().lstrip(".")


def _unknown_format(format: str, suffixes: Sequence[str]) -> str:
    return f"The format must be one of {', '.join(suffixes)}, not '{format}'.{did_you_mean(format, suffixes)}"


def _clips(recipe: Recipe, item: Input, store: Store, writes: bool) -> Iterator[_Clip]:
    whole = recipe.for_clip(item.path, recipe.reading.get("take"))
    if whole is None:
        return
    names: Sequence[str] = ()
    if writes and whole.all_takes and "take" not in whole.reading and not store.keeps_together(item.path):
        with suppress(Exception):  # the job will say what is wrong with the file
            names = store.take_names(item.path)
    name = item.relative.parent / item.relative.stem
    if len(names) < 2:
        yield _Clip(item, None, whole, name)
        return
    for take in names:
        if own := recipe.for_clip(item.path, take):
            safe = _UNSAFE_IN_A_NAME.sub("_", take)[:_LONGEST_TAKE_NAME]
            yield _Clip(item, take, own, _extended(name, safe))


def _extended(name: Path, word: object) -> Path:
    return name.parent / f"{name.name}_{word}"


def _place(where: PathLike | None, suffixes: Sequence[str], clips: int) -> _Place:
    """A folder, unless it has a suffix and is not one already. A closing slash settles it."""
    if where is None:
        return _Place(None)
    path = typed_path(where)
    if os.path.isdir(path):  # noqa: PTH112 never raises
        return _Place(path)
    if (
        os.fspath(where).endswith(("/", os.sep))
        or not path.suffix
        or (clips > 1 and path.suffix.lower() not in suffixes)
    ):
        if os.path.lexists(path):
            raise OptionError(f"{path}: a folder is needed, but that is a file. Choose another name.")
        return _Place(path)
    if path.suffix.lower() not in suffixes:
        raise OptionError(f"{path}: {_unknown_format(path.suffix, suffixes)} For a folder, end the name with /.")
    if clips > 1:
        raise OptionError(f"{path}: one file cannot hold the results of {clips} takes. Name a folder, or one take.")
    return _Place(path, is_file=True)


def _job_maker(destination: Destination, store: Store, clips: int, preview: bool) -> Callable[[_Clip], Job]:
    takes = _place(destination.takes, store.suffixes, clips) if destination.writes_takes else None
    documents = {kind: _place(where, [".json"], clips) for kind, where in destination.documents.items()}
    replaces_source = destination.overwrite and destination.takes is None

    def job_of(clip: _Clip) -> Job:
        recipe, source = clip.recipe, clip.item.path
        steps = recipe.active_steps
        format = _dotted(recipe.format) if recipe.format else home_of(source, steps).suffix
        output = takes and takes.of(clip, recipe.suffix * (not replaces_source) + format)
        if destination.only_curves and format.lower() in _WITHOUT_CURVES:
            output = None
        saved = {kind: place.of(clip, f".{kind}.json") for kind, place in documents.items()}
        if recipe.is_chain and output:
            kinds = filter(None, (step.tool.main_document for step in steps))
            saved |= {kind: output.with_suffix(f".{kind}.json") for kind in kinds}
        reading = {**recipe.reading, "take": clip.take} if clip.take else recipe.reading
        all_takes = "take" not in reading and (
            store.keeps_together(source) or (recipe.all_takes and not output and not saved)
        )
        return Job(source, steps, store, reading, all_takes, recipe.is_chain, output, saved, preview)

    return job_of


def _without_old_outputs(clips: list[_Clip], job_of: Callable[[_Clip], Job]) -> list[_Clip]:
    """A second run over a folder must not take the first run's results for more inputs. Only a suffix marks them."""
    if all(clip.item.named for clip in clips) or not clips[0].recipe.suffix:
        return clips
    jobs = [job_of(clip) for clip in (*clips, *_apart(clips, job_of))]
    made = {identity(job.output) for job in jobs if job.output and identity(job.output) != identity(job.source)}
    return [clip for clip in clips if clip.item.named or identity(clip.item.path) not in made]


def _apart(clips: list[_Clip], job_of: Callable[[_Clip], Job]) -> list[_Clip]:
    """Rename the clips whose outputs would collide: by their folders, then by their formats, at last by number."""
    clips = list(clips)
    for rename in chain([_by_folder, _by_format], repeat(_by_number)):
        writers = defaultdict(set)
        for index, clip in enumerate(clips):
            for path in job_of(clip).writes:
                writers[str(path.absolute()).casefold()].add(index)  # Windows and macOS ignore case
        clashes = sorted({tuple(sorted(group)) for group in writers.values() if len(group) > 1})
        if not clashes:
            break
        for group, names in [(group, rename([clips[index] for index in group])) for group in clashes]:
            for index, name in zip(group, names, strict=True):
                clips[index] = clips[index]._replace(name=name)
    return clips


def _by_folder(group: list[_Clip]) -> list[Path]:
    folders = [clip.item.path.parent.resolve().parts[1:] for clip in group]
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))))
    if all(len(folder) == shared for folder in folders):
        return [clip.name for clip in group]
    return [Path(*folder[shared:], clip.name.name) for clip, folder in zip(group, folders, strict=True)]


def _by_format(group: list[_Clip]) -> list[Path]:
    formats = [clip.item.path.suffix.lower().lstrip(".") for clip in group]
    if len(set(formats)) == 1:
        return [clip.name for clip in group]
    return [_extended(clip.name, format) for clip, format in zip(group, formats, strict=True)]


def _by_number(group: list[_Clip]) -> list[Path]:
    return [_extended(clip.name, number) if number > 1 else clip.name for number, clip in enumerate(group, start=1)]


def _protect_inputs(jobs: list[Job], overwrite: bool) -> None:
    readers = defaultdict(set)
    for index, job in enumerate(jobs):
        for path in job.reads:
            readers[identity(path)].add(index)
    for index, job in enumerate(jobs):
        if len(set(job.writes)) < len(job.writes):
            raise OptionError(f"{job.writes[-1]}: two results cannot go to one file. Name another.")
        for path in job.writes:
            needed_by = readers.get(identity(path), set())
            if needed_by - {index}:
                raise OptionError(
                    f"{path} is an input, and would be replaced by the result of {job.source}. "
                    "Leave it out, or choose another folder with -o."
                )
            if needed_by and not overwrite:
                remedy = "Add --overwrite, or choose another output." if path == job.output else "Name another file."
                raise OptionError(f"{path}: that would replace an input. {remedy}")
