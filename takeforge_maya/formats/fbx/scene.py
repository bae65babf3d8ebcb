"""A document as objects with properties, and the connections between them."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from takeforge_maya import files
from takeforge_maya.formats.fbx import binary, text
from takeforge_maya.formats.fbx.records import Document, FbxError, Record

ROOT_ID = 0
FLAGS, FIRST_VALUE = 3, 4  # a property's values are its name, type, subtype and flags, and then what it holds

_TICKS_PER_SECOND, _NEWER_TICKS_PER_SECOND = 46_186_158_000, 141_120_000
_OLDER_TIME_CODE = 127


class Element:
    """Anything with properties. Those that it leaves out come from its type's template."""

    def __init__(self, record: Record, template: Element | None = None, id: int = ROOT_ID, name: str = "") -> None:
        self.record, self.template, self.id, self.name = record, template, id, name

    @property
    def kind(self) -> str:
        """Model, AnimationCurve and so on."""
        return self.record.name

    @property
    def subkind(self) -> str:
        """LimbNode, Cluster and so on."""
        return self.record.text(2)

    @cached_property
    def properties(self) -> dict[str, Record]:
        return {record.text(): record for record in self.record.all("Properties70", "P")}

    def find(self, name: str) -> Record | None:
        return self.properties.get(name) or (self.template.properties.get(name) if self.template else None)

    def number(self, name: str, default: float) -> float:
        record = self.find(name)
        return record.number(FIRST_VALUE) if record else default

    def vector(self, name: str, default: float = 0.0) -> tuple[float, float, float]:
        record = self.find(name)
        if record is None:
            return default, default, default
        return record.number(FIRST_VALUE), record.number(FIRST_VALUE + 1), record.number(FIRST_VALUE + 2)


class Link(NamedTuple):
    """A connection from a child to a parent, or to one of the parent's properties."""

    child: int
    parent: int
    property: str
    record: Record


class Scene:
    def __init__(self, document: Document) -> None:
        self.document, self.root = document, document.root
        if not (self.root.find("Objects") and self.root.find("Connections")):
            raise FbxError("it lacks its Objects or Connections", "The file is empty or cut short: export it again.")
        self.settings = Element(self.root.find("GlobalSettings") or Record("GlobalSettings"))
        self.templates = {
            definition.text(): Element(template)
            for definition in self.root.all("Definitions", "ObjectType")
            for template in definition.all("PropertyTemplate")[:1]
        }
        self.elements: dict[int, Element] = {}
        for record in self.root.all("Objects")[0].children or ():
            if record.values and isinstance(record.values[0], int):
                self.index(record, document.name_in(record.text(1)))
        self.links_to: defaultdict[int, list[Link]] = defaultdict(list)
        self.links_from: defaultdict[int, list[Link]] = defaultdict(list)
        for record in self.root.all("Connections", "C"):
            if record.text() in ("OO", "OP"):
                self.index_link(record)

    @classmethod
    def parse(cls, data: bytes) -> Scene:
        is_binary = data.startswith(binary.MAGIC[: len(data) or None])
        return cls(binary.parse(data) if is_binary else text.parse(files.ascii_compatible(data)))

    def index(self, record: Record, name: str) -> Element:
        """Make an object's record known. Of two with one id, the first counts."""
        element = Element(record, self.templates.get(record.name), record.integer(), name)
        return self.elements.setdefault(element.id, element)

    def index_link(self, record: Record) -> None:
        link = Link(record.integer(1), record.integer(2), record.text(3) if record.text() == "OP" else "", record)
        self.links_to[link.parent].append(link)
        self.links_from[link.child].append(link)

    def all(self, kind: str, subkind: str | None = None) -> list[Element]:
        return [each for each in self.elements.values() if each.kind == kind and subkind in (None, each.subkind)]

    def children(self, parent: int, kind: str) -> list[tuple[Element, Link]]:
        """The elements of a kind that are connected to this one, in the file's order."""
        found = ((self.elements.get(link.child), link) for link in self.links_to.get(parent, ()))
        return [(element, link) for element, link in found if element and element.kind == kind]

    @cached_property
    def ticks_per_second(self) -> int:
        """Set by the header's time code, not by the file's version."""
        versions = self.root.all("FBXHeaderExtension", "FBXHeaderVersion")
        codes = self.root.all("FBXHeaderExtension", "OtherFlags", "TCDefinition")
        is_newer = versions and versions[0].integer() >= 1004 and codes and codes[0].integer() != _OLDER_TIME_CODE
        return _NEWER_TICKS_PER_SECOND if is_newer else _TICKS_PER_SECOND
