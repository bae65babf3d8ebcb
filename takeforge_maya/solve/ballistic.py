"""A take's root height rebuilt from its contacts by the vertical model (eqs 12 and 13), over feet that stay planted."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from takeforge_maya.analysis.measures import held_pivots, pivot_slips
from takeforge_maya.analysis.tracks import ANKLE, HIP, LegMotion
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, Ints, length, runs
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.model.contact import Footing
from takeforge_maya.model.take import Take
from takeforge_maya.solve.body import move_joint
from takeforge_maya.solve.lock import plant_feet
from takeforge_maya.solve.placing import headroom, place_ankle, reach_of
from takeforge_maya.solve.plan import LockSettings
from takeforge_maya.solve.vertical import GRAVITY_CM_S2, accelerations, driven, vigour, weight_carried

_SETTLE = 0.85  # in units of sqrt(leg length / g), like the next two: a quarter of a second for a person
_STEP = 0.85  # over which the feet that are down are averaged
_HOP = 0.85  # a flight this short needs no proof, and may run off the take's end
_STANDING_TRUST = 40.0  # the take's own height counts for this much more in a stand than in a walk
_FLYING_TRUST, _PINNED_TRUST = 1e-3, 1e6
_PIN_ROUNDS = 12
_NEAR_GROUND = 0.15  # in leg lengths: a hand or a back this low may be bearing the weight
_SKIMMING = 0.05  # and a sole this low
_LEAST_ARC = 0.02  # the mean height of a jump over the line from take-off to landing
_TAKE_OFF = 0.2  # of a flight: the longest that the feet are that low at either end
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
    """If the contacts were `detected`, and not given, a long gap between them must also look like a flight."""
    timeline = motion.timeline
    pivots = np.array([timeline.lay_out(footing.pivots(leg.name)) for leg in motion.rig.legs])
    feet_down = (pivots > 0).sum(axis=0) * 1.0
    flight = _flights(motion, feet_down == 0, longest_flight_s, detected)
    carried = (feet_down == 0) & ~flight
    wanted, trust = _wanted(motion, footing, feet_down, flight, carried)
    lift = _lift(motion, wanted, flight, trust, np.full(len(flight), np.inf))
    relocked = _feet_bob(motion, pivots, lift)
    if relocked:
        lift = blend * lift
        raised = motion.of(_raised(motion, lift))
        take = plant_feet(raised, footing, LockSettings(lower_pelvis=False))[0]
    else:
        lift = blend * _lift(motion, wanted, flight, trust, _room(motion, pivots))
        take = _raised_over_feet(motion, lift, flight)
    return Rebuilt(take, timeline.gather(lift), runs(timeline.gather(flight)), runs(timeline.gather(carried)), relocked)


def _frames_in(motion: LegMotion, natural_time: float) -> float:
    return natural_time * math.sqrt(motion.rig.leg_length_cm / GRAVITY_CM_S2) * motion.fps


def _lowest_soles(motion: LegMotion) -> Floats:
    return np.min([track.sole_heights for track in motion.tracks], axis=0)


def _flights(motion: LegMotion, off_feet: Bools, longest_s: float, detected: bool) -> Bools:
    """Of the frames with no foot down, those in which nothing else can be holding the body up."""
    soles, near = _lowest_soles(motion), _NEAR_GROUND * motion.rig.leg_length_cm
    body = _lowest_of_body(motion, soles + near, ~off_feet)
    flight = np.zeros_like(off_feet)
    for start, stop in runs(off_feet):
        edges = [frame for frame in (start - 1, stop) if 0 <= frame < len(flight)]
        ground = soles[edges].min(initial=np.inf)
        longest = longest_s * motion.fps if len(edges) == 2 else _frames_in(motion, _HOP)
        if stop - start <= longest and body[start:stop].min() > ground + near:
            doubtful = detected and stop - start > _frames_in(motion, _HOP)
            heights = np.array([soles[start:stop] - ground, motion.root[start:stop, 1]]) / motion.rig.leg_length_cm
            flight[start:stop] = _looks_airborne(*heights) if doubtful else True
    return flight


def _lowest_of_body(motion: LegMotion, low: Floats, on_feet: Bools) -> Floats:
    """The lowest joint but for the legs, and for any that is `low` even on foot, as a tail or a marker is."""
    take, rig = motion.timeline.lay_out_take(motion.take), motion.rig
    legs = {joint for leg in rig.legs for joint in (leg.hip, *take.skeleton.descendants(leg.hip))}
    heights = take.world([rig.root, *(set(take.skeleton.descendants(rig.root)) - legs)])[0][..., 1]
    return heights[:, np.median((heights - low[:, None])[on_feet], axis=0) > 0].min(axis=1, initial=np.inf)


def _looks_airborne(clearance: Floats, root: Floats) -> Bools:
    """A foot that skids or spins makes no plant, but stays low; and a body that hangs by its hands makes no arc."""
    clear = clearance > _SKIMMING
    for start, stop in runs(~clear):
        clear[start:stop] = (start == 0 or stop == len(clear)) and stop - start < _TAKE_OFF * len(clear)
    for start, stop in runs(clear):
        clear[start:stop] = root[start:stop].mean() - (root[start] + root[stop - 1]) / 2 > _LEAST_ARC
    return clear


def _wanted(
    motion: LegMotion, footing: Footing, feet_down: Floats, flight: Bools, carried: Bools
) -> tuple[Floats, Floats]:
    """The root's acceleration, and the trust in its own height. A figure that is not striding keeps its crouches."""
    step = _frames_in(motion, _STEP)

    def mean(values: Floats) -> Floats:
        """Over about a step; near the ends, over the part of it that there is."""
        padded = gaussian(np.pad(np.column_stack([values, np.ones(len(values))]), ((1, 1), (0, 0))), step)[1:-1]
        return padded[:, :-1] / padded[:, -1:]

    velocity = np.gradient(motion.root, axis=0) * motion.fps - motion.timeline.lay_out(footing.ground_velocity)
    striding = vigour(length(mean(velocity * HORIZONTAL)), motion.rig.leg_length_cm)
    striding *= np.maximum(1 - 4 * mean(carried * 1.0)[:, 0], 0.0)
    push = GRAVITY_CM_S2 * (weight_carried(feet_down, mean(feet_down)[:, 0]) - 1)
    own = accelerations(motion.root[:, 1], motion.fps)
    slope = mean(own)[:, 0]  # as on to stairs
    wanted = np.where(flight, -GRAVITY_CM_S2, own + striding * (push + slope - own))
    return wanted, np.where(flight, _FLYING_TRUST, _STANDING_TRUST ** (1 - striding))


