"""The values that bring keyed nodes to their new places, each channel checked before any is written."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from takeforge_maya.errors import SceneError
from takeforge_maya.host.controls.connections import obstacle
from takeforge_maya.host.controls.key_targets import KeyTarget
from takeforge_maya.host.nodes import Node, plug_name
from takeforge_maya.host.write.keys import NO_CHANGE, Track
from takeforge_maya.maths.arrays import Floats, cross, dot, unit
from takeforge_maya.maya_data.change import SceneChange
from takeforge_maya.maya_data.channels import Channels
from takeforge_maya.maya_data.matrices import LEVER_CM, positions_of, rigid

CONTROL_TOLERANCE_CM = 0.01

_NEGLIGIBLE = 1e-4  # centimetres or radians: a locked axis may be asked for this much
_INHERITED_ERRORS = 10  # or for this many key tolerances, since keys left out above it add up to a wish of their own
_POLE_SLACK = np.cos(np.radians(5.0))


def wanted_world(drive: KeyTarget, change: SceneChange, world: Floats) -> Floats:
    """Where a node must go, from where it was before any edit."""
    if drive.node is None:
        return world @ np.linalg.inv(rigid(world)) @ change.after[:, drive.joint]
    if drive.pole_of is not None:
        return world @ change.correction(drive.pole_of)
    if "rotate" in drive.channels:
        return world @ change.correction(drive.joint)
    shifted = world.copy()
    positions_of(shifted)[:] += positions_of(change.after[:, drive.joint] - change.before[:, drive.joint])
    return shifted


def aims_well_enough(drive: KeyTarget, change: SceneChange, world: Floats, wanted: Floats) -> bool:
    """Whether this is a pole control that, left where it is, still points the knee the right way."""
    if drive.pole_of is None:
        return False
    hip = positions_of(change.after[:, drive.pole_of])
    leg = positions_of(change.after[:, drive.joint]) - hip
    hinges = (unit(cross(leg, positions_of(pole) - hip)) for pole in (world, wanted))
    return bool(dot(*hinges).min() > _POLE_SLACK)


def stage_tracks(
    drives: Mapping[Node, KeyTarget],
    now: Mapping[Node, Channels],
    wanted: Mapping[Node, Floats],
    tolerance_cm: float | None,
    retimed: bool,
) -> list[Track]:
    """Raises SceneError with the name of every channel that would have to change and cannot."""
    corrections = {node: np.linalg.inv(now[node].world) @ wanted[node] for node in drives}
    tracks, refusals = [], []
    for node, drive in drives.items():
        carried = next((corrections[above] for above in node.ancestors() if above in corrections), np.eye(4))
        channels = now[node]
        change = channels.local_change(corrections[node], carried)
        tolerance = CONTROL_TOLERANCE_CM * bool(drive.node) if tolerance_cm is None else tolerance_cm
        groups = []
        if "translate" in drive.channels:
            after = channels.translate_after(change)
            scale = float(np.cbrt(np.abs(np.linalg.det(channels.world) / np.linalg.det(channels.matrix)).max()))
            groups += [
                Track([plug], channels.translate[:, [axis]], after[:, [axis]], tolerance / scale)
                for axis, plug in enumerate(node.axes("translate"))
            ]
        if "rotate" in drive.channels:
            after = channels.rotate_after(change)
            groups.append(Track(node.axes("rotate"), channels.rotate, after, tolerance / LEVER_CM))
        for track in groups:
            free, refused = keyable_part(track, retimed)
            tracks += free
            refusals += refused
    require_none(refusals)
    return tracks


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
    part = Track(plugs, track.before[:, free], track.after[:, free], track.tolerance)
    return [part] * bool(free), refusals


def require_none(refusals: list[str]) -> None:
    if refusals:
        raise SceneError(f"Nothing was keyed, because {'; '.join(refusals)}. Free those channels, or use -output copy.")
