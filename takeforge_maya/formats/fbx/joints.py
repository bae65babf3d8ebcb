"""Giving added joints their place in a scene, without disturbing its skins, its bind pose or its other takes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.formats.fbx.bind_pose import entries_of
from takeforge_maya.formats.fbx.editing import BOOLEAN, DOUBLE, ENUM, INTEGER, VECTOR, Editor, set_property
from takeforge_maya.formats.fbx.hierarchy import JOINT_KINDS, parent_link
from takeforge_maya.formats.fbx.records import Label, Long, Record
from takeforge_maya.formats.fbx.scene import ROOT_ID, Element
from takeforge_maya.formats.fbx.stacks import SCALING, TRANSLATION
from takeforge_maya.formats.fbx.transforms import Transforms
from takeforge_maya.formats.scale import COMPENSATED, IN_PARENT_AXES
from takeforge_maya.maths import euler, kinematics, quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take

_MODEL_VERSION = 232
_BONE_SIZE = 100.0  # a radius of 3 in Maya, which suits a character in centimetres


def extends(skeleton: Skeleton, original: Skeleton) -> bool:
    """Whether a skeleton has each node of the original once, and differs only by added ones."""
    nodes = (*skeleton.source_nodes, -1)
    kept_above = {-1: -1}
    for joint, parent in enumerate(skeleton.parents):
        kept_above[joint] = nodes[parent] if nodes[parent] >= 0 else kept_above[parent]
    lineage = sorted((node, kept_above[joint]) for joint, node in enumerate(skeleton.source_nodes) if node >= 0)
    return lineage == list(enumerate(original.parents))


def inserted_joints(skeleton: Skeleton) -> list[int]:
    """The added joints that have original ones below them."""
    original = [joint for joint, node in enumerate(skeleton.source_nodes) if node >= 0]
    return sorted(set(kinematics.with_ancestors(skeleton.parents, original)) - set(original))


def with_neutral_insertions(take: Take) -> Take:
    """The same motion, with each inserted joint at rest in its parent's axes.

    Such a joint is written with no transform of its own, so that all that the file says of its children stays true.
    """
    skeleton, inserted = take.skeleton, inserted_joints(take.skeleton)
    if not inserted:
        return take
    rotations = np.concatenate([skeleton.rest.rotations[None], take.rotations])
    translations = np.concatenate([skeleton.rest.translations[None], take.translations])
    for joint in inserted:
        turn, shift = rotations[0, joint].copy(), translations[0, joint].copy()
        rotations[:, joint] = quaternions.multiply(rotations[:, joint], quaternions.inverse(turn))
        translations[0, joint] = 0.0
        for child in skeleton.children[joint]:
            rotations[:, child] = quaternions.multiply(turn, rotations[:, child])
            translations[:, child] = quaternions.rotate(turn, translations[:, child])
            translations[0, child] += shift
    skeleton = replace(skeleton, rest=Pose(rotations[0], translations[0]))
    return replace(take, skeleton=skeleton, rotations=rotations[1:], translations=translations[1:])


def place_joints(editor: Editor, skeleton: Skeleton, originals: list[Element]) -> Transforms:
    """Give every node a model, with its name and under its parent."""
    # A skeleton of plain transforms stays one, or a reader would take the added joint for the whole of it.
    has_bones = not originals or any(model.subkind in JOINT_KINDS for model in originals)
    inserted, models = inserted_joints(skeleton), list[Element]()
    for joint, (name, parent, node) in enumerate(
        zip(skeleton.names, skeleton.parents, skeleton.source_nodes, strict=True)
    ):
        model = (
            originals[node]
            if node >= 0
            else _new_model(editor, skeleton, joint, has_bones and joint not in skeleton.groups)
        )
        models.append(model)
        if node >= 0 and name != model.name:
            model.record.set(Long(model.id), Label(name, "Model"), model.subkind)
        link, parent_id = parent_link(editor.scene, model), models[parent].id if parent >= 0 else ROOT_ID
        if node < 0 or (link.parent if link else ROOT_ID) != parent_id:
            if link:
                editor.disconnect(link)
            editor.connect(model.id, parent_id)
    for joint in inserted:
        _pass_on_compensation(skeleton, models, joint)
    transforms = Transforms.of(models, skeleton.parents)
    if min(skeleton.source_nodes) >= 0:
        return transforms
    rest = skeleton.rest
    turns, offsets = transforms.unfolded(rest.rotations[None], rest.translations[None], transforms.defaults.scales)
    for joint, node in enumerate(skeleton.source_nodes):
        if node < 0:  # as Maya has a joint: its rest rotation is its joint orient
            orient = np.degrees(euler.from_quaternions(turns[:, joint], "xyz"))[0]
            set_property(models[joint], "PreRotation", VECTOR, *orient.tolist())
            set_property(models[joint], TRANSLATION, (TRANSLATION, "", "A"), *offsets[0, joint].tolist())
    transforms = Transforms.of(models, skeleton.parents)
    for joint in inserted:
        _add_to_bind_poses(editor, skeleton, transforms, joint)
    return transforms


def _new_model(editor: Editor, skeleton: Skeleton, joint: int, is_bone: bool) -> Element:
    name, subkind = skeleton.names[joint] or f"joint{joint}", "LimbNode" if is_bone else "Null"
    model = editor.create("Model", name, subkind, [Record("Version", _MODEL_VERSION)])
    set_property(model, "RotationActive", BOOLEAN, 1)
    set_property(model, "InheritType", ENUM, IN_PARENT_AXES)
    set_property(model, "DefaultAttributeIndex", INTEGER, 0)
    model.record.add(Record("Shading", True))
    model.record.add(Record("Culling", "CullingOff"))
    add_attribute(editor, model, is_bone)
    return model


def add_attribute(editor: Editor, model: Element, is_bone: bool) -> Element:
    """What makes a model a bone, or else a locator."""
    subkind, flags = ("LimbNode", "Skeleton") if is_bone else ("Null", "Null")
    attribute = editor.create("NodeAttribute", "", subkind)
    set_property(attribute, "Size", DOUBLE, _BONE_SIZE)
    attribute.record.add(Record("TypeFlags", flags))
    editor.connect(attribute.id, model.id)
    return attribute


def _pass_on_compensation(skeleton: Skeleton, models: list[Element], joint: int) -> None:
    """Children that cancelled their old parent's scale must find the same scale on the joint that comes between."""
    parent = skeleton.parents[joint]
    scale = models[parent].vector(SCALING, 1.0) if parent >= 0 else (1, 1, 1)
    inherit_types = [models[child].number("InheritType", IN_PARENT_AXES) for child in skeleton.children[joint]]
    if scale != (1, 1, 1) and COMPENSATED in inherit_types:
        set_property(models[joint], "InheritType", ENUM, COMPENSATED)
        set_property(models[joint], SCALING, (SCALING, "", "A"), *scale)


