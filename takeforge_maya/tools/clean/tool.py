"""Clean: the stages in their order, and what is still wrong after them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.documents.contacts import contacts_document
from takeforge_maya.errors import OptionError
from takeforge_maya.model.mesh import MeshLike
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.check.tool import CHECK, CheckOptions
from takeforge_maya.tools.clean import stages
from takeforge_maya.tools.ground_options import (
    ground_option,
    ground_unit_option,
    ground_up_option,
    on_given_ground,
    require_ground_for_its_options,
)
from takeforge_maya.tools.shared_options import NO_CONTACTS, contacts_option, foot_option, in_place_option, read_motion

_FEWEST_FRAMES = 5
_TOO_SHORT = Note("no-motion", "There are too few frames to clean. Choose an animated take.")


@dataclass(frozen=True)
class CleanOptions(Options):
    spikes: bool = option(True, "Bridge joints that jump or flip away and back.", short="spk")
    jitter: bool = option(True, "Smooth a take that shakes.", short="jit")
    level: bool = option(True, "Level a world that is tilted, or that rises and falls.", short="lvl")
    path: bool = option(True, "Correct the root's path from the contacts.", short="pth")
    lock: bool = option(True, "Hold feet, hands and knees still while they bear weight.", short="lck")
    floor: bool = option(True, "Put the take on the floor, and keep the feet out of it.", short="flr")
    end_cm: tuple[float, ...] | None = option(
        None,
        "Where the hips end, as X,Z from where they start. 0,0 brings them back.",
        short="end",
        kind="numbers",
        flag="end",
        unit="cm",
        low=-1e7,
        high=1e7,
    )
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")
    ground: MeshLike | None = ground_option("A set to put the take on, in place of the floor")
    ground_unit: str | None = ground_unit_option()
    ground_up: str | None = ground_up_option()
    teleports: bool = option(True, "Close gaps where the whole body jumps aside and carries on.", short="tlp")


def _run(take: Take, options: CleanOptions, earlier: Motion | None = None) -> Result:
    """Measure a take, and repair what it needs: spikes, jitter, tilt, the root's path, contacts and the floor."""
    end_cm = _end(options)
    require_ground_for_its_options(options)
    source = motion = read_motion(take, options, earlier)
    if take.frames - source.first_frame < _FEWEST_FRAMES:
        return result_of("clean_take", source, source, {}, [_TOO_SHORT])
    if options.in_place == "auto" and not source.in_place:  # or smoothing could turn a shuffle into a treadmill
        options = replace(options, in_place="no")
        motion = replace(source, given_in_place=False)
    source = replace(source)  # without the tracks found so far, which would otherwise be kept to the end
    findings = lru_cache(maxsize=1)(lambda motion: _findings(motion, options))
    in_order: dict[str, Callable[[Motion], stages.Repair]] = {
        "spikes": stages.bridge_spikes,
        "teleports": stages.close_teleports,
        "jitter": stages.calm_jitter,
        "level": stages.level_world,
        "path": lambda motion: stages.correct_path(motion, end_cm),
        "lock": lambda motion: stages.hold_contacts(
            motion,
            None if set(applied) - {"spikes", "teleports"} else findings(motion),
            options.level and options.floor,
        ),
        "floor": stages.put_on_floor,
    }
    if options.ground is not None:
        in_order["floor"] = lambda motion: stages.put_on_set(motion, options)
    said: dict[str, str] = {}
    applied: list[str] = []
    notes: list[Note] = []
    for name, stage in in_order.items():
        outcome = stage(motion) if getattr(options, name) else stages.Repair("turned off")
        said[name] = outcome.said
        notes += outcome.notes
        if outcome.take is not None:
            applied.append(name)
            findings.cache_clear()
            travels = name == "floor" and options.ground is not None
            motion = Motion.of(outcome.take, source.character, False if travels else motion.given_in_place)
            motion = replace(motion, given=source.given, given_body=source.given_body)
    motion = on_given_ground(motion, options)[0]
    notes += [_left(finding) for finding in _worst_of_each(findings(motion))]
    if not motion.contacts:
        notes.append(NO_CONTACTS)
    documents = {"contacts": contacts_document(motion.character, motion.contacts, motion.body_contacts)}
    facts = {"applied": applied, **said}
    return result_of("clean_take", source, motion, facts, notes, documents, whole_body=True, locks="lock" in applied)


def _end(options: CleanOptions) -> np.ndarray | None:
    if options.end_cm is None:
        return None
    if len(options.end_cm) != 2:
        raise OptionError("End (end_cm) must be two numbers, X,Z.")
    if not options.path:
        raise OptionError("End changes the root's path. Turn Path on, or leave End out.")
    return np.array([options.end_cm[0], 0.0, options.end_cm[1]])


def _findings(motion: Motion, options: CleanOptions) -> Sequence[Note]:
    """Check is the one judge of what is a defect."""
    checks = CheckOptions(
        contacts=options.contacts, in_place=options.in_place, left_foot=options.left_foot, right_foot=options.right_foot
    )
    if motion.mesh:
        checks = replace(checks, ground=options.ground, ground_unit=options.ground_unit, ground_up=options.ground_up)
    return CHECK.run(motion.take, checks, motion).report.findings


def _worst_of_each(findings: Sequence[Note]) -> list[Note]:
    return list({each.code: each for each in sorted(findings, key=lambda each: abs(each.value or 0.0))}.values())


def _left(finding: Note) -> Note:
    return Note("not-clean", f"Check still finds this: {finding.message}", finding.leg, finding.frame, finding.value)


clean_take = as_function("clean_take", CleanOptions, _run)

CLEAN = Tool(
    name="clean_take",
    command="clean",
    maya_command="takeForgeClean",
    title="Clean",
    summary="Measure a take, and repair what it needs: noise, the root's path, contacts and the floor.",
    options=CleanOptions,
    run=_run,
    suffix=lambda _: "_Clean",
    documents=("contacts",),
    locks_feet=True,
)
