"""A glTF's JSON objects, checked as they are read, so that any fault is reported with its place."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from takeforge_maya.errors import FileError
from takeforge_maya.maths.arrays import Floats

LARGEST_NUMBER = 1e12  # beyond any real scene, and far from overflow


@dataclass(frozen=True, eq=False)
class GltfEntry:
    values: dict[str, Any]
    file: str
    place: str = ""  # a JSON pointer: /nodes/3

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def refuse(self, fault: str, remedy: str = "Export the file again.") -> NoReturn:
        raise FileError(f"{self.file}{', ' * bool(self.place)}{self.place}: {fault}. {remedy}".rstrip())

    def text(self, key: str, default: str = "") -> str:
        """JSON can spell half a surrogate pair, which no file can be written with."""
        text: str = self._typed(key, str, default, "text")
        return text.encode(errors="replace").decode()

    def items(self, key: str) -> list[Any]:
        """A list of anything; an empty one if it is absent."""
        return self._typed(key, list, [], "a list")

    def child(self, *keys: str) -> GltfEntry:
        """The object at the end of some keys; an empty one if it is absent."""
        found = GltfEntry(self._typed(keys[0], dict, {}, "an object"), self.file, f"{self.place}/{keys[0]}")
        return found.child(*keys[1:]) if keys[1:] else found

    def children(self, key: str) -> list[GltfEntry]:
        """The objects of a list."""
        items = self.items(key)
        if not all(isinstance(item, dict) for item in items):
            self.refuse(f"'{key}' must be a list of objects")
        return [GltfEntry(item, self.file, f"{self.place}/{key}/{index}") for index, item in enumerate(items)]

    def extra(self, key: str) -> Any:
        """What "extras" holds under a key, if anything. Extras may be of any type."""
        extras = self.values.get("extras")
        return extras.get(key) if isinstance(extras, dict) else None

    def integer(self, key: str, default: int | None = None) -> int:
        value: Any = self.values.get(key, default)
        if not _is_whole(value, LARGEST_NUMBER):
            self.refuse(f"'{key}' must be a whole number, and not a negative one")
        return int(value)

    def index(self, key: str, among: Sequence[object]) -> int:
        return self._checked(key, self.values.get(key), among)

    def indices(self, key: str, among: Sequence[object]) -> list[int]:
        return [self._checked(key, value, among) for value in self.items(key)]

    def numbers(self, key: str, default: Sequence[float]) -> Floats:
        """As many numbers as the default has."""
        values = self.items(key) or default
        usable = all(isinstance(value, int | float) and abs(value) < LARGEST_NUMBER for value in values)
        if len(values) != len(default) or not usable:
            self.refuse(f"'{key}' must be {len(default)} finite numbers")
        return np.array(values, dtype=float)

    def _typed(self, key: str, kind: type, default: Any, called: str) -> Any:
        if key not in self:
            return default
        if not isinstance(self.values[key], kind):
            self.refuse(f"'{key}' must be {called}")
        return self.values[key]

    def _checked(self, key: str, value: Any, among: Sequence[object]) -> int:
        if not _is_whole(value, len(among)):
            self.refuse(f"'{key}' points to {value!r:.40}, which is not among the {len(among)} that the file has")
        return int(value)


def _is_whole(value: Any, stop: float) -> bool:
    return isinstance(value, int | float) and 0 <= value < stop and value == int(value)
