"""From a recipe and its inputs to jobs: which files are inputs, and what each job reads and writes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from takeforge_maya.batch.backend import Backend
from takeforge_maya.batch.inputs import Input, file_identity, find_inputs, is_wild, typed_path
from takeforge_maya.batch.job import Job
from takeforge_maya.batch.naming import Clip, Place, check_naming, clip_of, dotted, named_apart, place_of
from takeforge_maya.batch.packing import Pack, pack_results, without_old_pack
from takeforge_maya.batch.recipe import Override, Recipe
from takeforge_maya.batch.replacing import Rule, Task, folders_apart
from takeforge_maya.batch.steps import home_of
from takeforge_maya.errors import OptionError
from takeforge_maya.files import PathLike
from takeforge_maya.model.note import Note
from takeforge_maya.report.summary import Summary

_WITHOUT_CURVES = (".bvh",)


class Destination(NamedTuple):
    """Where results go. Each place is a file, a folder, or None for beside the source."""

    takes: PathLike | None = None
    documents: Mapping[str, PathLike | None] = {}  # by kind
    writes_takes: bool = True
    overwrite: bool = False  # a source may be replaced; with no place for takes, it is
    only_curves: bool = False  # are new in the takes, so a format without curves is not written
    default_suffix: str = ""  # the tool's own, which marks a file as an earlier output
    reports: Sequence[Path] = ()  # that the caller will write


class Plan(NamedTuple):
    jobs: list[Job]
    cautions: list[str]  # what the user should know of the batch as a whole
    pack: Pack | None = None

    def packed(self, summaries: list[Summary], shard: object, warn: Callable[[str], object]) -> list[Summary]:
        """The jobs' summaries, once their results are in the pack, if there is to be one."""
        if self.pack and shard:
            warn(f"A shard does not write {self.pack.output}. When all have ended, run once more without --shard.")
        return pack_results(self.pack, summaries) if self.pack and not shard else summaries


class _Places(NamedTuple):
    takes: Place | None
    documents: Mapping[str, Place]


def plan_jobs(
    recipe: Recipe, inputs: Iterable[PathLike], destination: Destination, backend: Backend, *, preview: bool = False
) -> Plan:
    """A job for each file, or for each take that gets an output of its own.

    The same inputs give the same jobs, however many of them have been done. Raises if one would break the rule for
    writing.
    """
    check_naming(recipe, backend)
    avoid = typed_path(destination.takes) if destination.takes else None
    found, links = find_inputs(inputs, backend.suffixes, avoid)
    helpers = {file_identity(path) for path in _helpers(recipe)}
    items = [item for item in found if item.named or file_identity(item.path) not in helpers]
    pack_path = avoid / recipe.pack if avoid and recipe.pack else None
    items = without_old_pack(items, pack_path) if pack_path else items
    writes = destination.writes_takes or bool(destination.documents)
    candidates = [pair for item in items for pair in _takes(recipe, item, backend, writes)]
    clips = [clip for item, take in candidates if (clip := clip_of(recipe, item, take))]
    if not clips:
        raise OptionError("No input is left once the target and the excluded clips are set aside.")
    places = _places(destination, backend, len(clips))
    job_of = partial(_job, places, destination, backend, preview)
    rule = _rule(recipe, destination, places, items)
    clips = _without_old_outputs(clips, job_of, rule)
    converted = [] if destination.overwrite else [clip for clip in clips if _is_converted(clip, job_of(clip))]
    if len(converted) == len(clips):
        raise OptionError(f"Every input is a {dotted(recipe.format)} file already. Name another format or folder.")
    jobs = [job_of(clip) for clip in named_apart(_without(clips, converted), job_of)]
    reports = Task(None, (), destination.reports)
    rule._replace(named=[*rule.named, *reports.writes]).enforce(
        [
            *(Task(job.source, job.reads, job.writes) for job in jobs),
            Task(None, (), [pack_path] if pack_path else []),
            reports,
        ]
    )
    notes = [_link_note(*link) for link in links]
    cautions = [
        *(note.message for note in notes),
        *(f"{clip.item.path} is in that format already, and is left as it is." for clip in converted),
        *_unmatched(recipe, candidates),
    ]
    notes_of_file = defaultdict(list)
    for (_, target), note in zip(links, notes, strict=True):
        notes_of_file[target].append(note)
    pack = Pack(pack_path, backend, recipe.writing, rule.needs_record(pack_path)) if pack_path else None
    return Plan([_finished(job, rule, notes_of_file[job.source]) for job in jobs], cautions, pack)


def _finished(job: Job, rule: Rule, notes: Sequence[Note]) -> Job:
    """An input that is replaced is the user's only copy, and so never counts as an output of ours."""
    inputs = set(map(file_identity, job.reads))
    claims = (path for path in job.writes if rule.needs_record(path) and file_identity(path) not in inputs)
    return job._replace(claims=tuple(claims), notes=tuple(notes))


def _helpers(recipe: Recipe) -> Iterator[Path]:
    """The targets, rest poses and side files that the recipe names, for all clips or for some."""
    for variant in (recipe, *map(recipe.under, recipe.overrides)):
        yield from (path for step in variant.active_steps for path in step.files())


