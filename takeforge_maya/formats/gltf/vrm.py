"""What VRM adds to glTF: avatars, which play no clips of their own, and VRM animations (VRMC_vrm_animation 1.0)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.draft import GltfDraft, append
from takeforge_maya.formats.gltf.reader import GltfSource
from takeforge_maya.formats.gltf.tree import VRM_ANIMATION, curve_nodes
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.diff import moved_axes, turned_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take

CLIP_IN_AN_AVATAR = Note(
    "clip-in-vrm",
    "VRM players ignore the clips in a .vrm, and show its rest pose. Write a .vrma to play the take on the avatar.",
)

_MOODS = ("happy", "angry", "sad", "relaxed", "surprised", "neutral")
_PRESET_EXPRESSIONS = frozenset({*_MOODS, "aa", "ih", "ou", "ee", "oh", "blink", "blinkLeft", "blinkRight"})
_GAZE_EXPRESSIONS = frozenset({"lookUp", "lookDown", "lookLeft", "lookRight"})  # which an animation must not drive


def is_avatar(document: GltfDocument) -> bool:
    extensions = document.root.child("extensions")
    return "VRMC_vrm" in extensions or "VRM" in extensions


def fits_its_vrma(take: Take) -> bool:
    """Whether the take is a clip of a VRM animation, edited only in ways that such a file may hold."""
    source, skeleton = take.source, take.skeleton
    if not isinstance(source, GltfSource) or VRM_ANIMATION not in source.document.root.child("extensions"):
        return False
    bones = skeleton.roles.humanoid
    if take.is_new_clip or take.name != source.read.name or min(skeleton.source_nodes) < 0 or "hips" not in bones:
        return False
    body = {node for joint in bones.values() for node in (joint, *skeleton.ancestors(joint))}
    turned = np.flatnonzero(turned_joints(skeleton.rest.rotations, take.rotations))
    moved = np.flatnonzero(moved_axes(skeleton.rest.translations, take.translations).any(axis=1))
    return body.intersection(moved) <= {bones["hips"]} and body.intersection(turned) <= set(bones.values())


def declare_animation(draft: GltfDraft, take: Take, nodes: Sequence[int]) -> None:
    """Make a new file a VRM animation, by naming its bones and its expressions."""
    bones = {role: {"node": nodes[joint]} for role, joint in take.skeleton.roles.humanoid.items()}
    extension = {"specVersion": "1.0", "humanoid": {"humanBones": bones}}
    expressions = _expressions(draft, take.curves)
    draft.root.values["extensions"] = {VRM_ANIMATION: extension | ({"expressions": expressions} if expressions else {})}
    append(draft.root, "extensionsUsed", VRM_ANIMATION)


def _expressions(draft: GltfDraft, curves: Mapping[str, Floats]) -> dict[str, Any]:
    """A curve that could be a weight is the expression of its name. Any other stays a plain node."""
    expressions: dict[str, Any] = {}
    for node, name in curve_nodes(draft.root).items():
        kind = "preset" if name in _PRESET_EXPRESSIONS else "custom"
        is_weight = curves[name].min() >= 0 and curves[name].max() <= 1
        if kind == "preset" or (is_weight and name not in _GAZE_EXPRESSIONS):
            expressions.setdefault(kind, {})[name] = {"node": node}
    return expressions
