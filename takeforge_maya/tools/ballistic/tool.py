"""Ballistic: the root's height from the take's own contacts, so that jumps and runs have weight."""

from __future__ import annotations

from dataclasses import dataclass

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.tools.ballistic.height import rebuild_height
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.shared_options import NO_CONTACTS, contacts_option, foot_option, in_place_option, read_motion

_MUCH_HIGHER = 0.25  # leg lengths
_BLINK_S = 0.1  # a gap this short between plants is not worth a warning
_FEWEST_FRAMES = 3  # that have an acceleration


@dataclass(frozen=True)
class BallisticOptions(Options):
    dynamics_blend: float = option(
        1.0, "From the take's own height at 0 to the model's at 1.", short="db", low=0, high=1
    )
    max_flight_s: float = option(
        1.5,
        "A longer time with no foot down is a hang or a climb, and is left as it is.",
        short="mf",
        flag="max-flight",
        unit="s",
        low=0,
        high=10,
    )
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


def _run(take: Take, options: BallisticOptions, earlier: Motion | None = None) -> Result:
    """Rebuild the root's height from the push of the feet that are down, and from gravity. Planted feet stay put."""
    motion = read_motion(take, options, earlier)
    detected = options.contacts is None
    documents = {"contacts": contacts_document(motion.character, motion.contacts)}
    if not motion.contacts or options.dynamics_blend == 0 or motion.timeline.rows < _FEWEST_FRAMES:
        return result_of("rebuild_vertical", motion, motion, {}, () if motion.contacts else [NO_CONTACTS], documents)
    rebuilt = rebuild_height(motion, options.dynamics_blend, options.max_flight_s, detected)
    facts = {
        "dynamics_blend": options.dynamics_blend,
        "flights": len(rebuilt.flights),
        "feet_relocked": rebuilt.relocked,
        "most_raised_cm": round(max(0.0, float(rebuilt.lift.max())), 3),
        "most_lowered_cm": round(max(0.0, -float(rebuilt.lift.min())), 3),
    }
    notes = [_not_a_flight(start, stop, take.fps) for start, stop in rebuilt.kept if stop - start > _BLINK_S * take.fps]
    for start, stop in rebuilt.flights:
        if (raised := float(rebuilt.lift[start:stop].max())) > _MUCH_HIGHER * motion.character.size_cm:
            notes.append(_high_flight(start, (stop - start) / take.fps, raised))
    return result_of("rebuild_vertical", motion, motion.edited(rebuilt.take), facts, notes, documents)


def _not_a_flight(start: int, stop: int, fps: float) -> Note:
    message = (
        f"No foot is planted in frames {start} to {stop - 1}, but they were not made to fall: they are longer than Max "
        "Flight, run off the take's end, or look like a skid, a spin, a hang or a handstand. A contacts file "
        "overrules a skid or a spin."
    )
    return Note("not-a-flight", message, frame=start, value=(stop - start) / fps)


def _high_flight(start: int, seconds: float, raised_cm: float) -> Note:
    message = (
        f"To last {seconds:.2f} s, the flight from frame {start} has to go {raised_cm:.0f} cm higher. If that is too "
        "high, shorten it, or lower Dynamics Blend."
    )
    return Note("high-flight", message, frame=start, value=raised_cm)


rebuild_vertical = as_function("rebuild_vertical", BallisticOptions, _run)

BALLISTIC = Tool(
    name="rebuild_vertical",
    command="ballistic",
    maya_command="takeForgeBallistic",
    title="Ballistic",
    summary="Rebuild the root's height from the contacts, so that jumps and runs have weight.",
    options=BallisticOptions,
    run=_run,
    suffix=lambda _: "_Ballistic",
    documents=("contacts",),
)
