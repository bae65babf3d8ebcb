"""Edits to a scene that keep its objects, connections and definitions in step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import Any

from takeforge_maya.formats.fbx.records import MAX_RECORDS, Label, Long, Record
from takeforge_maya.formats.fbx.scene import FIRST_VALUE, FLAGS, Element, FbxScene, Link

_FIRST_NEW_ID = 1_000_000
_CLASS_OF_KIND = {
    "AnimationStack": "AnimStack",
    "AnimationLayer": "AnimLayer",
    "AnimationCurveNode": "AnimCurveNode",
    "AnimationCurve": "AnimCurve",
}

# A property's type, subtype and flags. A is animatable, + animated and U user-defined.
INTEGER, ENUM, BOOLEAN = ("int", "Integer", ""), ("enum", "", ""), ("bool", "", "")
DOUBLE, VECTOR = ("double", "Number", ""), ("Vector3D", "Vector", "")
STRING, TIME = ("KString", "", ""), ("KTime", "Time", "")
CHANNEL, CUSTOM_CHANNEL = ("Number", "", "A"), ("Number", "", "A+U")


def set_property(element: Element, name: str, form: tuple[str, str, str], *values: Any) -> None:
    row = element.properties[name] = (name, *form, *values)
    record = _own_property(element, name)
    if record is None:
        element.record.block("Properties70").add(Record("P", *row))
    elif record.values != row:
        record.set(*row)


def mark_animated(element: Element, name: str) -> None:
    """Flag a property as the SDK flags those that have curves. Its other flags, such as locks, stay."""
    row = element.properties[name]
    if "+" not in (flags := str(row[FLAGS])):
        set_property(element, name, (row[1], row[2], "A+" + flags.removeprefix("A")), *row[FIRST_VALUE:])


def _own_property(element: Element, name: str) -> Record | None:
    """A property's record, unless it comes from the template."""
    return next(
        (each for each in reversed(element.record.all("Properties70", "P")) if each.values[:1] == (name,)), None
    )


class Editor:
    def __init__(self, scene: FbxScene) -> None:
        self.scene = scene
        self._objects, self._connections = scene.root.block("Objects"), scene.root.block("Connections")
        self._link_records = self._connections.all("C")
        taken = {*scene.elements, *scene.links_to, *scene.links_from}
        self._ids = (id for id in count(_FIRST_NEW_ID) if id not in taken)
        self._removed: set[Record] = set()
        self._gained: Counter[str] = Counter()

    def create(self, kind: str, name: str, subkind: str = "", children: Iterable[Record] = ()) -> Element:
        label = Label(name, _CLASS_OF_KIND.get(kind, kind))
        id = next(self._ids)
        record = self._objects.add(Record(kind, Long(id), label, subkind, children=children))
        self._gained[kind] += 1
        return self.scene.index(record, id, name)

    def connect(self, child: int, parent: int, property: str = "") -> None:
        ends = Long(child), Long(parent)
        record = Record("C", "OP", *ends, property) if property else Record("C", "OO", *ends)
        self.scene.index_link(Link(child, parent, property, len(self._link_records)))
        self._link_records.append(self._connections.add(record))

    def disconnect(self, link: Link) -> None:
        self._removed.add(self._link_records[link.position])
        self.scene.links_to[link.parent].remove(link)
        self.scene.links_from[link.child].remove(link)

    def remove(self, element: Element) -> None:
        """Remove an object, and whatever was connected to it alone."""
        scene = self.scene
        scene.forget(element)
        self._removed.add(element.record)
        self._gained[element.kind] -= 1
        for link in list(scene.links_from[element.id]):
            self.disconnect(link)
        for link in list(scene.links_to[element.id]):
            self.disconnect(link)
            orphan = scene.elements.get(link.child)
            if orphan and orphan.kind == "AnimationCurve" and not scene.links_from[orphan.id]:
                self.remove(orphan)

    def finish(self) -> list[bytes | memoryview]:
        """The pieces of the edited file."""
        for section in (self._objects, self._connections):
            section.remove(self._removed)
        for definitions in self.scene.root.all("Definitions"):
            types = {record.text(): record for record in definitions.all("ObjectType")}
            for kind, gained in self._gained.items():
                if gained:
                    _raise_count(types.get(kind) or definitions.add(Record("ObjectType", kind)), gained)
                    _raise_count(definitions, gained)
        return self.scene.document.encode()


def _raise_count(holder: Record, by: int) -> None:
    record = holder.find("Count") or holder.add(Record("Count", 0))
    record.set(min(max(record.integer() + by, 0), MAX_RECORDS))
