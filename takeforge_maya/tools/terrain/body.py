"""Carrying the body over its footholds: a smooth path, and the pitch of an animal or the lean of a biped."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.tracks import HIP
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, cross, dot, length, unit
from takeforge_maya.maths.filters import fit_above, fit_curve, gaussian, widened
from takeforge_maya.model.character import LimbKind
from takeforge_maya.motion.motion import Motion
from takeforge_maya.tools.terrain.footholds import PlacedPad

_PATH_S = 0.18  # the path follows the ground from stride to stride, and not from step to step
_DIP_S = 0.09  # over which the hips come back up after giving way to a leg
_DIP_FIRMNESS_S = 0.012
_LEAN_S = 0.4
_FLIGHT_STIFFNESS = 1e4  # in the air, whatever is added to the path must be a straight line, or gravity would change
_SHORTEST_FLIGHT_S = 0.08
_SHORT_BACK_LEGS = 0.2  # hips and shoulders that are closer than this, seen from above, say little about pitch
_STANDING_LEGS_PER_S = 0.2
_FAINT = 1e-6


class BodyPath(NamedTuple):
    root: Floats  # (rows, 3): where it was
    offsets: Floats  # (rows, 3): of the root
    turns: Floats  # (rows, 4): in the world, about the root
    stiffness: Floats  # (rows,): 1 on the ground, and far more in the air
    firm: Bools | bool = False  # (rows,): where it rests on its knees or its trunk, and cannot dip

    def carry(self, points: Floats) -> Floats:
        return self.root + self.offsets + quaternions.rotate(self.turns, points - self.root)


def carry_body(motion: Motion, placed: Sequence[PlacedPad], lean: float) -> BodyPath:
    root, stiffness = motion.tracks.root, np.where(_in_flight(motion, placed), _FLIGHT_STIFFNESS, 1.0)
    legs = [each for each in placed if each.pad.track.limb.kind is LimbKind.LEG] or placed
    front = [each for each in legs if each.pad.track.limb.pair == "front"]
    hind = [each for each in legs if each.pad.track.limb.pair != "front"]
    hind, front = (hind, front) if hind else (front, hind)
    hips, offsets = _girdle(hind, stiffness, motion.fps)
    if not front:
        return BodyPath(root, offsets, _leaning(motion, hind, lean), stiffness)
    shoulders, front_offsets = _girdle(front, stiffness, motion.fps)
    back = (shoulders - hips) * HORIZONTAL
    span = length(back)
    slope = (front_offsets - offsets)[:, 1] * span / (span**2 + (_SHORT_BACK_LEGS * motion.character.size_cm) ** 2)
    turns = quaternions.from_rotvec(cross(unit(back), UP) * np.arctan(slope)[:, None])
    middle = (hips + shoulders) / 2 - root
    return BodyPath(root, (offsets + front_offsets) / 2 + middle - quaternions.rotate(turns, middle), turns, stiffness)


def dip_of_hips(needs: Floats, body: BodyPath, fps: float) -> Floats:
    """(rows,): the smoothest dip that is as deep as the legs need it."""
    weights = np.where(body.firm, (_DIP_FIRMNESS_S * fps) ** -4, np.full(len(needs), (_DIP_S * fps) ** -4))
    return fit_above(np.where(body.firm, -np.inf, needs), weights, body.stiffness, (_DIP_FIRMNESS_S * fps) ** -4)


def _in_flight(motion: Motion, placed: Sequence[PlacedPad]) -> Bools:
    down = np.any([each.pad.phases > 0 for each in placed], axis=0)
    reach = round(_SHORTEST_FLIGHT_S * motion.fps / 2)
    return widened(~widened(down, reach), reach)


def _girdle(placed: Sequence[PlacedPad], stiffness: Floats, fps: float) -> tuple[Floats, Floats]:
    """Where some limbs meet the body, and how far that should move: as the planes of their footholds have, under it."""
    girdle = np.mean([each.pad.track.positions[HIP] for each in placed], axis=0)
    rows, wishes, weights = np.arange(len(girdle)), np.zeros(girdle.shape), np.zeros(len(girdle))
    first, last = min(each.pad.rests.starts[0] for each in placed), max(each.pad.rests.stops[-1] for each in placed)
    for pad, places, normals, *_ in placed:
        latest = np.maximum(pad.rests.starts.searchsorted(rows, "right") - 1, 0)
        slopes = pad.normals / pad.normals[:, 1:2] - normals / normals[:, 1:2]
        rises = dot(slopes[latest], girdle - pad.anchors[latest])
        # The first foothold and the last also stand for the ground beyond them.
        says = (
            pad.resting
            | (rows < first) & (pad.rests.starts[0] == first)
            | (rows >= last) & (pad.rests.stops[-1] == last)
        )
        wishes += ((places - pad.anchors)[latest] + np.outer(rises, UP)) * says[:, None]
        weights += says
    wishes /= np.maximum(weights, 1)[:, None]
    stiffness = stiffness * (_PATH_S * fps) ** 4
    return girdle, fit_curve(wishes, np.minimum(weights, 1.0), step_weights=_FAINT, stiffness=stiffness)


def _leaning(motion: Motion, placed: Sequence[PlacedPad], lean: float) -> Floats:
    """Forwards on the way up and backwards on the way down, by a share of the angle that the set adds to the climb."""
    if not lean or motion.timeline.rows < 2:
        return quaternions.identity(motion.timeline.rows)
    rises = np.mean([pad.carried(places - pad.anchors)[:, 1] for pad, places, *_ in placed], axis=0)
    travel = motion.tracks.root * HORIZONTAL + np.outer(rises, UP)
    velocity = gaussian(np.gradient(travel, axis=0) * motion.fps, _LEAN_S * motion.fps)
    level = velocity * HORIZONTAL
    slopes = (
        level * (velocity[:, 1] / (dot(level, level) + (_STANDING_LEGS_PER_S * motion.character.size_cm) ** 2))[:, None]
    )
    return quaternions.from_rotvec(cross(UP, unit(slopes)) * (lean * np.arctan(length(slopes)))[:, None])
