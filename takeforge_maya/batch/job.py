"""One file: read, run, write. Whatever goes wrong becomes a summary with an "error", and costs that file alone."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from takeforge_maya.batch.backend import Backend
from takeforge_maya.batch.mending import further_fixes, mending_steps
from takeforge_maya.batch.once import options_digest, remainder
from takeforge_maya.batch.pipeline import checked, run_chain
from takeforge_maya.batch.provenance import Applied, History, Past, history_of, record_history, text_digest
from takeforge_maya.batch.replacing import claim
from takeforge_maya.batch.steps import Step, home_of, reading_files
from takeforge_maya.documents.base import save_document
from takeforge_maya.errors import TakeError, explain
from takeforge_maya.files import written_together
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import measure_take
from takeforge_maya.motion.result import Report, Result
from takeforge_maya.options import describe
from takeforge_maya.report.fixes import with_commands
from takeforge_maya.report.summary import Summary, failure, summarise
from takeforge_maya.version import __version__

_FEET = ("contacts", "in-place", "left-foot", "right-foot")  # flags that every fixing tool has too


class Job(NamedTuple):
    source: Path
    steps: tuple[Step, ...]  # at most one, unless this is a chain
    backend: Backend
    reading: Mapping[str, Any] = {}  # keywords of `load`
    all_takes: bool = False
    is_chain: bool = False  # the written file is read again and checked
    output: Path | None = None
    documents: Mapping[str, Path] = {}  # where to save each kind
    preview: bool = False  # for the HTML report
    mends: bool = False  # its one step is a check, whose advice is followed
    in_place: bool = False  # the output is the source
    claims: tuple[Path, ...] = ()  # the files written that only a record can prove to be ours
    notes: tuple[Note, ...] = ()  # what planning it brought up
    writing: Mapping[str, Any] = {}  # keywords of `save`

    @property
    def reads(self) -> list[Path]:
        return [self.source, *reading_files(self.reading), *(path for step in self.steps for path in step.files())]

    @property
    def writes(self) -> list[Path]:
        return [*filter(None, [self.output]), *self.documents.values()]

    @property
    def orders(self) -> str:
        """A digest of what is to be done. It leaves out where files lie, so that a library may move."""
        files = set(self.reads)

        def unplaced(value: object) -> object:
            if isinstance(value, Mapping):
                return {key: unplaced(item) for key, item in value.items()}
            return "a file" if isinstance(value, str | Path) and Path(value) in files else value

        steps = [(step.command, unplaced(step.values)) for step in self.steps]
        orders = [
            __version__,
            steps,
            unplaced(self.reading),
            self.is_chain,
            *self.backend.settings,
            *["mends"] * self.mends,
            *[self.writing] * bool(self.writing),
        ]
        return text_digest(json.dumps(orders, sort_keys=True, default=str))

    def failure(self, message: str, take: str | None = None) -> Summary:
        return failure(str(self.source), message, take or self.reading.get("take"))


class _Outcome(NamedTuple):
    """Of one take."""

    take: Take
    result: Result
    steps: Sequence[Step]  # as they were run
    history: Mapping[str, Past] = {}  # of a take that is changed in place
    is_done: bool = False  # by an earlier run in place, so there is nothing to save


def run_job(job: Job) -> list[Summary]:
    """A summary for each take. This never raises."""
    summaries: list[Summary] = []
    to_save: list[_Outcome] = []
    try:
        history = history_of(job.source, job.orders) if job.in_place else {}
        names = job.backend.take_names_as_read(job.source, job.reading) if job.all_takes else ()
        for name in names or [job.reading.get("take")]:
            try:
                take = job.backend.load(job.source, **{**job.reading, "take": name})
                outcome = _run_once(job, take, name, history) if job.in_place else _run(job, take, job.steps)
                if job.writes:
                    to_save.append(outcome)
                else:
                    summaries.append(_summary(job, outcome))
            except Exception as error:
                summaries.append(job.failure(explain(error), name if len(names) > 1 else None))
        if summaries and job.in_place and job.writing.get("animation_only"):
            summaries.append(
                job.failure("The file was left as it is: --animation-only would drop the takes that failed.")
            )
        elif to_save:
            notes = _save(job, to_save, history)
            summaries += [_summary(job, each._replace(result=_noted(each.result, notes))) for each in to_save]
        return with_paths(summaries, job)
    except Exception as error:
        return [*summaries, job.failure(explain(error))]


def _run(job: Job, take: Take, steps: Sequence[Step]) -> _Outcome:
    steps = job.backend.steps_for(take, steps)
    if job.mends and steps:
        steps = mending_steps(take, *steps)
    if job.is_chain:
        result = run_chain(take, steps)
    elif steps:
        result = steps[0].tool.run(take, steps[0].options())
    else:
        result = Result(take, Report("convert"))
    return _Outcome(take, _noted(result, _takes_left_out(job, take)), steps)


def _run_once(job: Job, take: Take, asked_for: str | None, history: History) -> _Outcome:
    """Only those steps that the take has not had in place already."""
    if job.writing.get("animation_only") and _takes_left_out(job, take):
        raise TakeError(
            f"{job.source} was left as it is: --animation-only would delete all its takes but '{take.name}'. "
            "Name the one to keep with --take, or keep them all with takeforge pack."
        )
    checks = [step for step in job.steps if step.tool.judges]
    work = checks if job.mends else [step for step in job.steps if step not in checks]
    by_recipe = job.is_chain and not job.mends
    wanted = [
        Applied("fix" if job.mends else step.command, options_digest(step, job.reading), by_recipe) for step in work
    ]
    wanted += [Applied(key, text_digest(str(value)), by_recipe) for key, value in sorted(job.writing.items())]
    # A file's only take may change its name with the file. A retarget may change which take is read by default.
    is_alone = len(job.backend.take_names(job.source)) <= 1
    keys = ["", take.name] if is_alone else [take.name] if asked_for else [take.name, ""]
    past = next((history[key] for key in keys if key in history), Past())
    left = remainder(wanted, past.steps, take.title)
    if wanted and len(left.had) == len(wanted):
        result = (
            run_chain(take, ())
            if job.is_chain
            else Result(take, Report(work[0].tool.name if work else "convert", measure_take(take)))
        )
        outcome = _Outcome(take, result, checks, is_done=True)
    else:
        outcome = _run(job, take, job.steps[min(len(left.had), len(work)) :])
    documents = {**past.documents, **outcome.result.documents}  # a step that is not run again still owes its own
    result = _noted(replace(outcome.result, documents=documents), left.notes)
    later = dict.fromkeys([*keys, result.take.name], Past(left.history, documents))
    return outcome._replace(result=result, history=later)


def _takes_left_out(job: Job, take: Take) -> tuple[Note, ...]:
    others = 0 if job.all_takes or "take" in job.reading else len(job.backend.take_names(job.source)) - 1
    message = f"Only the take '{take.name}' was used, of {others + 1} in the file. Choose with --take or --all-takes."
    return (Note("other-takes", message, value=others),) if others > 0 else ()


def _noted(result: Result, notes: tuple[Note, ...]) -> Result:
    return replace(result, report=replace(result.report, warnings=(*result.report.warnings, *notes)))


def _save(job: Job, outcomes: Sequence[_Outcome], history: History) -> tuple[Note, ...]:
    """Write all the job's files or none. Their records go first and the take last, so any stop leaves them true."""
    new = [each for each in outcomes if not each.is_done]
    notes: tuple[Note, ...] = ()
    with written_together(job.writes[::-1]) as drafts:
        for kind, path in job.documents.items():
            take, result, *_ = outcomes[-1]
            if len(outcomes) > 1:
                notes += (Note("dropped", f"{path} holds only the {kind} of {take.name}. Choose with --take."),)
            if kind in result.documents:
                save_document(result.documents[kind], path)
            elif not (outcomes[-1].is_done and path.exists()):  # from a run of the first release
                raise TakeError(f"{take.title}: with these options there is no {kind} file to save.")
        if job.output and new:
            # A take that is not written stays in the file as it is, unless the file is to hold nothing else.
            written = outcomes if job.writing.get("animation_only") else new
            is_lazy = job.mends and not job.writing
            changed = [
                _to_write(job, each.result) for each in written if each.result.take is not each.take or not is_lazy
            ]
            notes += job.backend.save(changed or [new[0].take], job.output, **job.writing)
            if job.in_place:
                later = {name: past for each in new for name, past in each.history.items()}
                record_history(job.output, drafts[job.output], {**history, **later})
        claim(drafts, [path for path in job.claims if path in drafts])
    return notes


