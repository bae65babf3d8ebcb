"""The bone map file, in which a user corrects which joint drives which in a retarget."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from takeforge_maya.documents.base import DocumentLike, Entry, open_document
from takeforge_maya.documents.rig import joint_named
from takeforge_maya.model.roles import ROLE_ABOVE, Bones, fault_in
from takeforge_maya.model.skeleton import Skeleton

BONE_MAP_VERSION = 1


@dataclass(frozen=True)
class BoneMap:
    """A part that is None is left to analysis."""

    source: Bones | None = None
    target: Bones | None = None
    extras: Mapping[int, int] | None = None  # a target joint without a role: the source joint that drives it


def bone_map_document(source: Skeleton, target: Skeleton, bone_map: BoneMap) -> dict[str, Any]:
    """Every role is listed, with null where no joint has it, so that the file is its own form."""

    def section(skeleton: Skeleton, bones: Bones) -> dict[str, str | None]:
        return {role: skeleton.label(bones[role]) if role in bones else None for role in ROLE_ABOVE}

    return {
        "version": BONE_MAP_VERSION,
        "source": section(source, bone_map.source or {}),
        "target": section(target, bone_map.target or {}),
        "extras": {target.label(joint): source.label(driver) for joint, driver in (bone_map.extras or {}).items()},
    }


def read_bone_map(file: DocumentLike, source: Skeleton, target: Skeleton) -> BoneMap:
    document = open_document(file, "bone map", BONE_MAP_VERSION, optional=["source", "target", "extras"])
    if not any(entry.items() for key, entry in document.items() if key != "version"):
        Entry(None, document["version"].file).fail("maps no joints. Save a map with --save-map, and edit that.")
    return BoneMap(
        bones_in(source, document["source"]) if "source" in document else None,
        bones_in(target, document["target"]) if "target" in document else None,
        _extras(source, target, document["extras"]) if "extras" in document else None,
    )


def bones_in(skeleton: Skeleton, section: Entry) -> Bones:
    """The joint of each role in a section."""
    bones = {role: joint_named(skeleton, entry) for role, entry in section.fields(optional=ROLE_ABOVE).items()}
    if fault := fault_in(skeleton, bones):
        section.fail(f"{fault}. Mend that, or remove the section to have its roles found.")
    return bones


def _extras(source: Skeleton, target: Skeleton, section: Entry) -> dict[int, int]:
    return {
        joint_named(target, Entry(name, entry.file, entry.place)): joint_named(source, entry)
        for name, entry in section.items().items()
        if entry.value is not None
    }
