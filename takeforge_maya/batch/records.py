"""Resuming. Beside each output lies a hidden record of what it was made from, so that a rerun can skip it.

A record for each job, written after its outputs, needs no lock between shards and survives a kill at any moment.
"""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from takeforge_maya.batch.job import Job, run_job, with_paths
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
    files = [*job.reads, *job.writes]
    before = list(map(_content, files))
    with suppress(FileError, ValueError, KeyError, TypeError):
        record = json.loads(read_bytes(path))
        usable = not job.preview or all("preview" in summary for summary in record["summaries"])
        if not redo and usable and (record["orders"], record["files"]) == (orders, before):
            return [_recalled(summary, job) for summary in record["summaries"]]
    summaries = run_job(job)
    if not any("error" in summary for summary in summaries):
        # A source that was replaced is recorded as it is now, so that it is not worked on twice.
        written = {os.path.realpath(file): _content(file) for file in job.writes}
        after = [written.get(os.path.realpath(file), content) for file, content in zip(files, before, strict=True)]
        record = {"orders": orders, "files": after, "summaries": summaries}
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
    wanted = {key: value for key, value in summary.items() if job.preview or key != "preview"}
    return with_paths(wanted, job) | {"resumed": True}


def _orders(job: Job) -> str:
    """Files count by their content alone, so a library may move, or be mounted elsewhere on each node of a farm."""
    files = set(job.reads)

    def unplaced(value: object) -> object:
        if isinstance(value, Mapping):
            return {key: unplaced(item) for key, item in value.items()}
        return "a file" if isinstance(value, str | Path) and Path(value) in files else value

    steps = [(step.command, unplaced(step.values)) for step in job.steps]
    orders = [__version__, steps, unplaced(job.reading), job.is_chain, *job.store.settings]
    return _digest(json.dumps(orders, sort_keys=True, default=str))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]


def _content(path: Path) -> str:
    """A file's digest, since dates change with every checkout and are kept by some copies. Empty if it is unread."""
    digest = hashlib.sha256()
    try:
        for part in _parts(path):
            digest.update(read_bytes(part))
    except (FileError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return ""
    return digest.hexdigest()


def _parts(path: Path) -> list[Path]:
    """A .gltf file may keep its keys in files beside it."""
    if path.suffix.lower() != ".gltf":
        return [path]
    uris = (buffer.get("uri", ":") for buffer in json.loads(read_bytes(path)).get("buffers", ()))
    return [path, *(path.parent / unquote(uri) for uri in uris if ":" not in uri and ".." not in uri)]
