"""A body on its hands, knees, elbows, seat or back cannot stay upright: it tilts with the ground, as one piece."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, UP, Bools, Floats, dot, unit
from takeforge_maya.maths.filters import fit_curve, gaussian, widened
from takeforge_maya.model.character import LimbKind, SupportKind
from takeforge_maya.model.mesh_ground import MeshGround, at_heights
from takeforge_maya.motion.motion import Motion
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.tools.terrain.body import BodyPath
from takeforge_maya.tools.terrain.footholds import PlacedPad
from takeforge_maya.tools.terrain.supports import Grounded, own_floor

_MOST_UPRIGHT_LEGS = 4  # a creature with more sprawls, and tilts sideways too
_LIMB_END_SAY = 0.05  # against a knee or the trunk, since a leg or an arm can bend to its foothold
_PATCH_LEGS = 0.05  # a single support gives the slope of a patch this large
_SETTLE_S = 0.08
_GOING_DOWN_S = 0.5  # in which the body passes from upright to tilted
_HELD = 100.0
_FAINT = 1e-9


class _Bearer(NamedTuple):
    """A point that the body rests on. Each is per row."""

    says: Floats  # 0 where it is not at rest
    spots: Floats  # on the take's own ground
    rises: Floats  # from there to the set
    slopes: Floats  # (rows, 3)


def laid_down(
    body: BodyPath, motion: Motion, placed: Sequence[PlacedPad], low: Sequence[Grounded], ground: MeshGround
) -> BodyPath:
    """The body's path, passing over to the plane through all that it rests on wherever that is more than its feet."""
    blunt = _blunt_bearers(motion, low, body, ground)
    hands = [each.pad.resting for each in placed if each.pad.track.limb.kind is LimbKind.ARM]
    sprawls = len(motion.character.legs) > _MOST_UPRIGHT_LEGS
    if not (blunt or hands or sprawls):
        return body
    bearers = [*blunt, *map(_limb_end, placed)]
    firm: Bools = np.any([np.zeros(len(body.root)), *(each.says for each in blunt)], axis=0)
    reach = round(_GOING_DOWN_S * motion.fps / 2)
    share = gaussian(widened(np.any([firm, *hands], axis=0) | sprawls, reach), reach / 3)[:, None]
    centres, rises, slopes = _plane(bearers, body, motion)
    tilts = quaternions.from_rotvec(quaternions.to_rotvec(quaternions.between(UP, unit(UP - slopes))) * share)
    arms = body.root - centres
    lying = body.offsets * HORIZONTAL + np.outer(rises, UP) + quaternions.rotate(tilts, arms) - arms
    # A tilt about the supports moves the hips sideways by its own share, so only the height is blended.
    offsets = lying * HORIZONTAL + (body.offsets + share * (lying - body.offsets)) * UP
    return body._replace(offsets=offsets, turns=quaternions.slerp(body.turns, tilts, share[:, 0]), firm=firm)


def middle_lifts(poses: PoseBuffer, motion: Motion, low: Sequence[Grounded], ground: MeshGround) -> dict[str, Floats]:
    """By name, (rows,): the lift that puts each resting knee and elbow as high over the set as it was."""
    lifts, now = {}, motion.edited(poses.peek()).body_tracks.supports
    for track, resting in low:
        if track.support.kind in (SupportKind.KNEE, SupportKind.ELBOW):
            was, point = track.points[0], now[track.support.name].points[0]
            wanted = ground.tree.under(point + ground.step_cm * UP)[0] + was[:, 1] - own_floor(motion, was)
            lacks, fade = np.nan_to_num(wanted - point[:, 1]) * resting, (_SETTLE_S * motion.fps) ** -4
            lifts[track.support.name] = fit_curve(lacks, fade * np.where(resting, _HELD, 1.0), stiffness=1.0)
    return lifts


def _limb_end(placed: PlacedPad) -> _Bearer:
    pad, spread = placed.pad, placed.pad.rests.spread
    slopes = pad.normals / pad.normals[:, 1:2] - placed.normals / placed.normals[:, 1:2]
    return _Bearer(
        pad.resting * _LIMB_END_SAY, spread(pad.anchors), spread((placed.places - pad.anchors)[:, 1]), spread(slopes)
    )


def _blunt_bearers(motion: Motion, low: Sequence[Grounded], body: BodyPath, ground: MeshGround) -> list[_Bearer]:
    """Knees, elbows, seat and back take the ground that lies under them. They choose no footholds."""
    bearers = []
    for track, resting in low:
        if track.support.kind is not SupportKind.HAND:
            for points in track.points:
                spots = at_heights(points, own_floor(motion, points))
                heights, normals = ground.tree.under(spots + body.offsets + ground.step_cm * UP)
                says, rises = resting * np.isfinite(heights) / len(track.points), np.nan_to_num(heights - spots[:, 1])
                bearers.append(_Bearer(says, spots, rises, -(normals * HORIZONTAL / normals[:, 1:2]).clip(-1, 1)))
    return bearers


def _plane(bearers: Sequence[_Bearer], body: BodyPath, motion: Motion) -> tuple[Floats, Floats, Floats]:
    """By least squares in each row, and smoothed: the middle of the supports, the rise there, and the slope."""
    says, spots, rises, slopes = (np.array(each) for each in zip(*bearers, strict=True))
    root, borne = body.root, says.any(axis=0)
    shares = says / np.maximum(says.sum(axis=0), _FAINT)
    centre, rise = (shares[..., None] * spots).sum(axis=0), (shares * rises).sum(axis=0)
    away, patch = (spots - centre) * HORIZONTAL, (_PATCH_LEGS * motion.character.size_cm) ** 2 * _LIMB_END_SAY
    spread = np.einsum("br,bri,brj->rij", shares, away, away) + patch * np.eye(3)
    pull = np.einsum("br,bri->ri", shares, away * (rises - rise)[..., None] + patch * slopes)
    slope = np.linalg.solve(spread, pull[..., None])[..., 0]

    def smoothed(values: Floats, seconds: float) -> Floats:
        stiffness = (seconds * motion.fps) ** 4
        return fit_curve(values, borne + _FAINT, step_weights=np.sqrt(stiffness), stiffness=stiffness)

    # The middle jumps whenever a support comes or goes, so the plane is smoothed by its height under the root.
    upright = body.offsets[:, 1]
    under_root = upright + smoothed(rise + dot(slope, root - centre) - upright, _SETTLE_S)
    slope = smoothed(slope, _SETTLE_S)
    centre = root * HORIZONTAL + smoothed(centre - root * HORIZONTAL, _GOING_DOWN_S)
    return centre, under_root + dot(slope, centre - root), slope
