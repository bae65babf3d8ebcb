"""Showing how far a command is, and letting the user stop it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from maya import cmds

from takeforge_maya.errors import SceneError
from takeforge_maya.host.clock import is_interactive

Listener = Callable[[str, float], None]  # the stage's name, and the share of it that is done

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class CancelledError(SceneError):
    """What a listener raises to stop the command."""

    def __init__(self) -> None:
        super().__init__("Cancelled. The scene is as it was.")


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Commands run within this tell the listener of their progress, and open no window of their own."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(stage: str, share: float = 0.0) -> None:
    if listener := _listener.get():
        listener(stage, share)


@contextmanager
def progress_window(title: str) -> Iterator[None]:
    """Maya's own window, in which Esc cancels; unless there is a listener or such a window already."""
    wanted = not _listener.get() and is_interactive()
    if not (wanted and cmds.progressWindow(title=title, status="Starting", progress=0, isInterruptable=True)):
        yield
        return
    try:
        with reporting_to(_show):
            yield
    finally:
        cmds.progressWindow(endProgress=True)


def _show(stage: str, share: float) -> None:
    if cmds.progressWindow(query=True, isCancelled=True):
        raise CancelledError
    cmds.progressWindow(edit=True, status=stage, progress=round(100 * share))
