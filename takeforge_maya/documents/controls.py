"""The controls file, in which a user says which of a rig's controls to key."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from takeforge_maya.documents.base import DocumentLike, Entry, open_document

CONTROLS_VERSION = 1


@dataclass(frozen=True)
class NamedControls:
    """Each entry holds a node's name."""

    body: Entry | None = None  # carries the pelvis
    feet: Mapping[str, Entry] = field(default_factory=dict)  # by leg: its IK control
    poles: Mapping[str, Entry] = field(default_factory=dict)  # by leg
    joints: Mapping[str, Entry] = field(default_factory=dict)  # by joint: its FK control


def read_controls(source: DocumentLike | None, legs: list[str]) -> NamedControls:
    if source is None:
        return NamedControls()
    document = open_document(source, "controls file", CONTROLS_VERSION, optional=["body", "feet", "poles", "joints"])
    feet, poles = (document[key].fields(optional=legs) if key in document else {} for key in ("feet", "poles"))
    return NamedControls(document.get("body"), feet, poles, document["joints"].items() if "joints" in document else {})
