"""Hands, knees and the like that slide, and a body that passes through the floor."""

from __future__ import annotations

import numpy as np

from takeforge_maya.anatomy.humanoid import humanoid_of_character
from takeforge_maya.anatomy.samples import sample_poses, world_at
from takeforge_maya.anatomy.supports import skin_shapes
from takeforge_maya.contacts.measures import slide_velocities, steps_within
from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.model.character import SupportKind, limb_label
from takeforge_maya.model.ground import GroundKind
from takeforge_maya.model.note import Finding
from takeforge_maya.motion.motion import Motion, lowest_floor

_HOLD = "footlock --limbs all"
_LEEWAY = 3.0  # times a foot's limits: these parts are known less exactly than a sole, and they give more
_ROLLING = (SupportKind.SEAT, SupportKind.BACK)  # their joints move as they roll, though the skin does not slide
_ROLLING_LEEWAY = 1.5  # on top of that
_SKIN_HZ = 30.0
_SKIN_FRAMES_AT_ONCE = 2000


def support_slides(motion: Motion, max_slide_cm_s: float, max_skid_cm: float) -> list[Finding]:
    """Each contact that both moves too fast and gets too far."""
    findings, moves = [], {}
    for contact, speed in zip(motion.body_contacts, motion.body_slides_cm_s, strict=True):
        name, track = contact.limb, motion.body_tracks.supports[contact.limb]
        limit = max_slide_cm_s * _LEEWAY * (_ROLLING_LEEWAY if track.support.kind in _ROLLING else 1.0)
        if contact.intended_slide or speed <= limit:
            continue
        if name not in moves:
            moves[name] = slide_velocities(track, motion.ground_steps, motion.fps) / motion.fps
        skid = float(length(np.cumsum(moves[name][steps_within(contact, motion.timeline)], axis=0)).max())
        if skid > max_skid_cm:
            start, stop = max(motion.body_contacts.windows(contact), key=lambda window: window[1] - window[0])
            frame = (start + stop - 1) // 2
            message = f"The {limb_label(name)} slides at {speed:.1f} cm/s around frame {frame}, by {skid:.1f} cm."
            findings.append(Finding("slide", message, name, frame, speed, speed / limit, _HOLD, limit, "cm/s"))
    return findings


def body_penetrations(motion: Motion, max_depth_cm: float) -> list[Finding]:
    """The deepest dip of each part but the feet: of its skin under a level floor, or else of its joints."""
    if not (motion.mesh or (motion.ground.kind is GroundKind.LEVEL and motion.contacts)):
        return []
    floor, findings = lowest_floor(motion), []
    skin = {} if motion.mesh else {part: lowest - floor.height_cm for part, lowest in _skin_heights(motion).items()}
    heights = skin or {
        limb_label(name): motion.timeline.gather((motion.mesh or floor).closest(track.points)[0].min(axis=0))
        for name, track in motion.body_tracks.supports.items()
    }
    for part, lowest in heights.items():
        frame = motion.first_frame + int(lowest[motion.first_frame :].argmin())
        depth = -float(lowest[frame])
        if depth > max_depth_cm:
            message = f"The {part} is {depth:.1f} cm into the ground at frame {frame}."
            findings.append(
                Finding("penetration", message, None, frame, depth, depth / max_depth_cm, None, max_depth_cm, "cm")
            )
    return findings


def _skin_heights(motion: Motion) -> dict[str, Floats]:
    """By part: (frames,) of its lowest skin, infinite in those not looked at. Empty for a character without a skin."""
    take, character = motion.take, motion.character
    if take.skeleton.skin is None:
        return {}
    bones = humanoid_of_character(sample_poses(take), character).bones if motion.whole_character.supports else None
    if (shapes := skin_shapes(character, bones)) is None:
        return {}
    parts = [part for part in shapes.parts if not part.endswith("foot")]  # the soles are taken from the skin already
    heights = np.full((take.frames, len(parts)), np.inf)
    frames = np.arange(motion.first_frame, take.frames, max(1, round(take.fps / _SKIN_HZ)))
    for some in np.array_split(frames, 1 + len(frames) // _SKIN_FRAMES_AT_ONCE):
        heights[some] = shapes.lowest_cm(world_at(take, some), parts)
    return {f"skin of the {limb_label(part)}": column for part, column in zip(parts, heights.T, strict=True)}
