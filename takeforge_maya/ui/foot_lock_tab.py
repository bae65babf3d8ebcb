"""The Foot Lock tab: the options, with the character's plants read from the scene."""

from __future__ import annotations

from takeforge_maya.maya_data.frames import START_KEY
from takeforge_maya.report.summary import Summary
from takeforge_maya.ui.contact_editor import ContactEditor
from takeforge_maya.ui.host_protocol import StoredDocument
from takeforge_maya.ui.legs import LegsSection
from takeforge_maya.ui.look import leg_title, row, small_button, text_label
from takeforge_maya.ui.plants import Plants
from takeforge_maya.ui.qt import QtWidgets
from takeforge_maya.ui.tab import MOTION_OPTIONS, READING_OPTIONS, ToolTab

_DETECTING = (
    *MOTION_OPTIONS,
    *READING_OPTIONS,
    "limbs",
    "method",
    "contact_height",
)  # they decide which plants are found
_MEASURE_ONLY = {"lock_left": False, "lock_right": False}
_ON_THE_FLOOR_CM = 0.05


class FootLockTab(ToolTab):
    def lay_out(self) -> None:
        self._start_frame = 0
        self._is_current: bool = False  # whether a run has just measured the plants
        self._edited_legs: list[str] = []
        self.detected, self.measured = text_label(), text_label()
        self._lay_out_contacts()
        lock = self.add_section("Lock")
        self.form.place(lock, "lock_left", "lock_right", "limbs", "blend_frames", "max_correction_cm")
        ground = self.add_section("Ground")
        ground.add("Measured", self.measured, "How far the planted feet are above or below the floor now, in cm.")
        self.form.place(ground, "ground_snap", "ground_offset_cm", "level_soles")
        self.place_output(self.add_section("Output"))
        self.legs = LegsSection(self.scene, self.outcome)
        self.legs.changed.connect(self.scene_changed)
        self.page.addWidget(self.legs)
        self.form.changed.connect(self._option_changed)
        self.forget()

    def refresh(self, asked: bool = True) -> None:
        was_current, self._is_current = self._is_current, False
        if was_current and not asked:
            return
        with self.outcome.attempt(self._show_nothing) as progress:
            self.redetect.setEnabled(True)  # also the way out of a damaged document
            stored = self.scene.stored("contacts") or {}
            self._edited_legs = [*stored.get("legs", ()), *stored.get("supports", ())]
            self.redetect.setEnabled(bool(self._edited_legs))
            self.legs.show_stored()
            values = self.form.values(_DETECTING) | _MEASURE_ONLY
            self._show(self.scene.preview(self.tool, values, progress, asked=asked))

    def show_result(self, summary: Summary, command: str) -> None:
        """The run has measured the plants, so they need not be read again."""
        super().show_result(summary, command)
        if summary["scene"]["keyed"] and not summary["scene"]["copy"]:
            self._show(summary)
            self._is_current = True

    def forget(self) -> None:
        self._is_current = False
        self._show_nothing("Not read yet.")
        self.redetect.setEnabled(False)
        self.legs.forget()

    def show_frame(self, frame: float) -> None:
        self.timeline.show_frame(frame)

    def _lay_out_contacts(self) -> None:
        self.timeline = ContactEditor()
        self.timeline.frame_picked.connect(self.go_to)
        self.timeline.edited.connect(self._store_edits)
        self.timeline.selection_changed.connect(self._show_selection)
        self.intended = QtWidgets.QCheckBox("Intended slide")
        self.intended.setToolTip("The selected plant is meant to slide, and is not to be locked.")
        self.intended.clicked.connect(lambda *_: self.timeline.mark_selected(self.intended.isChecked()))
        self.delete = small_button("Delete", "Remove the selected plant.", self.timeline.delete_selected)
        self.redetect = small_button("Detect again", "Forget all edits to the plants.", lambda: self._store(None))
        section = self.add_section("Contacts")
        section.add("Detected", self.detected, "The contact windows of each foot, and their mean slide in cm/s.")
        section.rows.addRow(self.timeline)
        section.rows.addRow(row(self.intended, self.delete, None, self.redetect))

    def _option_changed(self, name: str) -> None:
        if name in _DETECTING:
            self.scene_changed.emit()

    def _show(self, summary: Summary) -> None:
        self._start_frame = summary["scene"]["start"]
        self.detected.setText(_detected(summary) + " (edited)" * bool(self._edited_legs))
        self.measured.setText(_measured(summary))
        self.timeline.show_plants(Plants.from_summary(summary), self._start_frame)
        self.legs.show_found(summary)

    def _show_nothing(self, reason: str) -> None:
        self.detected.setText(reason)
        self.measured.setText("-")
        self.timeline.show_plants(Plants(), 0)

    def _show_selection(self) -> None:
        plant = self.timeline.selected
        self.intended.setChecked(plant is not None and plant.intended_slide)
        self.intended.setEnabled(plant is not None)
        self.delete.setEnabled(plant is not None)

    def _store_edits(self, leg: str) -> None:
        """Legs that were never edited stay with the detector."""
        self._store(self.timeline.plants.document({leg, *self._edited_legs}) | {START_KEY: self._start_frame})

    def _store(self, contacts: StoredDocument | None) -> None:
        with self.outcome.attempt():
            self.scene.store("contacts", contacts)
        self.refresh()


def _detected(summary: Summary) -> str:
    limbs = [*summary["legs"], *summary.get("supports", ())]
    counts = ", ".join(f"{len(limb['plants'])} {leg_title(limb['name']).lower()}" for limb in limbs)
    slide = "" if summary["slide_cm_s"] is None else f"; slide {summary['slide_cm_s']:.1f} cm/s"
    return counts + slide + ", in place" * summary["in_place"]


def _measured(summary: Summary) -> str:
    offset = summary["ground_offset_cm"]
    if offset is None:
        return "No plants to measure"
    side = "above" if offset > 0 else "below"
    height = "On the floor" if abs(offset) < _ON_THE_FLOOR_CM else f"{abs(offset):.1f} cm {side} the floor"
    return f"{height}, spread {summary['ground_spread_cm']:.1f} cm"
