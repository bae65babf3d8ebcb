"""From a schedule and a route to a take: travel, footholds, feet, the body over them, and then the legs between."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.anatomy.humanoid import humanoid_of_character
from takeforge_maya.anatomy.samples import sample_poses
from takeforge_maya.contacts.tracks import ANKLE
from takeforge_maya.documents.footholds import Foothold
from takeforge_maya.errors import RigError, TakeError
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import length
from takeforge_maya.model.contact import Contact, Contacts, Phase, contacts_from_phases, contacts_where, is_down
from takeforge_maya.model.take import Take, require_size
from takeforge_maya.model.timeline import Timeline
from takeforge_maya.posing.body_clearance import spread_arms
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.carry import placed
from takeforge_maya.posing.limb_ik import LimbIk
from takeforge_maya.tools.gait.build import Build
from takeforge_maya.tools.gait.carriage import Carriage, carry
from takeforge_maya.tools.gait.feet import FootPath, SwingShape, move_foot
from takeforge_maya.tools.gait.footholds import listed_footholds, plan_footholds, with_given
from takeforge_maya.tools.gait.game_joints import with_root_on_route
from takeforge_maya.tools.gait.head_and_tail import head_and_tail_turns
from takeforge_maya.tools.gait.hocks import centre_angles
from takeforge_maya.tools.gait.route import Route
from takeforge_maya.tools.gait.schedule import Schedule
from takeforge_maya.tools.gait.spine import spine_turns
from takeforge_maya.tools.gait.travel import Travel, plan_travel
from takeforge_maya.tools.gait.upper_body import upper_body_turns

_LEAD_PERIODS = 7  # worked out on either side of the take, so that its first and last frames are like any others
_ARM_MARGIN_CM = 1.5
_MOST_MISS = 0.002  # of a planted ankle, in leg lengths


@dataclass(frozen=True, eq=False)
class Walked:
    take: Take
    contacts: Contacts  # as planned, not as detected
    footholds: Mapping[str, Sequence[Foothold]]
    flight_share: float
    distance_cm: float


def generate(
    build: Build,
    route: Route,
    schedule: Schedule,
    frames: int,
    fps: float,
    shape: SwingShape,
    given: Mapping[str, Sequence[Foothold]],
) -> Walked:
    lead = math.ceil(_LEAD_PERIODS * max(change.gait.period_s for change in schedule.changes) * fps)
    require_size(frames + 2 * lead, len(build.reference.skeleton), build.reference.title)
    shown, seconds = slice(lead, lead + frames), (frames - 1) / fps
    travel = plan_travel(build, route, schedule.sample(np.arange(-lead, frames + lead) / fps), fps, shown)
    holds, feet, footholds = [], [], {}
    for limb, steps in zip(build.limbs, travel.steps, strict=True):
        holds.append(with_given(plan_footholds(travel, limb, steps), steps, given.get(limb.leg.name, ()), seconds))
        feet.append(move_foot(travel, limb, steps, holds[-1], shape))
        footholds[limb.leg.name] = listed_footholds(holds[-1], steps, seconds)
    carriage = carry(travel, holds, feet, shown)
    timeline = Timeline(frames, fps)
    contacts: list[Contact] = []
    for limb, foot in zip(build.limbs, feet, strict=True):
        phases, name = foot.phases[shown], limb.leg.name
        contacts += contacts_from_phases(name, phases, timeline, contacts_where(name, is_down(phases), timeline))
    poses = PoseBuffer(_body_take(travel, carriage, shown), build.character, timeline)
    _pose_legs(poses, build, feet, shown)
    if build.is_biped:
        with suppress(RigError):  # a bird has no arms to keep clear
            spread_arms(poses, humanoid_of_character(sample_poses(build.reference), build.character), _ARM_MARGIN_CM)
    aloft = np.all([foot.phases[shown] == Phase.NONE for foot in feet], axis=0)
    return Walked(
        poses.to_take(),
        Contacts(timeline, tuple(contacts)),
        footholds,
        float(aloft.mean()),
        float(travel.distance[shown][-1]),
    )


def _body_take(travel: Travel, carriage: Carriage, shown: slice) -> Take:
    """The body in motion, with its legs still in the reference pose."""
    build = travel.build
    reference, root, frames = build.reference, build.character.root, shown.stop - shown.start
    rotations, translations = reference.rotations.repeat(frames, axis=0), reference.translations.repeat(frames, axis=0)
    axes = build.standing[1]
    upper_body = upper_body_turns(travel, carriage) if build.is_biped else {}
    root_yaw, spine = spine_turns(travel)
    for joint, turn in (head_and_tail_turns(travel, carriage) | upper_body | spine).items():
        if joint not in reference.skeleton.fixed:
            into_body = quaternions.multiply(reference.rotations[0, joint], quaternions.inverse(axes[joint]))
            rotations[:, joint] = quaternions.multiply(into_body, quaternions.multiply(turn[shown], axes[joint]))
    standing = replace(reference, fps=travel.fps, rotations=rotations, translations=translations)
    turns = quaternions.multiply(quaternions.multiply(carriage.rotation, root_yaw)[shown], axes[root])
    return placed(with_root_on_route(standing, travel, shown), [root], carriage.root[shown, None], turns[:, None])


def _pose_legs(poses: PoseBuffer, build: Build, feet: Sequence[FootPath], shown: slice) -> None:
    for limb, foot, track in zip(build.limbs, feet, poses.tracks, strict=True):
        foot_turn = quaternions.multiply(foot.rotation[shown], quaternions.inverse(track.rotations[ANKLE]))
        centres = centre_angles(track, foot.ankle[shown], foot.pitch[shown]) if len(limb.leg.hinges) > 1 else None
        turns = LimbIk(track).place(foot.ankle[shown], foot_turn, np.array(limb.reach_cm), centres)[0]
        if limb.leg.toe is not None:
            turns[limb.leg.toe] = quaternions.about(limb.toe_hinge, foot.toe_bend[shown])
        poses.rotate(turns)
    for foot, track in zip(feet, poses.tracks, strict=True):
        misses = length(track.positions[ANKLE] - foot.ankle[shown]) * is_down(foot.phases[shown])
        frame, miss = poses.timeline.greatest(misses)
        if miss > _MOST_MISS * track.limb.length_cm:
            raise TakeError(
                f"{build.reference.title}: at {frame / poses.timeline.fps:.1f} s the {track.limb.label} leg is at the "
                f"limit of its joints, {miss:.1f} cm from its foothold. Move that foothold, or change the speed."
            )
