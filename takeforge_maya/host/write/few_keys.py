"""Keys that an animator can edit: few, smooth, and at the same times on all of a node's channels."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from maya.api import OpenMaya as om

from takeforge_maya.errors import SceneError
from takeforge_maya.host.controls.connections import curves_under
from takeforge_maya.host.nodes import Node
from takeforge_maya.host.write.keys import Fitted, Span, Track, changed_rows, is_angle, keys_of
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.maya_data.key_fit import Allowance, fit_channels, fit_on_frames

_POSED_SHARE = 0.34  # of the frames: a node with keys on no more than these was posed by hand, and keeps their times


@dataclass(frozen=True, eq=False)
class OldKeys:
    """By row: where a node had keys before anything was written, on any layer, and which of them were stepped."""

    keyed: Bools
    stepped: Bools

    @classmethod
    def of(cls, plugs: Sequence[om.MPlug], frames: Floats) -> OldKeys:
        keyed, stepped = np.zeros((2, len(frames)), bool)
        for curve in (curve for plug in plugs for curve in curves_under(plug)):
            times, steps = keys_of(curve)
            inside = (frames[0] <= times) & (times <= frames[-1])
            rows = np.rint(np.interp(times, frames, np.arange(len(frames)))).astype(int)
            keyed[rows[inside]] = stepped[rows[inside & steps]] = True
        return cls(keyed, stepped)


def by_node(tracks: Sequence[Track]) -> dict[Node, Track]:
    """One track for all the channels of each node."""
    parts: dict[Node, list[Track]] = {}
    for track in tracks:
        parts.setdefault(track.node, []).append(track)
    return {
        node: Track(
            [plug for part in own for plug in part.plugs],
            np.hstack([part.before for part in own]),
            np.hstack([part.after for part in own]),
            cm_per_value=[each for part in own for each in part.cm_per_value],
        )
        for node, own in parts.items()
    }


def with_reach(track: Track, reach_cm: float) -> Track:
    """A rotation counts as the distance that it moves the furthest joint."""
    sizes = zip(track.plugs, track.cm_per_value, strict=True)
    return replace(track, cm_per_value=[reach_cm if is_angle(plug) else size for plug, size in sizes])


def frames_to_keep(nodes: Collection[Node], frames: Floats) -> dict[Node, OldKeys]:
    """Each node's keys, and the range's ends. One that has none within the range takes the times of the others."""
    old = {node: OldKeys.of(node.channels(), frames) for node in nodes}
    if old and not any(each.keyed.any() for each in old.values()):
        raise SceneError(f"{next(iter(old)).name} has no keys in the range to keep. Turn off -existingKeys.")
    everyones = OldKeys.of([plug for node in nodes for plug in node.channels()], frames)
    kept = {node: own if own.keyed.any() else everyones for node, own in old.items()}
    for own in kept.values():
        own.keyed[[0, -1]] = True
    return kept


def on_old_frames(track: Track, allowance: Allowance, old: OldKeys) -> Track:
    keys = fit_on_frames(track.after, np.array(track.cm_per_value), allowance, old.keyed, old.stepped)
    return replace(track, fitted=Fitted(0, keys, old.stepped[keys.frames]))


def reduced(track: Track, allowance: Allowance, span: Span) -> Track:
    """From the first change to the last. The curves keep the times of their keys, unless they were baked."""
    rows = changed_rows(track, span)
    if rows.stop - rows.start < 2:
        return track
    kept = OldKeys.of(track.plugs, span.frames).keyed
    kept &= span.replaces_to is None and kept.mean() <= _POSED_SHARE
    allowance = replace(allowance, is_planted=allowance.is_planted[rows])
    keys = fit_channels(track.after[rows], np.array(track.cm_per_value), allowance, kept[rows])
    return replace(track, fitted=Fitted(rows.start, keys, np.zeros(len(keys.frames), bool)))
