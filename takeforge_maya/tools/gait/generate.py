"""From a schedule and a route to a take: travel, footholds, feet, the body over them, and then the legs between."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, observe_as
from takeforge_maya.documents.footholds import Foothold
from takeforge_maya.errors import TakeError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Ints
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import Contact, Footing, Phase
from takeforge_maya.model.take import Take, require_size
from takeforge_maya.posing.carry import placed
from takeforge_maya.posing.limb_ik import place_ankle
from takeforge_maya.tools.gait.build import Build
from takeforge_maya.tools.gait.carriage import Carriage, carry
from takeforge_maya.tools.gait.feet import FootPath, SwingShape, move_foot
from takeforge_maya.tools.gait.footholds import listed_footholds, plan_footholds, with_given
from takeforge_maya.tools.gait.game_joints import with_root_on_route
from takeforge_maya.tools.gait.head_and_tail import head_and_tail_turns
from takeforge_maya.tools.gait.hocks import centre_angles
from takeforge_maya.tools.gait.route import Route
from takeforge_maya.tools.gait.schedule import Schedule
from takeforge_maya.tools.gait.travel import Travel, plan_travel
from takeforge_maya.tools.gait.upper_body import upper_body_turns

_LEAD_PERIODS = 7  # worked out on either side of the take, so that its first and last frames are like any others
_PIVOTS = {pivot.value: pivot for pivot in Phase}
_MOST_MISS = 0.002  # of a planted ankle, in leg lengths


@dataclass(frozen=True, eq=False)
class Walked:
    take: Take
    footing: Footing  # as planned, not as detected
    footholds: Mapping[str, Sequence[Foothold]]
    flight_share: float
    distance_cm: float


def generate(
    figure: Build,
    route: Route,
    schedule: Schedule,
    frames: int,
    fps: float,
    shape: SwingShape,
    given: Mapping[str, Sequence[Foothold]],
) -> Walked:
    lead = math.ceil(_LEAD_PERIODS * max(change.gait.period_s for change in schedule.changes) * fps)
    require_size(frames + 2 * lead, len(figure.stance.skeleton), figure.stance.title)
    shown, seconds = slice(lead, lead + frames), (frames - 1) / fps
    travel = plan_travel(figure, route, schedule.sample(np.arange(-lead, frames + lead) / fps), fps, shown)
    holds, feet, footholds = [], [], {}
    for limb, steps in zip(figure.limbs, travel.steps, strict=True):
        holds.append(with_given(plan_footholds(travel, limb, steps), steps, given.get(limb.leg.name, ()), seconds))
        feet.append(move_foot(travel, limb, steps, holds[-1], shape))
        footholds[limb.leg.name] = listed_footholds(holds[-1], steps, seconds)
    carriage = carry(travel, holds, feet, shown)
    contacts = [
        contact
        for limb, foot in zip(figure.limbs, feet, strict=True)
        for contact in _contacts(limb.leg.name, foot.pivots[shown])
    ]
    footing = Footing(figure.rig, tuple(contacts), np.zeros((frames, 3)))
    take = _with_legs(_body_take(travel, carriage, shown), figure, footing, feet, shown)
    aloft = np.all([foot.pivots[shown] == Phase.NONE for foot in feet], axis=0)
    return Walked(take, footing, footholds, float(aloft.mean()), float(travel.distance[shown][-1]))


def _contacts(leg: str, pivots: Ints) -> list[Contact]:
    changes = np.flatnonzero(np.diff(pivots, prepend=0))
    phases = [(frame, _PIVOTS[pivot]) for frame, pivot in zip(changes.tolist(), pivots[changes].tolist(), strict=True)]
    windows = list(Runs.of(pivots > 0))
    bounds = np.searchsorted(changes, windows).tolist()
    return [
        Contact(leg, *window, tuple(phases[first:last])) for window, (first, last) in zip(windows, bounds, strict=True)
    ]


def _body_take(travel: Travel, carriage: Carriage, shown: slice) -> Take:
    """The body in motion, with its legs still in the stance."""
    figure = travel.figure
    stance, root, frames = figure.stance, figure.rig.root, shown.stop - shown.start
    rotations, translations = stance.rotations.repeat(frames, axis=0), stance.translations.repeat(frames, axis=0)
    axes = figure.standing[1]
    upper_body = upper_body_turns(travel, carriage) if figure.is_biped else {}
    for joint, turn in (head_and_tail_turns(travel, carriage) | upper_body).items():
        if joint not in stance.skeleton.fixed:
            into_body = quaternions.multiply(stance.rotations[0, joint], quaternions.inverse(axes[joint]))
            rotations[:, joint] = quaternions.multiply(into_body, quaternions.multiply(turn[shown], axes[joint]))
    standing = replace(stance, fps=travel.fps, rotations=rotations, translations=translations)
    turns = quaternions.multiply(carriage.rotation[shown], axes[root])
    return placed(with_root_on_route(standing, travel, shown), [root], carriage.root[shown, None], turns[:, None])


def _with_legs(body: Take, figure: Build, footing: Footing, feet: Sequence[FootPath], shown: slice) -> Take:
    rotations = body.rotations.copy()
    for limb, foot, track in zip(figure.limbs, feet, observe_as(body, footing).tracks, strict=True):
        foot_turn = quaternions.multiply(foot.rotation[shown], quaternions.inverse(track.rotations[ANKLE]))
        centres = centre_angles(track, foot.ankle[shown], foot.pitch[shown]) if len(limb.leg.hinges) > 1 else None
        turns, misses = place_ankle(track, foot.ankle[shown], foot_turn, np.array(limb.reach_cm), centres)
        misses *= foot.pivots[shown] > 0
        if misses.max() > _MOST_MISS * limb.leg.length_cm:
            raise TakeError(
                f"{body.title}: at {misses.argmax() / body.fps:.1f} s the {limb.leg.name} leg is at the limit of its "
                f"joints, {misses.max():.1f} cm from its foothold. Move that foothold, or lower the speed or period."
            )
        if limb.leg.toe is not None:
            turns[limb.leg.toe] = quaternions.about(limb.toe_hinge, foot.toe_bend[shown])
        body.require_editable(turns)
        for joint, turn in turns.items():
            rotations[:, joint] = quaternions.multiply(rotations[:, joint], turn)
    return replace(body, rotations=rotations)
