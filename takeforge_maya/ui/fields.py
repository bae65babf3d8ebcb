"""One widget for each kind of option."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Literal

from takeforge_maya.options import Option
from takeforge_maya.ui.look import row, small_button
from takeforge_maya.ui.qt import Qt, QtCore, QtGui, QtWidgets

_WIDEST_NUMBER = 1e6
_WORDS_OF_CHOICE = {
    ("ground_snap", "take"): "Whole take",
    ("ground_snap", "contact"): "Per contact",
    ("output", "joints"): "Key the character",
    ("output", "layer"): "New animation layer",
    ("output", "selected-layer"): "Selected animation layer",
    ("output", "replace-layer"): "Replace this tool's last layer",
    ("output", "copy"): "Bake to a duplicate skeleton",
}
_NAME_NODES = ("left_foot", "right_foot", "joints", "path", "footholds")


class Field(QtCore.QObject):
    """An option's widget. Its value is what the user gave, which the option has yet to check."""

    changed = QtCore.Signal()
    widget: QtWidgets.QWidget

    def value(self) -> Any:
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError


class Switch(Field):
    def __init__(self) -> None:
        super().__init__()
        self.widget = self.box = QtWidgets.QCheckBox()
        self.box.toggled.connect(lambda _: self.changed.emit())

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: Any) -> None:
        self.box.setChecked(value)


class Choice(Field):
    def __init__(self, words_of_value: dict[Any, str]) -> None:
        super().__init__()
        self._values = list(words_of_value)
        self.widget = self.box = _ComboBox()
        self.box.addItems(list(words_of_value.values()))
        self.box.currentIndexChanged.connect(lambda _: self.changed.emit())

    def value(self) -> Any:
        return self._values[self.box.currentIndex()]

    def set_value(self, value: Any) -> None:
        self.box.setCurrentIndex(self._values.index(value))


class Number(Field):
    def __init__(self, option: Option) -> None:
        super().__init__()
        self.widget = self.box = _SpinBox()
        self.box.setDecimals(0 if option.kind == "int" else 4)
        self.box.setRange(max(option.low, -_WIDEST_NUMBER), min(option.high, _WIDEST_NUMBER))
        self.box.setSingleStep(0.05 if option.kind == "float" and option.high <= 2 else 1)
        self.box.setSuffix(f" {option.unit}".rstrip())
        self.box.setKeyboardTracking(False)
        self.box.valueChanged.connect(lambda _: self.changed.emit())

    def value(self) -> float:
        self.box.interpretText()
        return self.box.value()

    def set_value(self, value: Any) -> None:
        self.box.setValue(value)


class Line(Field):
    """Typed text; empty leaves the choice to the tool."""

    def __init__(
        self,
        placeholder: str,
        *,
        browse: Literal["file", "folder"] | None = None,
        pick: Callable[[], str] | None = None,
    ) -> None:
        super().__init__()
        self.box = QtWidgets.QLineEdit()
        self.box.setPlaceholderText(placeholder)
        self.box.editingFinished.connect(self._typed)
        buttons = []
        if pick:
            buttons.append(small_button("<<", "Use what is selected in the scene.", lambda: self._take(pick())))
        if browse:
            buttons.append(small_button("...", f"Choose a {browse}.", lambda: self._browse(browse)))
        self.widget = row(self.box, *buttons)

    def value(self) -> str | None:
        return self.box.text().strip().strip('"') or None  # Windows puts quotes round a copied path

    def set_value(self, value: Any) -> None:
        self.box.setText(
            ", ".join(map(str, value)) if isinstance(value, tuple) else "" if value is None else str(value)
        )

    def _typed(self) -> None:
        if self.box.isModified():
            self.box.setModified(False)
            self.changed.emit()

    def _browse(self, wanted: str) -> None:
        dialog, arguments = QtWidgets.QFileDialog, (self.widget, f"Choose a {wanted}", self.value() or "")
        self._take(
            dialog.getOpenFileName(*arguments)[0] if wanted == "file" else dialog.getExistingDirectory(*arguments)
        )

    def _take(self, text: str) -> None:
        if text:
            self.set_value(text)
            self.changed.emit()


def field_for(option: Option, pick: Callable[[], str]) -> Field:
    """`pick` gives the name of the selected node."""
    automatic: dict[Any, str] = {None: "Auto"} if option.default is None else {}
    if option.kind == "bool":
        return Choice(automatic | {True: "On", False: "Off"}) if automatic else Switch()
    if option.kind == "choice":
        return Choice(automatic | {choice: _words(option, choice) for choice in option.choices})
    if option.kind in ("int", "float") and not automatic and math.isfinite(option.default):
        return Number(option)
    if option.kind == "mesh":
        return Line("meshes in the scene, or a file", browse="file", pick=pick)
    if option.name == "source":
        return Line("a skeleton in the scene, or a file", browse="file", pick=pick)
    placeholder = "first:last" if option.kind == "range" else "required" if option.required else "auto"
    return Line(
        placeholder + f" ({option.unit})" * bool(option.unit),
        browse="file" if option.kind in ("file", "take") else None,
        pick=pick if option.name in _NAME_NODES else None,
    )


def _words(option: Option, choice: str) -> str:
    return _WORDS_OF_CHOICE.get((option.name, choice), choice.replace("-", " ").capitalize())


class _ComboBox(QtWidgets.QComboBox):
    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change a setting


class _SpinBox(QtWidgets.QDoubleSpinBox):
    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setLocale(QtCore.QLocale.c())

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        event.ignore()

    def textFromValue(self, value: float) -> str:
        return f"{value:.4f}".rstrip("0").rstrip(".")

    def validate(self, text: str, position: int) -> Any:
        return super().validate(text.replace(",", "."), position)  # a decimal comma, as half the world types it
