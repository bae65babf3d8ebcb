"""Where a take from another format starts: an empty scene, and a skeleton that is all added joints."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.formats.fbx import binary
from takeforge_maya.formats.fbx.editing import DOUBLE, INTEGER, STRING, set_property
from takeforge_maya.formats.fbx.records import Long, Record
from takeforge_maya.formats.fbx.scene import ROOT_ID, Element, FbxScene
from takeforge_maya.maths import quaternions
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take

_VERSION = 7400
_CREATOR = "TakeForge"
_DOCUMENT_ID = 100

# The SDK checks that these three belong together. They are the set that Blender's files carry.
_CREATION_TIME = "1970-01-01 10:00:00:000"
_FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")

_STAMP = {"Version": 1000, "Year": 1970, "Month": 1, "Day": 1, "Hour": 10, "Minute": 0, "Second": 0, "Millisecond": 0}
_AXES = {"UpAxis": 1, "FrontAxis": 2, "CoordAxis": 0, "OriginalUpAxis": 1}


def blank_scene() -> FbxScene:
    """Binary, in centimetres and Y up."""
    document = Element(Record("Document", Long(_DOCUMENT_ID), "Scene", "Scene"))
    set_property(document, "SourceObject", ("object", "", ""))
    set_property(document, "ActiveAnimStackName", STRING, "")
    document.record.add(Record("RootNode", Long(ROOT_ID)))
    settings_type = Record("ObjectType", "GlobalSettings", children=[Record("Count", 1)])
    sections = [
        _header(),
        Record("FileId", _FILE_ID),
        Record("CreationTime", _CREATION_TIME),
        Record("Creator", _CREATOR),
        _settings(),
        Record("Documents", children=[Record("Count", 1), document.record]),
        Record("References", children=()),
        Record("Definitions", children=[Record("Version", 100), Record("Count", 1), settings_type]),
        *(Record(name, children=()) for name in ("Objects", "Connections", "Takes")),
    ]
    return FbxScene(
        binary.BinaryDocument(Record("", children=sections), _VERSION, binary.new_footer(_FOOTER_ID, _VERSION))
    )


def as_added_joints(take: Take) -> Take:
    """The take with no joint from any source. FBX has no tips, so each becomes an end joint."""
    old, tips = take.skeleton, take.skeleton.tips
    turns, offsets = quaternions.identity(len(tips)), np.reshape(list(tips.values()), (-1, 3))
    skeleton = Skeleton(
        names=(*old.names, *(f"{old.names[joint]}_End" for joint in tips)),
        parents=(*old.parents, *tips),
        rest=Pose(np.vstack([old.rest.rotations, turns]), np.vstack([old.rest.translations, offsets])),
        groups=old.groups,
        source_nodes=(-1,) * (len(old) + len(tips)),
    )
    return replace(
        take,
        skeleton=skeleton,
        rotations=np.hstack([take.rotations, np.tile(turns, (take.frames, 1, 1))]),
        translations=np.hstack([take.translations, np.tile(offsets, (take.frames, 1, 1))]),
    )


def _header() -> Record:
    return Record(
        "FBXHeaderExtension",
        children=[
            Record("FBXHeaderVersion", 1003),
            Record("FBXVersion", _VERSION),
            Record("EncryptionType", 0),
            Record("CreationTimeStamp", children=(Record(name, value) for name, value in _STAMP.items())),
            Record("Creator", _CREATOR),
        ],
    )


def _settings() -> Record:
    settings = Element(Record("GlobalSettings", children=[Record("Version", 1000)]))
    for name, axis in _AXES.items():
        set_property(settings, name, INTEGER, axis)
        set_property(settings, name + "Sign", INTEGER, 1)
    for name in ("UnitScaleFactor", "OriginalUnitScaleFactor"):
        set_property(settings, name, DOUBLE, 1.0)
    return settings.record