def _to_write(job: Job, result: Result) -> Take:
    """Few keys must keep the feet planted even if the legs had to be named, so the take tells which they are."""
    take, legs = result.take, result.motion.character.legs if result.motion else ()
    if not (legs and "reduce" in job.writing and any(step.values.get("left_foot") for step in job.steps)):
        return take
    roles = replace(take.skeleton.roles, legs={leg.name: leg.chain for leg in legs})
    return replace(take, skeleton=replace(take.skeleton, roles=roles))


def _summary(job: Job, outcome: _Outcome) -> Summary:
    """Check what was written, and sum up."""
    take, result, steps, *_ = outcome
    if job.is_chain:
        result = checked(result, _read_back(job, job.output, result.take) if job.output else result.take, steps)
    summary = summarise(take, result) | ({"output_take": result.take.name} if job.output else {})
    if job.is_chain and not any(step.tool.judges for step in job.steps):
        summary["judged"] = False
    checks = [step for step in steps if step.tool.judges]
    if checks and not job.mends and (further := further_fixes(result.take, checks[0], result.report.findings)):
        summary["further_fixes"] = further
    if job.preview:
        from takeforge_maya.report.html.previews import preview

        summary["preview"] = preview(take, result)
    # A value that JSON cannot hold must fail here, and not in the report of the whole library.
    return json.loads(json.dumps(summary, allow_nan=False))