def _rule(recipe: Recipe, destination: Destination, places: _Places, items: Sequence[Input]) -> Rule:
    given = [
        (place.path, place.is_file) for place in (places.takes, *places.documents.values()) if place and place.path
    ]
    steps = recipe.steps.values()
    inputs = [*(item.path for item in items), *(path for path in _helpers(recipe) if path.suffix != ".json")]
    suffixes = (destination.default_suffix, *(f".{step.tool.main_document}" for step in steps))
    return Rule(
        named=[path for path, is_file in given if is_file],
        overwrite=destination.overwrite,
        suffixes=tuple(suffix for suffix in suffixes if suffix.strip(".")),
        folders=folders_apart(
            (path for path, is_file in given if not is_file), inputs, {item.root for item in items if item.root}
        ),
    )


def _link_note(link: Path, target: Path) -> Note:
    return Note("linked-input", f"{link} is a link to {target}, which is done only once, under that name.")


def _unmatched(recipe: Recipe, clips: Sequence[tuple[Input, str | None]]) -> Iterator[str]:
    """A mistyped name would otherwise go unnoticed. In a list, a spare wildcard may be meant for other libraries."""
    for override in recipe.overrides:
        missed = [
            pattern
            for pattern in override.patterns
            if not any(
                Override((pattern,)).matches(item.path, take or recipe.reading.get("take")) for item, take in clips
            )
        ]
        if len(missed) < len(override.patterns):
            missed = [pattern for pattern in missed if not is_wild(pattern)]
        if missed:
            yield f"No input matches the [[clip]] {', '.join(map(repr, missed))}."


def _takes(recipe: Recipe, item: Input, backend: Backend, writes: bool) -> list[tuple[Input, str | None]]:
    """The file with each take that gets outputs of its own; or else with None."""
    whole = recipe.for_clip(item.path, recipe.reading.get("take"))
    names: Sequence[str] = ()
    if whole and writes and whole.all_takes and "take" not in whole.reading and not backend.keeps_together(item.path):
        with suppress(Exception):  # the job will say what is wrong with the file
            names = backend.take_names_as_read(item.path, whole.reading)
    return [(item, name) for name in names] if len(names) > 1 else [(item, None)]


def _places(destination: Destination, backend: Backend, clips: int) -> _Places:
    takes = place_of(destination.takes, backend.suffixes, clips) if destination.writes_takes else None
    return _Places(takes, {kind: place_of(where, [".json"], clips) for kind, where in destination.documents.items()})


def _job(places: _Places, destination: Destination, backend: Backend, preview: bool, clip: Clip) -> Job:
    recipe, source = clip.recipe, clip.item.path
    steps = recipe.active_steps
    format = dotted(recipe.format) if recipe.format else home_of(source, steps).suffix
    format = source.suffix if format.lower() == source.suffix.lower() and destination.overwrite else format
    ending = recipe.suffix * (not destination.overwrite or destination.takes is not None) + format
    saved = {kind: place.of(clip, f".{kind}.json") for kind, place in places.documents.items()}
    output, in_place = None, False
    if places.takes and not (destination.only_curves and format.lower() in _WITHOUT_CURVES):
        output = places.takes.of(clip, ending)
        if recipe.is_chain:
            kinds = filter(None, (step.tool.main_document for step in steps))
            saved |= {kind: output.with_suffix(f".{kind}.json") for kind in kinds}
        # A source that is replaced keeps its name, whatever its side files have to be called.
        unrenamed = places.takes.of(clip._replace(name=clip.first_name), ending)
        in_place = file_identity(unrenamed) == file_identity(source)
        output = unrenamed if in_place else output
    reading = {**recipe.reading, "take": clip.take} if clip.take else recipe.reading
    all_takes = "take" not in reading and (
        backend.keeps_together(source)
        or (recipe.mends and output is not None and output.suffix.lower() == source.suffix.lower())
        or (recipe.all_takes and not output and not saved)
    )
    # A pack is reduced from results that have all their keys, so that the error is allowed only once.
    writing = {key: value for key, value in recipe.writing.items() if output and not (recipe.pack and key == "reduce")}
    job = Job(
        source, steps, backend, reading, all_takes, recipe.is_chain, output, saved, preview, recipe.mends, in_place
    )
    return job._replace(writing=writing)


def _without_old_outputs(clips: list[Clip], job_of: Callable[[Clip], Job], rule: Rule) -> list[Clip]:
    """A second run over a folder must not take the first run's results for more inputs."""
    if not job_of(clips[0]).writes:
        return clips
    ours = [clip for clip in clips if not clip.item.named and rule.may_replace(clip.item.path)]
    if not ours:
        return clips
    jobs = map(job_of, (*clips, *named_apart(clips, job_of), *named_apart(_without(clips, ours), job_of)))
    made = {
        file_identity(job.output)
        for job in jobs
        if job.output and file_identity(job.output) != file_identity(job.source)
    }
    return _without(clips, [clip for clip in ours if file_identity(clip.item.path) in made])


def _is_converted(clip: Clip, job: Job) -> bool:
    """A folder that is converted may hold files in the wanted format."""
    return job.in_place and not job.steps and not job.writing and not clip.item.named


def _without(clips: list[Clip], unwanted: list[Clip]) -> list[Clip]:
    dropped = set(map(id, unwanted))
    return [clip for clip in clips if id(clip) not in dropped]
