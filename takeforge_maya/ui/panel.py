"""The panel: the selected character, a tab per tool, and the outcome of the last action."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from takeforge_maya.errors import TakeForgeError
from takeforge_maya.tools.base import Tool
from takeforge_maya.ui.check_tab import CheckTab
from takeforge_maya.ui.contact_editor import DELETE_KEYS
from takeforge_maya.ui.foot_lock_tab import FootLockTab
from takeforge_maya.ui.host_protocol import Host
from takeforge_maya.ui.keyed_nodes import KeyedNodes
from takeforge_maya.ui.look import row, small_button, stretching, text_label, tooltip
from takeforge_maya.ui.outcome import Outcome
from takeforge_maya.ui.qt import QtCore, QtGui, QtWidgets
from takeforge_maya.ui.recipe_tab import RecipeTab
from takeforge_maya.ui.retarget_tab import RetargetTab
from takeforge_maya.ui.tab import ToolTab
from takeforge_maya.ui.tool_picker import ToolPicker

_TAB_OF_COMMAND: dict[str, type[ToolTab]] = {
    "footlock": FootLockTab,
    "check": CheckTab,
    "retarget": RetargetTab,
    "recipe": RecipeTab,
}
_SETTLE_MS = 200  # a burst of selections or undos is read once


class Panel(QtWidgets.QWidget):
    def __init__(self, scene: Host, tools: Sequence[Tool]) -> None:
        super().__init__()
        self._scene = scene
        self._character = ""
        self._stale: set[ToolTab] = set()
        self._timer = QtCore.QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setInterval(_SETTLE_MS)
        self._timer.timeout.connect(self.catch_up)

        self.character = stretching(text_label())
        self.live = QtWidgets.QCheckBox("Live")
        self.live.setToolTip(
            tooltip("Read the feet again for a new character, range or result. A control rig is read only on Refresh.")
        )
        self.refresh = small_button("Refresh", "Read the character again, after editing its keys.", self._read_now)
        self.outcome = Outcome()
        self.keyed = KeyedNodes(scene, self.outcome)
        self._keyed_is_stale = True
        self.tabs = {
            tool.command: _TAB_OF_COMMAND.get(tool.command, ToolTab)(tool, scene, self.outcome) for tool in tools
        }
        self._lay_out()
        self._recall()
        self.live.toggled.connect(self._remember_and_read)
        self._pages.currentChanged.connect(self._turn_page)
        for tab in self.tabs.values():
            tab.form.changed.connect(self._remember)
            tab.scene_changed.connect(self.scene_changed)

    @property
    def current(self) -> ToolTab:
        return list(self.tabs.values())[self._pages.currentIndex()]

    def show_tab(self, command: str) -> None:
        if command in self.tabs:
            self._pages.setCurrentWidget(self.tabs[command])

    def selection_changed(self) -> None:
        """Picking another control of the same character reads nothing."""
        self._timer.start()

    def scene_changed(self) -> None:
        self._stale, self._keyed_is_stale = set(self.tabs.values()), True
        self._timer.start()

    def show_frame(self, frame: float) -> None:
        if not self.outcome.busy:  # sampling steps through time
            for tab in self.tabs.values():
                tab.show_frame(frame)

    def catch_up(self, *, asked: bool = False) -> None:
        """Bring what can be seen up to date."""
        if self.outcome.busy:
            self._timer.start()
        elif self.isVisible():
            self._follow_selection()
            if self._character and (asked or (self.live.isChecked() and self.current in self._stale)):
                self._stale.discard(self.current)
                self.current.refresh(asked)
            if self._character and (asked or (self.live.isChecked() and self._keyed_is_stale)):
                self._keyed_is_stale = False
                self.keyed.refresh()

    def showEvent(self, _: QtGui.QShowEvent) -> None:
        self._timer.start()

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        event.setAccepted(event.key() in DELETE_KEYS)  # passed on, these would delete the selected nodes

    def _lay_out(self) -> None:
        self._pages = QtWidgets.QStackedWidget()
        for tab in self.tabs.values():
            self._pages.addWidget(tab)
        self.picker = ToolPicker([tab.tool for tab in self.tabs.values()], self._pages)
        layout = QtWidgets.QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 6)
        layout.addWidget(row(self.character, self.live, self.refresh))
        layout.addWidget(self.keyed)
        layout.addWidget(self.picker)
        layout.addWidget(self._pages, stretch=1)
        layout.addWidget(self.outcome)

    def _follow_selection(self) -> None:
        try:
            character = self._scene.character()
            self.character.setText(f"Character: {character}")
        except TakeForgeError as error:
            character = ""
            self.character.setText(str(error))
        if character != self._character:
            self._character, self._stale = character, set(self.tabs.values())
            self._keyed_is_stale = True
            self.keyed.forget()
            for tab in self.tabs.values():
                tab.forget()

    def _read_now(self) -> None:
        self.catch_up(asked=True)

    def _turn_page(self, _: int) -> None:
        self.outcome.hide()
        self._remember_and_read()

    def _remember_and_read(self, *_: object) -> None:
        self._remember()
        self._timer.start()

    def _remember(self, *_: object) -> None:
        forms = {command: tab.form.to_remember() for command, tab in self.tabs.items()}
        settings = {"live": self.live.isChecked(), "tab": self.current.tool.command, "forms": forms}
        self._scene.keep_settings(json.dumps(settings))

    def _recall(self) -> None:
        self.live.setChecked(True)
        self.show_tab("footlock")  # it has the timeline of contacts
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # none yet, or damaged
            settings: dict[str, Any] = json.loads(self._scene.settings())
            self.live.setChecked(bool(settings["live"]))
            self.show_tab(settings["tab"])
            for command, tab in self.tabs.items():
                tab.form.recall(settings["forms"].get(command, {}))
