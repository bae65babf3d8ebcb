"""Documents kept on a character's top joint, as JSON in plain string attributes. Scenes open without the plug-in.

A stored contacts document has a "start_frame", the scene frame of its frame 0, and so outlives a change of range.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from maya import cmds
from maya.api import OpenMaya as om

from takeforge_maya.errors import SceneError
from takeforge_maya.host.character import SceneCharacter
from takeforge_maya.maya_data.flags import path_or_document

ATTRIBUTE_OF_KIND = {
    "contacts": "takeForgeContacts",
    "rig": "takeForgeRig",
    "profile": "takeForgeProfile",
    "controls": "takeForgeControls",
    "map": "takeForgeBoneMap",
}


def read_stored(character: SceneCharacter, kind: str) -> Mapping[str, Any] | None:
    attribute = ATTRIBUTE_OF_KIND[kind]
    holder = character.holder(attribute)
    text = holder.plug(attribute).asString() if holder.has(attribute) else ""
    if not text.strip():
        return None
    document = path_or_document(text, f"{holder.name}.{attribute}")
    if not isinstance(document, Mapping):
        raise SceneError(f"{holder.name}.{attribute} must hold a JSON object. Empty it, or use -useStored false.")
    return document


def write_stored(character: SceneCharacter, kind: str, document: Mapping[str, Any] | None) -> None:
    """Store a document, or with None forget it, as one undo step. Not for use inside a command."""
    attribute = ATTRIBUTE_OF_KIND[kind]
    holder = character.holder(attribute)
    if document is None and not holder.has(attribute):
        return
    text = "" if document is None else json.dumps(document)
    cmds.undoInfo(openChunk=True, chunkName="takeForgeStore")
    try:
        if not holder.has(attribute):
            cmds.addAttr(holder.path, longName=attribute, dataType="string")
        cmds.setAttr(f"{holder.path}.{attribute}", text, type="string")
    except RuntimeError as error:
        raise SceneError(f"Nothing can be stored on {holder.name}: {str(error).strip()} Unlock it.") from None
    finally:
        cmds.undoInfo(closeChunk=True)


def controls_for(character: SceneCharacter) -> Mapping[str, Any] | None:
    """Those stored on the character, or else those saved for every copy of its rig."""
    stored, name = read_stored(character, "controls"), _preference_for(character)
    if stored is not None or not cmds.optionVar(exists=name):
        return stored
    saved = path_or_document(str(cmds.optionVar(query=name)), f"The preference {name}")
    return saved if isinstance(saved, Mapping) else None


def save_controls_for_rig(character: SceneCharacter, document: Mapping[str, Any] | None) -> None:
    """In Maya's preferences, for every character with the same joints in any scene. None forgets them."""
    om.MGlobal.setOptionVarValue(_preference_for(character), "" if document is None else json.dumps(document))


def _preference_for(character: SceneCharacter) -> str:
    names = " ".join(character.nodes[joint].bare_name for joint in character.joints)
    return f"takeForgeControls_{hashlib.sha256(names.encode()).hexdigest()[:16]}"