def _lift(motion: LegMotion, wanted: Floats, flight: Bools, trust: Floats, room: Floats) -> Floats:
    """How far to raise the root. Wherever that is more than the legs have room for, it is pinned to that room."""
    heights, settle_s = motion.root[:, 1], _frames_in(motion, _SETTLE) / motion.fps
    reference, trust = heights.copy(), trust.copy()
    for _ in range(_PIN_ROUNDS):
        lift = driven(reference, wanted, flight, motion.fps, settle_s, trust) - heights
        excess = lift - room
        worst = [start + int(excess[start:stop].argmax()) for start, stop in runs(excess > _CLOSE_CM)]
        if not worst:
            break
        reference[worst], trust[worst] = (heights + room)[worst], _PINNED_TRUST
    return np.minimum(lift, room)


def _feet_bob(motion: LegMotion, pivots: Ints, lift: Floats) -> bool:
    """Whether planted feet move against the lift, and so would be stiller if they went with it.

    That is so where the root's curve alone was flattened. The ends of plants say too little, and are left out.
    """
    lifts, sinks = [np.zeros(0)], [np.zeros(0)]
    for track, own in zip(motion.tracks, pivots, strict=True):
        held = held_pivots(own)
        rises = pivot_slips(track.points, held, np.zeros((len(held), 3)))[:, 1]
        for start, stop in runs(held > 0):
            margin = round(_PLANT_END * (stop - start))
            lifts.append(np.diff(lift[start + margin : stop - margin + 1]))
            sinks.append(-rises[start + margin : stop - margin])
    lifted, sunk = np.concatenate(lifts), np.concatenate(sinks)
    return bool(np.linalg.norm(sunk - lifted) < np.linalg.norm(sunk) - _CLOSE_CM)


def _room(motion: LegMotion, pivots: Ints) -> Floats:
    """How far the root can rise before a planted leg is straight."""
    rooms = [
        np.where(own > 0, headroom(track.positions[ANKLE] - track.positions[HIP], reach_of(track)), np.inf)
        for track, own in zip(motion.tracks, pivots, strict=True)
    ]
    return np.maximum(np.min(rooms, axis=0), 0.0)


def _raised(motion: LegMotion, lift: Floats) -> Take:
    return move_joint(motion.take, motion.rig.root, motion.timeline.gather(lift)[:, None] * UP)


def _raised_over_feet(motion: LegMotion, lift: Floats, flight: Bools) -> Take:
    """The root raised, with the feet where they were; but in flight they go with it, though not into the ground."""
    timeline, frames = motion.timeline, np.arange(len(lift))

    def across_flights(values: Floats) -> Floats:
        return np.interp(frames, frames[~flight], values[~flight])

    soles = _lowest_soles(motion)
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
