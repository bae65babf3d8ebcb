"""The stages of a fit: choose footholds, carry the body, aim each limb, dip the hips, and solve the limbs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.tracks import ANKLE, HIP
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import UP, Floats, length, unit
from takeforge_maya.maths.filters import gaussian, running_max
from takeforge_maya.model.mesh_ground import MeshGround
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.planting.body import hold_knees_and_elbows
from takeforge_maya.planting.settings import LockSettings
from takeforge_maya.posing.buffer import PoseBuffer
from takeforge_maya.posing.limb_ik import LimbIk, headroom
from takeforge_maya.tools.terrain.body import BodyPath, carry_body, dip_of_hips
from takeforge_maya.tools.terrain.footholds import PlacedPad, choose_footholds
from takeforge_maya.tools.terrain.lying import laid_down, middle_lifts
from takeforge_maya.tools.terrain.steadying import steady_pose
from takeforge_maya.tools.terrain.supports import Grounded, Pad, climbs
from takeforge_maya.tools.terrain.swings import Passage, passage_of

_UNCHANGED = 1e-6
_ON_THE_ANKLE_LEGS = 0.01
_MAY_FALL_SHORT_S = 1.0  # the hips let a swing fall short by the leg's length times the square of its share of this
_STRAIGHTENING = 0.3  # the share of a bent leg's spare length that it may use
_SOFT_KNEE_LEGS = 0.025  # how much of its full length a leg keeps in hand, where the ground keeps changing its work
_SOFT_KNEE_S = 0.1  # what it keeps is that change's speed times this
_SOFTENING_S = 0.3


class FittedPoses(NamedTuple):
    take: Take
    placed: Sequence[PlacedPad]
    misses: Sequence[Floats]  # for each of those, (rows,): how far it ends from where it should be


def fit_poses(
    motion: Motion, pads: Sequence[Pad], low: Sequence[Grounded], ground: MeshGround, walked: Floats, lean: float
) -> FittedPoses:
    """The motion must travel, and its timeline have no loop. `walked` is (rows, 3): the surface under the hips."""
    fps, leg_cm = motion.fps, motion.character.size_cm
    placed = choose_footholds(ground, pads, walked, fps, leg_cm, climbs(motion))
    body = laid_down(carry_body(motion, placed, lean), motion, placed, low, ground)
    passages = [passage_of(ground, each, body, fps, leg_cm) for each in placed]
    if abs(body.offsets).max() < _UNCHANGED and not any(map(_is_a_change, passages)):
        return FittedPoses(motion.take, placed, [np.zeros(motion.timeline.rows)] * len(placed))
    poses = PoseBuffer.of(motion)
    _place_body(poses, motion, body)
    misses = _solve_limbs(poses, passages, body)
    if np.any(body.firm):
        hold_knees_and_elbows(poses, motion, LockSettings(), middle_lifts(poses, motion, low, ground))
    _carry_helpers(poses, motion)
    return FittedPoses(poses.to_take(), placed, misses)


def _is_a_change(passage: Passage) -> bool:
    moves = abs(passage.ankles - passage.pad.track.positions[ANKLE]).max()
    return bool(max(moves, abs(passage.turns[:, :3]).max(), passage.needs.max()) > _UNCHANGED)


def _place_body(poses: PoseBuffer, motion: Motion, body: BodyPath) -> None:
    """A root bone, and any helpers beside it, go over the ground too."""
    timeline, root = motion.timeline, motion.character.root
    if body.turns[:, :3].any():
        own = timeline.lay_out(poses.world_of(root)[1])
        poses.rotate({root: quaternions.multiply(quaternions.inverse(own), quaternions.multiply(body.turns, own))})
    for carrier in motion.carriers.own:
        poses.move(carrier, timeline.gather(body.offsets))


def _carry_helpers(poses: PoseBuffer, motion: Motion) -> None:
    """A joint outside the body that rides on an ankle throughout, as a game rig's IK target does, stays on it."""
    skeleton, character = poses.skeleton, motion.character
    outside = [joint for joint in range(len(skeleton)) if character.root not in (joint, *skeleton.ancestors(joint))]
    ankles = [leg.ankle for leg in character.legs]
    if len(outside) > len(skeleton.ancestors(character.root)):
        positions, rotations = (each[motion.first_frame :] for each in motion.take.world([*outside, *ankles]))
        apart = [
            length(positions[:, : len(outside)] - positions[:, [-1 - leg]]).max(axis=0) for leg in range(len(ankles))
        ]
        pairs = np.argwhere(np.array(apart) < _ON_THE_ANKLE_LEGS * character.size_cm)
        reference = np.zeros((len(skeleton), 4))
        reference[[*outside, *ankles]] = rotations[0]
        poses.follow({outside[helper]: ankles[-1 - leg] for leg, helper in pairs}, reference)


def _solve_limbs(poses: PoseBuffer, passages: Sequence[Passage], body: BodyPath) -> list[Floats]:
    """The hips dip for a limb at or near rest. In mid-swing, a limb that is too short is lifted or drawn in instead."""
    fps = poses.timeline.fps
    solvers = [LimbIk(track) for track in poses.tracks_of([passage.pad.track.limb for passage in passages])]
    longests, needs = [], np.full(poses.timeline.rows, -np.inf)
    for passage, ik in zip(passages, solvers, strict=True):
        aims = passage.ankles - ik.track.positions[HIP]
        longests.append(_longest(ik, aims, fps))
        slack = ik.track.limb.length_cm * (passage.pad.rows_from_rest / fps / _MAY_FALL_SHORT_S) ** 2
        needs = np.maximum(needs, _too_high(aims, longests[-1] + slack))
    dip = dip_of_hips(needs, body, fps)
    misses = []
    for passage, ik, longest in zip(passages, solvers, longests, strict=True):
        hips, passage = ik.track.positions[HIP] - np.outer(dip, UP), passage.lowered(dip)
        aims = passage.lifted(fps, _too_high(passage.ankles - hips, longest)) - hips
        aims -= unit(aims) * np.maximum(passage.eased(length(aims) - longest, fps), 0.0)[:, None]
        foot_turn = quaternions.multiply(passage.turns, quaternions.inverse(body.turns))
        turns, miss = steady_pose(ik, passage, hips, aims, foot_turn, fps)
        poses.rotate(turns)
        misses.append(miss)
    poses.move_root(np.outer(dip, -UP))
    return misses


def _longest(ik: LimbIk, aims: Floats, fps: float) -> Floats:
    """(rows,): from hip to ankle. Near full length a millimetre is worth degrees of knee, which would snap."""
    full, own = ik.knee.distance_at(np.array(0.0)), ik.knee.distance_at(ik.knee.angle)
    changes = abs(np.diff(length(aims) - own, prepend=length(aims[0]) - own[0])) * fps
    in_hand = np.minimum(changes * _SOFT_KNEE_S, _SOFT_KNEE_LEGS * ik.track.limb.length_cm)
    in_hand = gaussian(running_max(in_hand, round(_SOFTENING_S * fps)), _SOFTENING_S * fps / 2)
    return np.minimum(own + _STRAIGHTENING * (full - own), full - in_hand)


def _too_high(aims: Floats, longest: Floats) -> Floats:
    """By how much the hip is. Under a limb that reaches far out, coming down gains little, and is not pursued."""
    return -np.maximum(headroom(aims, longest), aims[:, 1] + np.minimum(longest / 2, -aims[:, 1]))
