"""The Check tab: a list of findings, each of which leads to its frame."""

from __future__ import annotations

from takeforge_maya.report.summary import Summary
from takeforge_maya.ui.look import BAD, FAIR, GOOD, Listing, leg_title, tooltip
from takeforge_maya.ui.qt import QtWidgets
from takeforge_maya.ui.tab import MOTION_OPTIONS, READING_OPTIONS, ToolTab


class CheckTab(ToolTab):
    def lay_out(self) -> None:
        self._frames: list[float | None] = []
        self.findings = Listing("Frame", "Leg", "Finding")
        self.findings.wrap_last_column()
        self.findings.itemClicked.connect(self._visit)
        self.findings.currentItemChanged.connect(self._visit)
        self.page.addWidget(self.findings, stretch=100)
        limits = self.add_section("Limits", unfolded=False)
        self.form.place(
            limits, *(name for name in self.form.unplaced if name not in (*MOTION_OPTIONS, *READING_OPTIONS))
        )

    def show_result(self, summary: Summary, command: str) -> None:
        self.forget()
        for note in sorted(summary["findings"], key=lambda note: -note.get("severity", 1.0)):
            frame = note["scene_frame"]
            cells = ["" if frame is None else f"{frame:g}", leg_title(note["leg"] or ""), note["message"]]
            item = self.findings.add(cells)
            item.setToolTip(2, tooltip(note["message"] + (f" Fix: {note['fix']}" if note.get("fix") else "")))
            self._frames.append(frame)
        count, verdict = len(self._frames), summary["verdict"]
        colour, headline = {
            "pass": (GOOD, "No defects were found."),
            "fail": (BAD, f"{count} finding{'s' * (count != 1)}, worst first. Click one to go to its frame."),
        }.get(verdict, (FAIR, "Cannot tell whether the feet are right."))
        warnings = [note["message"] for note in summary["warnings"]]
        self.outcome.show_lines(colour, headline, warnings=warnings, command=command)

    def forget(self) -> None:
        self.findings.clear()
        self._frames = []

    def _visit(self, item: QtWidgets.QTreeWidgetItem | None, *_: object) -> None:
        frame = self._frames[self.findings.indexOfTopLevelItem(item)] if item else None
        if frame is not None:
            self.go_to(frame)
