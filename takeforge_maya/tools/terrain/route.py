"""Which of a set's surfaces a take walks on, and what stands in its way there."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.model.character import BALL
from takeforge_maya.model.mesh_ground import MeshGround, at_heights
from takeforge_maya.model.note import Note
from takeforge_maya.motion.motion import Motion
from takeforge_maya.tools.terrain.footholds import PlacedPad
from takeforge_maya.tools.terrain.supports import Pad

_HEADROOM_LEGS = 0.5  # over the hips
_SUNK_LEGS = 0.03
_MISSED_LEGS = 0.012
_POOR_FOOTHOLD = 45.0  # a cost: about that of a foot with its ball over an edge
_REMEDY = "Move the take or the ground"


def walked_surface(
    motion: Motion, pads: Sequence[Pad], ground: MeshGround, start_height_cm: float | None
) -> tuple[Floats, list[Note]]:
    """(rows, 3): under the hips. It starts on the surface nearest to the feet that has room over it for the body."""
    path = motion.tracks.root
    first = path[np.isfinite(ground.tree.under(at_heights(path, np.inf))[0]).argmax()]
    feet_cm = float(min(pads, key=lambda pad: pad.rests.starts[0]).anchors[0, 1])
    layers = ground.layers(first)
    headroom = max(path[0, 1] - feet_cm, 0.0) + _HEADROOM_LEGS * motion.character.size_cm
    roomy = layers[-np.diff(layers, prepend=np.inf) > headroom]
    choices, wanted = (roomy, feet_cm) if start_height_cm is None else (layers, start_height_cm)
    start = float(choices[abs(choices - wanted).argmin()])
    notes = []
    if start_height_cm is None and len(roomy) > 1 and abs(start - feet_cm) > ground.step_cm:
        message = (
            f"The ground has surfaces at {', '.join(f'{each:.0f}' for each in roomy)} cm where the take starts, and "
            f"the one at {start:.0f} was used. Choose another with --start-height."
        )
        notes.append(Note("ground-layers", message, frame=motion.first_frame, value=start))
    return at_heights(path, ground.tree.follow(path, start, ground.step_cm)), notes


def highest_own_step(pads: Sequence[Pad]) -> float:
    """The most that the take itself climbs or drops from one rest to the next."""
    order = np.argsort(np.concatenate([pad.rests.starts for pad in pads]))
    return float(abs(np.diff(np.concatenate([pad.anchors[:, 1] for pad in pads])[order])).max(initial=0.0))


def route_notes(
    made: Motion, placed: Sequence[PlacedPad], misses: Sequence[Floats], ground: MeshGround, walked: Floats
) -> list[Note]:
    """What the fitted motion could not get round: at most one note of each kind, on its first frame."""
    blocked = _wall(made, ground, walked) or _no_ground(made, placed, ground)
    return blocked or [
        *_high_steps(made, placed, ground),
        *_poor_footholds(made, placed),
        *_sunk(made, placed, ground),
        *_short(made, placed, misses),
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
        message = f"At frame {frame} the {limb.label} foot comes down beside {ground.origin}. {count}. {_REMEDY}."
        return [Note("off-ground", message, limb.name, frame, len(lost))]
    rise = float(layers[abs(layers).argmin()])
    return [_too_high(frame, each, rise, ground, f" {count}.")]


def _high_steps(made: Motion, placed: Sequence[PlacedPad], ground: MeshGround) -> list[Note]:
    rests = _rests(placed, [each.found for each in placed])
    rises = np.diff([each.places[rest, 1] for _, each, rest in rests])
    hind = np.array([each.pad.track.limb.pair for _, each, _ in rests])
    too_high = np.flatnonzero((abs(rises) > ground.step_cm) & (hind[1:] == hind[:-1]))
    return [_too_high(made.first_frame + rests[at + 1][0], rests[at + 1][1], rises[at], ground) for at in too_high[:1]]


def _too_high(frame: int, placed: PlacedPad, rise: float, ground: MeshGround, outcome: str = "") -> Note:
    limb = placed.pad.track.limb
    message = (
        f"At frame {frame} the {limb.label} foot has to step {abs(rise):.0f} cm {'up' if rise > 0 else 'down'}, "
        f"past the limit of {ground.step_cm:.0f} cm.{outcome} {_REMEDY}, or raise --max-step."
    )
    return Note("step-too-high", message, limb.name, frame, round(float(rise), 3))


def _poor_footholds(made: Motion, placed: Sequence[PlacedPad]) -> list[Note]:
    poor = _rests(placed, [each.costs > _POOR_FOOTHOLD for each in placed])
    if not poor:
        return []
    frame, limb = made.first_frame + poor[0][0], poor[0][1].pad.track.limb
    message = (
        f"At frame {frame} no place nearby has room for the {limb.label} foot, so it stands on an edge or against one. "
        f"That is so for {len(poor)} of the footholds."
    )
    return [Note("poor-foothold", message, limb.name, frame, len(poor))]


def _sunk(made: Motion, placed: Sequence[PlacedPad], ground: MeshGround) -> list[Note]:
    """Soles that are deeper in the set than they were in the take's own ground."""
    tracks, notes = {track.limb.name: track for track in made.tracks}, []
    for pad in (each.pad for each in placed):
        limb = pad.track.limb
        before = np.minimum(pad.heights_over_own_ground(pad.points[: BALL + 1]).min(axis=0), 0.0)
        frame, depth = made.timeline.greatest(before - tracks[limb.name].clearance(ground))
        if depth > _SUNK_LEGS * made.character.size_cm:
            message = f"At frame {frame} the {limb.label} foot is still {depth:.1f} cm into the ground."
            notes.append(Note("in-ground", message, limb.name, frame, round(depth, 3)))
    return notes


def _short(made: Motion, placed: Sequence[PlacedPad], misses: Sequence[Floats]) -> list[Note]:
    notes = []
    for (pad, *_), miss in zip(placed, misses, strict=True):
        limb, (frame, amount) = pad.track.limb, made.timeline.greatest(miss * pad.resting)
        if amount > _MISSED_LEGS * limb.length_cm:
            message = f"At frame {frame} the {limb.label} foot ends {amount:.1f} cm short of its foothold."
            notes.append(Note("out-of-reach", message, limb.name, frame, round(amount, 3)))
    return notes


def _rests(placed: Sequence[PlacedPad], chosen: Sequence[Bools]) -> list[tuple[int, PlacedPad, int]]:
    """Some rests in the order of time: the first row of each, its pad, and its number among that pad's."""
    pairs = zip(placed, chosen, strict=True)
    rests = [
        (int(each.pad.rests.starts[rest]), each, int(rest)) for each, mask in pairs for rest in np.flatnonzero(mask)
    ]
    return sorted(rests, key=lambda rest: rest[0])
