"""Taking the character, or the old takes, out of a scene. The skeleton stays exactly as engines know it."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import numpy as np

from takeforge_maya.formats.fbx.bind_pose import bind_matrices
from takeforge_maya.formats.fbx.editing import Editor
from takeforge_maya.formats.fbx.hierarchy import JOINT_KINDS, Hierarchy
from takeforge_maya.formats.fbx.joints import add_attribute
from takeforge_maya.formats.fbx.records import Label, Long, Record
from takeforge_maya.formats.fbx.scene import Element
from takeforge_maya.formats.fbx.stacks import Stack
from takeforge_maya.formats.fbx.transforms import Transforms
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats

_ANIMATION = ("AnimationStack", "AnimationLayer", "AnimationCurveNode", "AnimationCurve")
_POSE_VERSION = 100


def strip_character(editor: Editor, hierarchy: Hierarchy) -> None:
    """Remove all but the skeleton, its HumanIK definition and the takes. The skins leave a bind pose behind."""
    scene = editor.scene
    bound = bind_matrices(scene, hierarchy)
    has_bones = bool(scene.all("Deformer", "Cluster")) or any(each.subkind in JOINT_KINDS for each in hierarchy.models)
    kept = {*hierarchy.index, *(character.id for character in scene.all("Constraint", "Character"))}
    for node, model in enumerate(hierarchy.models):
        is_bone = has_bones and node not in hierarchy.groups
        if model.subkind in (JOINT_KINDS if is_bone else ("Null", "")):
            kept.update(attribute.id for attribute, _ in scene.children(model.id, "NodeAttribute"))
        else:  # a mesh or a locator, which was a bone only because a skin said so
            attribute = add_attribute(editor, model, is_bone)
            model.record.set(Long(model.id), Label(model.name, "Model"), attribute.subkind)
            kept.add(attribute.id)
    for element in [each for each in scene.elements.values() if each.id not in kept and each.kind not in _ANIMATION]:
        editor.remove(element)
    for curves in scene.all("AnimationCurveNode"):
        if not any(link.property for link in scene.links_from[curves.id]):
            editor.remove(curves)
    if bound:
        _add_bind_pose(editor, hierarchy, bound)


def strip_takes(editor: Editor, wanted: Collection[Stack]) -> None:
    """Remove every other take."""
    scene, kept = editor.scene, {stack.element.id for stack in wanted}
    for stack in scene.all("AnimationStack"):
        if stack.id not in kept:
            editor.remove(stack)
    for kind, holder in (("AnimationLayer", "AnimationStack"), ("AnimationCurveNode", "AnimationLayer")):
        held = {each.id for above in scene.all(holder) for each, _ in scene.children(above.id, kind)}
        for element in scene.all(kind):
            if element.id not in held:
                editor.remove(element)
    takes, names = scene.root.block("Takes"), {stack.element.name for stack in wanted}
    takes.remove([take for take in takes.all("Take") if take.text() not in names])


def _add_bind_pose(editor: Editor, hierarchy: Hierarchy, bound: Mapping[int, Floats]) -> None:
    """The SDK wants every ancestor in it. One that no skin has placed follows its parent."""
    transforms = Transforms.of(hierarchy.models, hierarchy.parents)
    posed = transforms.posed(transforms.defaults)
    matrices, stretches = {-1: np.eye(4)}, {-1: np.eye(3)}
    for node, parent in enumerate(hierarchy.parents):
        stretches[node], local = posed.stretches[node][0], np.eye(4)
        undo = np.linalg.pinv(stretches[parent])
        local[:3, :3] = undo @ quaternions.to_matrix(posed.rotations[0, node]) @ stretches[node]
        local[:3, 3] = undo @ posed.translations[0, node]
        matrices[node] = bound[node] if node in bound else matrices[parent] @ local
    entries = [_entry(model, matrices[node]) for node, model in enumerate(hierarchy.models)]
    header = [Record("Type", "BindPose"), Record("Version", _POSE_VERSION), Record("NbPoseNodes", len(entries))]
    editor.create("Pose", "BindPose", "BindPose", [*header, *entries])


def _entry(model: Element, matrix: Floats) -> Record:
    return Record("PoseNode", children=[Record("Node", Long(model.id)), Record("Matrix", matrix.T.ravel())])
