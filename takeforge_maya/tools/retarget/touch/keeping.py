"""Retarget's last stage, from the source's touches to the report on how well the target makes them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.contacts.tracks import ANKLE, HIP, Tracks
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.touches import read_touches
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, Ints, length
from takeforge_maya.maths.filters import gaussian, running_max
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.character import SupportKind
from takeforge_maya.model.ground import GroundKind
from takeforge_maya.model.shapes import FLOOR, HEAD, Shapes, ShapeSource
from takeforge_maya.model.timeline import Timeline
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.body_clearance import SOLID_PARTS
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.freedoms import arm_freedoms, body_freedoms
from takeforge_maya.posing.limb_ik import LimbIk
from takeforge_maya.posing.nudges import Nudges, solved_rows
from takeforge_maya.tools.retarget.pairing import Pairing
from takeforge_maya.tools.retarget.touch.finding import (
    FOOT_PAIR,
    GRIP,
    HAND_PAIR,
    NEAR_CM,
    STANDING_CM,
    TOUCH_CM,
    Nearness,
    can_touch,
    find_nearness,
    pairs_of,
    ramped,
    with_touches,
)
from takeforge_maya.tools.retarget.touch.fingers import open_hand
from takeforge_maya.tools.retarget.touch.hands import PosedBody, find_grips, held_together, leaning_shares
from takeforge_maya.tools.retarget.touch.judging import KeptTouches, judge_touches
from takeforge_maya.tools.retarget.touch.solving import PlantedPoint, solve_touches
from takeforge_maya.tools.retarget.transfer import Reframing

# For a body of typical height.
_DRAGGED_CM = 12.0  # a support that moves further in the source is meant to
_PRESSED_CM = 1.0  # into the floor, as flesh gives
_LIFT_S, _DROP_S = 0.06, 0.04


def keep_touches(
    poses: PoseBuffer, source: Motion, pairing: Pairing, reframing: Reframing, given: DocumentLike | None
) -> KeptTouches:
    """Change the target's planted poses so that they keep the source's touches, or else the `given` ones."""
    target, timeline, rows = pairing.target, poses.timeline, solved_rows(poses.timeline)
    rate_hz = timeline.fps * len(rows) / timeline.rows
    performer, has_floor = _on_its_floor(source, pairing.source.shapes, rows, reframing)
    pairs = pairs_of(performer.shapes, target.shapes, has_floor)
    nearness = find_nearness(source, performer.shapes, performer.world, rows, pairs)
    if target.skeleton.roles.arm_spread_degrees:  # which would be undone by drawing hanging hands back to the body
        is_kept = np.array([other == HEAD or other not in SOLID_PARTS for _, other in pairs])
        nearness = replace(nearness, shares=nearness.shares * is_kept, touching=nearness.touching & is_kept)
    has_hands = HAND_PAIR in pairs
    gripping = find_grips(performer, rate_hz) if has_hands else np.zeros(len(rows), dtype=bool)
    if given is not None:
        listed = read_touches(given, [*filter(can_touch, pairs), *[GRIP] * has_hands], timeline.frames)
        masks = {pair: _mask(timeline, windows)[rows] for pair, windows in listed.items()}
        gripping = masks.pop(GRIP, gripping)
        nearness = with_touches(nearness, masks, rate_hz)

    for side in target.shapes.palms:
        if (leaning := leaning_shares(nearness, side, rate_hz)).any():
            open_hand(poses, target, side, np.interp(np.arange(timeline.rows), rows, leaning))
    plain, before = poses.world_in(np.arange(timeline.rows)), poses.tracks
    start = plain[0][rows], plain[1][rows]
    nudges = Nudges(poses, rows, arm_freedoms(target, start) + body_freedoms(target, start))
    planted = np.array([timeline.lay_out(each) for each in source.down])
    supports = _supports(source, performer, pairing, reframing, rows)
    solve_touches(nudges, performer, target, nearness, gripping, planted[:, rows], supports, rate_hz)
    nudges.apply()
    highest = _highest_cm(nearness, planted, rows, timeline) * target.shapes.scale
    _finish(poses, target.shapes, before, planted, highest, has_floor and not nearness.is_off_floor.any())
    grip = (
        held_together(performer, PosedBody(target.shapes, start), nearness, 1.0 * gripping) if gripping.any() else None
    )
    return judge_touches(poses, plain[0], nearness, grip, performer.shapes, target, rows)


def _highest_cm(nearness: Nearness, planted: Bools, rows: Ints, timeline: Timeline) -> Floats:
    """(rows,): the height of the lowest skin of a source that is on the floor, or about to be, by more than plants."""
    is_floor, every = np.array([other == FLOOR for _, other in nearness.pairs]), np.arange(timeline.rows)
    lying = np.interp(every, rows, nearness.touching[:, is_floor].any(axis=1)) > 0
    lowest = nearness.gaps_cm[:, is_floor].min(axis=1, initial=NEAR_CM)
    unplanted = (np.interp(every, rows, lowest < TOUCH_CM) > 0) & ~planted.any(axis=0)
    return np.where(lying | unplanted, np.interp(every, rows, lowest), np.inf)


def _finish(
    poses: PoseBuffer, shapes: Shapes, before: Tracks, planted: Bools, highest: Floats, has_floor: bool
) -> None:
    """See to what the solved rows hold only closely: the floor in a quick fall or roll, and each plant in every row.

    `highest` is how far over the floor the lowest skin may be in each row.
    """
    fps, solved = poses.timeline.fps, poses.tracks
    has_soles = shapes.source is ShapeSource.SKIN
    if has_floor and has_soles:
        pairs, is_foot = [(part, FLOOR) for part in shapes.parts], np.isin(list(shapes.parts), FOOT_PAIR)
        lowest = shapes.gaps(poses.world_in(np.arange(poses.timeline.rows)), pairs, np.inf).cm
        depths = np.maximum(-lowest - _PRESSED_CM * shapes.scale, 0.0)
        lift = _eased(depths[:, ~is_foot].max(axis=1), fps)
        lift -= gaussian(np.maximum(lowest.min(axis=1) + lift - highest, 0.0), _DROP_S * fps)
        poses.move_root(lift[:, None] * UP)
    for track, old, near, down in zip(poses.tracks, before, solved, planted, strict=True):
        share, leg = ramped(down, fps)[:, None], LimbIk(track)
        held = old.positions[ANKLE] + (near.positions[ANKLE] - old.positions[ANKLE]) * UP * has_soles
        ankle = track.positions[ANKLE] + share * (held - track.positions[ANKLE])
        back = quaternions.multiply(old.rotations[ANKLE], quaternions.inverse(track.rotations[ANKLE]))
        reach = np.max(
            [leg.reach, *(length(each.positions[ANKLE] - each.positions[HIP]) for each in (track, old))], axis=0
        )
        poses.rotate(leg.place(ankle, quaternions.from_rotvec(share * quaternions.to_rotvec(back)), reach)[0])
    if has_floor and has_soles:
        _lift_feet(poses, shapes)


def _lift_feet(poses: PoseBuffer, shapes: Shapes) -> None:
    """Out of the floor, where a quick swing or the return to a plant has put them."""
    rows, tracks = poses.timeline.rows, [each for each in poses.tracks if f"{each.limb.name} foot" in shapes.parts]
    lowest = shapes.lowest_cm(poses.world_in(np.arange(rows)), [f"{each.limb.name} foot" for each in tracks])
    for track, depths in zip(tracks, -lowest.T - _PRESSED_CM * shapes.scale, strict=False):
        if depths.max() > 0:
            leg, ankle = LimbIk(track), track.positions[ANKLE]
            lifted = ankle + _eased(np.maximum(depths, 0.0), poses.timeline.fps)[:, None] * UP
            reach = np.maximum(leg.reach, length(ankle - track.positions[HIP]))
            poses.rotate(leg.place(lifted, quaternions.identity(rows), reach)[0])


def _eased(lifts: Floats, fps: float) -> Floats:
    return gaussian(running_max(lifts, round(_LIFT_S * fps)), _LIFT_S * fps)


def _on_its_floor(source: Motion, shapes: Shapes, rows: Ints, reframing: Reframing) -> tuple[PosedBody, bool]:
    """The source in these rows, with its floor at 0 and turned as the target is; and whether there is a floor.

    A skinned take was made on the world's floor, unless its plants are far off that. Terrain far off it has none.
    """
    positions, rotations = PoseBuffer.of(source).world_in(rows)
    sunk = source.ground.closest(np.zeros((len(rows), 3)), rows)[0]
    is_near = bool(np.abs(sunk).max() < STANDING_CM * shapes.scale)
    if not (is_near and shapes.source is ShapeSource.SKIN):
        positions = positions + sunk[:, None, None] * UP
    world = quaternions.rotate(reframing.turn, positions), quaternions.multiply(reframing.turn, rotations)
    return PosedBody(shapes, world), is_near or source.ground.kind is not GroundKind.TERRAIN


def _mask(timeline: Timeline, windows: list[tuple[int, int]]) -> Bools:
    return np.any([np.zeros(timeline.rows, dtype=bool), *(timeline.in_window(*each) for each in windows)], axis=0)


def _supports(
    source: Motion, performer: PosedBody, pairing: Pairing, reframing: Reframing, rows: Ints
) -> list[PlantedPoint]:
    """The hands and knees that bear weight in the source."""
    floor_path = reframing.vectors(np.vstack([np.zeros(3), np.cumsum(source.ground_steps, axis=0)]))[rows]
    supports = []
    for name in sorted({contact.limb for contact in source.body_contacts}):
        side, _, kind = name.rpartition("_")
        points = [_support_point(each, side, kind) for each in (pairing.source, pairing.target)]
        if points[0] and points[1]:
            bears = _mask(source.timeline, [(each.start, each.stop) for each in source.body_contacts.of_limb(name)])[
                rows
            ]
            positions, rotations = (each[:, points[0][0]] for each in performer.world)
            moves = reframing.scale * (positions + quaternions.rotate(rotations, points[0][1])) - floor_path
            runs = Runs.of(bears)
            ranges = length((runs.max(moves) - runs.min(moves)) * HORIZONTAL)
            is_dragged = runs.spread(ranges > _DRAGGED_CM * performer.shapes.scale * reframing.scale)
            supports.append(PlantedPoint(*points[1], bears, floor_path + moves * is_dragged[:, None]))
    return supports


def _support_point(humanoid: Humanoid, side: str, kind: str) -> tuple[int, Floats] | None:
    if kind == SupportKind.KNEE.value:
        return humanoid.bones[f"{side}LowerLeg"], np.zeros(3)
    palm = humanoid.shapes.palms.get(side) if kind == SupportKind.HAND.value else None
    return (palm.joint, palm.centre) if palm else None
