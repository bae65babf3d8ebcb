"""A character in the scene, as a take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
from maya import cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.anatomy.corrections import settled_with, with_rig
from takeforge_maya.anatomy.legs import find_legs
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import RigError
from takeforge_maya.host.character import SceneCharacter
from takeforge_maya.host.clock import frame_of, scene_fps
from takeforge_maya.host.controls.attributes import animated_attributes, user_numbers
from takeforge_maya.host.controls.connections import driver_of, is_keyed
from takeforge_maya.host.nodes import Node, attribute_name, destinations
from takeforge_maya.host.read.sampling import (
    Frames,
    needs_stepping,
    read_matrix,
    sample_channels,
    sample_keyed,
    sample_with_channels,
    sample_worlds,
)
from takeforge_maya.host.read.skin import scene_skin
from takeforge_maya.host.stored import read_stored
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maths.kinematics import with_ancestors
from takeforge_maya.maya_data.channels import Channels
from takeforge_maya.maya_data.flags import ReadingOptions
from takeforge_maya.maya_data.matrices import local_poses
from takeforge_maya.maya_data.rest import GroupMove, rest_pose
from takeforge_maya.maya_data.sparse import fill_between, telling_rows
from takeforge_maya.model.humanik import roles_of_slots
from takeforge_maya.model.skeleton import Pose, RestSource, Roles, Skeleton
from takeforge_maya.model.take import Space, Take, require_size


@dataclass(frozen=True, eq=False)
class Reading:
    character: SceneCharacter
    frames: range
    take: Take
    sampled: frozenset[int]  # the joints that were read in every frame; the others, in only a few
    channels: Mapping[Node, Channels] = field(default_factory=dict)  # of those that could take keys, if asked for
    attributes: Mapping[str, om.MPlug] = field(default_factory=dict)  # a rig's own, by their labels in `take.curves`


def read_character(
    character: SceneCharacter,
    frames: range,
    options: ReadingOptions,
    legs_only: bool = False,
    feet: tuple[str, ...] = (),
    *,
    guess_up: bool = False,
    to_key: bool = False,
) -> Reading:
    """With `legs_only`, just the legs and their ancestors are read in every frame. `feet` names their ankles.

    `guess_up` is for other people's scenes: the up axis is a preference of Maya's, which a scene does not record.
    `to_key` also reads the joints' channels, which saves a pass over the frames.
    """
    require_size(len(frames), len(character.nodes), character.name)
    # Stepping time evaluates a whole rig, so leaving joints out would only add passes.
    profile = _profile(character, options)  # its legs may be others than those that would be found
    is_sparse = legs_only and profile is None and not needs_stepping(character.nodes)
    rows = telling_rows(len(frames)) if is_sparse else np.arange(len(frames))
    worlds, channels = _sample(character.nodes, frames.start + rows, to_key and len(rows) == len(frames))
    rotations, translations = local_poses(worlds, character.parents)
    if is_sparse:
        rotations, translations = fill_between(rows, rotations, translations)
    fps, up = scene_fps(), str(cmds.upAxis(query=True, axis=True))
    take = Take(
        _skeleton(character, worlds, frames.start, up, options),
        fps,
        quaternions.continuous(rotations),
        translations,
        start_s=frames.start / fps,
        curves={} if legs_only else _extra_curves(character, frames),
        name=character.top.bare_name,
        origin=character.name,
        # The API is in centimetres, whatever the interface shows.
        space=Space(1.0, up, "declared", "assumed" if guess_up else "declared"),
    )
    sampled = set() if len(rows) < len(frames) else set(range(len(character.nodes)))
    while not (needed := _leg_joints(take, feet)) <= sampled:
        sampled |= needed
        worlds, channels = _sample([character.nodes[joint] for joint in sorted(sampled)], frames, to_key)
        take = with_worlds(take, sorted(sampled), worlds)
    take = settled_with(take, profile, options.scene_unit, options.up_axis)
    return Reading(character, frames, take, frozenset(sampled), channels)


def with_rig_attributes(reading: Reading) -> Reading:
    """With the animated attributes of its controls among the take's curves, which a tool retimes with the motion."""
    plugs = animated_attributes(reading.character.nodes)
    curves = dict(zip(plugs, sample_keyed(reading.frames, list(plugs.values())).T, strict=True))
    return replace(reading, take=replace(reading.take, curves={**reading.take.curves, **curves}), attributes=plugs)


