"""A take's root height rebuilt from its contacts by the vertical model (eqs 12 and 13), over feet that stay planted."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.contacts.measures import held_pivots, pivot_slips
from takeforge_maya.contacts.tracks import ANKLE, HIP, LegMotion
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, Ints, length
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.take import Take
from takeforge_maya.motion.flights import GRAVITY_CM_S2, find_flights, is_running, lowest_soles, natural_s
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.body import move_joint
from takeforge_maya.posing.bounce import accelerations, driven, vigour, weight_carried
from takeforge_maya.posing.limb_ik import headroom, place_ankle, reach_of

_SETTLE = 0.85  # in natural times, like the next
_STEP = 0.85  # over which the feet that are down are averaged
_STANDING_TRUST = 40.0  # the take's own height counts for this much more in a stand than in a walk
_FLYING_TRUST, _PINNED_TRUST = 1e-3, 1e6
_PIN_ROUNDS = 12
_PLANT_END = 0.2  # of a plant
_CLOSE_CM = 0.01


@dataclass(frozen=True, eq=False)
class Rebuilt:
    take: Take
    lift: Floats  # (frames,): how far the root was raised
    flights: list[tuple[int, int]]  # the frames in which it now falls freely
    kept: list[tuple[int, int]]  # those with no foot down that were not taken for a flight
    relocked: bool  # the feet went with the root and were locked again, where otherwise they stay as they were


def rebuild_height(
    motion: LegMotion, footing: Footing, blend: float, longest_flight_s: float, detected: bool
) -> Rebuilt:
    timeline = motion.timeline
    pivots = np.array([timeline.lay_out(footing.pivots(leg.name)) for leg in motion.rig.legs])
    feet_down = (pivots > 0).sum(axis=0) * 1.0
    speed = _speed(motion, footing)
    flight = find_flights(motion, feet_down == 0, speed, longest_flight_s, detected)
    carried = (feet_down == 0) & ~flight
    wanted, trust = _wanted(motion, speed, feet_down, flight, carried)
    lift = _lift(motion, wanted, flight, trust, np.full(len(flight), np.inf))
    relocked = _feet_bob(motion, pivots, lift)
    if relocked:
        lift = blend * lift
        raised = motion.of(_raised(motion, lift))
        take = plant_feet(raised, footing, LockSettings(lower_pelvis=False))[0]
    else:
        lift = blend * _lift(motion, wanted, flight, trust, _room(motion, pivots, flight, speed))
        take = _raised_over_feet(motion, lift, flight)
    return Rebuilt(
        take,
        timeline.gather(lift),
        list(Runs.of(timeline.gather(flight))),
        list(Runs.of(timeline.gather(carried))),
        relocked,
    )


def _step_frames(motion: LegMotion) -> float:
    return _STEP * natural_s(motion) * motion.fps


def _step_mean(motion: LegMotion, values: Floats) -> Floats:
    """The mean over about a step; near the ends, over the part of it that there is."""
    weighted = np.pad(np.column_stack([values, np.ones(len(values))]), ((1, 1), (0, 0)))
    blurred = gaussian(weighted, _step_frames(motion))[1:-1]
    return (blurred[:, :-1] / blurred[:, -1:]).reshape(values.shape)


def _speed(motion: LegMotion, footing: Footing) -> Floats:
    """The root's, over the ground."""
    velocity = np.gradient(motion.root, axis=0) * motion.fps - motion.timeline.lay_out(footing.ground_velocity)
    return length(_step_mean(motion, velocity * HORIZONTAL))


def _wanted(
    motion: LegMotion, speed: Floats, feet_down: Floats, flight: Bools, carried: Bools
) -> tuple[Floats, Floats]:
    """The root's acceleration, and the trust in its own height. A figure that is not striding keeps its crouches."""
    striding = vigour(speed, motion.rig.size_cm)
    striding *= np.maximum(1 - 4 * _step_mean(motion, carried * 1.0), 0.0)
    push = GRAVITY_CM_S2 * (weight_carried(feet_down, _step_mean(motion, feet_down)) - 1)
    own = accelerations(motion.root[:, 1], motion.fps)
    slope = _step_mean(motion, own)  # as on to stairs
    wanted = np.where(flight, -GRAVITY_CM_S2, own + striding * (push + slope - own))
    trust = _STANDING_TRUST ** (1 - striding)
    for start, stop in Runs.of(flight):  # a runner's brief flights count towards its mean height, and a jump does not
        trust[start:stop] = 1.0 if stop - start < _step_frames(motion) else _FLYING_TRUST
    return wanted, trust


