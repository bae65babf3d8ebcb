"""Resuming. Beside each output lies a hidden record of what it was made from, so that a rerun can skip it.

A record for each job, written after its outputs, needs no lock between shards and survives a kill at any moment.
"""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from takeforge_maya.batch.job import Job, run_job
from takeforge_maya.errors import FileError
from takeforge_maya.files import DRAFT_PATTERN, read_bytes, write_text
from takeforge_maya.report.summary import Summary
from takeforge_maya.version import __version__

FOLDER = ".takeforge"
_ABANDONED_S = 600.0  # a draft untouched for this long is no other shard's work in progress


def resume_job(job: Job, *, redo: bool = False) -> list[Summary]:
    """The recorded summaries, marked "resumed", if nothing has changed since; else those of a new run."""
    if not job.writes:
        return run_job(job)
    path = job.writes[0].parent / FOLDER / f"{_digest(job.writes[0].name)}.json"
    orders = _orders(job)
    before = _contents([*job.reads, *job.writes])
    with suppress(FileError, ValueError, KeyError, TypeError):
        record = json.loads(read_bytes(path))
        usable = not job.preview or all("preview" in summary for summary in record["summaries"])
        if not redo and usable and (record["orders"], record["files"]) == (orders, before):
            return [_recalled(summary, job) for summary in record["summaries"]]
    summaries = run_job(job)
    if not any("error" in summary for summary in summaries):
        # A source that was replaced is recorded as it is now, so that it is not worked on twice.
        record = {"orders": orders, "files": before | _contents(job.writes), "summaries": summaries}
        with suppress(FileError):  # without a record, the job is merely done again
            write_text(path, json.dumps(record))
    return summaries


def sweep_drafts(jobs: Iterable[Job]) -> None:
    """Remove the hidden drafts that a killed run had no chance to."""
    for folder in {path.parent for job in jobs for path in job.writes}:
        with suppress(OSError):
            for draft in (*folder.glob(DRAFT_PATTERN), *(folder / FOLDER).glob(DRAFT_PATTERN)):
                if time.time() - draft.stat().st_mtime > _ABANDONED_S:
                    draft.unlink()


def _recalled(summary: Summary, job: Job) -> Summary:
    return {key: value for key, value in summary.items() if job.preview or key != "preview"} | {"resumed": True}


def _orders(job: Job) -> str:
    steps = [(step.command, step.values) for step in job.steps]
    orders = [__version__, steps, job.reading, job.is_chain, *job.store.settings]
    return _digest(json.dumps(orders, sort_keys=True, default=str))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]


def _contents(paths: Iterable[Path]) -> dict[str, str]:
    """A digest of each file, since dates change with every checkout and are kept by some copies. Empty if unread."""
    found = {}
    for path in paths:
        key = os.path.realpath(path)
        try:
            digest = hashlib.sha256()
            for part in _parts(path):
                digest.update(read_bytes(part))
            found[key] = digest.hexdigest()
        except (FileError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
            found[key] = ""
    return found


def _parts(path: Path) -> list[Path]:
    """A .gltf file may keep its keys in files beside it."""
    if path.suffix.lower() != ".gltf":
        return [path]
    uris = (buffer.get("uri", ":") for buffer in json.loads(read_bytes(path)).get("buffers", ()))
    return [path, *(path.parent / unquote(uri) for uri in uris if ":" not in uri and ".." not in uri)]
