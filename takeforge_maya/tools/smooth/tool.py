"""Smooth: take jitter and spikes out of a take, without lag."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import OptionError, RigError
from takeforge_maya.model.diff import moving_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, added_slide, result_of
from takeforge_maya.options import Options, option
from takeforge_maya.tools.base import Tool, as_function
from takeforge_maya.tools.shared_options import contacts_option, foot_option, in_place_option, read_any_motion
from takeforge_maya.tools.smooth.low_pass import Smoothed, low_passed

_LOWEST_CUTOFF = 1e-4  # of the frame rate: under it, rounding swamps the filter
_REAL_SWING = math.radians(5.0)  # RMS; a joint that moves less has mostly noise to lose
_MUCH_LOST_PERCENT = 10.0


@dataclass(frozen=True)
class SmoothOptions(Options):
    cutoff_hz: float = option(
        6.0, "Motion faster than this is taken out.", short="co", flag="cutoff", unit="Hz", low=0.1, high=5000
    )
    remove_spikes: bool = option(True, "Bridge frames that jump away and straight back.", short="rs")
    joints: str | None = option(
        None, "Smooth only these joints, separated by commas, and all below them.", short="j", kind="text"
    )
    contacts: DocumentLike | None = contacts_option()
    in_place: str = in_place_option()
    left_foot: str | None = foot_option("left")
    right_foot: str | None = foot_option("right")


def _run(take: Take, options: SmoothOptions, earlier: Motion | None = None) -> Result:
    """Low-pass every rotation and translation with no lag, bridging spikes and keeping a loop closed."""
    if options.cutoff_hz < _LOWEST_CUTOFF * take.fps:
        raise OptionError(f"{take.title}: at this rate the Cutoff must be {_LOWEST_CUTOFF * take.fps:g} Hz or more.")
    motion = read_any_motion(take, options, earlier)
    joints = _chosen(take, options.joints)
    take.require_editable(joints)
    smoothed = low_passed(motion, joints, options.cutoff_hz, options.remove_spikes)
    made = motion.edited(smoothed.take)
    before, after = motion.measures, made.measures
    facts = {"cutoff_hz": options.cutoff_hz, "spikes": int(smoothed.spikes.sum()), **_amplitude_facts(smoothed)}
    notes = []
    if options.cutoff_hz >= take.fps / 2:
        message = (
            f"A take at {take.fps:.5g} fps holds nothing over {take.fps / 2:.5g} Hz. Lower the Cutoff to smooth it."
        )
        notes.append(Note("cutoff-too-high", message))
    if (lost := facts["worst_amplitude_lost_percent"]) > _MUCH_LOST_PERCENT:
        message = f"{facts['worst_joint']} lost {lost:.0f}% of its swing. Raise the Cutoff to keep more."
        notes.append(Note("amplitude-lost", message, value=lost))
    if before and after:
        notes += added_slide(before, after, "Run Foot Lock last.")
    return result_of("smooth", motion, made, facts, notes)


def _chosen(take: Take, names: str | None) -> list[int]:
    moving, skeleton = moving_joints(take.rotations, take.translations), take.skeleton
    try:
        tops = [skeleton.index(name.strip()) for name in (names or "").split(",") if name.strip()]
    except RigError as error:
        raise RigError(f"{take.title}: {error}") from None
    wanted = {joint for top in tops for joint in (top, *skeleton.descendants(top))}
    return [joint for joint in moving if joint in wanted or not tops]


def _amplitude_facts(smoothed: Smoothed) -> dict[str, Any]:
    before, after = smoothed.swings
    lost = np.where(before > _REAL_SWING, 1 - after / np.maximum(before, _REAL_SWING), 0.0)
    worst = int(np.argmax(lost))
    return {
        "amplitude_lost_percent": round(100 * float(1 - after.sum() / before.sum()), 3) if before.any() else 0.0,
        "worst_amplitude_lost_percent": round(100 * float(lost[worst]), 3),
        "worst_joint": smoothed.take.skeleton.label(worst) if lost[worst] > 0 else None,
    }


smooth = as_function("smooth", SmoothOptions, _run)

SMOOTH = Tool(
    name="smooth",
    command="smooth",
    maya_command="takeForgeSmooth",
    title="Smooth",
    summary="Take jitter and spikes out of a take, without lag.",
    options=SmoothOptions,
    run=_run,
    suffix=lambda _: "_Smoothed",
    moves_plants=lambda _: True,
)
