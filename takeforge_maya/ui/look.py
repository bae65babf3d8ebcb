"""The panel's few colours and small widgets. All else comes from the host's palette and style."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from typing import Any

from takeforge_maya.ui.icons import ICONS_FOLDER, icon_name
from takeforge_maya.ui.qt import Qt, QtCore, QtGui, QtWidgets

GOOD = QtGui.QColor("#6cc47c")
FAIR = QtGui.QColor("#f0c24b")
BAD = QtGui.QColor("#ee7a66")
NEUTRAL = QtGui.QColor("#9aa7b3")
ACCENT = QtGui.QColor("#5fc4d0")


def icon(command: str) -> QtGui.QIcon:
    return QtGui.QIcon(str(ICONS_FOLDER / icon_name(command)))


def leg_title(leg: str) -> str:
    return leg.replace("_", " ").capitalize()


def bare(node: str) -> str:
    """Without its namespace and parents, which the line that names the character gives."""
    return node.rpartition("|")[2].rpartition(":")[2]


def tooltip(text: str) -> str:
    """Qt wraps a tooltip only if it is rich text."""
    return f"<p>{escape(text)}</p>"


def text_label(text: str = "") -> QtWidgets.QLabel:
    """Wrapped text that can be copied, and that stays text whatever a joint is called."""
    label = QtWidgets.QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setMinimumWidth(1)  # or one long path would hold the dock open
    return label


def stretching(label: QtWidgets.QLabel) -> QtWidgets.QLabel:
    """To take up the slack in a row. A new size policy would forget that its height depends on its width."""
    policy = label.sizePolicy()
    policy.setHorizontalPolicy(QtWidgets.QSizePolicy.Policy.Expanding)
    label.setSizePolicy(policy)
    return label


def small_button(text: str, tip: str, action: Callable[[], object]) -> QtWidgets.QToolButton:
    button = QtWidgets.QToolButton()
    button.setText(text)
    button.setToolTip(tooltip(tip))
    button.clicked.connect(lambda *_: action())
    return button


def row(*widgets: QtWidgets.QWidget | None) -> QtWidgets.QWidget:
    """Widgets side by side, with None for a gap that takes up the slack."""
    holder = QtWidgets.QWidget()
    layout = QtWidgets.QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        if widget is None:
            layout.addStretch()
        else:
            layout.addWidget(widget)
    return holder


class Section(QtWidgets.QWidget):
    """Labelled rows under a heading that folds them away."""

    def __init__(self, title: str, unfolded: bool = True) -> None:
        super().__init__()
        self.heading = QtWidgets.QToolButton()
        self.heading.setText(title)
        self.heading.setCheckable(True)
        self.heading.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.heading.setSizePolicy(QtWidgets.QSizePolicy.Policy.Expanding, QtWidgets.QSizePolicy.Policy.Fixed)
        self.heading.setStyleSheet(
            "QToolButton { border: none; border-radius: 2px; padding: 2px; font-weight: bold;"
            " background: palette(button); icon-size: 9px }"
        )
        self._body = QtWidgets.QWidget()
        self.rows = QtWidgets.QFormLayout(self._body)
        self.rows.setContentsMargins(4, 6, 4, 4)
        self.rows.setVerticalSpacing(4)
        self.rows.setLabelAlignment(Qt.AlignmentFlag.AlignRight)
        self.rows.setFieldGrowthPolicy(QtWidgets.QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        layout = QtWidgets.QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.heading)
        layout.addWidget(self._body)
        self.heading.setChecked(unfolded)
        self.heading.toggled.connect(self._unfold)
        self._unfold(unfolded)

    def add(self, title: str, widget: QtWidgets.QWidget, tip: str = "") -> None:
        label = QtWidgets.QLabel(title)
        label.setTextFormat(Qt.TextFormat.PlainText)
        label.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        label.setMinimumWidth(self.fontMetrics().horizontalAdvance("Max Correction   "))  # so that sections line up
        if tip:
            label.setToolTip(tooltip(tip))
            widget.setToolTip(tooltip(tip))
        self.rows.addRow(label, widget)

    def _unfold(self, unfolded: bool) -> None:
        self.heading.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self._body.setVisible(unfolded)


class Listing(QtWidgets.QTreeWidget):
    """Rows of text in columns, the last of which takes the slack."""

    def __init__(self, *headings: str) -> None:
        super().__init__()
        self.setHeaderLabels(list(headings))
        self.setRootIsDecorated(False)
        self.setAlternatingRowColors(True)
        self.setMinimumHeight(10 * self.fontMetrics().height())
        for column in range(len(headings) - 1):
            self.header().setSectionResizeMode(column, QtWidgets.QHeaderView.ResizeMode.ResizeToContents)

    def wrap_last_column(self) -> None:
        self.setWordWrap(True)
        self.setItemDelegateForColumn(self.columnCount() - 1, _Wrapping(self))
        self.header().sectionResized.connect(lambda *_: self.scheduleDelayedItemsLayout())

    def add(self, cells: list[str]) -> QtWidgets.QTreeWidgetItem:
        item = QtWidgets.QTreeWidgetItem(cells)
        self.addTopLevelItem(item)
        return item


class _Wrapping(QtWidgets.QStyledItemDelegate):
    """A tree wraps its text, but does not make its rows tall enough for that."""

    def __init__(self, listing: Listing) -> None:
        super().__init__(listing)
        self._listing = listing

    def sizeHint(self, _: Any, index: Any) -> QtCore.QSize:
        room = QtCore.QRect(0, 0, max(self._listing.columnWidth(index.column()) - 8, 40), 0)
        text = self._listing.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, index.data())
        return QtCore.QSize(room.width(), text.height() + 8)
