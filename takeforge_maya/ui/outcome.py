"""Doing the panel's work: progress while it runs, and then its result or its error in plain words."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from html import escape

from takeforge_maya.errors import explain
from takeforge_maya.report.summary import Summary
from takeforge_maya.report.text import change, fact_rows
from takeforge_maya.ui.host_protocol import KEYING, StageProgress
from takeforge_maya.ui.look import BAD, FAIR, GOOD, bare, row, small_button
from takeforge_maya.ui.qt import Qt, QtGui, QtWidgets

_PATIENCE_MS = 400  # shorter work shows no dialog
_STEPS = 1000
_MOST_LINES = 7
_MOST_NAMES = 6


class Outcome(QtWidgets.QWidget):
    """The foot of the panel. It is hidden while there is nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self.busy = False
        self.headline, self.has_failed = "", False  # of what it shows
        self.message = QtWidgets.QTextBrowser()
        self.message.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.command = QtWidgets.QLineEdit()
        self.command.setReadOnly(True)
        copy = small_button("Copy", "Copy this MEL command, to paste into a shelf button.", self._copy)
        self._command_row = row(self.command, copy)
        layout = QtWidgets.QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(4)
        layout.addWidget(self.message)
        layout.addWidget(self._command_row)
        self.hide()

    @contextmanager
    def attempt(self, on_error: Callable[[str], None] | None = None) -> Iterator[StageProgress]:
        """Any error ends the block and is shown. The dialog is modal, so that nobody edits the scene meanwhile."""
        dialog = QtWidgets.QProgressDialog("", "Cancel", 0, _STEPS + 1, self.parentWidget())
        dialog.setWindowTitle("TakeForge")
        dialog.setWindowModality(Qt.WindowModality.ApplicationModal)
        dialog.setMinimumDuration(_PATIENCE_MS)

        def progress(stage: str, share: float) -> bool:
            dialog.setLabelText(stage)
            if stage == KEYING:  # showing progress lets Maya's idle work run, which must not meet a half-edited scene
                return not dialog.wasCanceled()
            dialog.setValue(round(share * _STEPS))
            if dialog.isVisible():
                QtWidgets.QApplication.processEvents()
            return not dialog.wasCanceled()

        was_busy, self.busy = self.busy, True
        try:
            yield progress
        except Exception as error:
            (on_error or self.show_error)(explain(error))
        finally:
            self.busy = was_busy
            dialog.reset()
            dialog.deleteLater()

    def show_error(self, text: str) -> None:
        self.show_lines(BAD, text)
        self.has_failed = True

    def show_summary(self, summary: Summary, command: str) -> None:
        warnings = [note["message"] for note in summary["warnings"]]
        facts = [f"{label}: {text}" for label, text in fact_rows(_in_scene_frames(summary["facts"]))]
        self.show_lines(FAIR if warnings else GOOD, _headline(summary), facts, warnings, command)

    def show_lines(
        self,
        colour: QtGui.QColor,
        headline: str,
        details: Sequence[str] = (),
        warnings: Sequence[str] = (),
        command: str = "",
    ) -> None:
        self.headline, self.has_failed = headline, False
        lines = [
            f"<b>{escape(headline)}</b>" if details else escape(headline),
            *(f'<span style="color: {FAIR.name()}">{escape(warning)}</span>' for warning in warnings),
            *map(escape, details),
        ]
        self.message.setStyleSheet(f"QTextBrowser {{ border: none; border-left: 3px solid {colour.name()} }}")
        self.message.setHtml("<br>".join(lines))
        self.command.setText(command)
        self.command.setCursorPosition(0)
        self._command_row.setVisible(bool(command))
        self.show()

    def _fit(self, *_: object) -> None:
        tallest = _MOST_LINES * self.fontMetrics().lineSpacing()
        self.message.setFixedHeight(min(round(self.message.document().size().height()) + 2, tallest))

    def _copy(self) -> None:
        QtWidgets.QApplication.clipboard().setText(self.command.text())


def _in_scene_frames(facts: Summary) -> Summary:
    return {key: facts.get(f"scene_{key}", value) for key, value in facts.items() if not key.startswith("scene_")}


def _headline(summary: Summary) -> str:
    scene = summary["scene"]
    slide = f" Slide: {change(summary, 'slide_cm_s', 'cm/s').replace('->', 'to')}." if "legs" in summary else ""
    if scene["dry_run"] and (scene["keyed"] or scene["output"] == "copy"):
        return f"Would key {', '.join(map(bare, scene['keyed'])) or 'a duplicate skeleton'}.{slide}"
    if scene["copy"]:
        return f"Baked a duplicate, {scene['copy']}.{slide}"
    if scene["keyed"]:
        names = list(map(bare, scene["keyed"]))
        nodes = ", ".join(names[:_MOST_NAMES]) + f" and {len(names) - _MOST_NAMES} more" * (len(names) > _MOST_NAMES)
        return f"Keyed {nodes}" + (f" on the layer {scene['layer']}." if scene["layer"] else ".") + slide
    return "Nothing was changed."
