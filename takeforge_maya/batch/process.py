"""Settings for a process that does nothing but TakeForge's work: the command, and its workers. Never for a host."""

from __future__ import annotations

import gc
import os
import signal
from collections.abc import Callable


def tune_process() -> None:
    """Best called before NumPy is imported."""
    # NumPy's BLAS would start a thread for each core, which costs time and which no tool uses.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many objects and no garbage: by default the collector would look through them again and again.
    gc.set_threshold(100_000)
    # Once glibc has seen a block this large freed, it keeps freed arrays for reuse instead of mapping fresh pages.
    bytes(30 << 20)


def unwind_when_ended(raising: Callable[..., object]) -> None:
    """A farm ends a task with SIGTERM, and a closed terminal with SIGHUP. Unwinding removes the drafts in hand."""
    for number in filter(None, (signal.SIGTERM, getattr(signal, "SIGHUP", None))):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, raising)
