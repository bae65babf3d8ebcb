"""Mirror: the same motion, done with the other side of the body."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.anatomy.names import side_of, sideless
from takeforge_maya.anatomy.symmetry import Symmetry, find_symmetry, leftward, reflection
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, length
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.motion.strides import gait_phase
from takeforge_maya.options import Options, option
from takeforge_maya.posing.carry import placed
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.markers import PHASE_CURVE, markers_document
from takeforge_maya.tools.shared_options import contacts_option, foot_option, in_place_option, read_any_motion

_NORMAL_OF_AXIS = {"x": np.array([1.0, 0.0, 0.0]), "z": np.array([0.0, 0.0, 1.0])}
_OPENING_S = 0.5  # the character's facing over this long picks the axis, so that a turn starts as it did
_ROAMS_SIZES = 0.002  # a joint that shifts further from its parent is on no fixed bone, as an IK target is not
_LOPSIDED_SIZES = 0.025  # 2 cm on a person


@dataclass(frozen=True)
class MirrorOptions(Options):
    axis: str = option(
        "auto",
        "The world axis that is turned round. By default, the one that runs across the character at the start.",
        short="ax",
        choices=("auto", *_NORMAL_OF_AXIS),
    )
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


def _run(take: Take, options: MirrorOptions, earlier: Motion | None = None) -> Result:
    """Swap left and right, in the joints, the contacts, the markers and the extra curves. Twice gives the take back."""
    motion = read_any_motion(take, options, earlier, moves_root=True)
    character, skeleton = motion.character, take.skeleton
    pose = skeleton.reference_pose or skeleton.rest
    rest_rotations, rotations = skeleton.world(pose)[1], take.world([character.pelvis])[1][:, 0]
    lefts = quaternions.rotate(
        rotations, quaternions.rotate(quaternions.inverse(rest_rotations[character.pelvis]), leftward(character, pose))
    )
    roams = length(np.ptp(take.translations, axis=0)) > _ROAMS_SIZES * character.size_cm
    above = {node: _flip_above(take, node, rest_rotations[node], lefts) for node in skeleton.ancestors(character.root)}
    symmetry = find_symmetry(character, pose, above, ~roams)
    _require_paired_legs(motion, symmetry)
    opening = rotations[motion.first_frame :][: math.ceil(_OPENING_S * take.fps)]
    across = np.linalg.eigh(symmetry.flips[character.pelvis])[1][:, 0]
    axis = _across(quaternions.rotate(opening, across)) if options.axis == "auto" else options.axis
    made = _mirrored(motion, symmetry, reflection(_NORMAL_OF_AXIS[axis]), roams)
    mirrored = _with_swapped_contacts(motion, made)
    made = replace(made, curves=_swapped_curves(take.curves, mirrored))
    gap_cm, notes = _unevenness(motion, made, symmetry, _NORMAL_OF_AXIS[axis])
    pairs = sum(partner > joint for joint, partner in enumerate(symmetry.partners))
    facts = {"axis": axis, "pairs": pairs, "asymmetry_cm": round(gap_cm, 3)}
    mirrored = mirrored.edited(made)
    documents = {}
    if character.legs:
        documents = {"contacts": contacts_document(character, mirrored.contacts), "markers": markers_document(mirrored)}
    return result_of("mirror", motion, mirrored, facts, notes, documents)


def _across(lefts: Floats) -> str:
    """The axis that (frames, 3) directions mostly lie along."""
    return max(_NORMAL_OF_AXIS, key=lambda axis: round(float(np.abs(lefts @ _NORMAL_OF_AXIS[axis]).mean()), 6))


def _flip_above(take: Take, node: int, rest_rotation: Floats, lefts: Floats) -> Floats:
    """A root bone has no sides of its own, so it takes those of the body that it carries."""
    turns = quaternions.multiply(rest_rotation, quaternions.inverse(take.world([node])[1][:, 0]))
    normal = _NORMAL_OF_AXIS[_across(quaternions.rotate(turns, lefts))]
    return reflection(quaternions.rotate(quaternions.inverse(rest_rotation), normal))


def _require_paired_legs(motion: Motion, symmetry: Symmetry) -> None:
    take = motion.take
    for joint in (joint for leg in motion.character.legs for joint in leg.chain):
        if symmetry.partners[joint] in (-1, joint):
            raise RigError(
                f"{take.title}: {take.skeleton.label(joint)} has no partner on the other side. Give both legs the same "
                "joints, with names that differ only in left and right."
            )


def _mirrored(motion: Motion, symmetry: Symmetry, world_flip: Floats, roams: Bools) -> Take:
    """Each joint gets its partner's motion, and keeps its own bone. Still groups and other characters stay."""
    take, character = motion.take, motion.character
    skeleton, partners = take.skeleton, symmetry.partners
    rest = (skeleton.reference_pose or skeleton.rest).translations
    carriers = {character.root, *skeleton.ancestors(character.root)}
    moving, kept = (
        set(moving_joints(take.rotations, take.translations)),
        set(motion.carriers.others | motion.carriers.shared),
    )
    for joint, parent in enumerate(skeleton.parents):
        if joint in skeleton.groups and joint not in moving and (parent < 0 or parent in kept):
            kept.add(joint)
    # A flip is a rotation and a change of sign, and two changes of sign cancel.
    turns = quaternions.from_matrix(-symmetry.flips + np.eye(3) * ~symmetry.flips.any(axis=(1, 2), keepdims=True))
    rotations, translations = take.rotations.copy(), take.translations.copy()
    tops = []
    for joint, (partner, parent) in enumerate(zip(partners, skeleton.parents, strict=True)):
        if joint in kept or partner < 0:
            continue
        if parent < 0 or parent in kept:
            tops.append(joint)
            continue
        turned = quaternions.multiply(turns[parent], take.rotations[:, partner])
        rotations[:, joint] = quaternions.multiply(turned, quaternions.inverse(turns[joint]))
        translations[:, joint] = take.translations[:, partner] @ symmetry.flips[parent].T
        if not (joint in carriers or roams[joint] or roams[partner]):
            translations[:, joint] += rest[joint] - symmetry.flips[parent] @ rest[partner]
    positions, facings = take.world([partners[top] for top in tops])
    facings = quaternions.multiply(quaternions.from_matrix(-world_flip), facings)
    made = replace(take, rotations=quaternions.continuous(rotations), translations=translations)
    return placed(made, tops, positions @ world_flip, quaternions.multiply(facings, quaternions.inverse(turns[tops])))


