"""The body's height from the feet that are down: Girard and Maciejewski's eqs 12 and 13.

Each planted leg pushes with a constant force, and gravity acts once: a = (load - 1) g (eq 12). Steady pushes carry
the weight when each is g / (legs x duty), which also fixes the time in the air (eq 13). Walking bob and running
flight both come from that rule. Where steps are uneven, the pushes change as little as will keep the body near the
height that it should have.
"""

from __future__ import annotations

import numpy as np

from takeforge_maya.contacts.support import GRAVITY_CM_S2
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.maths.filters import fit_curve, gaussian, running_max

_STRICTER_IN_FLIGHT = 1e4  # how much more a departure from the wanted acceleration costs with no foot to cause it
_CROUCH_ROUNDS = 4
_CROUCH_REACH = 1.75  # in settling times: a crouch is held from step to step
_CLEAR_CM = 1e-4
_WALKING_FROUDE = 0.16


def weight_carried(feet_down: Floats, mean_feet_down: Floats) -> Floats:
    """The legs' push in body weights. The mean number of feet down is legs x duty."""
    return feet_down / np.maximum(mean_feet_down, 1e-9)


def vigour(speed_cm_s: Floats, hip_height_cm: float) -> Floats:
    """0 in a stand, and 1 from an ordinary walking speed on. A stroll bobs less than its slow steps would make it."""
    return np.minimum(speed_cm_s**2 / (GRAVITY_CM_S2 * hip_height_cm * _WALKING_FROUDE), 1.0)


def accelerations(track: Floats, fps: float) -> Floats:
    """Second differences along time, per second squared; zero in the first and last frame."""
    result = np.zeros_like(track)
    result[1:-1] = np.diff(track, 2, axis=0) * fps**2
    return result


def driven(
    reference: Floats, wanted: Floats, flight: Bools, fps: float, settle_s: float, trust: Floats | float = 1.0
) -> Floats:
    """The track with the `wanted` accelerations that stays near `reference` over times longer than `settle_s`.

    Only planted feet can correct it, so in flight it has the wanted acceleration alone. `trust` weighs the reference.
    """
    stiffness = (settle_s * fps) ** 4 * np.where(flight, _STRICTER_IN_FLIGHT, 1.0)
    bends = (wanted - accelerations(reference, fps)) / fps**2
    return reference + fit_curve(np.zeros_like(reference), trust, bends=bends, stiffness=stiffness)


def crouched(heights: Floats, ceiling: Floats, flight: Bools, fps: float, settle_s: float) -> Floats:
    """The heights, smoothly lowered until they are under the ceiling, with the same acceleration in flight."""
    for _ in range(_CROUCH_ROUNDS):
        excess = np.maximum(heights - ceiling, 0.0)
        if excess.max() < _CLEAR_CM:
            break
        crouch = gaussian(running_max(excess, round(_CROUCH_REACH * settle_s * fps)), settle_s * fps / 2)
        heights = heights - driven(crouch, accelerations(crouch, fps) * ~flight, flight, fps, settle_s)
    return heights
