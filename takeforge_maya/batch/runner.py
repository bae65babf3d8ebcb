"""Running planned jobs: here, in worker processes, or on any executor; all of them, or one shard."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import asdict
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING

from takeforge_maya.batch.job import Job, run_job
from takeforge_maya.batch.resume import plan_digest, resume_job, sweep_drafts
from takeforge_maya.errors import OptionError, shown
from takeforge_maya.report.summary import Summary

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from takeforge_maya.batch.workers import Work

Progress = Callable[[list[Summary], int, int], object]  # a job's summaries, how many jobs are done, and of how many
_Endings = Generator[tuple[int, list[Summary]], None, None]

_MOST_ON_WINDOWS = 61  # workers: it cannot wait for more pipes at once


def run_jobs(
    planned: Sequence[Job],
    *,
    jobs: int = 1,
    executor: Executor | None = None,
    shard: tuple[int, int] | None = None,
    resume: bool | None = None,
    progress: Progress | None = None,
) -> list[Summary]:
    """The summaries of all jobs, in the order planned.

    jobs     how many worker processes; 0 for one on each core, 1 for none
    shard    (K, N): only every Nth job, starting with the Kth
    resume   whether to skip what is recorded as done. With None, nothing is recorded for that either
    """
    _check_sharing(jobs, shard)
    if progress and not callable(progress):
        raise OptionError(f"progress must be a function of (summaries, done, total), not {shown(progress)}.")
    own = planned[shard[0] - 1 :: shard[1]] if shard else planned
    work: Work = run_job
    if resume is not None:
        work = partial(resume_job, redo=not resume)
    sweep_drafts(own)
    mark = {}
    if shard:
        index, count = map(int, shard)
        mark["shard"] = {"index": index, "count": count, "jobs": len(planned), "plan": plan_digest(planned)}
    done: dict[int, list[Summary]] = {}
    with closing(_on_executor(work, own, executor) if executor else _on_cores(work, own, jobs)) as endings:
        for index, summaries in endings:
            notes = [asdict(note) for note in own[index].notes]
            done[index] = [summary | mark | {"warnings": [*summary["warnings"], *notes]} for summary in summaries]
            if progress:
                progress(done[index], len(done), len(own))
    return [summary for index in sorted(done) for summary in done[index]]


def _check_sharing(jobs: object, shard: object) -> None:
    if not isinstance(jobs, Integral) or int(jobs) < 0:
        raise OptionError(f"The number of jobs must be 1 or more, or 0 for all cores, not {shown(jobs)}.")
    match shard:
        case None:
            pass
        case (Integral() as index, Integral() as count) if 1 <= int(index) <= int(count):
            pass
        case _:
            raise OptionError(f"A shard is (K, N) with K from 1 to N, not {shown(shard)}.")


def _on_cores(work: Work, jobs: Sequence[Job], count: int) -> _Endings:
    count = min(count or _cores(), len(jobs), _MOST_ON_WINDOWS if os.name == "nt" else len(jobs))
    if count > 1:
        from takeforge_maya.batch.workers import in_workers

        yield from in_workers(work, jobs, count)
    else:
        yield from enumerate(map(work, jobs))


def _cores() -> int:
    """Those that this process may use, which on a farm is fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _on_executor(work: Work, jobs: Sequence[Job], executor: Executor) -> _Endings:
    from concurrent.futures import BrokenExecutor, as_completed

    futures = {}
    try:
        for index, job in enumerate(jobs):
            try:
                futures[executor.submit(work, job)] = index
            except BrokenExecutor as error:
                yield index, [job.failure(_lost(error))]
        for future in as_completed(futures):
            try:
                summaries = future.result()
            except Exception as error:
                summaries = [jobs[futures[future]].failure(_lost(error))]
            yield futures[future], summaries
    finally:
        for future in futures:
            future.cancel()


def _lost(error: Exception) -> str:
    return f"The executor did not finish this file ({type(error).__name__}: {error}). Run again."
