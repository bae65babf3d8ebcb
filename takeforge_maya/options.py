"""A tool declares its options once; every door derives its flags, form or keys from `describe`."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, TypeVar

from takeforge_maya.errors import OptionError, did_you_mean, shown

Kind = Literal["bool", "int", "float", "choice", "text", "numbers", "range", "file", "take", "mesh"]
_OptionsT = TypeVar("_OptionsT", bound="Options")

_KIND_OF_DEFAULT: dict[type, Kind] = {bool: "bool", int: "int", float: "float", str: "text"}
TRUTH_OF_WORD = {
    "true": True,
    "on": True,
    "yes": True,
    "1": True,
    "false": False,
    "off": False,
    "no": False,
    "0": False,
}


@dataclass(frozen=True)
class Option:
    """One option. Its `kind` says what a value is:

    bool, int, float   themselves
    text      itself, or a list of texts, which commas then join
    choice    one of `choices`, or its index
    numbers   a tuple of floats; as text "0, 0.5"
    range     a half-open pair of frames, either of which may be None; as text "A:B"
    file      the path of a JSON document, or that document already parsed
    take      a Take; doors accept a path and load it
    mesh      a Mesh; likewise, and in Maya the names of meshes
    """

    name: str  # in Python and in recipes: max_correction_cm
    flag: str  # on the command line: max-correction
    short: str  # Maya's short flag: mc
    kind: Kind
    default: Any  # None leaves the choice to the tool
    help: str
    unit: str
    choices: tuple[str, ...]
    low: float
    high: float
    required: bool

    @property
    def label(self) -> str:
        """In a form: Max Correction."""
        return self.flag.replace("-", " ").title()

    def convert(self, value: Any) -> Any:
        """The checked value, from itself or from the text that a user typed."""
        if value is None and self.default is None and not self.required:
            return None
        try:
            return _CONVERTERS[self.kind](self, value)
        except (TypeError, ValueError, OverflowError):
            got = "but nothing was given" if value is None else f"not {shown(value)}"
            hint = did_you_mean(str(value), self.choices)
            raise OptionError(f"{self.label} ({self.name}) must be {self._wanted()}, {got}.{hint}") from None

    def _wanted(self) -> str:
        limits = f" from {self.low:g}" * math.isfinite(self.low) + f" up to {self.high:g}" * math.isfinite(self.high)
        if math.isfinite(self.low) and not math.isfinite(self.high):
            limits = f" of at least {self.low:g}"
        return {
            "bool": "true or false",
            "int": f"a whole number{limits}",
            "float": f"a number{limits} {self.unit}".rstrip(),
            "choice": f"one of {', '.join(self.choices)}",
            "text": "text",
            "numbers": f"numbers{limits}, separated by commas",
            "range": "two frames as A:B, with A before B",
            "file": "the path of a JSON file",
            "take": "a take",
            "mesh": "a mesh, or its OBJ, FBX or glTF file",
        }[self.kind]


def option(
    default: Any,
    help: str,
    *,
    short: str,
    kind: Kind | None = None,
    flag: str = "",
    unit: str = "",
    choices: tuple[str, ...] = (),
    low: float = -math.inf,
    high: float = math.inf,
    required: bool = False,
) -> Any:
    """A field of an `Options` dataclass. The kind follows from the default, and the flag from the field's name."""
    kind = kind or ("choice" if choices else _KIND_OF_DEFAULT[type(default)])
    declared = Option("", flag, short, kind, default, help, unit, choices, low, high, required)
    return field(default=default, metadata={"option": declared})


@dataclass(frozen=True)
class Options:
    """The base of every tool's options: checks and normalises each value on construction."""

    def __post_init__(self) -> None:
        for declared in describe(type(self)):
            object.__setattr__(self, declared.name, declared.convert(getattr(self, declared.name)))

    @classmethod
    def from_mapping(cls: type[_OptionsT], values: Mapping[str, Any]) -> _OptionsT:
        """Options from names that a user typed."""
        known = [declared.name for declared in describe(cls)]
        name_of_flag = {declared.flag.replace("-", "_"): declared.name for declared in describe(cls)}
        for name in values:
            if name not in known:
                raise OptionError(f"There is no option '{name}'.{did_you_mean(name_of_flag.get(name, name), known)}")
        return cls(**values)


_described: dict[type[Options], tuple[Option, ...]] = {}


def describe(options: type[Options]) -> tuple[Option, ...]:
    """The options of a tool, in the order of its positional arguments."""
    if options not in _described:
        named = ((item.name, item.metadata["option"]) for item in fields(options))
        _described[options] = tuple(
            replace(declared, name=name, flag=declared.flag or name.replace("_", "-")) for name, declared in named
        )
    return _described[options]


def _to_bool(_: Option, value: Any) -> bool:
    truth = TRUTH_OF_WORD.get(str(value).strip().lower())
    if truth is None:
        raise ValueError
    return truth


def _to_float(declared: Option, value: Any) -> float:
    number = float(value)
    if isinstance(value, bool) or not (math.isfinite(number) and declared.low <= number <= declared.high):
        raise ValueError
    return number


def _to_int(declared: Option, value: Any) -> int:
    number = _to_float(declared, value)
    if not number.is_integer():
        raise ValueError
    return int(number)


def _to_choice(declared: Option, value: Any) -> str:
    word = str(int(value) if isinstance(value, numbers.Integral) else value).strip().lower()
    if word.isdigit() and int(word) < len(declared.choices):
        return declared.choices[int(word)]
    return declared.choices[declared.choices.index(word)]


def _to_text(_: Option, value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(value)
    if not isinstance(value, str | numbers.Real):
        raise TypeError
    return str(value)


def _to_numbers(declared: Option, value: Any) -> tuple[float, ...]:
    items = str(value).replace(",", " ").split() if isinstance(value, str | numbers.Real) else value
    return tuple(_to_float(declared, item) for item in items)


def _to_range(declared: Option, value: Any) -> tuple[int | None, int | None]:
    if isinstance(value, range | slice) and value.step in (None, 1):
        value = value.start, value.stop
    ends = [end.strip() or None for end in value.split(":")] if isinstance(value, str) else value
    start, stop = (None if end is None else _to_int(declared, end) for end in ends)
    if start is not None and stop is not None and start >= stop:
        raise ValueError
    return start, stop


def _to_file(_: Option, value: Any) -> Any:
    return value if isinstance(value, Mapping) else os.fsdecode(value)


def _to_loaded(_: Option, value: Any) -> Any:
    if value is None:
        raise ValueError
    return value


_CONVERTERS: dict[Kind, Callable[[Option, Any], Any]] = {
    "bool": _to_bool,
    "int": _to_int,
    "float": _to_float,
    "choice": _to_choice,
    "text": _to_text,
    "numbers": _to_numbers,
    "range": _to_range,
    "file": _to_file,
    "take": _to_loaded,
    "mesh": _to_loaded,
}
