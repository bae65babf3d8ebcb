"""The footholds file, in which a user moves the places that a generated gait steps on."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from takeforge_maya.documents.base import DocumentLike, Entry, open_document

FOOTHOLDS_VERSION = 1

_DECIMALS = 4


@dataclass(frozen=True)
class Foothold:
    time_s: float  # any moment of its plant, from the take's first frame
    position: tuple[float, ...]  # x, y, z: the ground under the flat foot's ankle
    heading: float | None  # from +Z towards +X; None leaves it as planned
    place: str = ""  # where a file has it, for complaints


def footholds_document(footholds: Mapping[str, Sequence[Foothold]]) -> dict[str, Any]:
    return {"version": FOOTHOLDS_VERSION, "legs": {leg: list(map(_written, own)) for leg, own in footholds.items()}}


def read_footholds(source: DocumentLike, legs: Collection[str]) -> dict[str, list[Foothold]]:
    """The footholds of each leg that the file lists."""
    listed = open_document(source, "footholds file", FOOTHOLDS_VERSION, required=["legs"])["legs"].fields(optional=legs)
    return {leg: list(map(_read, own.elements())) for leg, own in listed.items()}


def _written(foothold: Foothold) -> dict[str, Any]:
    return {
        "time_s": round(foothold.time_s, _DECIMALS),
        "position": [round(number, _DECIMALS) + 0.0 for number in foothold.position],
        "heading_degrees": None if foothold.heading is None else round(math.degrees(foothold.heading), _DECIMALS) + 0.0,
    }


def _read(entry: Entry) -> Foothold:
    fields = entry.fields(["time_s", "position"], ["heading_degrees"])
    position = tuple(number.number() for number in fields["position"].elements(3))
    heading = math.radians(fields["heading_degrees"].number()) if "heading_degrees" in fields else None
    return Foothold(fields["time_s"].number(), position, heading, f"{entry.file}: {entry.place}")