def with_paths(summaries: Sequence[Summary], job: Job) -> list[Summary]:
    """The summaries with the job's files as they were typed, and with the command that would fix their findings."""
    files: Summary = {"file": str(job.source)}
    if job.output:
        files["output"] = str(job.output)
    if job.documents:
        files["documents"] = {kind: str(path) for kind, path in job.documents.items()}
    summaries = [each if "error" in each else each | files for each in summaries]
    if not any(each["findings"] for each in summaries):
        return summaries
    has_other_takes = len(job.backend.take_names(job.output or job.source)) > 1
    return with_commands(summaries, *_flags_to_repeat(job), has_other_takes)


def _flags_to_repeat(job: Job) -> tuple[dict[str, Any], dict[str, Any]]:
    """What a command on the checked file needs to see it as this job did, and the limits of the check."""
    told = {
        option.flag: step.values[option.name]
        for step in job.steps
        if step.tool.judges
        for option in describe(step.tool.options)
        if not isinstance(step.values.get(option.name, {}), Mapping)
    }
    reading = {key: value for key, value in job.reading.items() if key != "fps"}
    if job.output is None:
        reading |= {"source-fps": job.reading["fps"]} if "fps" in job.reading else {}
    elif home_of(job.source, job.steps) != job.source or not _is_patched(job.output, job.source):
        reading = {}
    feet = {flag: value for flag, value in told.items() if flag in _FEET}
    return reading | feet, {flag: value for flag, value in told.items() if flag not in feet}


def _is_patched(output: Path, home: Path) -> bool:
    """Whether the output is in the format of the file that gave its skeleton, and so in that file's own numbers."""
    return output.suffix.lower() == home.suffix.lower()


def _read_back(job: Job, output: Path, made: Take) -> Take:
    """The written take as anyone would load it, helped only by what the user said about the one that went in."""
    reading: dict[str, Any] = {"take": job.backend.name_when_saved(made, output)}
    if _is_patched(output, home_of(job.source, job.steps)):
        space = made.space
        encoding = next((step.target_reading() for step in reversed(job.steps) if step.target()), job.reading).get(
            "encoding"
        )
        reading |= {"encoding": encoding} if encoding else {}
        reading |= {"unit": space.cm_per_unit} if space.unit_source == "given" else {}
        reading |= {"up": space.up} if space.up_source == "given" else {}
    take = job.backend.load(output, **reading)
    if take.skeleton.names != made.skeleton.names:
        return take
    return replace(
        take, skeleton=replace(take.skeleton, roles=made.skeleton.roles, reference_pose=made.skeleton.reference_pose)
    )
