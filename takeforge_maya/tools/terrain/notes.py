"""What a fit could not get round, and where it fell short."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from takeforge_maya.anatomy.names import is_bone
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Bools, Floats, dot
from takeforge_maya.model.character import BALL, SupportKind, limb_label
from takeforge_maya.model.ground import Floor
from takeforge_maya.model.mesh_ground import MeshGround, at_heights
from takeforge_maya.model.note import Note
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.pops import leg_pop_notes
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.terrain.fit import FittedPoses
from takeforge_maya.tools.terrain.footholds import PlacedPad
from takeforge_maya.tools.terrain.supports import Grounded, own_floor

_SUNK_LEGS = 0.03
_HEAD_LEGS = 0.15  # a head reaches at least this far above its joint
_MISSED_LEGS = 0.012
_POOR_FOOTHOLD = 45.0  # a cost: about that of a foot with its ball over an edge
_SMOOTH = "Smooth it by hand, or move the take so that it meets the ground in another place."
_REMEDY = "Move the take or the ground"


def obstacle_notes(made: Motion, placed: Sequence[PlacedPad], ground: MeshGround, walked: Floats) -> list[Note]:
    """The first wall, or else the first want of ground. After either, lesser faults say nothing more."""
    return _wall(made, ground, walked) or _no_ground(made, placed, ground)


def shortfall_notes(
    source: Motion, made: Motion, fitted: FittedPoses, low: Sequence[Grounded], ground: MeshGround
) -> list[Note]:
    return [
        *_high_steps(made, fitted.placed, ground),
        *_poor_footholds(made, fitted.placed),
        *_sunk(made, fitted.placed, ground),
        *_body_sunk(source, made, low, ground),
        *_through_the_set(source, made, ground),
        *_short(made, fitted.placed, fitted.misses),
        *leg_pop_notes(source, made, _SMOOTH),
    ]


def _wall(made: Motion, ground: MeshGround, walked: Floats) -> list[Note]:
    """The hips, or a point under them at the height of the highest step, pass through the mesh."""
    hips = made.tracks.root
    lines = np.array([hips, at_heights(hips, np.minimum(hips[:, 1], walked[:, 1] + ground.step_cm))])
    steep = abs(hips - walked)[:, [0, 2]].max(axis=1) < ground.step_cm / 10  # elsewhere the surface is not the hips'
    met = np.isfinite(ground.tree.cast(lines[:, :-1], lines[:, 1:]))
    met = met[0] | (met[1] & steep[1:] & steep[:-1])
    if not met.any():
        return []
    frame = made.first_frame + int(met.argmax()) + 1
    message = (
        f"At frame {frame} the character walks into a wall, or a step of over {ground.step_cm:.0f} cm, and on through "
        f"it. {_REMEDY}, raise --max-step, or give --ground-unit if the set is too large."
    )
    return [Note("wall", message, frame=frame)]


def _no_ground(made: Motion, placed: Sequence[PlacedPad], ground: MeshGround) -> list[Note]:
    lost = _rests(placed, [~each.found for each in placed])
    if not lost:
        return []
    row, each, rest = lost[0]
    frame, limb = made.first_frame + row, each.pad.track.limb
    layers = ground.layers(each.places[rest]) - each.places[rest, 1]
    count = f"{len(lost)} footholds are in the air" if len(lost) > 1 else "That foothold is in the air"
    if not len(layers):
        message = f"At frame {frame} the {limb.end_label} comes down beside {ground.origin}. {count}. {_REMEDY}."
        return [Note("off-ground", message, limb.name, frame, len(lost))]
    rise = float(layers[abs(layers).argmin()])
    return [_too_high(frame, each, rise, ground, f" {count}.")]


def _high_steps(made: Motion, placed: Sequence[PlacedPad], ground: MeshGround) -> list[Note]:
    rests = _rests(placed, [each.found for each in placed])
    places, normals = (
        np.reshape([getattr(each, name)[rest] for _, each, rest in rests], (-1, 3)) for name in ("places", "normals")
    )
    between = normals[1:] + normals[:-1]
    rises = dot(np.diff(places, axis=0), between) / between[:, 1]  # beyond what a slope gives a long stride
    hind = np.array([each.pad.track.limb.pair for _, each, _ in rests])
    too_high = np.flatnonzero((abs(rises) > ground.step_cm) & (hind[1:] == hind[:-1]))
    return [_too_high(made.first_frame + rests[at + 1][0], rests[at + 1][1], rises[at], ground) for at in too_high[:1]]


def _too_high(frame: int, placed: PlacedPad, rise: float, ground: MeshGround, outcome: str = "") -> Note:
    limb = placed.pad.track.limb
    message = (
        f"At frame {frame} the {limb.end_label} has to step {abs(rise):.0f} cm {'up' if rise > 0 else 'down'}, "
        f"past the limit of {ground.step_cm:.0f} cm.{outcome} {_REMEDY}, or raise --max-step."
    )
    return Note("step-too-high", message, limb.name, frame, round(float(rise), 3))


def _poor_footholds(made: Motion, placed: Sequence[PlacedPad]) -> list[Note]:
    poor = _rests(placed, [each.costs > _POOR_FOOTHOLD for each in placed])
    if not poor:
        return []
    frame, limb = made.first_frame + poor[0][0], poor[0][1].pad.track.limb
    message = (
        f"At frame {frame} no place nearby has room for the {limb.end_label}, so it stands on an edge or against one. "
        f"That is so for {len(poor)} of the footholds."
    )
    return [Note("poor-foothold", message, limb.name, frame, len(poor))]


def _sunk(made: Motion, placed: Sequence[PlacedPad], ground: MeshGround) -> list[Note]:
    """Soles that are deeper in the set than they were in the take's own ground."""
    notes = []
    legs = {track.limb.name: track for track in made.tracks}
    for pad, *_ in placed:
        limb = pad.track.limb
        (track,) = [legs[limb.name]] if limb.name in legs else PoseBuffer.of(made).tracks_of([limb])
        before = np.minimum(pad.heights_over_own_ground(pad.points[: BALL + 1]).min(axis=0), 0.0)
        # Nothing is deeper in the ground than it is under its surface, which is far quicker to find.
        ends, depths = track.points[: BALL + 1], np.zeros(len(before))
        under = ground.tree.under(ends + ground.step_cm * UP)[0] - ends[..., 1]
        under[BALL] += limb.probes[BALL].radius_cm
        rows = np.flatnonzero(~(before + under.max(axis=0) < _SUNK_LEGS * made.character.size_cm))
        depths[rows] = before[rows] - track.in_rows(rows).clearance(ground)
        frame, depth = made.timeline.greatest(depths)
        if depth > _SUNK_LEGS * made.character.size_cm:
            message = f"At frame {frame} the {limb.end_label} is still {depth:.1f} cm into the ground."
            notes.append(Note("in-ground", message, limb.name, frame, round(depth, 3)))
    return notes


