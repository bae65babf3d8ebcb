"""The controls file, in which a user says which of a rig's controls to key."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from takeforge_maya.documents.base import DocumentLike, Entry, open_document

CONTROLS_VERSION = 1


@dataclass(frozen=True)
class NamedControls:
    """Each entry holds a node's name."""

    body: Entry | None = None  # carries the pelvis
    feet: Mapping[str, Entry] = field(default_factory=dict)  # by limb: its IK control
    poles: Mapping[str, Entry] = field(default_factory=dict)  # by limb
    joints: Mapping[str, Entry] = field(default_factory=dict)  # by joint: its FK control
    controls: Sequence[Entry] = ()  # to be preferred, for whatever they move


def read_controls(source: DocumentLike | None, limbs: list[str]) -> NamedControls:
    if source is None:
        return NamedControls()
    keys = ["body", "feet", "poles", "joints", "controls"]
    document = open_document(source, "controls file", CONTROLS_VERSION, optional=keys)
    feet, poles = (document[key].fields(optional=limbs) if key in document else {} for key in ("feet", "poles"))
    joints = document["joints"].items() if "joints" in document else {}
    chosen = document["controls"].elements() if "controls" in document else ()
    return NamedControls(document.get("body"), feet, poles, joints, chosen)
