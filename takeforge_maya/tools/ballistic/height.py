"""A take's root height rebuilt from its contacts by the vertical model (eqs 12 and 13), over feet that stay planted."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.contacts.measures import pivot_slips
from takeforge_maya.contacts.support import GRAVITY_CM_S2, lowest_soles, natural_s
from takeforge_maya.contacts.tracks import ANKLE, HIP
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, Ints, length
from takeforge_maya.maths.filters import gaussian
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.contact import held_phases, is_down
from takeforge_maya.model.take import Take
from takeforge_maya.motion.flights import find_flights, is_running
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.lock import plant_feet
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.bounce import accelerations, driven, vigour, weight_carried
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.limb_ik import LimbIk, headroom

_SETTLE = 0.85  # in natural times, like the next
_STEP = 0.85  # over which the feet that are down are averaged
_STANDING_TRUST = 40.0  # the take's own height counts for this much more in a stand than in a walk
_FLYING_TRUST, _PINNED_TRUST = 1e-3, 1e6
_PIN_ROUNDS = 12
_PLANT_END = 0.2  # of a plant
_CLOSE_CM = 0.01
_FREE_FALL = 0.05  # of gravity: how far from it a flight may be, to count as falling already
_MET = 0.3  # of the wanted accelerations: a lift that gains less than this is not worth making
_UNSEEN_LEGS = 0.012


@dataclass(frozen=True, eq=False)
class Rebuilt:
    take: Take
    lift: Floats  # (frames,): how far the root was raised
    flights: list[tuple[int, int]]  # the frames in which it now falls freely
    kept: list[tuple[int, int]]  # those with no foot down that were not taken for a flight
    relocked: bool  # the feet went with the root and were locked again, where otherwise they stay as they were


def rebuild_height(motion: Motion, blend: float, longest_flight_s: float, detected: bool) -> Rebuilt:
    timeline = motion.timeline
    phases = np.array([motion.contacts.phases(leg.name) for leg in motion.character.legs])
    feet_down = is_down(phases).sum(axis=0) * 1.0
    speed = _speed(motion)
    flight = find_flights(motion, feet_down == 0, speed, longest_flight_s, detected)
    carried = (feet_down == 0) & ~flight
    wanted, trust = _wanted(motion, speed, feet_down, flight, carried)
    free = _lift(motion, wanted, flight, trust, np.full(len(flight), np.inf))
    feet_bob = _feet_bob(motion, phases, free)
    lift = free if feet_bob else _lift(motion, wanted, flight, trust, _room(motion, phases, flight, speed))
    is_met = _has_weight_already(motion, wanted, flight, trust, lift, abs(free).max())
    relocked = feet_bob and not is_met
    poses = PoseBuffer.of(motion)
    if is_met:
        lift = np.zeros(len(lift))
    elif relocked:
        lift = blend * lift
        poses.move_root(np.outer(lift, UP))
        plant_feet(poses, motion.contacts, motion.floor, LockSettings(lower_pelvis=False))
    else:
        lift = blend * lift
        _raise_over_feet(poses, lift, flight)
    take = poses.to_take()
    return Rebuilt(
        take,
        timeline.gather(lift),
        list(Runs.of(timeline.gather(flight))),
        list(Runs.of(timeline.gather(carried))),
        relocked,
    )


def _step_frames(motion: Motion) -> float:
    return _STEP * natural_s(motion.tracks) * motion.fps


def _step_mean(motion: Motion, values: Floats) -> Floats:
    """The mean over about a step; near the ends, over the part of it that there is."""
    weighted = np.pad(np.column_stack([values, np.ones(len(values))]), ((1, 1), (0, 0)))
    blurred = gaussian(weighted, _step_frames(motion))[1:-1]
    return (blurred[:, :-1] / blurred[:, -1:]).reshape(values.shape)


def _speed(motion: Motion) -> Floats:
    """The root's, over the ground."""
    velocity = np.gradient(motion.tracks.root, axis=0) * motion.fps
    if motion.floor.velocity is not None:
        velocity -= motion.floor.velocity
    return length(_step_mean(motion, velocity * HORIZONTAL))


def _wanted(motion: Motion, speed: Floats, feet_down: Floats, flight: Bools, carried: Bools) -> tuple[Floats, Floats]:
    """The root's acceleration, and the trust in its own height. A character that is not striding keeps its crouches."""
    striding = vigour(speed, motion.character.size_cm)
    striding *= np.maximum(1 - 4 * _step_mean(motion, carried * 1.0), 0.0)
    push = GRAVITY_CM_S2 * (weight_carried(feet_down, _step_mean(motion, feet_down)) - 1)
    own = accelerations(motion.tracks.root[:, 1], motion.fps)
    slope = _step_mean(motion, own)  # as on to stairs
    wanted = np.where(flight, -GRAVITY_CM_S2, own + striding * (push + slope - own))
    trust = _STANDING_TRUST ** (1 - striding)
    for start, stop in Runs.of(flight):  # a runner's brief flights count towards its mean height, and a jump does not
        trust[start:stop] = 1.0 if stop - start < _step_frames(motion) else _FLYING_TRUST
    return wanted, trust


