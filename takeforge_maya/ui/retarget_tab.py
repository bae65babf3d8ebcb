"""The Retarget tab, with a bone map to correct."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from takeforge_maya.documents.base import save_document
from takeforge_maya.documents.bone_map import BONE_MAP_VERSION
from takeforge_maya.errors import TakeForgeError
from takeforge_maya.model.roles import ROLE_ABOVE
from takeforge_maya.report.summary import Summary
from takeforge_maya.ui.host_protocol import StoredDocument
from takeforge_maya.ui.look import GOOD, Listing, row, small_button
from takeforge_maya.ui.qt import Qt, QtWidgets
from takeforge_maya.ui.tab import ToolTab

_SIDE_OF_COLUMN = {1: "source", 2: "target"}


class RetargetTab(ToolTab):
    """Only a side that was edited is stored, so a corrected target serves sources of every kind."""

    def lay_out(self) -> None:
        super().lay_out()
        self.bones = Listing("Role", "Source", "This character")
        self.bones.header().setSectionResizeMode(1, QtWidgets.QHeaderView.ResizeMode.Stretch)
        self.bones.setTextElideMode(Qt.TextElideMode.ElideLeft)  # a namespace says least
        self.bones.setItemDelegate(_JointEditor(self._joints, self.bones))
        self.bones.setToolTip("Double-click a joint to change it. An empty cell leaves the role out.")
        self._items = {role: self.bones.add([role, "", ""]) for role in ROLE_ABOVE}
        for item in self._items.values():
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        self._extras: StoredDocument | None = None
        self.bones.itemChanged.connect(self._store_side)
        self.find_map = small_button("Find", "Show the map that a run would use.", self._find)
        self.forget_map = small_button("Forget edits", "Remove the map that is stored on the character.", self._unstore)
        save = small_button("Save...", "Write the map to a file, for recipes and other scenes.", self._save)
        section = self.add_section("Bone map")
        section.rows.addRow(self.bones)
        section.rows.addRow(row(self.find_map, save, None, self.forget_map))

    def refresh(self, asked: bool = True) -> None:
        with self.outcome.attempt():
            stored = self.scene.stored("map")
            self.forget_map.setEnabled(stored is not None)
            self._show(stored or {})

    def forget(self) -> None:
        self._show({"source": {}, "target": {}, "extras": None})

    def show_result(self, summary: Summary, command: str) -> None:
        super().show_result(summary, command)
        self._show(summary["documents"]["map"])

    def _show(self, document: StoredDocument) -> None:
        self._extras = document.get("extras", self._extras)
        self.bones.blockSignals(True)
        for column, side in _SIDE_OF_COLUMN.items():
            for role, item in self._items.items() if side in document else ():
                item.setText(column, document[side].get(role) or "")
        self.bones.blockSignals(False)

    def _side(self, column: int) -> dict[str, str | None]:
        return {role: item.text(column).strip() or None for role, item in self._items.items()}

    def _find(self) -> None:
        with self.outcome.attempt() as progress:
            values = self.values() | {"output": "copy"}  # so that no rig is posed
            self._show(self.scene.preview(self.tool, values, progress)["documents"]["map"])
            self.outcome.show_lines(GOOD, "This map fits both skeletons.")

    def _store_side(self, _: object, column: int) -> None:
        with self.outcome.attempt():
            stored = self.scene.stored("map") or {}
            self.scene.store(
                "map", {**stored, "version": BONE_MAP_VERSION, _SIDE_OF_COLUMN[column]: self._side(column)}
            )
            self.forget_map.setEnabled(True)

    def _unstore(self) -> None:
        with self.outcome.attempt():
            self.scene.store("map", None)
            self.forget_map.setEnabled(False)
            self.forget()

    def _save(self) -> None:
        path = QtWidgets.QFileDialog.getSaveFileName(self, "Save the bone map", "bones.map.json", "JSON (*.json)")[0]
        if path:
            sides = {side: self._side(column) for column, side in _SIDE_OF_COLUMN.items()}
            filled = {side: roles for side, roles in sides.items() if any(roles.values())}
            with self.outcome.attempt():
                save_document({"version": BONE_MAP_VERSION, **filled, "extras": self._extras}, path)
                self.outcome.show_lines(GOOD, f"Saved {path}.")

    def _joints(self, column: int) -> list[str]:
        with suppress(TakeForgeError):  # names can still be typed
            source = self.form.fields["source"].value() or ""
            return self.scene.joints(source if _SIDE_OF_COLUMN[column] == "source" else self.scene.character())
        return []


class _JointEditor(QtWidgets.QStyledItemDelegate):
    """A line that offers the skeleton's joints that contain what has been typed."""

    def __init__(self, joints: Callable[[int], list[str]], parent: QtWidgets.QWidget) -> None:
        super().__init__(parent)
        self._joints = joints

    def createEditor(self, parent: QtWidgets.QWidget, _: Any, index: Any) -> Any:
        if index.column() not in _SIDE_OF_COLUMN:
            return None
        line = QtWidgets.QLineEdit(parent)
        completer = QtWidgets.QCompleter(self._joints(index.column()), line)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        line.setCompleter(completer)
        return line
