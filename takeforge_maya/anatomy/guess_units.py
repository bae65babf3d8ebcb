"""Settling a take's unit and up axis, and bringing it into the engine's."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.anatomy.legs import LegJoints, find_legs
from takeforge_maya.anatomy.linkage import linked
from takeforge_maya.anatomy.samples import PoseSamples, sample_poses
from takeforge_maya.errors import OptionError, RigError
from takeforge_maya.maths.arrays import unit as normalised
from takeforge_maya.model.character import TYPICAL_LEG_CM
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import CM_PER_UNIT, UP_AXES, axis_vector, parse_unit, to_engine_space

CREDIBLE_LEG_CM = (18.0, 500.0)  # a declared unit that gives a leg outside this is wrong

# The legs, in cm, that each unit is believed for, in the order tried. Inches overlap short legs in cm.
_LEGS_OF_UNIT = {"inch": (70, 110), "cm": (20, 200), "m": (20, 200), "mm": (25, 125), "dm": (65, 105)}
_NEAR_A_PLANE = 0.35  # leg lengths
_MOSTLY = 70  # per cent of the samples


def settle(take: Take, unit: str | float | None = None, up: str | None = None) -> Take:
    """A take in its file's or scene's numbers, converted to centimetres and Y up.

    `unit` and `up` override what its `space` declares. What is undeclared, or absurd, is inferred from the legs.
    """
    space, notes = take.space, take.notes
    if unit is not None:
        space = replace(space, cm_per_unit=parse_unit(unit), unit_source="given")
    if up is not None:
        if str(up).lower() not in UP_AXES:
            raise OptionError(f"The up axis must be y or z, not '{up}'.")
        space = replace(space, up=up.lower(), up_source="given")
    poses = sample_poses(linked(take))
    try:
        legs = find_legs(poses)
    except RigError:  # a take without legs can still be converted, retimed or smoothed
        return to_engine_space(replace(take, space=space))
    leg_units = float(np.mean([poses.bone_lengths(leg.chain).sum() for leg in legs]))
    declared_cm = leg_units * space.cm_per_unit
    if space.unit_source == "declared" and leg_units and not CREDIBLE_LEG_CM[0] <= declared_cm <= CREDIBLE_LEG_CM[1]:
        space = replace(space, cm_per_unit=_guess_unit(leg_units, ("cm", "m", "mm")), unit_source="guessed")
        message = (
            f"The declared unit makes a leg {declared_cm:.4g} cm long, so {space.cm_per_unit:.4g} cm per unit was "
            "used to measure it. Its size in the file's own units is kept. If the guess is wrong, give the unit."
        )
        notes = (*notes, Note("unit", message, value=declared_cm))
    elif space.unit_source == "assumed" and leg_units:
        space = replace(space, cm_per_unit=_guess_unit(leg_units, tuple(_LEGS_OF_UNIT)), unit_source="guessed")
    if space.up_source == "assumed":
        space = replace(space, up=_guess_up(poses, legs, leg_units), up_source="guessed")
    return to_engine_space(replace(take, space=space, notes=notes))


def _guess_unit(leg_units: float, units: tuple[str, ...]) -> float:
    for name in units:
        shortest, longest = _LEGS_OF_UNIT[name]
        if shortest <= leg_units * CM_PER_UNIT[name] <= longest:
            return CM_PER_UNIT[name]
    return float(f"{TYPICAL_LEG_CM / leg_units:.3g}")


def _guess_up(poses: PoseSamples, legs: list[LegJoints], leg_units: float) -> str:
    """Z if the legs point down it, unless the character is plainly lying on a Y-up floor.

    Any other axis needs more: the legs point down it, and the feet stay near its zero.
    """
    hips, ankles = (poses.positions[:, [leg.chain[end] for leg in legs]] / (leg_units or 1.0) for end in (0, -1))
    along = normalised(hips - ankles).mean(axis=(0, 1))
    up = max(UP_AXES, key=lambda axis: along @ axis_vector(axis))
    if up == "y" or along @ axis_vector(up) < 0.5:
        return "y"
    on_its_floor = np.percentile(abs((ankles @ axis_vector(up)).min(axis=1)), _MOSTLY) < _NEAR_A_PLANE
    hip_height = float(np.median(hips[..., 1]))
    on_y_floor = 0 < hip_height < _NEAR_A_PLANE
    if up == "z":
        return up if on_its_floor or not on_y_floor else "y"
    lies_on_a_level = hip_height > 0 and np.ptp(hips[..., 1]) < 1  # as on a bed
    return up if on_its_floor and not lies_on_a_level else "y"