def _lift(motion: LegMotion, wanted: Floats, flight: Bools, trust: Floats, room: Floats) -> Floats:
    """How far to raise the root. Wherever that is more than the legs have room for, it is pinned to that room."""
    heights, settle_s = motion.root[:, 1], _SETTLE * natural_s(motion)
    reference, trust = heights.copy(), trust.copy()
    for _ in range(_PIN_ROUNDS):
        lift = driven(reference, wanted, flight, motion.fps, settle_s, trust) - heights
        excess = lift - room
        worst = [start + int(excess[start:stop].argmax()) for start, stop in Runs.of(excess > _CLOSE_CM)]
        if not worst:
            break
        reference[worst], trust[worst] = (heights + room)[worst], _PINNED_TRUST
    return np.minimum(lift, room)


def _feet_bob(motion: LegMotion, pivots: Ints, lift: Floats) -> bool:
    """Whether planted feet move against the lift, and so would be stiller if they went with it.

    That is so where the root's curve alone was flattened, and then most of its new motion comes from the lift.
    The ends of plants say too little, and are left out.
    """
    if np.linalg.norm(np.diff(lift)) < np.linalg.norm(np.diff(motion.root[:, 1])):
        return False
    lifts, sinks = [np.zeros(0)], [np.zeros(0)]
    for track, own in zip(motion.tracks, pivots, strict=True):
        held = held_pivots(own)
        rises = pivot_slips(track.points, held, np.zeros((len(held), 3)))[:, 1]
        for start, stop in Runs.of(held > 0):
            margin = round(_PLANT_END * (stop - start))
            lifts.append(np.diff(lift[start + margin : stop - margin + 1]))
            sinks.append(-rises[start + margin : stop - margin])
    lifted, sunk = np.concatenate(lifts), np.concatenate(sinks)
    return bool(np.linalg.norm(sunk - lifted) < np.linalg.norm(sunk) - _CLOSE_CM)


def _room(motion: LegMotion, pivots: Ints, flight: Bools, speed: Floats) -> Floats:
    """How far the root can rise before a planted leg is straight.

    A jump leaves and lands no higher than it did, or its legs would be stretched straight all the way through the air.
    """
    rooms = [
        np.where(own > 0, headroom(track.positions[ANKLE] - track.positions[HIP], reach_of(track)), np.inf)
        for track, own in zip(motion.tracks, pivots, strict=True)
    ]
    room = np.maximum(np.min(rooms, axis=0), 0.0)
    for start, stop in Runs.of(flight):
        if stop - start >= _step_frames(motion) or not is_running(motion, speed[start:stop]):
            room[[frame for frame in (start - 1, stop) if 0 <= frame < len(room)]] = 0.0
    return room


def _raised(motion: LegMotion, lift: Floats) -> Take:
    return move_joint(motion.take, motion.rig.root, motion.timeline.gather(lift)[:, None] * UP)


def _raised_over_feet(motion: LegMotion, lift: Floats, flight: Bools) -> Take:
    """The root raised, with the feet where they were; but in flight they go with it, though not into the ground."""
    timeline, frames = motion.timeline, np.arange(len(lift))

    def across_flights(values: Floats) -> Floats:
        return np.interp(frames, frames[~flight], values[~flight])

    soles = lowest_soles(motion)
    thrown = np.maximum(lift - across_flights(lift), np.minimum(across_flights(soles) - soles, 0.0))
    take = _raised(motion, lift)
    rotations = take.rotations.copy()
    for before, track in zip(motion.tracks, motion.of(take).tracks, strict=True):
        ankle = before.positions[ANKLE] + thrown[:, None] * UP
        reach = np.maximum(reach_of(track), length(track.positions[ANKLE] - track.positions[HIP]))
        turns = place_ankle(track, ankle, quaternions.identity(len(lift)), reach)[0]
        take.require_editable(turns)
        for joint, turn in turns.items():
            moving = rotations[timeline.first_frame :, joint]
            moving[:] = quaternions.multiply(moving, turn[timeline.own])
    return replace(take, rotations=rotations)
