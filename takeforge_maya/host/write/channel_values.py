"""The values that bring keyed nodes to their new places, each channel checked before any is written."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from takeforge_maya.errors import SceneError
from takeforge_maya.host.controls.connections import obstacle
from takeforge_maya.host.controls.posing import Posed
from takeforge_maya.host.nodes import Node, plug_name
from takeforge_maya.host.write.keys import NO_CHANGE, Track
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maya_data.channels import Channels
from takeforge_maya.maya_data.matrices import rigid

_NEGLIGIBLE = 1e-4  # centimetres or radians: a locked axis may be asked for this much
_INHERITED_ERRORS = 10  # or for this many of its tolerances, since the misses above it add up to a wish of their own


def joint_tracks(
    goals: Mapping[Node, tuple[Floats, Sequence[str]]],
    now: Mapping[Node, Channels],
    tolerance_cm: float,
    lever_cm: float,
    retimed: bool,
) -> list[Track]:
    """For joints that their own channels pose. Each has its world matrices to reach, and the groups to change.

    Raises SceneError with the name of every channel that would have to change and cannot.
    """
    corrections = {node: np.linalg.inv(rigid(now[node].world)) @ goal for node, (goal, _) in goals.items()}
    tracks, refusals = [], []
    for node, (_, groups) in goals.items():
        carried = next((corrections[above] for above in node.ancestors() if above in corrections), np.eye(4))
        channels = now[node]
        change = channels.local_change(corrections[node], carried)
        before = np.c_[channels.translate, channels.rotate]
        translate = channels.translate_after(change) if "translate" in groups else channels.translate
        after = np.c_[translate, channels.rotate_after(change) if "rotate" in groups else channels.rotate]
        for track in _tracks(node, before, after, groups, tolerance_cm, (channels.parent_scale(), lever_cm)):
            free, refused = keyable_part(track, retimed)
            tracks += free
            refusals += refused
    require_none(refusals)
    return tracks


def control_tracks(
    posed: Posed, groups: Sequence[str], tolerance_cm: float, lever_cm: float, retimed: bool
) -> list[Track]:
    """Without the channels that would change by less than the tolerance."""
    control = posed.control
    tracks = _tracks(control.node, posed.before, posed.after, groups, tolerance_cm, (control.parent_scale(), lever_cm))
    needed = (each for each in tracks if retimed or np.abs(each.after - each.before).max() > each.tolerance)
    return [part for track in needed for part in keyable_part(track, retimed)[0]]


def _tracks(
    node: Node, before: Floats, after: Floats, groups: Sequence[str], tolerance_cm: float, sizes: tuple[float, float]
) -> list[Track]:
    """`sizes` are the centimetres that one of translate, and one radian, count for."""
    plugs, (scale, lever) = node.channels(), sizes
    shifts = [Track([plugs[at]], before[:, [at]], after[:, [at]], tolerance_cm / scale, [scale]) for at in range(3)]
    turns = [Track(plugs[3:], before[:, 3:], after[:, 3:], tolerance_cm / lever, [lever] * 3)]
    return shifts * ("translate" in groups) + turns * ("rotate" in groups)


def keyable_part(track: Track, retimed: bool) -> tuple[list[Track], list[str]]:
    """The track without the channels that cannot be keyed, if it changes at all; and why any of those matter."""
    changes = np.abs(track.after - track.before).max(axis=0)
    if changes.max() <= NO_CHANGE and not (retimed and np.ptp(track.before, axis=0).max() > NO_CHANGE):
        return [], []
    obstacles = [obstacle(plug) for plug in track.plugs]
    refusals = [
        f"{plug_name(plug)} {reason}"
        for plug, reason, change in zip(track.plugs, obstacles, changes, strict=True)
        if reason and change > max(_NEGLIGIBLE, _INHERITED_ERRORS * track.tolerance)
    ]
    free = [axis for axis, reason in enumerate(obstacles) if not reason]
    plugs = [track.plugs[axis] for axis in free]
    part = Track(plugs, track.before[:, free], track.after[:, free], track.tolerance, track.cm_per_value[: len(free)])
    return [part] * bool(free), refusals


def require_none(refusals: list[str]) -> None:
    if refusals:
        raise SceneError(f"Nothing was keyed, because {'; '.join(refusals)}. Free those channels, or use -output copy.")