def _lift(motion: Motion, wanted: Floats, flight: Bools, trust: Floats, room: Floats) -> Floats:
    """How far to raise the root. Wherever that is more than the legs have room for, it is pinned to that room."""
    heights, settle_s = motion.tracks.root[:, 1], _SETTLE * natural_s(motion.tracks)
    reference, trust = heights.copy(), trust.copy()
    for _ in range(_PIN_ROUNDS):
        lift = driven(reference, wanted, flight, motion.fps, settle_s, trust) - heights
        excess = lift - room
        worst = [start + int(excess[start:stop].argmax()) for start, stop in Runs.of(excess > _CLOSE_CM)]
        if not worst:
            break
        reference[worst], trust[worst] = (heights + room)[worst], _PINNED_TRUST
    return np.minimum(lift, room)


def _has_weight_already(
    motion: Motion, wanted: Floats, flight: Bools, trust: Floats, lift: Floats, asked_cm: float
) -> bool:
    """Whether the lift brings the root little nearer to the model. Further runs would only make its slow part creep.

    A miss that the legs have no room to mend does not count. `asked_cm` is the most that the model asks, given room.
    """
    misses = wanted - accelerations(motion.tracks.root[:, 1], motion.fps)
    gains = abs(misses) - abs(misses - accelerations(lift, motion.fps))
    if any(np.median(gains[start:stop]) > _FREE_FALL * GRAVITY_CM_S2 for start, stop in Runs.of(flight)):
        return False
    say = 1 / np.maximum(trust, 1.0)
    return bool(asked_cm < _UNSEEN_LEGS * motion.character.size_cm or gains @ say < _MET * abs(wanted) @ say)


def _feet_bob(motion: Motion, phases: Ints, lift: Floats) -> bool:
    """Whether planted feet move against the lift, and so would be stiller if they went with it.

    That is so where the root's curve alone was flattened, and then most of its new motion comes from the lift.
    The ends of plants say too little, and are left out.
    """
    if np.linalg.norm(np.diff(lift)) < np.linalg.norm(np.diff(motion.tracks.root[:, 1])):
        return False
    lifts, sinks = [np.zeros(0)], [np.zeros(0)]
    for track, own in zip(motion.tracks, phases, strict=True):
        held = held_phases(own)
        rises = pivot_slips(track.points, held, np.zeros((len(held), 3)))[:, 1]
        for start, stop in Runs.of(held > 0):
            margin = round(_PLANT_END * (stop - start))
            lifts.append(np.diff(lift[start + margin : stop - margin + 1]))
            sinks.append(-rises[start + margin : stop - margin])
    lifted, sunk = np.concatenate(lifts), np.concatenate(sinks)
    return bool(np.linalg.norm(sunk - lifted) < np.linalg.norm(sunk) - _CLOSE_CM)


def _room(motion: Motion, phases: Ints, flight: Bools, speed: Floats) -> Floats:
    """How far the root can rise before a planted leg is straight.

    A jump leaves and lands no higher than it did, or its legs would be stretched straight all the way through the air.
    """
    rooms = [
        np.where(is_down(own), headroom(track.positions[ANKLE] - track.positions[HIP], LimbIk(track).reach), np.inf)
        for track, own in zip(motion.tracks, phases, strict=True)
    ]
    room = np.maximum(np.min(rooms, axis=0), 0.0)
    for start, stop in Runs.of(flight):
        if stop - start >= _step_frames(motion) or not is_running(motion, speed[start:stop]):
            room[[frame for frame in (start - 1, stop) if 0 <= frame < len(room)]] = 0.0
    return room


def _raise_over_feet(poses: PoseBuffer, lift: Floats, flight: Bools) -> None:
    """Raise the root, and leave the feet where they were. In flight they go with it, though not into the ground."""
    before, rows = poses.tracks, np.arange(len(lift))

    def across_flights(values: Floats) -> Floats:
        return np.interp(rows, rows[~flight], values[~flight])

    soles = lowest_soles(before)
    thrown = np.maximum(lift - across_flights(lift), np.minimum(across_flights(soles) - soles, 0.0))
    poses.move_root(np.outer(lift, UP))
    for was, track in zip(before, poses.tracks, strict=True):
        ik, ankle = LimbIk(track), was.positions[ANKLE] + np.outer(thrown, UP)
        reach = np.maximum(ik.reach, length(track.positions[ANKLE] - track.positions[HIP]))
        poses.rotate(ik.place(ankle, quaternions.identity(len(lift)), reach)[0])
