"""Looking at the scene again after writing. No result is reported that the scene does not show."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from takeforge_maya.errors import SceneError
from takeforge_maya.host.read.reading import Reading, with_worlds
from takeforge_maya.host.read.sampling import sample_worlds
from takeforge_maya.host.write.writing import Writer
from takeforge_maya.maths.kinematics import with_ancestors
from takeforge_maya.maya_data.frames import plain_frame
from takeforge_maya.maya_data.matrices import distances
from takeforge_maya.model.character import Character
from takeforge_maya.model.note import Note
from takeforge_maya.model.units import to_engine_space, to_file_space
from takeforge_maya.motion.result import Result

_EXACT_CM = 0.1
_RIG_SLACK_CM = 0.5  # a rig may miss by this much, however small the correction,
_RIG_SHARE = 0.5  # and by this share of a larger one: soft IK, stretch and reach limits all cost a little


def verify(writer: Writer, reading: Reading, result: Result, rig: Character | None, tolerance_cm: float) -> Result:
    """The result as the scene shows it, measured there. Raises SceneError if that is not the solved pose."""
    change, skeleton = writer.change, result.take.skeleton
    known = {joint for joint, source in enumerate(skeleton.source_nodes) if source < 0 or source in reading.sampled}
    driven = sorted({drive.joint for drive in writer.drives} & known)
    if not driven:
        return result
    legs = [joint for leg in rig.legs for joint in leg.joints] if rig else []
    joints = with_ancestors(skeleton.parents, [*driven, *legs])
    nodes = [node for joint in joints if (node := writer.nodes[joint])]
    shown = sample_worlds(nodes, change.frames, "Checking")
    misses = distances(shown[:, [joints.index(joint) for joint in driven]], change.after[:, driven])
    # Errors of left-out keys add up along a chain.
    exact = _EXACT_CM + tolerance_cm * 3 * max(len(skeleton.ancestors(joint)) + 1 for joint in driven)
    rigged = any(drive.node for drive in writer.drives)
    if misses.max() > exact:
        asked = distances(change.before[:, driven], change.after[:, driven])
        failed = (misses.max(axis=0) > _RIG_SLACK_CM) & (misses.sum(axis=0) > _RIG_SHARE * asked.sum(axis=0))
        column = int(np.argmax(failed if failed.any() else misses.max(axis=0)))
        row = int(misses[:, column].argmax())
        miss = f"{skeleton.label(driven[column])} is {misses[row, column]:.2f} cm from its solved place"
        miss += f" at frame {plain_frame(change.frames[row])}"
        if failed.any() or not rigged:
            raise SceneError(
                f"The scene did not follow the new keys, so they were taken back: {miss}. Look for limits, soloed "
                "layers or a control that is switched off. Or use -output copy."
            )
        writer.notes.append(
            Note("rig-miss", f"The rig did not follow exactly: {miss}.", None, row, float(misses[row, column]))
        )
    if result.report.after is None or not (rigged or tolerance_cm):
        return result
    take = to_engine_space(with_worlds(to_file_space(result.take), joints, shown))
    shown_motion = result.report.after.motion.edited(take)
    return replace(result, report=replace(result.report, after=shown_motion.measures))
