"""A tool's tab, derived from its options."""

from __future__ import annotations

from typing import Any

from takeforge_maya.report.summary import Summary
from takeforge_maya.tools.base import Tool
from takeforge_maya.ui.form import Form
from takeforge_maya.ui.host_protocol import Host
from takeforge_maya.ui.look import Section, row, small_button, text_label
from takeforge_maya.ui.outcome import Outcome
from takeforge_maya.ui.qt import Qt, QtCore, QtWidgets

# Options that most tools have, and that are seldom needed.
FOOTING = ("contacts", "in_place", "left_foot", "right_foot")
READING_OPTIONS = ("scene_range", "rig_file", "rest_frame", "up_axis", "scene_unit", "use_stored")
_WRITING = ("controls", "key_tolerance")


class ToolTab(QtWidgets.QWidget):
    scene_changed = QtCore.Signal()  # by this tab

    def __init__(self, tool: Tool, scene: Host, outcome: Outcome) -> None:
        super().__init__()
        self.tool, self.scene, self.outcome = tool, scene, outcome
        self.form = Form((option for option in scene.options(tool) if option.name != "dry_run"), self._selected)
        self.button = QtWidgets.QPushButton(tool.title)
        self.button.setMinimumHeight(2 * self.fontMetrics().height())
        self.button.clicked.connect(lambda *_: self.run())

        page = QtWidgets.QWidget()
        self.page = QtWidgets.QVBoxLayout(page)
        self.page.setContentsMargins(0, 0, 0, 0)
        self.page.addWidget(text_label(tool.summary))
        self.lay_out()
        self.form.place(self.add_section("More options", unfolded=False), *self.form.unplaced)
        self.page.addStretch()
        scroller = QtWidgets.QScrollArea()
        scroller.setWidget(page)
        scroller.setWidgetResizable(True)
        scroller.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

        title = QtWidgets.QLabel(f"<h3>{tool.title}</h3>")
        layout = QtWidgets.QVBoxLayout(self)
        layout.setContentsMargins(0, 8, 0, 0)
        layout.addWidget(row(title, None, small_button("Defaults", "Reset this tab's options.", self.form.reset)))
        layout.addWidget(scroller)
        layout.addWidget(self.button)

    def lay_out(self) -> None:
        """Add the tab's sections. Options that are not placed here go under More options."""
        section = self.add_section("Options")
        seldom = (*FOOTING, "ground_unit", "ground_up", *READING_OPTIONS, *_WRITING, "output")
        self.form.place(section, *(name for name in self.form.unplaced if name not in seldom))
        self.place_output(section)

    def place_output(self, section: Section) -> None:
        if "output" in self.form.unplaced:
            self.form.place(section, "output", title="Create New Asset")

    def add_section(self, title: str, unfolded: bool = True) -> Section:
        section = Section(title, unfolded)
        self.page.addWidget(section)
        return section

    def values(self) -> dict[str, Any]:
        return self.form.values()

    def run(self) -> None:
        with self.outcome.attempt() as progress:
            self.show_result(*self.scene.run(self.tool, self.values(), progress))
        self.scene_changed.emit()

    def show_result(self, summary: Summary, command: str) -> None:
        self.outcome.show_summary(summary, command)

    def refresh(self) -> None:
        """Read again whatever the tab shows of the scene."""

    def forget(self) -> None:
        """Another character is selected, or none."""

    def show_frame(self, frame: float) -> None:
        """The scene's time has changed."""

    def go_to(self, frame: float) -> None:
        with self.outcome.attempt():
            self.scene.go_to(frame)
            self.show_frame(frame)

    def _selected(self) -> str:
        return next(iter(self.scene.selection()), "")