def read_current_pose(character: SceneCharacter, options: ReadingOptions, *, guess_up: bool = False) -> Take:
    """A take of one frame. No other time is evaluated."""
    now = frame_of(oma.MAnimControl.currentTime())
    worlds = sample_worlds(character.nodes, [now])
    rotations, translations = local_poses(worlds, character.parents)
    up = str(cmds.upAxis(query=True, axis=True))
    skeleton = _skeleton(character, worlds, now, up, replace(options, rest_frame=None))
    space = Space(1.0, up, "declared", "assumed" if guess_up else "declared")
    take = Take(skeleton, scene_fps(), rotations, translations, origin=character.name, space=space)
    return settled_with(take, _profile(character, options), options.scene_unit, options.up_axis)


def _profile(character: SceneCharacter, options: ReadingOptions) -> DocumentLike | None:
    return options.profile_file or (read_stored(character, "profile") if options.use_stored else None)


def _leg_joints(take: Take, feet: tuple[str, ...]) -> set[int]:
    """With their ancestors. If the legs are in doubt, all joints: the tool will say why, if it needs legs."""
    skeleton = take.skeleton
    try:
        if feet:
            ends = [joint for ankle in map(skeleton.index, feet) for joint in (ankle, *skeleton.descendants(ankle))]
        else:
            ends = [leg.chain[-1] if leg.toe is None else leg.toe for leg in find_legs(sample_poses(take))]
    except RigError:
        return set(range(len(skeleton)))
    return set(with_ancestors(skeleton.parents, ends))


def _sample(nodes: Sequence[Node], frames: Frames, to_key: bool) -> tuple[Floats, dict[Node, Channels]]:
    free = [node for node in nodes if to_key and not all(map(driver_of, node.axes("rotate")))]
    worlds, channels = sample_with_channels(nodes, free, frames)
    return worlds, dict(zip(free, channels, strict=True))


def with_worlds(take: Take, joints: list[int], worlds: Floats) -> Take:
    """A take in the scene's space, with some joints, and all their ancestors, at sampled world matrices."""
    parents = [joints.index(parent) if (parent := take.skeleton.parents[joint]) >= 0 else -1 for joint in joints]
    rotations, translations = take.rotations.copy(), take.translations.copy()
    rotations[:, joints], translations[:, joints] = local_poses(worlds, parents)
    return replace(take, rotations=quaternions.continuous(rotations), translations=translations)


def _skeleton(
    character: SceneCharacter, worlds: Floats, first_frame: float, up: str, options: ReadingOptions
) -> Skeleton:
    rest, rest_source = _rest(character, worlds, first_frame, options.up_axis or up)
    reference_pose = None
    if options.rest_frame is not None:
        reference_pose = Pose(*local_poses(sample_worlds(character.nodes, [options.rest_frame])[0], character.parents))
    skeleton = Skeleton(
        tuple(node.own_name for node in character.nodes),
        character.parents,
        rest,
        rest_source,
        reference_pose,
        groups=frozenset(range(len(character.nodes))) - set(character.joints),
        roles=Roles(humanoid=_humanik_bones(character)),
        skin=scene_skin(character, worlds[0]),
    )
    rig = options.rig_file or (read_stored(character, "rig") if options.use_stored else None)
    return skeleton if rig is None else with_rig(skeleton, rig)


