"""One file: read, run, write. Whatever goes wrong becomes a summary with an "error", and costs that file alone."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from takeforge_maya.batch.chain import checked, run_chain
from takeforge_maya.batch.steps import Step, home_of, reading_files
from takeforge_maya.batch.store import Store
from takeforge_maya.errors import TakeError, explain
from takeforge_maya.model.documents import save_document
from takeforge_maya.model.note import Note
from takeforge_maya.model.report import Report, Result
from takeforge_maya.model.take import Take
from takeforge_maya.report.fixes import with_commands
from takeforge_maya.report.summary import Summary, failure, summarise

_FEET = ("contacts", "in_place", "left_foot", "right_foot")  # options that every fixing tool has too


class Job(NamedTuple):
    source: Path
    steps: tuple[Step, ...]  # at most one, unless this is a chain
    store: Store
    reading: Mapping[str, Any] = {}  # keywords of `load`
    all_takes: bool = False
    is_chain: bool = False  # the written file is read again and checked
    output: Path | None = None
    documents: Mapping[str, Path] = {}  # where to save each kind
    preview: bool = False  # for the HTML report

    @property
    def reads(self) -> list[Path]:
        return [self.source, *reading_files(self.reading), *(path for step in self.steps for path in step.files())]

    @property
    def writes(self) -> list[Path]:
        return [*filter(None, [self.output]), *self.documents.values()]

    def failure(self, message: str, take: str | None = None) -> Summary:
        return failure(str(self.source), message, take or self.reading.get("take"))


def run_job(job: Job) -> list[Summary]:
    """A summary for each take. This never raises."""
    summaries: list[Summary] = []
    to_save: list[tuple[Take, Result]] = []
    try:
        names = job.store.take_names(job.source) if job.all_takes else ()
        for name in names or [job.reading.get("take")]:
            try:
                take = job.store.load(job.source, **{**job.reading, "take": name})
                if job.output:
                    to_save.append((take, _run(job, take)))
                else:
                    summaries.append(_finish(job, take, _run(job, take)))
            except Exception as error:
                summaries.append(job.failure(explain(error), name if len(names) > 1 else None))
        if job.output and to_save:
            notes = job.store.save([result.take for _, result in to_save], job.output)
            summaries += [_finish(job, take, _noted(result, notes)) for take, result in to_save]
    except Exception as error:
        summaries.append(job.failure(explain(error)))
    return summaries


def _run(job: Job, take: Take) -> Result:
    steps = job.store.steps_for(take, job.steps)
    if job.is_chain:
        result = run_chain(take, steps)
    elif steps:
        result = steps[0].tool.run(take, steps[0].options())
    else:
        result = Result(take, Report("convert"))
    for kind in job.documents.keys() - result.documents.keys():
        raise TakeError(f"{take.title}: with these options there is no {kind} file to save.")
    return _noted(result, _takes_left_out(job, take))


def _takes_left_out(job: Job, take: Take) -> tuple[Note, ...]:
    others = 0 if job.all_takes or "take" in job.reading else len(job.store.take_names(job.source)) - 1
    message = f"Only the take '{take.name}' was used, of {others + 1} in the file. Choose with --take or --all-takes."
    return (Note("other-takes", message, value=others),) if others > 0 else ()


def _noted(result: Result, notes: tuple[Note, ...]) -> Result:
    return replace(result, report=replace(result.report, warnings=(*result.report.warnings, *notes)))


def _finish(job: Job, take: Take, result: Result) -> Summary:
    """Save the documents, check what was written, and sum up."""
    for kind, path in job.documents.items():
        save_document(result.documents[kind], path)
    if job.is_chain:
        result = checked(result, _read_back(job, job.output, result.take) if job.output else result.take, job.steps)
    summary = with_paths(summarise(take, result) | ({"output_take": result.take.name} if job.output else {}), job)
    if job.preview:
        from takeforge_maya.report.html import preview

        summary["preview"] = preview(take, result)
    # A value that JSON cannot hold must fail here, and not in the report of the whole library.
    return json.loads(json.dumps(summary, allow_nan=False))


def with_paths(summary: Summary, job: Job) -> Summary:
    """The summary with the job's files as they were typed, and with the commands that would fix its findings."""
    summary = summary | {"file": str(job.source)}
    if job.output:
        summary["output"] = str(job.output)
    if job.documents:
        summary["documents"] = {kind: str(path) for kind, path in job.documents.items()}
    if not summary["findings"]:
        return summary
    several = len(job.store.take_names(job.output or job.source)) > 1
    take = {"take": summary.get("output_take", summary["take"])} if several else {}
    return with_commands(summary, _flags_to_repeat(job) | take)


def _flags_to_repeat(job: Job) -> dict[str, Any]:
    """What a command on the checked file needs, to see it as this job did."""
    if job.output is None:
        return {**job.reading, **{key: step.values[key] for step in job.steps for key in _FEET if key in step.values}}
    is_alike = home_of(job.source, job.steps) == job.source and _is_patched(job.output, job.source)
    return {key: value for key, value in job.reading.items() if is_alike and key != "fps"}


def _is_patched(output: Path, home: Path) -> bool:
    """Whether the output is in the format of the file that gave its skeleton, and so in that file's own numbers."""
    return output.suffix.lower() == home.suffix.lower()


def _read_back(job: Job, output: Path, made: Take) -> Take:
    """The written take as anyone would load it, helped only by what the user said about the one that went in."""
    reading: dict[str, Any] = {"take": job.store.name_when_saved(made, output)}
    if _is_patched(output, home_of(job.source, job.steps)):
        space = made.space
        reading |= {"unit": space.cm_per_unit} if space.unit_source == "given" else {}
        reading |= {"up": space.up} if space.up_source == "given" else {}
    take = job.store.load(output, **reading)
    if take.skeleton.names != made.skeleton.names:
        return take
    return replace(take, skeleton=replace(take.skeleton, roles=made.skeleton.roles, stance=made.skeleton.stance))
