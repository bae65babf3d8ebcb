"""A tool's options as fields, with their values remembered between sessions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from takeforge_maya.errors import OptionError
from takeforge_maya.options import Option
from takeforge_maya.ui.fields import field_for
from takeforge_maya.ui.look import Section, row, tooltip
from takeforge_maya.ui.qt import QtCore, QtWidgets

_BELONG_TO_ONE_SHOT = ("text", "range", "file", "mesh")  # kinds that would mislead if they came back in the next


class Form(QtCore.QObject):
    changed = QtCore.Signal(str)  # the option's name

    def __init__(self, options: Iterable[Option], pick: Callable[[], str]) -> None:
        super().__init__()
        self.options = {option.name: option for option in options}
        self.fields = {name: field_for(option, pick) for name, option in self.options.items()}
        self.unplaced = list(self.options)
        self.reset()
        for name, field in self.fields.items():
            field.changed.connect(lambda name=name: self.changed.emit(name))

    def place(self, section: Section, *names: str, title: str = "", beside: QtWidgets.QWidget | None = None) -> None:
        for name in names:
            widget, tip = self.fields[name].widget, _tip(self.options[name])
            widget.setToolTip(tooltip(tip))
            section.add(title or self.options[name].label, row(widget, beside, None) if beside else widget, tip)
            self.unplaced.remove(name)

    def values(self, names: Iterable[str] | None = None) -> dict[str, Any]:
        """The checked values that differ from their defaults."""
        options = self.options.values() if names is None else [self.options[name] for name in names]
        for option in options:
            if option.required and self.fields[option.name].value() is None:
                raise OptionError(f"Fill in {option.label} first. {option.help}")
        given = ((option, self.fields[option.name].value()) for option in options)
        checked = ((option, option.convert(option.default if value is None else value)) for option, value in given)
        return {option.name: value for option, value in checked if value != option.default}

    def missing(self) -> bool:
        """Whether a field that must be filled in is empty."""
        return any(option.required and self.fields[name].value() is None for name, option in self.options.items())

    def reset(self) -> None:
        for name, field in self.fields.items():
            field.set_value(self.options[name].default)

    def to_remember(self) -> dict[str, Any]:
        return {
            name: value
            for name, option in self.options.items()
            if (option.required or option.kind not in _BELONG_TO_ONE_SHOT)
            and (value := self.fields[name].value()) != option.default
        }

    def recall(self, remembered: Mapping[str, Any]) -> None:
        """What another release saved may no longer fit: that keeps its default."""
        for name in remembered.keys() & self.options.keys():
            with suppress(OptionError):
                self.fields[name].set_value(self.options[name].convert(remembered[name]))


def _tip(option: Option) -> str:
    unit = f" In {option.unit}." if option.unit else ""
    if option.kind in ("int", "float") and option.default is not None:
        return f"{option.help}{unit} Default: {option.default:g}."
    return option.help + unit
