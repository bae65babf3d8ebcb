"""Hands and forearms that are inside the body."""

from __future__ import annotations

from takeforge_maya.anatomy.humanoid import humanoid_of_character
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.model.character import FloorSource
from takeforge_maya.model.note import Finding
from takeforge_maya.model.shapes import ShapeSource
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.body_clearance import arm_pairs


def limbs_inside(motion: Motion, limit_cm: float) -> list[Finding]:
    """The deepest place of each arm that goes past the limit. Only a skin is judged, as estimates prove nothing."""
    if motion.character.floor_source is not FloorSource.SKIN or not motion.whole_character.arms:
        return []
    shapes = humanoid_of_character(sample_poses(motion.take), motion.character).shapes
    if shapes.source is not ShapeSource.SKIN:
        return []
    pairs, findings = arm_pairs(shapes), []
    depths = -shapes.gaps(motion.take.world(), pairs, 0.0).cm[motion.first_frame :]
    for side in shapes.palms:
        own = depths * [part.startswith(side) for part, _ in pairs]
        row, column = divmod(int(own.argmax()), len(pairs))
        if (depth := float(own[row, column])) > limit_cm:
            (part, other), frame = pairs[column], motion.first_frame + row
            message = f"The {part} is {depth:.1f} cm inside the {other} at frame {frame}."
            findings.append(
                Finding("inside-body", message, f"{side}_hand", frame, depth, depth / limit_cm, None, limit_cm, "cm")
            )
    return findings
