"""Retarget: one humanoid's motion on another's skeleton, with planted feet."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import PurePath
from typing import Any

from takeforge_maya.anatomy.corrections import with_profile
from takeforge_maya.anatomy.detect import fitted_to_clip
from takeforge_maya.anatomy.game_joints import ik_helpers
from takeforge_maya.anatomy.humanoid import Humanoid, find_humanoid, humanoid_of_clip, with_borrowed_pose
from takeforge_maya.anatomy.linkage import linked, unlinked
from takeforge_maya.anatomy.samples import PoseSamples, sample_poses
from takeforge_maya.contacts.detect import Detection
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.bone_map import BoneMap, bone_map_document, read_bone_map
from takeforge_maya.documents.profile import profile_document
from takeforge_maya.errors import OptionError
from takeforge_maya.model.character import Character, ReferenceSource
from takeforge_maya.model.ground import Floor
from takeforge_maya.model.note import Note
from takeforge_maya.model.roles import SIDES
from takeforge_maya.model.take import Take, require_size
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, require_take, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.retarget.adjustments import adjust_to_profile
from takeforge_maya.tools.retarget.alignment import Alignment, align_facing, align_reference_poses
from takeforge_maya.tools.retarget.bent_legs import place_bent_legs
from takeforge_maya.tools.retarget.body_parts import keep_shoulders_on_chest, with_true_girdles
from takeforge_maya.tools.retarget.pairing import Pairing, pair_joints
from takeforge_maya.tools.retarget.planting import plant_on_ground, replant, with_flat_feet, with_stiff_shoes
from takeforge_maya.tools.retarget.root_motion import drive_root
from takeforge_maya.tools.retarget.self_check import check_result, check_transfer, joints_left_behind, part_directions
from takeforge_maya.tools.retarget.touch.keeping import keep_touches
from takeforge_maya.tools.retarget.transfer import Reframing, measure_reframing, transfer
from takeforge_maya.tools.retarget.twist import roll_shares, share_roll
from takeforge_maya.tools.shared_options import NO_CONTACTS, contacts_option, in_place_option, motion_of

# What exporters call a take that nobody named, perhaps after an armature's name and a bar.
_STOCK_NAME = re.compile(
    r"(.*\|)?(mixamo\.com|(unreal |default )?take[ _]?\d*|(armature)?action[.\d]*"
    r"|anim(ation)?[ _]?\d*|scene|layer\d*|)",
    re.IGNORECASE,
)
_LIMBS = {"spine": "spine", "head": "head"} | {f"{side}UpperArm": f"{side} arm" for side in SIDES}


@dataclass(frozen=True)
class RetargetOptions(Options):
    target: Take = option(None, "The rig that gets the motion.", short="to", kind="take", flag="to", required=True)
    bone_map: DocumentLike | None = option(
        None, "A bone map with corrected roles, in place of those found.", short="map", kind="file", flag="map"
    )
    method: str = option(
        "aligned",
        "Align the two reference poses first, or carry over each turn away from rest as it is.",
        short="m",
        choices=("aligned", "delta"),
    )
    lock: bool | None = option(
        None,
        "Hold the target's feet on its floor while the source's are planted. On, except with the delta method.",
        short="lk",
        kind="bool",
    )
    root_motion: bool = option(True, "Carry the target's root bone, if it has one, along with the body.", short="rm")
    facing_degrees: float | None = option(
        None,
        "How far to turn the motion about the up axis, in place of the measured difference.",
        short="fa",
        kind="float",
        flag="facing",
        unit="degrees",
        low=-360,
        high=360,
    )
    hip_scale: float | None = option(
        None,
        "What travel and hip height are multiplied by, in place of the ratio of hip heights.",
        short="hs",
        kind="float",
        low=1e-4,
        high=1e4,
    )
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    profile: DocumentLike | None = option(None, "The target's character profile.", short="prf", kind="file")
    keep: str = option(
        "all",
        "Also keep what hands and body touch, with limbs out of the body and skin out of the floor; or only the feet.",
        short="kp",
        choices=("all", "feet"),
    )
    touches: DocumentLike | None = option(
        None, "A touches file with corrected windows, in place of those found.", short="tch", kind="file"
    )


def _run(take: Take, options: RetargetOptions, earlier: Motion | None = None) -> Result:
    """Put a take's motion on the target's skeleton, at the take's own rate and length."""
    require_take(options.target, "The target")
    if options.touches is not None and not (options.keep == "all" and _locks(options)):
        raise OptionError("A touches file is used only with --keep all and the lock. Give those, or leave it out.")
    require_size(take.frames, len(options.target.skeleton), take.title)
    clip, is_aligned = sample_poses(take), options.method == "aligned"
    target = _for_new_clip(options.target)
    target = target if options.profile is None else with_profile(target, options.profile)
    pairing = pair_takes(clip, target, options.bone_map)
    source = motion_of(clip, _source_character(pairing.source, clip), options.contacts, options.in_place)

    alignment = align_reference_poses(pairing, clip) if is_aligned else align_facing(pairing)
    if _locks(options):
        alignment = with_flat_feet(alignment, source)
    reframing = _overridden(measure_reframing(pairing, alignment), options)
    poses = PoseBuffer(
        _blank_clip(_body_of(target), take),
        with_stiff_shoes(pairing.target.character),
        source.timeline.with_lap(reframing.lap),
    )
    transfer(
        take if pairing.twin_scale else with_true_girdles(take, pairing.source, clip),
        pairing,
        alignment,
        reframing,
        poses,
    )
    if is_aligned and not pairing.twin_scale:
        keep_shoulders_on_chest(poses, pairing.target)
    transferred = part_directions(clip, poses, pairing)
    misses = check_transfer(clip, transferred, pairing, alignment, reframing.turn) if is_aligned else []
    if alignment.keeps_bend:
        place_bent_legs(poses, take, pairing, alignment, reframing)
    adjust_to_profile(poses, pairing.target)
    if alignment.keeps_bend or target.skeleton.roles.offsets_degrees or target.skeleton.roles.arm_spread_degrees:
        transferred = part_directions(clip, poses, pairing)

    floor = Floor(velocity=None if source.floor.velocity is None else reframing.vectors(source.floor.velocity))
    known = Detection(source.contacts, floor)
    notes = [*_target_notes(options.target), *_pairing_notes(pairing), *_guessed_poses(pairing, alignment), *misses]
    if _locks(options):
        notes += plant_on_ground(poses, source, floor, reframing.scale) if source.contacts else [NO_CONTACTS]
    facts, documents = _facts(pairing, reframing, options), {"map": map_document(pairing)}
    if _keeps_touches(options, pairing, alignment):
        kept = keep_touches(poses, source, pairing, reframing, options.touches)
        facts, notes, documents = facts | kept.facts, notes + kept.notes, documents | {"touches": kept.document}
        replant(poses, source, floor)
    if options.root_motion and _has_idle_root(pairing):
        drive_root(poses, Motion(poses.peek(), poses.character, poses.timeline, known=known), source, reframing)
    for share in roll_shares(pairing) if is_aligned else ():
        share_roll(poses, share)
    # A helper that the source drives is left to it, unless the lock has moved the feet from under it.
    helpers = ik_helpers(pairing.target).items()
    leaders = {helper: leader for helper, leader in helpers if _locks(options) or helper not in pairing.drives}
    poses.follow(leaders, pairing.target.rotations)
    notes += [*check_result(clip, transferred, poses, pairing), *joints_left_behind(pairing)]

    made = Motion(poses.to_take(), poses.character, poses.timeline, known=known)
    documents["profile"] = profile_document(poses.character, pairing.target.bones)
    result = result_of("retarget", source, made, facts, notes, documents)
    return (
        result
        if _body_of(target) is target
        else replace(result, take=unlinked(made.take, target.skeleton), motion=None)
    )


