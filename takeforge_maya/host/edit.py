"""One undo step, made of many edits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.host.nodes import source_of


class Edit:
    """Every change to the scene goes through one of these. Redo replays the records, and solves nothing."""

    def __init__(self) -> None:
        self._steps: list[tuple[Callable[[], object], Callable[[], object]]] = []

    def __bool__(self) -> bool:
        return bool(self._steps)

    def apply(self, modifier: om.MDGModifier) -> None:
        try:
            modifier.doIt()
        except BaseException:
            with suppress(RuntimeError):  # about the operations that never ran, which must not stop the rollback
                modifier.undoIt()
            raise
        self._steps.append((modifier.undoIt, modifier.doIt))

    def keep_values(self, plugs: Iterable[om.MPlug]) -> None:
        """Before they get an input: undoing the connection alone may leave them at the last value that it fed."""
        modifier = om.MDGModifier()
        for plug in plugs:
            if source_of(plug) is None:
                modifier.newPlugValueDouble(plug, plug.asDouble())
        self.apply(modifier)

    def key_changes(self) -> oma.MAnimCurveChange:
        """A record for edits to existing curves, which a modifier cannot hold."""
        change = oma.MAnimCurveChange()
        self._steps.append((change.undoIt, change.redoIt))
        return change

    def undo(self) -> None:
        with _undisturbed():
            for undo, _ in reversed(self._steps):
                undo()

    def redo(self) -> None:
        with _undisturbed():
            for _, redo in self._steps:
                redo()

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Roll back on any failure."""
        with _undisturbed():
            try:
                yield
            except BaseException:
                self.undo()
                self._steps.clear()
                raise


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Work without auto-key, and leave it and the selection as they were."""
    selection, auto_key = om.MGlobal.getActiveSelectionList(), oma.MAnimControl.autoKeyMode()
    if auto_key:
        oma.MAnimControl.setAutoKeyMode(False)
    try:
        yield
    finally:
        if auto_key:
            oma.MAnimControl.setAutoKeyMode(True)
        # Only if need be, since setting it wakes whatever watches the selection, our own panel included.
        if om.MGlobal.getActiveSelectionList().getSelectionStrings() != selection.getSelectionStrings():
            om.MGlobal.setActiveSelectionList(selection)
