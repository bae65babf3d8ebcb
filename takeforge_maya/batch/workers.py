"""Worker processes that fail one at a time.

In a ProcessPoolExecutor, one worker's death fails every job in hand. Here each worker has its own pipe, so a death
costs the job that it held, and workers whose parent is killed see the pipe close and leave.
"""

from __future__ import annotations

import multiprocessing
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from takeforge_maya.batch.job import Job
from takeforge_maya.batch.process import tune_process, unwind_when_ended
from takeforge_maya.report.summary import Summary

Work = Callable[[Job], list[Summary]]

_GRACE_S = 5.0  # for a worker to remove its draft and leave


class _Worker:
    def __init__(self, work: Work) -> None:
        # Spawning works alike on every system, and is safe beside threads and inside mayapy.
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, work), daemon=True)
        with _deaf_to_ctrl_c():
            self.process.start()
        theirs.close()

    def give(self, job: Job) -> None:
        with suppress(OSError):  # if it has died, reading will tell
            self.pipe.send(job)

    def stop(self, *, at_once: bool) -> None:
        self.pipe.close()
        if at_once:
            self.process.terminate()
        self.process.join(_GRACE_S)
        self.process.kill()


def in_workers(work: Work, jobs: Sequence[Job], count: int) -> Iterator[tuple[int, list[Summary]]]:
    """Each job's index and summaries, as it ends."""
    waiting = deque(enumerate(jobs))
    busy: dict[Any, tuple[_Worker, int]] = {}

    def employ(worker: _Worker) -> None:
        index, job = waiting.popleft()
        busy[worker.pipe] = worker, index
        worker.give(job)

    idle: list[_Worker] = []
    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                employ(_Worker(work))
            for pipe in wait(list(busy)):
                worker, index = busy[pipe]
                try:
                    summaries = worker.pipe.recv()
                except (EOFError, OSError):
                    worker.stop(at_once=False)
                    summaries = [jobs[index].failure(_death(worker.process.exitcode))]
                del busy[pipe]
                if not worker.pipe.closed:
                    (employ if waiting else idle.append)(worker)
                yield index, summaries
    finally:
        for worker, _ in busy.values():
            worker.stop(at_once=True)
        for worker in idle:
            worker.pipe.close()  # all first, so that they leave side by side
        for worker in idle:
            worker.stop(at_once=False)


def _death(code: int | None) -> str:
    return f"The worker process died (exit code {code}). It may have run out of memory: try again with fewer jobs."


def _serve(pipe: Connection, work: Work) -> None:
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    unwind_when_ended(lambda *_: sys.exit(1))
    with suppress(EOFError, OSError):
        while True:
            pipe.send(work(pipe.recv()))


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A child inherits this, and so cannot be interrupted into a traceback while it starts."""
    handler = signal.getsignal(signal.SIGINT) if threading.current_thread() is threading.main_thread() else None
    if handler is not None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)
