"""A tool's tab, derived from its options."""

from __future__ import annotations

from typing import Any

from takeforge_maya.report.summary import Summary
from takeforge_maya.tools.base import Tool
from takeforge_maya.ui.form import Form
from takeforge_maya.ui.host_protocol import Host
from takeforge_maya.ui.look import GOOD, Section, row, small_button, stretching, text_label, tooltip
from takeforge_maya.ui.outcome import Outcome
from takeforge_maya.ui.qt import Qt, QtCore, QtWidgets

# Options that most tools have, and that are seldom needed.
MOTION_OPTIONS = ("contacts", "in_place", "left_foot", "right_foot")
READING_OPTIONS = ("scene_range", "rig_file", "profile_file", "rest_frame", "up_axis", "scene_unit", "use_stored")
_PROFILE = "profile_file"
_WRITING = ("controls", "key_tolerance", "existing_keys")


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
        self.lay_out()
        more = self.add_section("More options", unfolded=False)
        self.store_profile = small_button(
            "Store", "Keep this profile on the character, for every tool. If empty, forget it.", self._store_profile
        )
        for name in list(self.form.unplaced):
            self.form.place(more, name, beside=self.store_profile if name == _PROFILE else None)
        self.page.addStretch()
        scroller = QtWidgets.QScrollArea()
        scroller.setWidget(page)
        scroller.setWidgetResizable(True)
        scroller.setFrameShape(QtWidgets.QFrame.Shape.NoFrame)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)

        layout = QtWidgets.QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 0)
        summary = stretching(text_label(tool.summary))
        layout.addWidget(row(summary, small_button("Reset Settings", "Reset this tab's options.", self.form.reset)))
        layout.addWidget(scroller)
        self.preview_button = QtWidgets.QPushButton("Preview")
        self.preview_button.setToolTip(tooltip("Say what would be keyed, and leave the animation as it is."))
        self.preview_button.setMinimumHeight(self.button.minimumHeight())
        self.preview_button.clicked.connect(lambda *_: self.preview())
        self.button.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Fixed)
        layout.addWidget(row(self.button, self.preview_button))
        self.preview_button.setVisible(tool.suffix is not None)

    def lay_out(self) -> None:
        """Add the tab's sections. Options that are not placed here go under More options."""
        section = self.add_section("Options")
        seldom = (*MOTION_OPTIONS, "ground_unit", "ground_up", *READING_OPTIONS, *_WRITING, "output", "trails")
        self.form.place(section, *(name for name in self.form.unplaced if name not in seldom))
        self.place_output(section)

    def place_output(self, section: Section) -> None:
        if "output" in self.form.unplaced:
            self.form.place(section, "output", title="Result")
            remove = small_button("Remove", "Delete the trails from the scene.", self._remove_trails)
            self.form.place(section, "trails", title="Motion Trails", beside=remove)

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

    def preview(self) -> None:
        with self.outcome.attempt() as progress:
            self.outcome.show_summary(*self.scene.run(self.tool, self.values() | {"dry_run": True}, progress))

    def show_result(self, summary: Summary, command: str) -> None:
        self.outcome.show_summary(summary, command)

    def refresh(self, asked: bool = True) -> None:
        """Read again whatever the tab shows of the scene. Time is stepped only if the user has `asked`."""

    def forget(self) -> None:
        """Another character is selected, or none."""

    def show_frame(self, frame: float) -> None:
        """The scene's time has changed."""

    def go_to(self, frame: float) -> None:
        with self.outcome.attempt():
            self.scene.go_to(frame)
            self.show_frame(frame)

    def _remove_trails(self) -> None:
        with self.outcome.attempt():
            self.scene.remove_trails()

    def _store_profile(self) -> None:
        with self.outcome.attempt():
            field = self.form.fields[_PROFILE]
            path = field.value()
            self.scene.store_profile(path)
            field.set_value(None)
            self.outcome.show_lines(GOOD, f"The profile is {'stored on' if path else 'removed from'} the character.")
        self.scene_changed.emit()

    def _selected(self) -> str:
        return next(iter(self.scene.selection()), "")
