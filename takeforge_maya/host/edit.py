"""One undo step, made of many edits."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.host.nodes import source_of, unit_of


class Edit:
    """Every change to the scene goes through one of these. Redo replays the records, and solves nothing."""

    def __init__(self) -> None:
        self._steps: list[tuple[Callable[[], object], Callable[[], object]]] = []

    def __bool__(self) -> bool:
        return bool(self._steps)

    def apply(self, modifier: om.MDGModifier) -> None:
        self._run(modifier.undoIt, modifier.doIt)

    def execute(self, statement: str) -> None:
        """MEL, which must change something: a modifier may fail on a command that leaves nothing to undo."""
        modifier = om.MDGModifier()
        modifier.commandToExecute(statement)
        self._run(_keeping_selection()(modifier.undoIt), _keeping_selection()(modifier.doIt))

    def set_values(self, plugs: Sequence[om.MPlug], values: Sequence[float]) -> None:
        """In centimetres and radians."""
        modifier = om.MDGModifier()
        for plug, value in zip(plugs, map(float, values), strict=True):
            unit = unit_of(plug)
            if unit == om.MFnUnitAttribute.kAngle:
                modifier.newPlugValueMAngle(plug, om.MAngle(value, om.MAngle.kRadians))
            elif unit == om.MFnUnitAttribute.kDistance:
                modifier.newPlugValueMDistance(plug, om.MDistance(value, om.MDistance.kCentimeters))
            else:
                modifier.newPlugValueDouble(plug, value)
        self.apply(modifier)

    def keep_values(self, plugs: Iterable[om.MPlug]) -> None:
        """Before they get an input: undoing the connection alone may leave them at the last value that it fed."""
        if unfed := [plug for plug in plugs if source_of(plug) is None]:
            self.set_values(unfed, [plug.asDouble() for plug in unfed])

    def key_changes(self) -> oma.MAnimCurveChange:
        """A record for edits to existing curves, which a modifier cannot hold."""
        change = oma.MAnimCurveChange()
        self._steps.append((change.undoIt, change.redoIt))
        return change

    def undo(self) -> None:
        with without_auto_key():
            for undo, _ in reversed(self._steps):
                undo()

    def redo(self) -> None:
        with without_auto_key():
            for _, redo in self._steps:
                redo()

    def take_back(self) -> None:
        """Undo for good."""
        self.undo()
        self._steps.clear()

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Roll back on any failure."""
        with without_auto_key():
            try:
                yield
            except BaseException:
                self.take_back()
                raise

    def _run(self, undo: Callable[[], object], do: Callable[[], object]) -> None:
        try:
            do()
        except BaseException:
            with suppress(RuntimeError):  # about the operations that never ran, which must not stop the rollback
                undo()
            raise
        self._steps.append((undo, do))


@contextmanager
def without_auto_key() -> Iterator[None]:
    auto_key = oma.MAnimControl.autoKeyMode()
    if auto_key:
        oma.MAnimControl.setAutoKeyMode(False)
    try:
        yield
    finally:
        if auto_key:
            oma.MAnimControl.setAutoKeyMode(True)


@contextmanager
def _keeping_selection() -> Iterator[None]:
    """Only commands select what they make. A list is held no longer than one: its paths die with a change of parent."""
    selection = om.MGlobal.getActiveSelectionList()
    names = selection.getSelectionStrings()
    try:
        yield
    finally:
        # Only if need be, since setting it wakes whatever watches the selection, our own panel included.
        if om.MGlobal.getActiveSelectionList().getSelectionStrings() != names:
            om.MGlobal.setActiveSelectionList(selection)
