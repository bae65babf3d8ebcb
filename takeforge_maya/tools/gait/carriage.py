"""How the body is carried over its feet: its height, and the way that it pitches, banks and sways."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from takeforge_maya.contacts.support import GRAVITY_CM_S2
from takeforge_maya.errors import TakeError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats
from takeforge_maya.maths.filters import gaussian, running_max
from takeforge_maya.posing.bounce import accelerations, crouched, driven
from takeforge_maya.posing.limb_ik import headroom
from takeforge_maya.tools.gait.build import AHEAD, LEFT
from takeforge_maya.tools.gait.feet import FootPath
from takeforge_maya.tools.gait.footholds import Footholds
from takeforge_maya.tools.gait.travel import Travel

_DEEPEST_CROUCH = 0.4  # of the hips' height
_BIPED_SPARE, _ANIMAL_SPARE = 0.004, 0.035  # of a leg's reach: a knee that is almost straight moves in jerks
_SWAY = 0.6  # of the sideways push that a rigid leg would give
_ROCK = 0.22  # of the torque of front legs against hind ones; the back takes up the rest
_WIDEST_PUSH = 0.08  # from the midline, in hip heights: sprawling legs brace against each other
# For a biped, in a walk and in a run. Angles are in degrees.
_PELVIS_TURN = (5.0, 6.0)  # towards the leading leg
_PELVIS_LIST = (2.5, 2.5)  # down on the swinging side
_FORWARD_LEAN = (2.0, 8.0)
_LEAN_PER_SLOPE, _LEAN_PER_G = 0.35, 0.4


@dataclass(frozen=True, eq=False)
class Carriage:
    """A value per frame."""

    root: Floats  # (frames, 3)
    rotation: Floats  # (frames, 4): from the body's axes to the world's
    pitch: Floats  # nose down
    sway: Floats  # to the left
    stride: Floats  # 1 with a biped's left foot furthest ahead at a full walk, -1 with its right
    pelvis_turn: Floats  # the part of the rotation that a biped's spine undoes
    pelvis_list: Floats


def carry(travel: Travel, holds: Sequence[Footholds], feet: Sequence[FootPath], shown: slice) -> Carriage:
    """Raises TakeError if, in the frames that are `shown`, no crouch lets the legs reach their footholds."""
    build, liveliness = travel.build, _liveliness(travel)
    grounds = _grounds(travel, holds)
    stride, support = _stride(travel, feet) * build.is_biped, _support_side(travel) * build.is_biped
    turn = -np.radians(travel.by_gait(*_PELVIS_TURN)) * stride
    tilt = np.radians(travel.by_gait(*_PELVIS_LIST)) * support * travel.vigour
    pitch = _upright_pitch(travel) if build.is_biped else _level_pitch(travel, grounds, liveliness)
    rotation = travel.facing
    for axis, angle in ((AHEAD, tilt - travel.bank), (LEFT, pitch), (UP, turn)):
        rotation = quaternions.multiply(rotation, quaternions.about(axis, angle))
    centre = build.root[1] * UP
    root = travel.place + quaternions.rotate(rotation, build.root - centre)
    sway = _sway(travel, liveliness)
    root += quaternions.rotate(travel.facing, sway[:, None] * LEFT)
    level = centre[1] + root[:, 1] + grounds.mean(axis=1)
    # Eq 12. On the ground the body also follows the slope.
    push = GRAVITY_CM_S2 * (travel.loads.sum(axis=1) - 1) * liveliness + accelerations(level, travel.fps)
    root[:, 1] = driven(
        level, np.where(travel.flight, -GRAVITY_CM_S2, push), travel.flight, travel.fps, travel.settle_s
    )
    root[:, 1] = _within_reach(travel, root, rotation, feet, shown)
    return Carriage(root, rotation, pitch, sway, stride, turn, tilt)


def _liveliness(travel: Travel) -> Floats:
    """How fully the body answers each push: less at a stroll, unless the push has to throw it into the air."""
    frames = travel.settle_s * travel.fps
    return np.maximum(travel.vigour, gaussian(running_max(travel.flight * 1.0, round(2 * frames)), frames / 3))


def _grounds(travel: Travel, holds: Sequence[Footholds]) -> Floats:
    """(frames, legs): the height of what each leg walks on, with changes of slope rounded off."""
    heights = [
        own.references[:, 1] + np.interp(travel.times, steps.mid_stances, own.raised)
        for own, steps in zip(holds, travel.steps, strict=True)
    ]
    return gaussian(np.column_stack(heights), travel.settle_s * travel.fps / 2)


def _stride(travel: Travel, feet: Sequence[FootPath]) -> Floats:
    apart = quaternions.rotate(quaternions.inverse(travel.facing), feet[0].ankle - feet[1].ankle)[:, 2]
    side = np.sign(travel.build.limbs[0].reference[0])
    return np.tanh(gaussian(side * apart, travel.settle_s * travel.fps / 6) / (0.5 * travel.build.height_cm))


def _support_side(travel: Travel) -> Floats:
    """Near 1 while the left legs bear the weight, and -1 for the right."""
    sides = np.sign([limb.reference[0] for limb in travel.build.limbs])
    return np.tanh(1.5 * gaussian(travel.loads @ sides, travel.settle_s * travel.fps / 4))


def _upright_pitch(travel: Travel) -> Floats:
    """A biped leans into its speed, into a climb and into speeding up."""
    lean = np.radians(travel.by_gait(*_FORWARD_LEAN)) + _LEAN_PER_SLOPE * np.arctan(travel.slope)
    return gaussian(lean * travel.vigour, travel.settle_s * travel.fps / 2) + _LEAN_PER_G * travel.lean[:, 2]


def _level_pitch(travel: Travel, grounds: Floats, liveliness: Floats) -> Floats:
    """A body on four or more legs lies along the ground under them, and rocks as front and hind legs push in turn."""
    ahead = np.array([limb.reference[2] for limb in travel.build.limbs])
    ahead -= ahead.mean()
    spread = max(float(ahead @ ahead), travel.build.height_cm**2 / 4)
    slope = -np.arctan(grounds @ ahead / spread)
    rocking = -_ROCK * GRAVITY_CM_S2 * (travel.loads @ ahead) * len(ahead) / spread * liveliness * travel.running
    wanted = (rocking + accelerations(slope, travel.fps)) * ~travel.flight
    return driven(slope, wanted, travel.flight, travel.fps, travel.settle_s)


def _sway(travel: Travel, liveliness: Floats) -> Floats:
    """To the left. A foot beside the midline pushes the body away from itself."""
    aside = np.array([limb.reference[0] for limb in travel.build.limbs]) / travel.build.height_cm
    push = -_SWAY * GRAVITY_CM_S2 * (travel.loads @ np.clip(aside, -_WIDEST_PUSH, _WIDEST_PUSH)) * liveliness
    return driven(np.zeros(len(push)), push, travel.flight, travel.fps, travel.settle_s)


def _within_reach(travel: Travel, root: Floats, rotation: Floats, feet: Sequence[FootPath], shown: slice) -> Floats:
    """The root's heights, lowered until every foot can be reached with some bend to spare."""
    build, frames = travel.build, np.arange(len(root))
    margin = shown.start // 2  # at the far ends of the frames, the feet have stopped stepping
    counted = (frames >= margin) & (frames < len(root) - margin)
    spare = (_BIPED_SPARE if build.is_biped else _ANIMAL_SPARE) * travel.vigour
    rooms = np.full((len(feet), len(root)), np.inf)
    for room, limb, foot in zip(rooms, build.limbs, feet, strict=True):
        hip = root + quaternions.rotate(rotation, limb.hip - build.root)
        np.copyto(room, headroom(foot.ankle - hip, limb.reach_cm * (1 - spare)), where=counted)
    ceiling = root[:, 1] + np.maximum(rooms.min(axis=0), -_DEEPEST_CROUCH * build.height_cm)
    _require_reachable(travel, np.where([foot.phases > 0 for foot in feet], rooms, np.inf), shown)
    return crouched(root[:, 1], ceiling, travel.flight, travel.fps, travel.settle_s)


def _require_reachable(travel: Travel, rooms: Floats, shown: slice) -> None:
    build = travel.build
    leg, frame = np.unravel_index(rooms[:, shown].argmin(), rooms[:, shown].shape)
    deepest = _DEEPEST_CROUCH * build.height_cm
    if -rooms[:, shown].min() > deepest:
        raise TakeError(
            f"{build.reference.title}: at {travel.times[shown][frame]:.1f} s the {build.limbs[leg].leg.name} leg "
            f"cannot reach its foothold, even with the body at its limit of {math.floor(deepest)} cm lower. "
            "Move that foothold, ease the turn or slope, or lower the speed."
        )