@lru_cache(maxsize=1)
def _for_new_clip(target: Take) -> Take:
    """A new clip owes nothing to the scale keys of the target's own."""
    skeleton = target.skeleton.for_new_clip()
    return target if skeleton is target.skeleton else replace(target, skeleton=skeleton)


_body_of = lru_cache(maxsize=1)(linked)


def _source_character(humanoid: Humanoid, clip: PoseSamples) -> Character:
    character = fitted_to_clip(humanoid.character, clip)
    return replace(character, root=min(character.root, humanoid.bones["hips"]))


def _blank_clip(target: Take, source: Take) -> Take:
    """One frame of the target, with all but the poses as the new clip is to have it."""
    return replace(
        target,
        rotations=target.rotations[:1],
        translations=target.translations[:1],
        start_s=source.start_s,
        name=_take_name(source),
        curves={},
        notes=(),
        is_new_clip=True,
    )


def _has_idle_root(pairing: Pairing) -> bool:
    """Whether there is a joint above the body, and the source does not drive it already."""
    skeleton = pairing.target.skeleton
    above = set(skeleton.ancestors(pairing.target.character.root)) - skeleton.groups
    return bool(above) and above.isdisjoint(pairing.drives)


def _locks(options: RetargetOptions) -> bool:
    return options.method == "aligned" if options.lock is None else options.lock