def _add_to_bind_poses(editor: Editor, skeleton: Skeleton, transforms: Transforms, joint: int) -> None:
    """The SDK discards a bind pose that lacks a joint's ancestor. An inserted joint was bound where its parent was."""
    models, parent = transforms.models, skeleton.parents[joint]
    for pose in editor.scene.all("Pose", "BindPose"):
        entries = entries_of(pose.record)
        if not any(models[below].id in entries for below in skeleton.descendants(joint)):
            continue
        above = entries.get(models[parent].id) if parent >= 0 else None
        matrix = above.array("Matrix").numbers(np.float64) if above else _rest_matrix(skeleton, transforms, joint)
        pose.record.add(Record("PoseNode", children=[Record("Node", Long(models[joint].id)), Record("Matrix", matrix)]))
        pose.record.put(Record("NbPoseNodes", len(pose.record.all("PoseNode"))))


def _rest_matrix(skeleton: Skeleton, transforms: Transforms, joint: int) -> Floats:
    """The 16 numbers of a node's world matrix at rest, column by column."""
    positions, turns = skeleton.world(skeleton.rest)
    stretch = transforms.posed(transforms.defaults).stretches[joint][0]
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = quaternions.to_matrix(turns[joint]) @ stretch, positions[joint]
    return matrix.T.ravel()
