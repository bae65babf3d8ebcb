"""Looking at the skeleton again after writing. No result is reported that the scene does not show."""

from __future__ import annotations

from dataclasses import replace
from typing import NoReturn

import numpy as np

from takeforge_maya.errors import SceneError
from takeforge_maya.host.read.reading import Reading, with_worlds
from takeforge_maya.host.read.sampling import sample_worlds
from takeforge_maya.host.write.writing import Writer
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.maths.kinematics import with_ancestors
from takeforge_maya.maya_data.change import NO_DISTANCE_CM
from takeforge_maya.maya_data.frames import plain_frame
from takeforge_maya.maya_data.matrices import LEVER_CM, distances
from takeforge_maya.model.note import Note
from takeforge_maya.model.units import to_engine_space, to_file_space
from takeforge_maya.motion.motion import Measures
from takeforge_maya.motion.result import Result

# Lengths are for a character of the usual size, and scale with it.
_EXACT_CM = 0.1
_RIG_SLACK_CM = 0.5  # a rig may miss by this much, however small the correction,
_RIG_SHARE = 0.5  # and by this share of a larger one: soft IK, stretch and reach limits all cost a little
_RIG_LIMIT_CM = 5.0  # but never by more than this
_END_LEVER_CM = 15.0  # the length of a foot or a hand
_SLIDE_SLACK_CM_S = 0.5
_MOST_NAMES = 4


def verify(writer: Writer, reading: Reading, result: Result) -> Result:
    """The result as the scene shows it, measured there. Raises SceneError if that is not the solved pose."""
    change, skeleton, scale = writer.change, result.take.skeleton, writer.body.scale
    known = {joint for joint, source in enumerate(skeleton.source_nodes) if source < 0 or source in reading.sampled}
    changed = sorted(set(change.changed_joints()) & known)
    if not changed:
        return result
    ends = [end for end in writer.body.ends if end in known]
    toes = [joint for end in ends if end != writer.body.hips for joint in skeleton.descendants(end) if joint in known]
    joints = with_ancestors(skeleton.parents, [*changed, *ends, *toes])
    sampled = sample_worlds([writer.node(joint) for joint in joints], change.frames, "Checking")
    shown = change.after.copy()
    shown[:, joints] = sampled
    # The nodes of a chain share the tolerance as independent errors would. At worst theirs all point one way.
    exact = _EXACT_CM * scale + writer.tolerance * max(len(skeleton.ancestors(joint)) + 1 for joint in changed) ** 0.5
    if writer.keyed_rows is not None:
        _excuse_between_keys(writer, writer.keyed_rows, shown, ends or changed, exact)
    if writer.is_rigged:
        _judge_rig(writer, shown, ends or changed, changed, exact)
    else:
        judged = sorted({*changed, *ends})
        lever = (_END_LEVER_CM if writer.tolerance else LEVER_CM) * scale
        misses = distances(shown[writer.rows][:, judged], change.after[writer.rows][:, judged], lever)
        if misses.max() > exact:
            column = int(np.argmax(misses.max(axis=0) > max(exact, misses.max() / 2)))
            _take_back(_miss_text(writer, judged[column], misses[:, column]), "Look for limits or soloed layers.")
    if result.report.after is None or not (writer.is_rigged or writer.slide_allowed_cm_s):
        return result
    take = to_engine_space(with_worlds(to_file_space(result.take), joints, _with_holds(sampled, change.after, exact)))
    measured = Measures(result.report.after.motion.edited(take))
    expected = max((each.slide_cm_s or 0.0) for each in (result.report.before, result.report.after) if each)
    if (measured.slide_cm_s or 0.0) > expected + _SLIDE_SLACK_CM_S + writer.slide_allowed_cm_s:
        rise = f"the slide rose from {expected:.1f} to {measured.slide_cm_s:.1f} cm/s"
        remedy = f"Look for limits or foot roll on {', '.join(writer.written.keyed[:_MOST_NAMES])}."
        _take_back(rise, remedy if writer.keyed_rows is None else "Add keys, or turn off -existingKeys.")
    return replace(result, take=take, report=replace(result.report, after=measured))