def _keeps_touches(options: RetargetOptions, pairing: Pairing, alignment: Alignment) -> bool:
    """One skeleton on both sides is one body, unless two skins show otherwise."""
    is_same_body = alignment.exact and not all(
        each.skeleton.skin and each.skeleton.skin.mesh for each in (pairing.source, pairing.target)
    )
    return options.keep == "all" and _locks(options) and (options.touches is not None or not is_same_body)


def pair_takes(source: PoseSamples, target: Take, bone_map: DocumentLike | None = None) -> Pairing:
    """Which joint drives which: by the bone map, and by analysis for any part that it leaves out."""
    target = _body_of(target)
    given = BoneMap() if bone_map is None else read_bone_map(bone_map, source.skeleton, target.skeleton)
    humanoid = _target(target, tuple((given.target or {}).items()))
    return pair_joints(with_borrowed_pose(humanoid_of_clip(source, given.source), humanoid), humanoid, given.extras)


def map_document(pairing: Pairing) -> dict[str, Any]:
    source, target = pairing.source, pairing.target
    return bone_map_document(source.skeleton, target.skeleton, BoneMap(source.bones, target.bones, pairing.extras))


@lru_cache(maxsize=1)
def _target(take: Take, bones: tuple[tuple[str, int], ...]) -> Humanoid:
    """The last target is remembered, so that many sources share one analysis. Takes never change."""
    return find_humanoid(take, dict(bones) or None)


def _overridden(reframing: Reframing, options: RetargetOptions) -> Reframing:
    facing = reframing.facing if options.facing_degrees is None else math.radians(options.facing_degrees)
    return replace(reframing, facing=facing, scale=options.hip_scale or reframing.scale)


def _take_name(take: Take) -> str:
    stem = PurePath(take.origin).stem
    return stem if stem and _STOCK_NAME.fullmatch(take.name.strip()) else take.name


def _target_notes(target: Take) -> list[Note]:
    """Of what reading the target brought up, that which bears on its skeleton: its clips are not used."""
    return [note for note in target.notes if note.code == "node-pose"]


def _pairing_notes(pairing: Pairing) -> list[Note]:
    notes = [*pairing.source.notes, *pairing.target.notes]
    for role, limb in _LIMBS.items():
        if role in pairing.target.bones and role not in pairing.source.bones:
            notes.append(Note("missing-limb", f"The source has no {limb}, so the target's keeps its rest pose."))
        elif role in pairing.source.bones and role not in pairing.target.bones:
            notes.append(Note("unused-limb", f"The target has no {limb}. If it does, name that in a bone map."))
    return notes


def _guessed_poses(pairing: Pairing, alignment: Alignment) -> list[Note]:
    return [
        Note(
            "stance-from-motion",
            f"The {which}'s rest pose is not upright, so its mean posture was taken as upright. "
            f"To do better, name a frame or a file in which it stands ({flag}).",
        )
        for which, humanoid, flag in (("source", pairing.source, "--rest"), ("target", pairing.target, "--to-rest"))
        if humanoid.character.reference_source is ReferenceSource.MOTION and not alignment.exact
    ]


def _facts(pairing: Pairing, reframing: Reframing, options: RetargetOptions) -> dict[str, Any]:
    return {
        "target": options.target.title,
        "method": options.method,
        "mapped_joints": len(pairing.drives),
        "source_stance": pairing.source.character.reference_source.value,
        "target_stance": pairing.target.character.reference_source.value,
        "facing_degrees": round(math.degrees(reframing.facing), 3) + 0.0,
        "hip_scale": round(reframing.scale, 5),
    }


retarget = as_function("retarget", RetargetOptions, _run)

RETARGET = Tool(
    name="retarget",
    command="retarget",
    maya_command="takeForgeRetarget",
    title="Retarget",
    summary="Put a humanoid's motion on another rig, with planted feet.",
    options=RetargetOptions,
    run=_run,
    suffix=lambda _: "_Retargeted",
    changes_timing=True,
    documents=("map", "profile", "touches"),
    moves_plants=lambda options: not _locks(options),
)
