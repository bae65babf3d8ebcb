"""The options that tools share, and a take's motion under them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Protocol

from takeforge_maya.anatomy.characters import has_several_characters
from takeforge_maya.anatomy.detect import character_from, character_of, fitted_to_clip, legless_character
from takeforge_maya.anatomy.legs import ankle_meant_by, chains_above
from takeforge_maya.anatomy.samples import PoseSamples, sample_poses
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import read_contacts
from takeforge_maya.errors import OptionError, RigError
from takeforge_maya.model.character import SUPPORT_NAMES, Character
from takeforge_maya.model.note import Note
from takeforge_maya.model.roles import SIDES
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.options import option

NO_CONTACTS = Note(
    "no-contacts",
    "No foot contacts were found. If the feet do stand, check the unit and up axis, or give a contacts file.",
)

_FASTEST_M_PER_S = 10.0  # a sprint; as cm/s it is hardly a creep
_IN_PLACE = {"auto": None, "yes": True, "no": False}


class MotionOptions(Protocol):
    @property
    def contacts(self) -> DocumentLike | None: ...
    @property
    def in_place(self) -> str: ...
    @property
    def left_foot(self) -> str | None: ...
    @property
    def right_foot(self) -> str | None: ...


def contacts_option() -> Any:
    return option(None, "A contacts file with corrected windows, in place of detection.", short="con", kind="file")


def in_place_option() -> Any:
    return option(
        "auto", "Whether the ground moves under the character, as on a treadmill.", short="ip", choices=tuple(_IN_PLACE)
    )


def foot_option(side: str) -> Any:
    return option(None, f"The {side} ankle joint, if it is not found by itself.", short=f"{side[0]}f", kind="text")


def read_motion(take: Take, options: MotionOptions, earlier: Motion | None = None) -> Motion:
    """The take's motion under the user's overrides. Raises RigError if its legs cannot be found."""
    names_feet = options.left_foot or options.right_foot
    known = earlier.character if earlier and earlier.character.legs and not names_feet else None
    if known and earlier and earlier.take is take and _is_as_detected(earlier, options):
        return earlier
    poses = sample_poses(take)
    if names_feet:
        character = _character_with_feet(take, options.left_foot, options.right_foot)
    else:
        character = fitted_to_clip(known, poses) if known else character_from(poses)
    return motion_of(poses, character, options.contacts, options.in_place)


def read_any_motion(
    take: Take, options: MotionOptions, earlier: Motion | None, *, needs_legs: bool = False, moves_root: bool = False
) -> Motion:
    """The same for a tool that also works without legs. Naming feet or contacts asks for legs too.

    A tool that `moves_root` must know whose, so it refuses a take of several characters until one is named.
    """
    try:
        return read_motion(take, options, earlier)
    except RigError:
        if needs_legs or options.left_foot or options.contacts is not None:
            raise
        if moves_root and has_several_characters(sample_poses(take)):
            raise
        return Motion.of(take, legless_character(take))


def motion_of(poses: PoseSamples, character: Character, contacts: DocumentLike | None, in_place: str) -> Motion:
    """The motion of a character that is known, with the values of the Contacts and In Place options."""
    take, motion = poses.take, Motion.from_samples(poses, character, _IN_PLACE[in_place])
    if contacts is None:
        return motion
    given = read_contacts(contacts, character, take.frames, motion.loop)
    body = {name: given.pop(name) for name in SUPPORT_NAMES if name in given}
    if body and (missing := sorted(set(body) - {support.name for support in motion.whole_character.supports})):
        raise RigError(
            f"{take.title}: the contacts file lists {missing[0]}, which was not found on this character. "
            'Remove it from "supports".'
        )
    return replace(motion, given=given, given_body=body)


def doubt_unit(speed_cm_s: float | None) -> tuple[Note, ...]:
    """A warning for a speed that was probably meant in m/s, in which reports print it."""
    if not speed_cm_s or speed_cm_s >= _FASTEST_M_PER_S:
        return ()
    message = f"Speed is in cm/s, so this is very slow. For {speed_cm_s:g} m/s, give {100 * speed_cm_s:g}."
    return (Note("speed-unit", message, value=speed_cm_s),)


def _is_as_detected(motion: Motion, options: MotionOptions) -> bool:
    """Whether its contacts are those that these options would find."""
    is_told = (
        motion.known is not None or motion.given or motion.given_body or motion.mesh or options.contacts is not None
    )
    return not is_told and motion.given_in_place is _IN_PLACE[options.in_place]


def _character_with_feet(take: Take, left: str | None, right: str | None) -> Character:
    if not left or not right:
        raise OptionError("Name both Left Foot and Right Foot, or neither.")
    skeleton = take.skeleton
    try:
        ankles = ankle_meant_by(skeleton, skeleton.index(left)), ankle_meant_by(skeleton, skeleton.index(right))
    except RigError as error:
        raise RigError(f"{take.title}: {error}") from None
    chains = chains_above(sample_poses(take), ankles)
    if not chains:
        raise RigError(
            f"{take.title}: {left} and {right} do not end a pair of legs. Name the ankles, or use a rig file."
        )
    roles = replace(skeleton.roles, legs=dict(zip(SIDES, chains, strict=True)), toes={})
    return replace(character_of(replace(take, skeleton=replace(skeleton, roles=roles))), skeleton=skeleton)