def _body_sunk(source: Motion, made: Motion, low: Sequence[Grounded], ground: MeshGround) -> list[Note]:
    """The same for the deepest of the knees, elbows, seat and back that bear weight."""
    found = [(0.0, 0, "")]
    for track, grounded in low:
        name = track.support.name
        if track.support.kind is not SupportKind.HAND:
            before = np.minimum(track.gaps(Floor(own_floor(source, track.points[0]))).min(axis=0), 0.0)
            depths = (before - made.body_tracks.supports[name].gaps(ground).min(axis=0)) * grounded
            frame, depth = made.timeline.greatest(depths)
            found.append((depth, frame, name))
    depth, frame, name = max(found)
    message = f"At frame {frame} the {limb_label(name)} is still {depth:.1f} cm into the ground."
    return [Note("in-ground", message, name, frame, round(depth, 3))] * (depth > _SUNK_LEGS * made.character.size_cm)


def _through_the_set(source: Motion, made: Motion, ground: MeshGround) -> list[Note]:
    """The first bone that the mesh cuts, as a beam, a table or a post would, unless it was in the take's own ground."""
    joints, ends = _bones(made)
    is_cut = np.isfinite(ground.tree.cast(*ends))
    if is_cut.any():
        is_cut &= np.all([source.ground.closest(each)[0] > 0 for each in _bones(source)[1]], axis=0)
    if not is_cut.any():
        return []
    row, bone = np.argwhere(is_cut.T)[0].tolist()
    frame, name = made.first_frame + row, made.take.skeleton.names[joints[bone]]
    message = f"At frame {frame} '{name}' passes through the set. Nothing ducks or steps aside. {_REMEDY}."
    return [Note("through-set", message, frame=frame)]


def _bones(motion: Motion) -> tuple[list[int], Floats]:
    """Those of the legs, and from the pelvis to the top of the head: each one's joint, and (2, bones, rows, 3) ends."""
    character, skeleton = motion.character, motion.take.skeleton
    places, turns = skeleton.world(character.reference_pose)
    body = [character.pelvis, *(joint for joint in skeleton.descendants(character.pelvis) if is_bone(skeleton, joint))]
    head = body[places[body, 1].argmax()]
    lines = [*(leg.chain for leg in character.legs), skeleton.line(character.pelvis, head)]
    starts, stops = zip(*(bone for line in lines for bone in pairwise(line)), (head, head), strict=True)
    positions, rotations = (each[motion.first_frame :] for each in motion.take.world([*starts, *stops]))
    crown = quaternions.rotate(quaternions.inverse(turns[head]), _HEAD_LEGS * character.size_cm * UP)
    ends = positions.swapaxes(0, 1).reshape(2, len(starts), -1, 3).copy()
    ends[1, -1] += quaternions.rotate(rotations[:, -1], crown)
    return list(starts), ends


def _short(made: Motion, placed: Sequence[PlacedPad], misses: Sequence[Floats]) -> list[Note]:
    notes = []
    for (pad, *_), miss in zip(placed, misses, strict=True):
        limb, (frame, amount) = pad.track.limb, made.timeline.greatest(miss * pad.resting)
        if amount > _MISSED_LEGS * limb.length_cm:
            message = f"At frame {frame} the {limb.end_label} ends {amount:.1f} cm short of its foothold."
            notes.append(Note("out-of-reach", message, limb.name, frame, round(amount, 3)))
    return notes


def _rests(placed: Sequence[PlacedPad], chosen: Sequence[Bools]) -> list[tuple[int, PlacedPad, int]]:
    """Some rests in the order of time: the first row of each, its pad, and its number among that pad's."""
    pairs = zip(placed, chosen, strict=True)
    rests = [
        (int(each.pad.rests.starts[rest]), each, int(rest)) for each, mask in pairs for rest in np.flatnonzero(mask)
    ]
    return sorted(rests, key=lambda rest: rest[0])