def _with_holds(sampled: Floats, solved: Floats, exact: float) -> Floats:
    """Where stepped keys hold a pose and the scene shows that too, the frames are made the very same.

    Only so are they known as repeats, through which a treadmill waits.
    """
    held = sampled.copy()
    for row in np.flatnonzero(np.abs(np.diff(solved, axis=0)).max(axis=(1, 2, 3)) < NO_DISTANCE_CM) + 1:
        if distances(sampled[row], held[row - 1], 0.0).max() <= exact:
            held[row] = held[row - 1]
    return held


def _excuse_between_keys(writer: Writer, keyed: Bools, shown: Floats, ends: list[int], exact: float) -> None:
    """Keys that must stay on their frames can promise nothing between them. Notes the miss, and mends `shown` there."""
    rows = writer.rows.start + np.flatnonzero(~keyed)
    misses = np.zeros((len(keyed), len(ends)))
    misses[~keyed] = distances(shown[rows][:, ends], writer.change.after[rows][:, ends], 0.0)
    if misses.max() > exact:
        row, column = divmod(int(misses.argmax()), len(ends))
        message = f"Between the keys, {_miss_text(writer, ends[column], misses[:, column])}. Add a key there."
        writer.notes.append(Note("between-keys", message, None, writer.rows.start + row, float(misses.max())))
    shown[rows] = writer.change.after[rows]


def _judge_rig(writer: Writer, shown: Floats, ends: list[int], changed: list[int], exact: float) -> None:
    """The hips and the limbs' ends must follow. Between them a rig has a will of its own, which is only noted."""
    change, scale, rows = writer.change, writer.body.scale, writer.rows
    misses = distances(shown[rows], change.after[rows], _END_LEVER_CM * scale)
    asked = distances(change.before[rows], change.after[rows], _END_LEVER_CM * scale)
    judged = misses.copy()
    if (hips := writer.body.hips) is not None:  # a pelvis on a spline turns as the curve does
        judged[:, hips] = distances(shown[rows, hips], change.after[rows, hips], 0.0)
    furthest = judged.max(axis=0)
    mostly_missed = (furthest > _RIG_SLACK_CM * scale) & (judged.sum(axis=0) > _RIG_SHARE * asked.sum(axis=0))
    for joint in ends if writer.written.keyed else changed:
        if mostly_missed[joint] or furthest[joint] > _RIG_LIMIT_CM * scale + exact:
            _take_back(_miss_text(writer, joint, judged[:, joint]), writer.remedy_for(joint))
    for chain in writer.body.limbs.values():  # an IK solver places knees and elbows, and may twist them as it likes
        inner = list(chain[1:-1])
        off = distances(shown[rows][:, inner], change.after[rows][:, inner], 0.0)
        misses[:, inner] = off * (off > _RIG_LIMIT_CM * scale)
    worst, noted = (
        misses.max(axis=0),
        [*ends, *(joint for chain in writer.body.limbs.values() for joint in chain[1:-1])],
    )
    joint = noted[int(worst[noted].argmax())]
    if worst[joint] > exact:
        text, row = _miss_text(writer, joint, misses[:, joint]), rows.start + int(misses[:, joint].argmax())
        writer.notes.append(
            Note("rig-miss", f"The rig did not follow exactly: {text}.", None, row, float(worst[joint]))
        )
    others = {*changed} - {*ends} - writer.body.riders - writer.posed_joints
    if left := [change.skeleton.label(joint) for joint in sorted(others) if worst[joint] > exact]:
        names = ", ".join(left[:_MOST_NAMES]) + f" and {len(left) - _MOST_NAMES} more" * (len(left) > _MOST_NAMES)
        writer.notes.append(Note("not-keyed", f"No free control turns {names}, so the rig's own pose stays there."))


def _miss_text(writer: Writer, joint: int, misses: Floats) -> str:
    frame = plain_frame(writer.change.frames[writer.rows][misses.argmax()])
    return f"{writer.change.skeleton.label(joint)} is {misses.max():.2f} cm from its solved place at frame {frame}"


def _take_back(fault: str, remedy: str) -> NoReturn:
    raise SceneError(
        f"The scene did not follow the new keys, so they were taken back: {fault}. {remedy} Or use -output copy."
    )
