"""The root bone: the top joint of a game skeleton, whose motion an engine gives to the character's capsule."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.errors import TakeError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats
from takeforge_maya.model.character import Character
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.skeleton import Pose
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import turn_upright
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.carry import placed_alone

_UNDER_THE_HIPS = 0.4  # leg lengths: a joint above the hips in the hierarchy, and this far below them in the world


def find_root_bone(motion: Motion) -> int | None:
    """The topmost joint over the hips, if it lies below them rather than within the body."""
    top = _top_joint(motion)
    heights = sample_poses(motion.take).positions[:, [motion.character.pelvis, top], 1]
    character, size = motion.character, motion.character.size_cm
    if len(character.legs) > 4:  # a spider's body hangs low between long legs
        size = min(size, character.skeleton.world(character.reference_pose)[0][character.pelvis, 1])
    return top if (heights[:, 0] - heights[:, 1]).max() > _UNDER_THE_HIPS * size else None


def with_root_bone(motion: Motion, name: str) -> tuple[Take, Character, int]:
    """The take with a new, still joint over its top one, its character, and that joint. Nothing else moves."""
    take, old, at = motion.take, motion.take.skeleton, _top_joint(motion)
    if name in old.names:
        raise TakeError(f"{take.title}: there is a joint '{name}' already, but it is no root bone. Set Root Name.")
    take.require_editable([at])
    # The new joint rests with no rotation as its file sees it, so that an engine finds none hidden on the root.
    rest = turn_upright(take.space.up) if old.parents[at] < 0 else quaternions.IDENTITY

    def inserted(rotations: Floats, translations: Floats) -> tuple[Floats, Floats]:
        rotations, translations = np.insert(rotations, at, rest, axis=-2), np.insert(translations, at, 0.0, axis=-2)
        rotations[..., at + 1, :] = quaternions.multiply(quaternions.inverse(rest), rotations[..., at + 1, :])
        translations[..., at + 1, :] = quaternions.rotate(quaternions.inverse(rest), translations[..., at + 1, :])
        return rotations, translations

    def moved(joint: int) -> int:
        return joint + (joint >= at)

    parents = [moved(parent) for parent in old.parents]
    skeleton = replace(
        old,
        names=(*old.names[:at], name, *old.names[at:]),
        parents=(*parents[: at + 1], at, *parents[at + 1 :]),
        rest=Pose(*inserted(old.rest.rotations, old.rest.translations)),
        reference_pose=old.reference_pose
        and Pose(*inserted(old.reference_pose.rotations, old.reference_pose.translations)),
        tips={moved(joint): tip for joint, tip in old.tips.items()},
        groups=frozenset(map(moved, old.groups)),
        fixed={moved(joint): reason for joint, reason in old.fixed.items()},
        fixed_by_clip=frozenset(map(moved, old.fixed_by_clip)),
        roles=old.roles.renumbered(moved),
        source_nodes=(*old.source_nodes[:at], -1, *old.source_nodes[at:]),
    )
    rotations, translations = inserted(take.rotations, take.translations)
    character, reference = motion.character, motion.character.reference_pose
    limbs = (
        replace(limb, chain=tuple(map(moved, limb.chain)), toe=limb.toe and moved(limb.toe)) for limb in character.limbs
    )
    character = replace(
        character,
        skeleton=skeleton,
        root=moved(character.root),
        pelvis=moved(character.pelvis),
        limbs=tuple(limbs),
        reference_pose=Pose(*inserted(reference.rotations, reference.translations)),
    )
    return replace(take, skeleton=skeleton, rotations=rotations, translations=translations), character, at


def with_root_on_path(take: Take, root: int, positions: Floats, headings: Floats) -> Take:
    """The take with its root along a path, turning from its rest rotation, and every other joint where it was."""
    skeleton, moving = take.skeleton, moving_joints(take.rotations, take.translations)
    # An engine reads the root's own keys, so groups above it must not carry any of the motion.
    for group in (node for node in reversed(skeleton.ancestors(root)) if node in moving):
        take = placed_alone(take, group, *(values[:1, 0] for values in take.world([group])))
    rotations = quaternions.multiply(quaternions.about(UP, headings), skeleton.world(skeleton.rest)[1][root])
    return placed_alone(take, root, positions, rotations)


def _top_joint(motion: Motion) -> int:
    skeleton = motion.take.skeleton
    line = [motion.character.pelvis, *skeleton.ancestors(motion.character.pelvis)]
    return min(
        (joint for joint in line if joint not in skeleton.groups | motion.carriers.shared),
        default=motion.character.root,
    )
