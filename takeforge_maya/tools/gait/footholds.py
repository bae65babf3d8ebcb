"""Where each foot is put down."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.documents.footholds import Foothold
from takeforge_maya.errors import OptionError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.tools.gait.build import AHEAD, LEFT, GaitLeg
from takeforge_maya.tools.gait.clock import StepCycle
from takeforge_maya.tools.gait.travel import Travel

# Pairs are for a biped's walk and run. A rising heel lengthens the leg behind the body, so the stroke is set back.
_SETBACK = (0.11, 0.2)  # in strokes
_ROLLING_FOOT = 0.14  # in leg lengths ahead of the ankle: a shorter foot lifts the heel less, so is set back less
_HALF_TRACK = (0.075, 0.055)  # from the midline to the ankle, in leg lengths
_LEAST_TRACK = 0.6  # of the standing width
_UPHILL = 0.6  # of the way to where the ground is nearest to the hips


@dataclass(frozen=True, eq=False)
class Footholds:
    """One leg's plants."""

    references: Floats  # (frames, 3): where it would be put down for a mid-plant in each frame
    positions: Floats  # (plants, 3): the ground under the ankle
    headings: Floats
    pitches: Floats  # toes down
    raised: Floats  # how far a user has put each over the route's ground


def plan_footholds(travel: Travel, limb: GaitLeg, steps: StepCycle) -> Footholds:
    """Eq 11: a foothold is the leg's reference position under the body as it will be at mid-plant."""
    offsets = _reference_offsets(travel, limb)
    references = travel.place + quaternions.rotate(travel.facing, offsets)
    along = travel.distance + offsets[:, 2]
    references[:, 1] = travel.route.ground(along)
    mids = steps.mid_stances
    positions = travel.at(mids, references)
    positions[:, 1], pitches = _lie_of_sole(travel, limb, travel.at(mids, along))
    return Footholds(references, positions, travel.at(mids, travel.heading), pitches, np.zeros(len(mids)))


def listed_footholds(holds: Footholds, steps: StepCycle, seconds: float) -> list[Foothold]:
    """Each is timed by the middle of its plant, or of as much of a stand as the take shows."""
    lands, lifts = np.append(-np.inf, steps.land), np.append(steps.lift, np.inf)
    middles = (np.maximum(lands, np.minimum(lifts - 1, 0.0)) + np.minimum(lifts, np.maximum(lands + 1, seconds))) / 2
    return [
        Foothold(float(middles[plant]), tuple(holds.positions[plant].tolist()), float(holds.headings[plant]))
        for plant in steps.plants_shaping(seconds)
    ]


def with_given(holds: Footholds, steps: StepCycle, given: Sequence[Foothold], seconds: float) -> Footholds:
    """The plan with a user's footholds in place of its own. Their times say which plants they are."""
    if not given:
        return holds
    positions, headings, seen = holds.positions.copy(), holds.headings.copy(), set()
    times = np.array([foothold.time_s for foothold in given])
    for foothold, plant, is_down in zip(given, steps.plant_at(times).tolist(), steps.is_down(times), strict=True):
        faults = {
            "outside the take": plant not in steps.plants_shaping(seconds),
            "when that foot is in the air": not is_down,
            "in the same plant as another": plant in seen,
        }
        if cause := next((fault for fault, found in faults.items() if found), None):
            raise OptionError(
                f"{foothold.place} is at {foothold.time_s:g} s, {cause}. "
                "Give footholds back with the gait, speed and path that they were saved with."
            )
        seen.add(plant)
        positions[plant] = foothold.position
        if foothold.heading is not None:
            headings[plant] += math.remainder(foothold.heading - headings[plant], math.tau)
    return replace(holds, positions=positions, headings=headings, raised=positions[:, 1] - holds.positions[:, 1])


def _reference_offsets(travel: Travel, limb: GaitLeg) -> Floats:
    """(frames, 3) in the body's axes: the standing place, moved to the outside of a turn and up a slope."""
    offsets = limb.reference - (np.tan(travel.bank) * travel.build.height_cm)[:, None] * LEFT
    offsets += (_UPHILL * travel.build.height_cm * travel.slope * travel.vigour)[:, None] * AHEAD
    if travel.build.is_biped:
        pacing, standing = travel.pacing, abs(limb.reference[0])
        width = np.maximum(travel.by_gait(*_HALF_TRACK) * limb.leg.length_cm, _LEAST_TRACK * standing)
        offsets[:, 0] += np.sign(limb.reference[0]) * (width - standing) * travel.vigour
        roll = min(float(limb.front @ limb.toes) / (_ROLLING_FOOT * limb.leg.length_cm), 1.0)
        offsets -= (roll * travel.by_gait(*_SETBACK) * pacing.speed * pacing.duty / pacing.frequency)[:, None] * AHEAD
    return offsets


def _lie_of_sole(travel: Travel, limb: GaitLeg, along: Floats) -> tuple[Floats, Floats]:
    """The height under the ankle and the pitch of a sole that rests on the ground, also across a change of slope."""
    half_length = 0.01 * limb.leg.length_cm
    ahead = np.linspace(min(limb.heel[2], limb.tip[2], -half_length), max(limb.heel[2], limb.tip[2], half_length), 9)
    ground = travel.route.ground(along[:, None] + ahead)
    slopes = (ground[:, -1] - ground[:, 0]) / (ahead[-1] - ahead[0])
    return (ground - slopes[:, None] * ahead).max(axis=1), -np.arctan(slopes)
