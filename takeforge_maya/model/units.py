"""Between a file's units and axes and the engine's: centimetres, Y up."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from takeforge_maya.errors import OptionError, did_you_mean
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, copied, empty
from takeforge_maya.model.skeleton import Pose
from takeforge_maya.model.take import Take

CM_PER_UNIT = {"mm": 0.1, "cm": 1.0, "dm": 10.0, "m": 100.0, "inch": 2.54, "foot": 30.48}
UP_AXES = ("y", "z", "x", "-y", "-z", "-x")

_UNIT_ALIASES = {"in": "inch", "inches": "inch", "ft": "foot", "feet": "foot"} | {
    prefix + word: short
    for prefix, short in (("milli", "mm"), ("centi", "cm"), ("deci", "dm"), ("", "m"))
    for word in ("metre", "metres", "meter", "meters")
}


def parse_unit(unit: str | float) -> float:
    """Centimetres per unit, from a unit's name or from that number."""
    word = str(unit).strip().lower()
    try:
        cm_per_unit = CM_PER_UNIT.get(_UNIT_ALIASES.get(word, word)) or float(word)
    except ValueError:
        cm_per_unit = math.nan
    if not 1e-6 <= cm_per_unit <= 1e6:
        raise OptionError(
            f"The unit must be one of {', '.join(CM_PER_UNIT)} or a number of centimetres, not '{unit}'."
            + did_you_mean(word, CM_PER_UNIT)
        )
    return cm_per_unit


def axis_vector(axis: str) -> Floats:
    """The direction of "z" or "-x"."""
    return np.eye(3)["xyz".index(axis[-1])] * (-1.0 if axis[0] == "-" else 1.0)


def turn_upright(up: str) -> Floats:
    """The rotation from a space with this up axis to the engine's."""
    return quaternions.between(axis_vector(up), UP)


def to_engine_space(take: Take) -> Take:
    """A take that is in the numbers of its `space`, in centimetres and Y up."""
    return transformed(take, turn_upright(take.space.up), take.space.cm_per_unit)


def to_file_space(take: Take) -> Take:
    """The take in the numbers of its `space` again."""
    return transformed(take, quaternions.inverse(turn_upright(take.space.up)), 1 / take.space.cm_per_unit)


def transformed(take: Take, turn: Floats, scale: float) -> Take:
    """The whole take and its skeleton, turned about the origin and scaled. Joints keep their own axes."""
    skeleton = take.skeleton
    tops = [joint for joint, parent in enumerate(skeleton.parents) if parent < 0]
    turned = not np.array_equal(turn, quaternions.IDENTITY)
    if not turned and scale == 1:
        return take

    def move(rotations: Floats, translations: Floats) -> tuple[Floats, Floats]:
        translations = np.multiply(translations, scale, out=empty(*translations.shape))
        if turned:
            rotations = copied(rotations)
            rotations[..., tops, :] = quaternions.multiply(turn, rotations[..., tops, :])
            translations[..., tops, :] = quaternions.rotate(turn, translations[..., tops, :])
        return rotations, translations

    skeleton = replace(
        skeleton,
        rest=Pose(*move(skeleton.rest.rotations, skeleton.rest.translations)),
        reference_pose=skeleton.reference_pose
        and Pose(*move(skeleton.reference_pose.rotations, skeleton.reference_pose.translations)),
        tips={joint: tip * scale for joint, tip in skeleton.tips.items()},
        skin=skeleton.skin and skeleton.skin.scaled(scale),
    )
    rotations, translations = move(take.rotations, take.translations)
    return replace(take, skeleton=skeleton, rotations=rotations, translations=translations)
