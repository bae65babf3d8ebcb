"""Resuming. Beside each output lies a hidden record of what it was made from, so that a rerun can skip it.

A record for each job, written after its outputs, needs no lock between shards and survives a kill at any moment.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from takeforge_maya.batch.job import Job, run_job, with_paths
from takeforge_maya.batch.provenance import (
    RECORDS_FOLDER,
    content_digest,
    read_resume_record,
    resume_record,
    text_digest,
)
from takeforge_maya.errors import FileError
from takeforge_maya.files import DRAFT_PATTERN, real_path, write_text
from takeforge_maya.report.summary import Summary

_ABANDONED_S = 600.0  # a draft untouched for this long is no other shard's work in progress


def resume_job(job: Job, *, redo: bool = False) -> list[Summary]:
    """The recorded summaries, marked "resumed", if nothing has changed since; else those of a new run."""
    if not job.writes:
        return run_job(job)
    orders = job.orders
    files = [*job.reads, *job.writes]
    before = list(map(content_digest, files))
    with suppress(FileError, ValueError, KeyError, TypeError):
        record = read_resume_record(job.writes[0])
        usable = not job.preview or all("preview" in summary for summary in record["summaries"])
        if not redo and usable and (record["orders"], record["files"]) == (orders, before):
            return _recalled(record["summaries"], job)
    summaries = run_job(job)
    # Work in place that was found done says nothing new of how the file was made.
    if not any("error" in summary or _was_done_before(summary) for summary in summaries):
        # A source that was replaced is recorded as it is now.
        written = {real_path(file): content_digest(file) for file in job.writes}
        after = [written.get(real_path(file), content) for file, content in zip(files, before, strict=True)]
        record = {"orders": orders, "files": after, "summaries": summaries}
        with suppress(FileError):  # without a record, the job is merely done again
            write_text(resume_record(job.writes[0]), json.dumps(record))
    return summaries


def sweep_drafts(jobs: Iterable[Job]) -> None:
    """Remove the hidden drafts that a killed run had no chance to."""
    for folder in {path.parent for job in jobs for path in job.writes}:
        with suppress(OSError):
            for draft in (*folder.glob(DRAFT_PATTERN), *(folder / RECORDS_FOLDER).glob(DRAFT_PATTERN)):
                if time.time() - draft.stat().st_mtime > _ABANDONED_S:
                    draft.unlink()


def plan_digest(jobs: Sequence[Job]) -> str:
    """Equal for shards that do the same to the same clips, wherever each has the library mounted."""
    side_files = sorted(map(content_digest, {path for job in jobs for path in job.reads[1:]}))
    shared = len(os.path.commonprefix([job.source.parent.parts for job in jobs]))  # noqa: RUF071 of whole names
    work = [(job.source.parts[shared:], [path.name for path in job.writes], job.orders) for job in jobs]
    return text_digest(json.dumps([work, side_files]))


def _was_done_before(summary: Summary) -> bool:
    return any(note["code"] == "already-applied" for note in summary["warnings"])


def _recalled(summaries: list[Summary], job: Job) -> list[Summary]:
    wanted = [{key: value for key, value in each.items() if job.preview or key != "preview"} for each in summaries]
    return [summary | {"resumed": True} for summary in with_paths(wanted, job)]
