"""A document as objects with properties, and the connections between them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from takeforge_maya import files
from takeforge_maya.formats.fbx import binary, text
from takeforge_maya.formats.fbx.records import MAX_MAGNITUDE, FbxError, Record, Row

ROOT_ID = 0
FLAGS, FIRST_VALUE = 3, 4  # a property's values are its name, type, subtype and flags, and then what it holds

_TICKS_PER_SECOND, _NEWER_TICKS_PER_SECOND = 46_186_158_000, 141_120_000
_OLDER_TIME_CODE = 127

Value = TypeVar("Value")


class Element:
    """Anything with properties. Those that it leaves out come from its type's template."""

    __slots__ = ("_properties", "id", "kind", "name", "record", "template")

    def __init__(self, record: Record, template: Element | None = None, id: int = ROOT_ID, name: str = "") -> None:
        self.record, self.template, self.id, self.name = record, template, id, name
        self.kind = record.name  # Model, AnimationCurve and so on
        self._properties: dict[str, Row] | None = None

    @property
    def subkind(self) -> str:
        """LimbNode, Cluster and so on."""
        return self.record.text(2)

    @property
    def properties(self) -> dict[str, Row]:
        """Its own, and its template's."""
        if self._properties is None:
            own = {row[0]: row for row in self.record.rows("Properties70", "P") if len(row) > FLAGS}
            self._properties = self.template.properties | own if self.template else own
        return self._properties

    def number(self, name: str, default: float) -> float:
        row = self.properties.get(name)
        try:
            if row is None or abs(row[FIRST_VALUE]) <= MAX_MAGNITUDE:
                return row[FIRST_VALUE] if row else default
        except (IndexError, TypeError):
            pass
        raise self._unusable(name)

    def vector(self, name: str, default: float = 0.0) -> tuple[float, float, float]:
        row = self.properties.get(name)
        try:
            x, y, z = row[FIRST_VALUE : FIRST_VALUE + 3] if row else (default, default, default)
            if abs(x) + abs(y) + abs(z) <= MAX_MAGNITUDE:
                return x, y, z
        except (TypeError, ValueError):
            pass
        raise self._unusable(name)

    def value(self, name: str, kind: type[Value]) -> Value | None:
        """A property's value, if it has one of this kind."""
        held = self.properties.get(name, ())[FIRST_VALUE:]
        return held[0] if held and isinstance(held[0], kind) else None

    def _unusable(self, name: str) -> FbxError:
        return FbxError(f"the {name} of {self.name or self.kind!r} ({self.record.place}) is not a usable number")


@dataclass(slots=True)
class Link:
    """A connection from a child to a parent, or to one of the parent's properties."""

    child: int
    parent: int
    property: str
    position: int  # among the file's connections


class FbxScene:
    def __init__(self, document: binary.BinaryDocument | text.TextDocument) -> None:
        self.document, self.root = document, document.root
        objects = self.root.find("Objects")
        if not (objects and self.root.find("Connections")):
            raise FbxError("it lacks its Objects or Connections", "The file is empty or cut short: export it again.")
        self.settings = Element(self.root.find("GlobalSettings") or Record("GlobalSettings"))
        self.templates = {
            definition.text(): Element(template)
            for definition in self.root.all("Definitions", "ObjectType")
            for template in definition.all("PropertyTemplate")[:1]
        }
        self.elements: dict[int, Element] = {}
        self._of_kind: defaultdict[str, list[Element]] = defaultdict(list)
        for values, record in zip(objects.rows("*"), objects.children or (), strict=True):
            if len(values) > 1 and isinstance(values[0], int) and values[0] not in self.elements:
                self.index(record, values[0], document.name_in(str(values[1])))
        self.links_to: defaultdict[int, list[Link]] = defaultdict(list)
        self.links_from: defaultdict[int, list[Link]] = defaultdict(list)
        for position, row in enumerate(self.root.block("Connections").rows("C")):
            if len(row) > 2 and row[0] == "OO":
                self.index_link(Link(row[1], row[2], "", position))
            elif len(row) < 4 or row[0] not in ("OP", "PO", "PP"):
                raise FbxError(f"connection {position + 1} makes no sense")
            elif row[0] == "OP":
                self.index_link(Link(row[1], row[2], str(row[3]), position))

    @classmethod
    def parse(cls, data: bytes, encoding: str | None = None) -> FbxScene:
        """`encoding` is the code page of strings that are not UTF-8."""
        if data.startswith(binary.MAGIC[: len(data) or None]):
            return cls(binary.parse_binary(data, encoding))
        return cls(text.parse_text(files.ascii_compatible(data, files.detect_encoding(data)), encoding))

    def index(self, record: Record, id: int, name: str) -> Element:
        element = self.elements[id] = Element(record, self.templates.get(record.name), id, name)
        self._of_kind[record.name].append(element)
        return element

    def index_link(self, link: Link) -> None:
        self.links_to[link.parent].append(link)
        self.links_from[link.child].append(link)

    def forget(self, element: Element) -> None:
        del self.elements[element.id]
        self._of_kind[element.kind].remove(element)

    def all(self, kind: str, subkind: str | None = None) -> list[Element]:
        return [each for each in self._of_kind[kind] if subkind is None or subkind == each.subkind]

    def children(self, parent: int, kind: str) -> list[tuple[Element, Link]]:
        """The elements of a kind that are connected to this one, in the file's order."""
        get, links = self.elements.get, self.links_to.get(parent, ())
        return [(element, link) for link in links if (element := get(link.child)) and element.kind == kind]

    @cached_property
    def ticks_per_second(self) -> int:
        """Set by the header's time code, not by the file's version."""
        versions = self.root.all("FBXHeaderExtension", "FBXHeaderVersion")
        codes = self.root.all("FBXHeaderExtension", "OtherFlags", "TCDefinition")
        is_newer = versions and versions[0].integer() >= 1004 and codes and codes[0].integer() != _OLDER_TIME_CODE
        return _NEWER_TICKS_PER_SECOND if is_newer else _TICKS_PER_SECOND
