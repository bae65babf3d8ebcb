"""The tree of records that binary and ASCII FBX both spell out, and the limits on it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from takeforge_maya.errors import FileError

OLDEST_VERSION, NEWEST_VERSION = 7100, 7700
MAX_DEPTH = 32
MAX_RECORDS = 5_000_000
MAX_VALUES = 100_000  # of one record, where an array counts as one
MAX_ARRAY_LENGTH = 20_000_000  # of the arrays that are unpacked
MAX_MAGNITUDE = 1e15

Row = tuple[Any, ...]  # the values of a record


class FbxError(Exception):
    """A fault in a document, found where its path is not known. `naming` turns it into a FileError."""

    def __init__(self, fault: str, remedy: str = "The file is damaged: copy or export it again.") -> None:
        super().__init__(f"{fault}. {remedy}")


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Give faults their file's name. Arithmetic on damaged numbers is quiet here, and refused where it ends up."""
    try:
        with np.errstate(all="ignore"):
            yield
    except FbxError as error:
        raise FileError(f"{path}: {error}") from None
    except FloatingPointError:
        raise FileError(
            f"{path}: the nodes' scales multiply up to more than any scene could hold. Mend them."
        ) from None


def past_limit(what: str, limit: int) -> FbxError:
    return FbxError(f"it is past the limit of {limit:,} {what}", "Export fewer objects or a shorter take.")


def require_version(version: int) -> None:
    if not OLDEST_VERSION <= version <= NEWEST_VERSION:
        raise FbxError(
            f"this is FBX {version}, and only {OLDEST_VERSION} to {NEWEST_VERSION} can be read",
            "Export it again as FBX 2011 to 2020.",
        )


class Long(int):
    """An integer that is stored in 64 bits: an id or a time."""


class Label(NamedTuple):
    """An object's name and class, which the two encodings join in different ways."""

    name: str
    kind: str


class Bits(NamedTuple):
    """Floats of 32 bits, by their bit patterns, since FBX packs integers among them."""

    patterns: Any


class PackedArray(ABC):
    """An array as the file has it, from `start` to `end` of its `data`."""

    __slots__ = ("count", "data", "end", "start")
    count: int
    data: bytes
    start: int
    end: int

    @property
    def payload(self) -> bytes:
        return self.data[self.start : self.end]

    @abstractmethod
    def numbers(self, dtype: type) -> Any:
        """Its `count` numbers, as int64 or float64."""

    @abstractmethod
    def bits(self) -> Any:
        """The uint32 bit patterns of its numbers as floats of 32 bits."""


class _NewArray(PackedArray):
    """One that an edit has put in a record, so that the scene can be read on."""

    __slots__ = ("_numbers",)

    def __init__(self, numbers: Any) -> None:
        self._numbers, self.count, self.data, self.start, self.end = (
            numbers,
            len(numbers),
            numbers.tobytes(),
            0,
            numbers.nbytes,
        )

    def numbers(self, dtype: type) -> Any:
        return self._numbers.astype(dtype)

    def bits(self) -> Any:
        return self._numbers.view(np.uint32)


class Record:
    """A name, some values, and maybe a block of further records.

    Those read from a file decode their values only when asked, and are written back as they were unless `edited`.
    """

    __slots__ = ("_children", "_values", "edited", "name")

    def __init__(self, name: str, *values: Any, children: Iterable[Record] | None = None) -> None:
        self.name = name
        self._children = None if children is None else list(children)
        self._values: Row | None = values
        self.edited = True

    @property
    def values(self) -> Row:
        if self._values is None:
            self._values = self._decode()
        return self._values

    @property
    def children(self) -> list[Record] | None:
        """None if it has no block, not even an empty one."""
        if self._children is None:
            self._children = self._read_children()
        return self._children

    def _decode(self) -> Row:
        return ()

    def _read_children(self) -> list[Record] | None:
        return None

    @property
    def place(self) -> str:
        """Where it is, for a message."""
        return f"record {self.name}"

    def find(self, name: str) -> Record | None:
        for child in self.children or ():
            if child.name == name:
                return child
        return None

    def all(self, *path: str) -> list[Record]:
        """The records found by following these names down. "*" is any name."""
        found = [self]
        for name in path:
            found = [child for record in found for child in record.children or () if name in (child.name, "*")]
        return found

    def rows(self, *path: str) -> list[Row]:
        """The values of the records that `all` finds, which is much quicker for those that are still packed."""
        return [record.values for record in self.all(*path)]

    def integer(self, index: int = 0) -> int:
        return self._typed(index, int, "a whole number")

    def text(self, index: int = 0) -> str:
        return self._typed(index, str, "a name")

    def array(self, name: str) -> PackedArray:
        """The array in the child of this name, known to be within the limit."""
        for values in self.rows(name):
            if values and isinstance(array := values[0], PackedArray):
                if array.count > MAX_ARRAY_LENGTH:
                    raise past_limit("numbers in an array", MAX_ARRAY_LENGTH)
                return array
            if values and isinstance(array, np.ndarray | Bits):
                return _NewArray(array.patterns if isinstance(array, Bits) else array)
        raise FbxError(f"{self.place} has no {name}")

    def _typed(self, index: int, kind: Any, description: str) -> Any:
        values = self.values
        if index >= len(values) or not isinstance(values[index], kind):
            raise FbxError(f"{self.place} lacks {description}")
        return values[index]

    def set(self, *values: Any) -> None:
        self._values, self.edited = values, True

    def add(self, child: Record) -> Record:
        """Append a child, and return it."""
        self._children = self.children or []
        self._children.append(child)
        return child

    def remove(self, unwanted: Container[Record]) -> None:
        self._children = [child for child in self.children or () if child not in unwanted]

    def block(self, name: str) -> Record:
        """The child of this name, which is added if there is none."""
        return self.find(name) or self.add(Record(name, children=()))

    def put(self, child: Record) -> None:
        """Replace the child of the same name, or append this one."""
        old = self.find(child.name)
        if old is None or self.children is None:
            self.add(child)
        else:
            self.children[self.children.index(old)] = child


@dataclass(frozen=True, eq=False)
class FbxDocument(ABC):
    """A whole file."""

    root: Record
    version: int

    @abstractmethod
    def name_in(self, label: str) -> str:
        """An object's name, without the class that is stored with it."""

    @abstractmethod
    def encode(self) -> list[bytes | memoryview]:
        """The pieces of the file, in order."""
