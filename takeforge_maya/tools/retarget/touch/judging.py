"""How well the finished poses keep the touches and stay clear, in every frame."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from takeforge_maya.anatomy.humanoid import Humanoid
from takeforge_maya.documents.touches import touches_document
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Bools, Floats, Ints, length
from takeforge_maya.maths.runs import Runs
from takeforge_maya.model.note import Note
from takeforge_maya.model.shapes import FLOOR, Shapes, ShapeSource, World
from takeforge_maya.motion.pops import pop_notes
from takeforge_maya.posing.body_clearance import PartPair
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.retarget.touch.finding import GRIP, HAND_PAIR, Nearness, can_touch
from takeforge_maya.tools.retarget.touch.hands import Places, palm_in

_MISS_CM = 3.0  # for a body of typical height
_SMOOTH = "Smooth it by hand, or use --keep feet."


@dataclass(frozen=True, eq=False)
class KeptTouches:
    facts: dict[str, Any]
    notes: list[Note]
    document: dict[str, Any]


def judge_touches(
    poses: PoseBuffer,
    plain: Floats,
    nearness: Nearness,
    grip: Places | None,
    source: Shapes,
    humanoid: Humanoid,
    rows: Ints,
) -> KeptTouches:
    """`plain` has the joints' positions before touches were kept, and `rows` are the solved rows.

    Between two of those, a miss counts only if both are in the touch.
    """
    timeline, every, target = poses.timeline, np.arange(poses.timeline.rows), humanoid.shapes
    between = np.interp(every, rows, np.arange(len(rows)))
    nearest, before, after = (each(between).astype(int) for each in (np.rint, np.floor, np.ceil))
    touching = nearness.touching[before] & nearness.touching[after]
    world = poses.world_in(every)
    gaps = target.gaps(world, nearness.pairs, np.where(touching, np.inf, 0.0)).cm
    misses = np.maximum(gaps - nearness.gaps_cm[nearest] * target.scale, 0.0) * touching
    depths = -gaps * ~np.outer(nearness.is_off_floor[nearest], [other == FLOOR for _, other in nearness.pairs])
    if target.source is not ShapeSource.SKIN:  # what seems to be inside on the source too is a fault of the guess
        depths += np.minimum(np.minimum(nearness.measured_cm[before], nearness.measured_cm[after]), 0.0) * target.scale

    def windows(mask: Bools) -> list[tuple[int, int]]:
        return list(Runs.of(timeline.gather(mask))) if mask.any() else []

    judged = [
        (pair, nearness.touching[nearest, column], misses[:, column], depths[:, column])
        for column, pair in enumerate(nearness.pairs)
    ]
    if grip is not None:
        gripping = np.isin(np.arange(len(rows)), grip.at)
        # Hands that also touch are judged by their gap.
        is_apart = gripping[before] & gripping[after] & ~touching[:, nearness.column(HAND_PAIR)]
        judged.append((GRIP, gripping[nearest], _off_grip(grip, target, world, between) * is_apart, 0 * between))
    touches, notes, found = [], [], {}
    for pair, is_on, short, inside in judged:
        if can_touch(pair):
            found[pair] = windows(is_on)
        for start, stop in found.get(pair, ()):
            miss = round(float(timeline.gather(short)[start:stop].max()), 2)
            touches.append({"part": pair[0], "on": pair[1], "start": start, "stop": stop, "miss_cm": miss})
        for code, amounts in (("touch-missed", short), ("not-clear", inside)):
            if spans := windows(amounts > _MISS_CM * target.scale):
                frame, worst = timeline.greatest(amounts)
                spans.sort(key=lambda span: not span[0] <= frame < span[1])
                notes.append(Note(code, _worded(code, pair, spans, worst), frame=spans[0][0], value=worst))
    joints = sorted({part.joint for part in target.parts.values()})
    names = [humanoid.skeleton.names[joint] for joint in joints]
    notes += pop_notes(plain[:, joints], world[0][:, joints], names, timeline, humanoid.character.size_cm, _SMOOTH)
    facts = {"source_shapes": source.source.value, "target_shapes": target.source.value, "touches": touches}
    return KeptTouches(facts, notes, touches_document(timeline.frames, found))


def _off_grip(grip: Places, shapes: Shapes, world: World, between: Floats) -> Floats:
    """(rows,): how far the left palm is from its place. `between` is where each row lies among the solved ones."""
    offsets = np.column_stack([np.interp(between, grip.at, column) for column in grip.offsets.T])
    positions, rotations = (each[:, grip.carriers[0]] for each in world)
    return length(positions + quaternions.rotate(rotations, offsets) - palm_in(shapes.palms[grip.side], world)[0])


def _worded(code: str, pair: PartPair, spans: list[tuple[int, int]], worst_cm: float) -> str:
    """`spans` has the worst first."""
    (start, stop), others = spans[0], len(spans) - 1
    frames = f"frames {start} to {stop - 1}" if stop - start > 1 else f"frame {start}"
    frames += f", and by less in {others} other {'places' if others > 1 else 'place'}" * (others > 0)
    if code == "touch-missed":
        goal = "off its place in a two-handed grip" if pair == GRIP else f"short of the {pair[1]}"
        return (
            f"The {pair[0]} stays up to {worst_cm:.1f} cm {goal} in {frames}. "
            "Key it by hand, or take that touch out of a touches file (--touches)."
        )
    where = "under the floor" if pair[1] == FLOOR else f"inside the {pair[1]}"
    return f"The {pair[0]} is still up to {worst_cm:.1f} cm {where} in {frames}. Key it clear by hand."