def _rest(character: SceneCharacter, worlds: Floats, first_frame: float, up: str) -> tuple[Pose, RestSource]:
    joints = {joint: character.nodes[joint] for joint in character.joints}
    skinned = {joint: matrix for joint, node in joints.items() if (matrix := _skin_bind(node)) is not None}
    posed = _bind_poses(character)
    if len(skinned or posed) < 2:  # one matrix is no pose
        skinned = posed = {}
    bound = posed | skinned
    if not bound and np.allclose(worlds, worlds[0]) and not any(map(is_keyed, joints.values())):
        return rest_pose(character.parents, worlds[0], {}, {}), RestSource.CURRENT_POSE
    # A joint without a bind matrix, such as the end of a toe, hangs unrotated from its parent.
    loose = [joint for joint in joints if joint not in bound and abs(np.linalg.det(worlds[0, joint])) > 0]
    channels = sample_channels([joints[joint] for joint in loose], [first_frame])
    unrotated = {joint: own.unrotated_world()[0] for joint, own in zip(loose, channels, strict=True)}
    source = RestSource.SKIN_CLUSTER if skinned else RestSource.BIND_POSE if posed else RestSource.ZERO_ROTATION
    return rest_pose(character.parents, worlds[0], unrotated, bound, _group_move(character, worlds, up)), source


def _group_move(character: SceneCharacter, worlds: Floats, up: str) -> GroupMove | None:
    """Binding a skin keeps the groups above the skeleton in its dagPose. One that is animated was not merely moved."""
    group = character.parents[character.joints[0]]
    if group < 0 or not np.allclose(worlds[:, group], worlds[0, group]):
        return None
    for fed in destinations(character.nodes[group].plug("message"), "dagPose"):
        pose = Node(fed.node())
        if attribute_name(fed) == "members" and pose.plug("bindPose").asBool():
            then = _stored_matrix(pose.plug("worldMatrix").elementByLogicalIndex(fed.logicalIndex()))
            return None if then is None else GroupMove(then, worlds[0, group], up)
    return None


def _skin_bind(joint: Node) -> Floats | None:
    for fed in destinations(joint.world_plug, "skinCluster"):
        if attribute_name(fed) == "matrix":
            inverse = _stored_matrix(Node(fed.node()).plug("bindPreMatrix").elementByLogicalIndex(fed.logicalIndex()))
            return None if inverse is None else np.linalg.inv(inverse)
    return None


def _bind_poses(character: SceneCharacter) -> dict[int, Floats]:
    """The identity is what an unset one may read as, so it counts only above a joint that has another: a root's."""
    read = {joint: _stored_matrix(character.nodes[joint].plug("bindPose")) for joint in character.joints}
    stored = {joint: matrix for joint, matrix in read.items() if matrix is not None}
    surely_set = [joint for joint, matrix in stored.items() if not np.array_equal(matrix, np.eye(4))]
    return {joint: stored[joint] for joint in with_ancestors(character.parents, surely_set) if joint in stored}


def _stored_matrix(plug: om.MPlug) -> Floats | None:
    with suppress(RuntimeError, ValueError):  # a matrix that was never set may have no data
        matrix = np.reshape(read_matrix(plug), (4, 4))
        if abs(np.linalg.det(matrix)) > 0:
            return matrix
    return None


def _humanik_bones(character: SceneCharacter) -> dict[str, int]:
    slots = {
        slot: joint
        for joint in character.joints
        for plug in character.nodes[joint].connected_plugs()
        for slot in map(attribute_name, destinations(plug, "HIKCharacterNode"))
    }
    return roles_of_slots(slots)


def _extra_curves(character: SceneCharacter, frames: range) -> dict[str, Floats]:
    """The user's own keyed numbers on the top joint, such as markers, which must keep time with the motion."""
    keyed = {
        name: node.plug(name)
        for node in character.holders
        for name in user_numbers(node)
        if character.holder(name) == node and is_keyed(node, [node.plug(name)])
    }
    return dict(zip(keyed, sample_keyed(frames, list(keyed.values())).T, strict=True))