def _with_swapped_contacts(motion: Motion, made: Take) -> Motion:
    """Each limb has the contacts of its partner, so that none moves by a frame through being detected again."""
    names = [limb.name for limb in motion.character.limbs]
    other = _other_sides(names)
    given = {name: [replace(each, limb=name) for each in motion.contacts.of_limb(other[name])] for name in names}
    return replace(motion.afresh(made), given=given)


def _other_sides(names: list[str]) -> dict[str, str]:
    """For each name, the one that differs from it only in its side; or else itself."""
    by_meaning = {(sideless(name), side_of(name)): name for name in names}
    opposite = {"left": "right", "right": "left", None: ""}
    other = {name: by_meaning.get((sideless(name), opposite[side_of(name)]), name) for name in names}
    return {name: partner if other[partner] == name else name for name, partner in other.items()}


def _swapped_curves(curves: Mapping[str, Floats], mirrored: Motion) -> dict[str, Floats]:
    """The gait's phase counts from the first leg's landing, so it is worked out again."""
    swapped = {name: curves[other] for name, other in _other_sides(list(curves)).items()}
    if PHASE_CURVE in curves and mirrored.character.legs and (phase := gait_phase(mirrored)) is not None:
        swapped[PHASE_CURVE] = phase
    return swapped


def _unevenness(motion: Motion, made: Take, symmetry: Symmetry, normal: Floats) -> tuple[float, list[Note]]:
    """How far the result is from a true mirror image, and notes on what makes it so."""
    take, skeleton, partners = motion.take, motion.take.skeleton, symmetry.partners
    moving = set(moving_joints(take.rotations, take.translations)) - motion.carriers.others
    body = [motion.character.root, *skeleton.descendants(motion.character.root)]
    judged = [
        joint
        for joint in body
        if partners[joint] >= 0 and (joint in moving or (partners[joint] != joint and skeleton.children[joint]))
    ] or body[:1]
    image = take.world([partners[joint] for joint in judged])[0] @ reflection(normal)
    gaps = length(made.world(judged)[0] - image).max(axis=0)
    notes = []
    if gaps.max() > _LOPSIDED_SIZES * motion.character.size_cm:
        message = (
            f"The skeleton's sides differ, so {skeleton.label(judged[gaps.argmax()])} is up to {gaps.max():.1f} cm "
            "from its mirror image. If feet slide, lock them afterwards."
        )
        notes.append(Note("asymmetric", message, value=float(gaps.max())))
    if lone := [skeleton.label(joint) for joint in sorted(moving) if partners[joint] < 0]:
        notes.append(Note("unpaired", f"These joints have no partner, and keep their own motion: {', '.join(lone)}."))
    if skeleton.fixed:
        notes.append(Note("dropped", "Uneven or animated scale stays on its own side. The joints' paths are mirrored."))
    if motion.carriers.others:
        notes.append(Note("other-characters", "Only the named character was mirrored."))
    return float(gaps.max()), notes


mirror = as_function("mirror", MirrorOptions, _run)

MIRROR = Tool(
    name="mirror",
    command="mirror",
    maya_command="takeForgeMirror",
    title="Mirror",
    summary="Swap a take's left and right, with its contacts and markers.",
    options=MirrorOptions,
    run=_run,
    suffix=lambda _: "_Mirrored",
    documents=("contacts", "markers"),
)
