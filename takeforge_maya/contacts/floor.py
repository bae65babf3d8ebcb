"""The ground that a take's plants show: a level floor, a drifting one, or terrain. Heights are in leg lengths."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.contacts.measures import pivot_slips
from takeforge_maya.contacts.repeated_frames import ground_steps
from takeforge_maya.contacts.support import LOWEST_UPRIGHT_HIP
from takeforge_maya.contacts.tilt import find_tilt
from takeforge_maya.contacts.tracks import HIP, Tracks
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, length
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import BALL, TYPICAL_LEG_CM
from takeforge_maya.model.contact import Contacts, Phase, held_phases, is_down
from takeforge_maya.model.ground import Floor, Ground, GroundKind, Steps

# How much a row says about the ground's height, by its phase: a flat foot says the most.
_TRUST = {Phase.FLAT: 1.0, Phase.BALL: 1e-2, Phase.HEEL: 1e-4, Phase.TOE: 1e-4, Phase.SKIM: 1e-6, Phase.NONE: 1e-6}
TRUST_IN_HEIGHT = np.array([_TRUST[phase] for phase in Phase])

UNEVEN_LEGS = 15.0 / TYPICAL_LEG_CM  # plants further apart in height are on no level floor

LOWEST_STEP_LEGS = 0.06  # 5 cm on an adult
_MOST_NOISE_LEGS = 0.5
_ONE_SPOT_LEGS = 0.12
_STEP_OVER_NOISE = 2.0
_SLOPE_OVER_NOISE = 3.0
_NEIGHBOURS = 50  # plants further apart in time are not compared, so that the cost grows with the take's length
_SLOWEST_CLIMB_LEGS_PER_S = 0.04  # a shoe gives as fast as this, so a slower rise cannot be told from drift
_DRIFTING_SHARE = 0.5  # of the floor's rise and fall, that the planted feet make with it

_SLOW_S = 0.4  # a drifting floor cannot follow single steps, let alone a jump
_LEVEL_S = 0.1  # with nothing to go by, it runs on level rather than off along a slope
_GENTLE_LEGS_PER_S = 0.15  # stairs and most ramps are climbed faster
_BRIEF = 0.02  # of the take: a faster change for no more than this share of it is let pass


def fit_ground(tracks: Tracks, contacts: Contacts, floor: Floor) -> Ground:
    """The ground through the plants. It moves as the `floor` does, and is that floor if there are no plants."""
    heights = contact_heights(tracks, contacts)
    if not len(heights):
        return floor
    kind = _classify(tracks, contacts, floor, heights / tracks.character.size_cm)
    if kind is GroundKind.TERRAIN:
        return replace(steps_under(tracks, contacts), kind=kind, velocity=floor.velocity)
    if kind is GroundKind.DRIFTING:
        return replace(floor, height_cm=slow_floor(tracks, contacts), kind=kind)
    return replace(floor, height_cm=standing_level(tracks, contacts, heights))


def standing_level(tracks: Tracks, contacts: Contacts, heights: Floats, among: Bools | bool = True) -> float:
    """The median of the contacts' heights, or of those `among` them.

    The feet of someone who lies or kneels rest on their sides or toes, so those count only if there are no others.
    """
    hips = {track.limb.name: track.positions[HIP, :, 1] - track.sole_heights for track in tracks}
    rows_of, least = tracks.timeline.rows_of, LOWEST_UPRIGHT_HIP * tracks.character.size_cm
    stands = [hips[each.limb][rows_of(each.start, max(each.stop, each.start + 1))].mean() > least for each in contacts]
    chosen = np.broadcast_to(among, heights.shape)
    return float(np.median(heights[chosen & stands if (chosen & stands).any() else chosen]))


def contact_heights(tracks: Tracks, contacts: Contacts, ground: Ground | None = None) -> Floats:
    """The height in cm of the sole over a ground, or else over the floor at 0, in each contact."""
    heights = []
    for track in tracks:
        rows = (tracks.timeline.rows_of(each.start, each.stop) for each in contacts.of_limb(track.limb.name))
        edges = np.array([(each.start, max(each.stop, each.start + 1)) for each in rows], dtype=np.intp).reshape(-1)
        trust = TRUST_IN_HEIGHT.take(contacts.phases(track.limb.name))
        if len(edges):
            soles = track.clearance(ground) if ground else track.sole_heights
            sums = (np.add.reduceat(np.append(each, 0.0), edges)[::2] for each in (soles * trust, trust))
            heights.append(np.divide(*sums))
    return np.concatenate(heights) if heights else np.zeros(0)


def steps_under(tracks: Tracks, contacts: Contacts) -> Steps:
    """A step under each plant, at the height at which it stands."""
    levels = {}
    for track in tracks:
        phases = contacts.phases(track.limb.name)
        plants = Runs.of(is_down(phases))
        levels[track.limb.name] = plants, plants.mean(track.sole_heights, TRUST_IN_HEIGHT.take(phases))
    lowest = min((heights.min() for _, heights in levels.values() if len(heights)), default=0.0)
    return Steps({limb: lowest + plants.spread(heights - lowest) for limb, (plants, heights) in levels.items()})


def slow_floor(tracks: Tracks, contacts: Contacts) -> Floats:
    """(rows,): a slow curve through the planted soles, carried on through every flight. Zero without a plant."""
    phases = np.array([contacts.phases(track.limb.name) for track in tracks])
    # A slow curve averages over many rows, so it can make more use of the doubtful ones than one plant's height can.
    trust = np.sqrt(TRUST_IN_HEIGHT.take(phases)) * is_down(phases)
    if not trust.any():
        return np.zeros(tracks.timeline.rows)
    heights = np.array([track.sole_heights for track in tracks])
    # Of the planted feet the lowest stands on the floor. Another may only rest on its toes.
    lowest = np.where(trust > 0, heights, np.inf).argmin(axis=0), np.arange(heights.shape[1])
    weights, fps = trust[lowest], tracks.fps
    return fit_curve(
        heights[lowest], weights / weights.mean(), step_weights=(_LEVEL_S * fps) ** 2, stiffness=(_SLOW_S * fps) ** 4
    )


def is_gentle(tracks: Tracks, contacts: Contacts) -> bool:
    """Whether the plants change height slowly enough for the root alone to level them."""
    climbs = np.abs(np.diff(slow_floor(tracks, contacts)[tracks.timeline.own])) * tracks.fps
    return not len(climbs) or bool(np.quantile(climbs, 1 - _BRIEF) < _GENTLE_LEGS_PER_S * tracks.character.size_cm)


def _classify(tracks: Tracks, contacts: Contacts, floor: Floor, heights: Floats) -> GroundKind:
    """Terrain has one height in each spot, and holds a foot still. A drifting floor takes the planted feet along.

    A tilted world counts as drifting too: its floor is one that should be level.
    """
    if find_tilt(tracks, contacts) is not None:
        return GroundKind.DRIFTING
    loop = tracks.timeline.loop  # its contacts are those of one lap, and the next lap's may stand higher
    laps_differ = loop is not None and abs(loop.lap.travel[1]) > LOWEST_STEP_LEGS * tracks.character.size_cm
    if (laps_differ or _differ_beyond_noise(tracks, contacts, floor, heights)) and _is_climbed(tracks, contacts, floor):
        return GroundKind.TERRAIN
    return GroundKind.DRIFTING if np.ptp(heights) > UNEVEN_LEGS else GroundKind.LEVEL


def _differ_beyond_noise(tracks: Tracks, contacts: Contacts, floor: Floor, heights: Floats) -> bool:
    spread = np.ptp(heights)
    if not LOWEST_STEP_LEGS < spread <= _MOST_NOISE_LEGS:
        return bool(spread > _MOST_NOISE_LEGS)
    noise, ordered = _noise(tracks, contacts, floor, heights), np.sort(heights)
    lower, upper = np.split(ordered, [np.diff(ordered).argmax() + 1])
    step = upper[0] - lower[-1]
    if step > UNEVEN_LEGS or spread > max(UNEVEN_LEGS, _SLOPE_OVER_NOISE * noise):
        return True
    # One foot that is always the higher, wherever it goes, is badly calibrated.
    sides = {(contact.limb, height >= upper[0]) for contact, height in zip(contacts, heights, strict=True)}
    if len(sides) == 2 and min(len(lower), len(upper)) > 1:
        return False
    return bool(step > max(LOWEST_STEP_LEGS, _STEP_OVER_NOISE * max(noise, lower.std(), upper.std())))


def _noise(tracks: Tracks, contacts: Contacts, floor: Floor, heights: Floats) -> float:
    """The greatest difference in height between plants on one spot."""
    balls = {track.limb.name: track.points[BALL] for track in tracks}
    rows = (tracks.timeline.rows_of(contact.start, contact.stop) for contact in contacts)
    middles = np.minimum([(each.start + each.stop) // 2 for each in rows], tracks.timeline.rows - 1)
    spots = np.array([balls[contact.limb][row] for contact, row in zip(contacts, middles, strict=True)])
    if floor.velocity is not None:
        spots -= np.cumsum(floor.velocity, axis=0)[middles] / tracks.fps
    spots *= HORIZONTAL / tracks.character.size_cm
    in_time = np.argsort(middles)
    later = in_time[np.minimum(np.arange(len(spots))[:, None] + np.arange(_NEIGHBOURS), len(spots) - 1)]
    is_near = length(spots[later] - spots[in_time, None]) < _ONE_SPOT_LEGS
    return float(abs(heights[later] - heights[in_time, None])[is_near].max())


def _is_climbed(tracks: Tracks, contacts: Contacts, floor: Floor) -> bool:
    """Whether the feet change height between their plants, and not with the floor while they stand on it."""
    rises, steps = np.diff(slow_floor(tracks, contacts)), ground_steps(tracks, floor)
    slowest = _SLOWEST_CLIMB_LEGS_PER_S * tracks.character.size_cm / tracks.fps
    if rises**2 @ (abs(rises) - slowest) <= 0:  # by its steeper parts
        return False
    shared = total = 0.0
    for track in tracks:
        held = held_phases(contacts.phases(track.limb.name))
        weighted = rises * np.sqrt(TRUST_IN_HEIGHT.take(held)) * is_down(held)
        shared += weighted @ pivot_slips(track.points, held, steps)[:, 1]
        total += weighted @ rises
    return bool(shared <= _DRIFTING_SHARE * total)
