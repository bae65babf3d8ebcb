"""The panel's tabs. They stand in rows, since one row has no room for the tools' names."""

from __future__ import annotations

from collections.abc import Sequence

from takeforge_maya.tools.base import Tool
from takeforge_maya.ui.look import icon, tooltip
from takeforge_maya.ui.qt import Qt, QtWidgets

_COLUMNS = 4


class ToolPicker(QtWidgets.QWidget):
    def __init__(self, tools: Sequence[Tool], pages: QtWidgets.QStackedWidget) -> None:
        super().__init__()
        self.setStyleSheet(
            "QToolButton { border: none; border-bottom: 2px solid transparent; padding: 2px }"
            "QToolButton:checked { background: palette(button); border-bottom-color: #f5a13d }"
        )
        layout = QtWidgets.QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(1)
        self.buttons = [_button(tool) for tool in tools]
        for index, button in enumerate(self.buttons):
            layout.addWidget(button, *divmod(index, _COLUMNS))
            button.clicked.connect(lambda *_, index=index: pages.setCurrentIndex(index))
        self.buttons[pages.currentIndex()].setChecked(True)
        pages.currentChanged.connect(self._check)

    def _check(self, index: int) -> None:
        self.buttons[index].setChecked(True)


def _button(tool: Tool) -> QtWidgets.QToolButton:
    button = QtWidgets.QToolButton()
    button.setText(tool.title)
    button.setIcon(icon(tool.command))
    button.setToolTip(tooltip(tool.summary))
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    button.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Fixed)
    button.setCheckable(True)
    button.setAutoExclusive(True)
    return button
