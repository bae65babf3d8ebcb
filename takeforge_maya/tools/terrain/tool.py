"""Terrain: a take on the real ground of a set."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from takeforge_maya.contacts.detect import Detection
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.errors import TakeError
from takeforge_maya.maths.arrays import HORIZONTAL, length
from takeforge_maya.model.contact import Contacts, contacts_from_phases, contacts_where, is_down
from takeforge_maya.model.ground import Floor
from takeforge_maya.model.mesh import MeshLike
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.ground_options import (
    SetOptions,
    given_ground,
    ground_option,
    ground_unit_option,
    ground_up_option,
    with_unit_hint,
)
from takeforge_maya.tools.shared_options import contacts_option, foot_option, in_place_option, read_motion
from takeforge_maya.tools.terrain.fit import fit_poses
from takeforge_maya.tools.terrain.notes import obstacle_notes, shortfall_notes
from takeforge_maya.tools.terrain.route import highest_own_step, walked_surface
from takeforge_maya.tools.terrain.supports import climbs, grounded_supports, pads_of

_GIVEN_TRAVEL = Note(
    "given-travel", "The take was in place. It was given the travel of its treadmill, to cross the ground."
)


@dataclass(frozen=True)
class TerrainOptions(Options):
    ground: MeshLike = ground_option("The set to stand on", required=True)
    lean: float = option(
        0.0,
        "The share of a slope's angle by which a biped leans into it. At 0 it stays upright.",
        short="ln",
        low=0,
        high=1,
    )
    max_step_cm: float | None = option(
        None,
        "The highest step, up or down. Anything higher is a wall, or overhead. By default 0.6 of a leg's length.",
        short="mst",
        kind="float",
        flag="max-step",
        unit="cm",
        low=1,
        high=1e6,
    )
    start_height_cm: float | None = option(
        None,
        "Where the ground has several levels, start on the one nearest to this height. By default, to the feet.",
        short="sth",
        kind="float",
        flag="start-height",
        unit="cm",
    )
    ground_unit: str | None = ground_unit_option()
    ground_up: str | None = ground_up_option()
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


class OnGround(NamedTuple):
    motion: Motion
    facts: dict[str, Any]
    notes: list[Note]


def _run(take: Take, options: TerrainOptions, earlier: Motion | None = None) -> Result:
    """Put a take on a mesh: footholds are planned together, swings clear it, and the body follows smoothly."""
    source = read_motion(take, options, earlier)
    made, facts, notes = put_on_ground(source, options, options.lean, options.max_step_cm, options.start_height_cm)
    documents = {"contacts": contacts_document(source.character, source.contacts)}
    return result_of("fit_to_ground", source, made, facts, notes, documents)


def put_on_ground(
    source: Motion,
    options: SetOptions,
    lean: float = 0.0,
    max_step_cm: float | None = None,
    start_height_cm: float | None = None,
) -> OnGround:
    motion = _travelling_once(source)
    low = grounded_supports(motion)
    if not (pads := pads_of(motion, low)):
        raise TakeError(
            f"{source.take.title}: no foot ever rests, so there is nothing to put on the ground. "
            "If the feet do stand, check the unit and up axis, or give a contacts file."
        )
    ground, notes = given_ground(motion, options)
    ground = replace(ground, step_cm=max_step_cm or ground.step_cm + highest_own_step(pads) * climbs(motion))
    walked, doubts = walked_surface(motion, pads, ground, start_height_cm)
    fitted = fit_poses(motion, pads, low, ground, walked, lean)
    made, placed = replace(motion.edited(fitted.take), mesh=ground), fitted.placed
    blocked = with_unit_hint(obstacle_notes(made, placed, ground, walked), motion, options, ground)
    notes += (
        [_GIVEN_TRAVEL] * source.in_place + doubts + (blocked or shortfall_notes(motion, made, fitted, low, ground))
    )
    shifts = np.concatenate([length((each.places - each.pad.anchors) * HORIZONTAL) for each in placed])
    facts = {
        "triangles": len(ground.tree.triangles),
        "own_ground": "terrain" if climbs(motion) else "floor",
        "start_height_cm": round(float(walked[0, 1]), 3),
        "footholds": len(shifts),
        "footholds_shifted": int(np.count_nonzero(shifts)),
        "longest_shift_cm": round(float(shifts.max()), 3),
    }
    return OnGround(made, facts, notes)


def _travelling_once(source: Motion) -> Motion:
    """On uneven ground no lap is like the last, and nothing stays in place."""
    if source.loop is None and not source.in_place:
        return source
    poses, timeline = PoseBuffer.of(source), replace(source.timeline, loop=None)
    if source.in_place:
        travel = -np.cumsum(np.vstack([np.zeros(3), source.ground_steps]), axis=0)
        for carrier in source.carriers.own:
            poses.move(carrier, source.timeline.gather(travel - travel[source.timeline.own.start]))
    listed = []
    for limb in dict.fromkeys(contact.limb for contact in source.contacts):
        phases = source.contacts.phases(limb)[source.timeline.own]
        listed += contacts_from_phases(limb, phases, timeline, contacts_where(limb, is_down(phases), timeline))
    known = Detection(Contacts(timeline, tuple(listed)), Floor())
    return Motion(poses.to_take(), source.character, timeline, known=known, given_body=source.given_body)


fit_to_ground = as_function("fit_to_ground", TerrainOptions, _run)

TERRAIN = Tool(
    name="fit_to_ground",
    command="terrain",
    maya_command="takeForgeTerrain",
    title="Terrain",
    summary="Put a take on the slopes and steps of a set.",
    options=TerrainOptions,
    run=_run,
    suffix=lambda _: "_OnGround",
    documents=("contacts",),
)
