"""Clean's stages. Each measures a motion, repairs it if it needs that, and says what it found and did."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.floor import slow_floor
from takeforge_maya.contacts.tilt import find_tilt
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Floats, length
from takeforge_maya.model.character import TYPICAL_LEG_CM
from takeforge_maya.model.ground import Floor, GroundKind
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion, lowest_floor
from takeforge_maya.motion.teleports import find_teleports
from takeforge_maya.planting.body import plant_body
from takeforge_maya.planting.clearance import clear_ground
from takeforge_maya.planting.pinned_root import is_pinned
from takeforge_maya.planting.root import level_floor
from takeforge_maya.planting.root_repair import RootRepair, repair_root
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.check.floor import floating, penetrations
from takeforge_maya.tools.check.tool import CHECK, CheckOptions
from takeforge_maya.tools.clean.noise import swing_cm_s, tremble_cm_s, without_jitter, without_spikes
from takeforge_maya.tools.ground_options import SetOptions
from takeforge_maya.tools.terrain.tool import put_on_ground

_TREMBLE_LEGS_PER_S = 0.08  # an optical capture stays under this,
_TREMBLE_SHARE = 0.11  # plus this share of the speed at which its legs swing
_SHORTEST_SHAKY_S = 0.6  # two waves of the quickest motion that smoothing keeps
_CALMED = 0.6  # of the tremble: smoothing that leaves more was working on real motion
_RAGGED_LEGS = 0.07  # plants on one floor that differ by more are each put on it
_STANDING_LEGS = 0.7
_SLIDE_LEGS_PER_S = 0.1  # Check lets a runner's feet slide faster, but they are worth holding
_RISE_LEGS = 0.11  # a capture's floor seems to rise and fall by less
_LIMITS = CheckOptions()
_PATH_BUILT = Note(
    "path-built",
    "The hips never moved, so their path is an estimate for a level floor. Stairs are flattened, and errors add up. "
    "If you know where the take ends, give End.",
)


class Repair(NamedTuple):
    said: str  # what was measured, and what was done about it
    take: Take | None = None  # None if nothing was changed
    notes: Sequence[Note] = ()


def bridge_spikes(motion: Motion) -> Repair:
    take, bridged = without_spikes(motion)
    if not bridged.any():
        return Repair("none found")
    frame, joint = np.argwhere(bridged)[0]
    first = f"{take.skeleton.label(int(joint))} at frame {frame}"
    return Repair(f"bridged {bridged.sum()} keys that jump away and back, first on {first}", take)


def close_teleports(motion: Motion) -> Repair:
    jumps = find_teleports(motion, _LIMITS.max_spike_cm * motion.character.size_cm / TYPICAL_LEG_CM)
    frames = np.flatnonzero(jumps.any(axis=1))
    if not len(frames):
        return Repair("none found")
    said = f"closed {len(frames)}, the first of {length(jumps[frames[0]]):.1f} cm at frame {frames[0]}"
    return Repair(said, _carried(motion, -np.cumsum(jumps, axis=0)))


def _carried(motion: Motion, offsets: Floats) -> Take:
    """The take moved by (frames, 3). A root bone goes along, but stays on the floor."""
    poses = PoseBuffer.of(motion)
    for joint in motion.carriers.own:
        poses.move(joint, offsets * HORIZONTAL)
    if offsets[:, 1].any():
        poses.move(motion.character.root, offsets * UP)
    return poses.to_take()


def calm_jitter(motion: Motion) -> Repair:
    if motion.take.seconds < _SHORTEST_SHAKY_S:
        return Repair("not judged: the take is too short to tell noise from motion")
    before = tremble_cm_s(motion)
    if before < _TREMBLE_LEGS_PER_S * motion.character.size_cm + _TREMBLE_SHARE * swing_cm_s(motion):
        return Repair("not needed: the feet tremble no more than in a good capture")
    take = without_jitter(motion)
    after = tremble_cm_s(replace(motion, take=take))
    if after > _CALMED * before:
        return Repair("not needed: the quick movement of the feet is motion, not noise")
    return Repair(f"smoothed, as the feet trembled at {before:.1f} cm/s; now {after:.1f}", take)


def level_world(motion: Motion) -> Repair:
    if is_pinned(motion) or not motion.contacts:
        return Repair("not judged: there is no floor to see yet")
    if motion.ground.kind is GroundKind.TERRAIN:
        return Repair(f"kept: the plants span {np.ptp(motion.heights_cm):.0f} cm in height on steps or a ramp")
    floor, own = slow_floor(motion.tracks, motion.contacts), motion.timeline.own
    # The feet of someone who lies or kneels rest on their sides, and say little about the floor.
    standing = (motion.tracks.root[:, 1] - floor)[own] > _STANDING_LEGS * motion.character.size_cm
    floor = floor[own][standing] if standing.any() else floor[own]
    if motion.ground.kind is GroundKind.LEVEL and np.ptp(floor) < _RISE_LEGS * motion.character.size_cm:
        return Repair(f"not needed: the floor is level within {np.ptp(floor):.1f} cm")
    poses = PoseBuffer.of(motion)
    level_floor(poses, motion.contacts, 0.0)
    if (up := find_tilt(motion.tracks, motion.contacts)) is not None:
        return Repair(
            f"levelled, as body and floor were tilted {math.degrees(math.acos(up[1])):.1f} degrees", poses.to_take()
        )
    return Repair(f"levelled, as the floor rose and fell by {np.ptp(floor):.1f} cm", poses.to_take())


def correct_path(motion: Motion, end_cm: Floats | None) -> Repair:
    repair = repair_root(motion)
    offsets, done = motion.timeline.gather(repair.offsets), _repairs(repair)
    if end_cm is not None:
        path = motion.timeline.gather(motion.tracks.root)[motion.first_frame :] + offsets[motion.first_frame :]
        miss = (end_cm - (path[-1] - path[0])) * HORIZONTAL
        offsets[motion.first_frame :] += np.outer(_progress(path), miss)
        done.append(f"moved its end by {length(miss):.1f} cm, as asked")
    if not done and motion.in_place:
        return Repair("kept: the take is in place. For travel, use Root Motion")
    if not done:
        return Repair("not needed: the path agrees with the contacts")
    take = _carried(motion, offsets)
    is_guess = end_cm is None and (repair.rebuilt or not motion.contacts)
    if is_guess and not Motion.of(take, motion.character, motion.given_in_place).contacts:
        return Repair("not possible: nothing bears weight, as in swimming or flight")
    return Repair("; ".join(done), take, [_PATH_BUILT] * repair.rebuilt)


def _repairs(repair: RootRepair) -> list[str]:
    said = {
        "built a path from the contacts, as the hips never moved": repair.rebuilt,
        f"scaled the travel by {repair.scale:.2f} to what the feet walk": repair.scale != 1.0,
        f"took out a steady slide of {repair.slide_cm_s:.1f} cm/s": repair.slide_cm_s,
        f"took out {repair.wander_cm:.1f} cm of wander": repair.wander_cm,
    }
    return [text for text, applies in said.items() if applies]


def _progress(path: Floats) -> Floats:
    """From 0 to 1, by the way that has been covered: a change of path shows least where the body moves fastest."""
    covered = np.cumsum(np.append(0.0, length(np.diff(path, axis=0) * HORIZONTAL) + 1e-9))
    return covered / covered[-1]


def hold_contacts(motion: Motion, findings: Sequence[Note] | None, may_snap: bool) -> Repair:
    """Without `findings` they are held in any case, as they must be after a repair that moves every plant."""
    slide = motion.measures.slide_cm_s if motion.measures else None
    if slide is None:
        return Repair("not possible: no contacts were found")
    is_slow = slide < _SLIDE_LEGS_PER_S * motion.character.size_cm
    if findings is not None and is_slow and not _with_codes(findings, "slide", "root-speed"):
        return Repair(f"not needed: the contacts slide at only {slide:.1f} cm/s")
    poses = PoseBuffer.of(motion)
    said = (
        f"held {len(motion.contacts.to_hold) + len(motion.body_contacts)} contacts; "
        f"until then the feet slid at {slide:.1f} cm/s"
    )
    ground, spread = None, float(np.ptp(motion.heights_cm))
    if may_snap and motion.ground.kind is GroundKind.LEVEL and spread > _RAGGED_LEGS * motion.character.size_cm:
        ground = Floor(motion.level_cm)
        said += f", and stood up to {spread:.1f} cm apart in height"
    notes = plant_body(poses, motion, LockSettings(ground=ground, softens_pops=True))
    return Repair(said, poses.to_take(), notes)


def put_on_floor(motion: Motion) -> Repair:
    if not motion.contacts or motion.ground.kind is not GroundKind.LEVEL:
        return Repair("not judged: the plants are on no level floor")
    poses, done = PoseBuffer.of(motion), []
    size = motion.character.size_cm / TYPICAL_LEG_CM
    if _with_codes(floating(motion, _LIMITS.max_float_cm * size), "float", "sink"):
        height = motion.level_cm
        poses.move_root(-height * UP)
        motion = motion.edited(poses.to_take())
        done.append(f"{'lowered' if height > 0 else 'raised'} the take by {abs(height):.1f} cm on to the floor")
    if dips := penetrations(motion, _LIMITS.max_penetration_cm * size):
        clear_ground(poses, motion.contacts, lowest_floor(motion), LockSettings(softens_pops=True))
        done.append(f"lifted feet that went up to {max(dip.value or 0.0 for dip in dips):.1f} cm into the floor")
    return Repair("; ".join(done), poses.to_take()) if done else Repair("not needed: no floating or sinking was found")


def put_on_set(motion: Motion, options: SetOptions) -> Repair:
    if not motion.contacts:
        return Repair("not possible: no contacts were found")
    if not motion.in_place:
        checks = CheckOptions(ground=options.ground, ground_unit=options.ground_unit, ground_up=options.ground_up)
        report = CHECK.run(motion.take, checks, motion).report
        if not _with_codes(report.findings, "float", "sink", "penetration"):
            return Repair(
                "not needed: the feet are on the set", notes=_with_codes(report.warnings, "off-ground", "ground-unit")
            )
    made, facts, notes = put_on_ground(motion, options)
    return Repair(
        f"fitted to the set, shifting {facts['footholds_shifted']} of {facts['footholds']} footholds", made.take, notes
    )


def _with_codes(findings: Sequence[Note], *codes: str) -> list[Note]:
    return [finding for finding in findings if finding.code in codes]
