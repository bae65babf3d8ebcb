"""Where a foot goes in every row: rigidly with each foothold, from one over to the next, and over what lies between."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats
from takeforge_maya.maths.filters import fit_above, gaussian, smoothstep
from takeforge_maya.model.mesh_ground import MeshGround, at_heights
from takeforge_maya.tools.terrain.body import BodyPath
from takeforge_maya.tools.terrain.footholds import PlacedPad
from takeforge_maya.tools.terrain.footprints import sole_outline
from takeforge_maya.tools.terrain.supports import Pad

AT_REST = 1e9  # the weight that holds a curve at zero

_OWN_WAY_S = 0.4  # a limb that is further than this from any rest begins to go with the body instead,
_WITH_BODY_S = 0.5  # and after this much more it does so wholly
_ALOFT_LEGS = 0.5  # so does one that is this high
_ALOFT_S = 0.05
_CLEARANCE_LEGS = 0.02  # over the set, unless the take had less over its own ground
_SLACK_LEGS = 0.001
_LIFT_S = 0.15  # over which a lift fades
_LIFT_FIRMNESS_S = 0.01
_QUICKEST_S = 0.15  # to lift a limb by its length. Sooner than that allows, a graze shows less than the jolt would


class Passage(NamedTuple):
    """A pad on its way from foothold to foothold, before it is lifted over anything."""

    pad: Pad
    ankles: Floats  # (rows, 3)
    turns: Floats  # (rows, 4): in the world
    needs: Floats  # (rows,): the lift that would clear the ground
    free: Floats  # (rows,): 0 at and near rest, up to 1 where it simply goes with the body

    def lowered(self, dip: Floats) -> Passage:
        """With the body, as far as it goes with that."""
        return self._replace(ankles=self.ankles - np.outer(dip * self.free, UP), needs=self.needs + dip * self.free)

    def lifted(self, fps: float, at_least: Floats) -> Floats:
        """The ankles, raised between rests by the smoothest curve that gives each row the lift that it needs."""
        return self.ankles + np.outer(self.eased(np.maximum(self.needs, at_least), fps), UP)

    def eased(self, needs: Floats, fps: float) -> Floats:
        """(rows,): the smoothest curve that is zero at rest, and elsewhere at least what is needed."""
        weights = np.where(self.pad.resting, AT_REST, (_LIFT_S * fps) ** -4)
        soonest = self.pad.track.limb.length_cm * (self.pad.rows_from_rest / fps / _QUICKEST_S) ** 2
        return fit_above(
            np.where(self.pad.resting, -np.inf, np.minimum(needs, soonest)),
            weights,
            1.0,
            (_LIFT_FIRMNESS_S * fps) ** -4,
        )


def passage_of(ground: MeshGround, placed: PlacedPad, body: BodyPath, fps: float, leg_cm: float) -> Passage:
    pad, ankle = placed.pad, placed.pad.track.positions[ANKLE]
    tilts = pad.carried(quaternions.to_rotvec(quaternions.between(pad.normals, placed.normals)))
    places = pad.carried(placed.places)
    ankles = places + quaternions.rotate(quaternions.from_rotvec(tilts), ankle - pad.own_ground[0])
    outline = sole_outline(pad, slice(None), leg_cm)
    clearances = pad.heights_over_own_ground(outline)
    aloft = smoothstep(gaussian(clearances.min(axis=0), _ALOFT_S * fps) / (_ALOFT_LEGS * leg_cm))
    rows = np.arange(len(ankle))
    own_way_s = _OWN_WAY_S * ((pad.rests.starts[0] <= rows) & (rows < pad.rests.stops[-1]))  # else it is bound nowhere
    long_gone = smoothstep((pad.rows_from_rest / fps - own_way_s) / _WITH_BODY_S)
    free = (1 - (1 - aloft * smoothstep(pad.rows_from_rest / fps / _LIFT_S)) * (1 - long_gone))[:, None]
    ankles += free * (body.carry(ankle) - ankles)
    turns = quaternions.from_rotvec(tilts + free * (quaternions.to_rotvec(body.turns) - tilts))

    wanted = np.minimum(clearances, _CLEARANCE_LEGS * leg_cm) - _SLACK_LEGS * leg_cm
    moved, swinging = ankles + quaternions.rotate(turns, outline - ankle), ~pad.resting
    ceilings = np.maximum(places[:, 1] + ground.step_cm, moved[..., 1] + ground.step_cm / 2)
    heights = np.full(wanted.shape, np.nan)
    heights[:, swinging] = ground.tree.under(at_heights(moved, ceilings)[:, swinging])[0]
    needs = np.fmax.reduce(heights + wanted - moved[..., 1], axis=0, initial=-np.inf)
    return Passage(pad, ankles, turns, needs, free[:, 0])
