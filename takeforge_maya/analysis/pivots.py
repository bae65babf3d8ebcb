"""Which part of each foot stands still on the ground, frame by frame."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.analysis.tracks import ANKLE, BALL, LegMotion
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import HORIZONTAL, Bools, Floats, Ints, length, runs
from takeforge_maya.maths.filters import fit_curve, gaussian, lower_envelope, running_max
from takeforge_maya.model.contact import Pivot


@dataclass(frozen=True, eq=False)
class Stances:
    pivots: list[Ints]  # per leg, a Pivot for each frame of the timeline
    ground_velocity: Floats  # (frames, 3) in cm/s


def find_stances(motion: LegMotion, in_place: bool | None, given: dict[str, Bools]) -> Stances:
    """`given` holds, for some legs, the frames of the timeline in which they are known to be down."""
    fps, leg_cm, frames = motion.fps, motion.rig.leg_length_cm, len(motion.root)
    if frames < 2:
        return Stances([np.zeros(frames, np.uint8) for _ in motion.tracks], np.zeros((frames, 3)))
    points = np.array(
        [[gaussian(point, 0.015 * fps * (fps > 45)) for point in track.points] for track in motion.tracks]
    )
    points /= leg_cm
    velocities = np.diff(points, axis=2) * fps
    heights = (points[:, :, 1:, 1] + points[:, :, :-1, 1]) / 2
    heights[:, BALL] -= np.array([[leg.sole.ball_height_cm / leg_cm] for leg in motion.rig.legs])
    all_velocities, all_heights = velocities.reshape(-1, frames - 1, 3), heights.reshape(-1, frames - 1)
    steps, lowest = np.arange(frames - 1), all_heights.min(axis=0)
    floor = lower_envelope(lowest, 0.25 / fps)
    of_lowest = all_velocities[all_heights.argmin(axis=0), steps]
    level = (abs(of_lowest[:, 1]) < 0.4) & (lowest < floor + 0.04)
    root_velocity = np.diff(motion.root, axis=0) * fps / leg_cm * HORIZONTAL
    belt = np.median(of_lowest[level], axis=0) * HORIZONTAL if level.any() else np.zeros(3)
    if not (length(belt) > np.maximum(0.2, 2 * length(root_velocity.mean(axis=0))) if in_place is None else in_place):
        belt = np.zeros(3)
    speed = gaussian(length(root_velocity - belt), 0.1 * fps)
    loose = (all_heights < lowest + 0.07) & (abs(all_velocities[..., 1]) < 0.4) & (all_heights < floor + 0.08)
    ground = np.zeros((frames - 1, 3)) + belt
    gate = 0.65 + 0.3 * speed
    for scale in (gate / 2, 0.2, 0.2):
        misses = np.where(loose, length(all_velocities - ground), 1e9)
        best = misses.argmin(axis=0)
        weights = (misses[best, steps] < gate) / (1 + (misses[best, steps] / scale) ** 2) ** 2
        seen = (all_velocities[best, steps] - belt) * (weights / (weights + 2e-3))[:, None]
        ground = belt + fit_curve(seen, weights + 2e-3, step_weights=(0.07 * fps) ** 2) * HORIZONTAL
    limit = 0.4 + 0.06 * speed
    found = []
    for track, velocity, height in zip(motion.tracks, velocities, heights, strict=True):
        slip, sole = np.minimum(length(velocity - ground), length(velocity - belt)), height.min(axis=0)
        still = (slip < limit) & (height < sole + np.array([[0.04], [np.inf], [0.02]]))
        core = slip.min(axis=0) < 0.6 * limit
        down = still.any(axis=0) & (running_max(core * 1.0, max(1, round(0.1 * fps))) > 0)
        for start, stop in runs(down):
            down[start:stop] &= sole[start:stop] < lower_envelope(sole[start:stop], 0.05 / fps) + 0.06
        for start, stop in runs(down):
            brief = stop - start < 0.15 * fps and (sole - floor)[start:stop].min() > 0.08
            if stop - start < 0.04 * fps or brief or (sole - lowest)[start:stop].min() > 0.08:
                down[start:stop] = False
        if track.leg.name in given:
            down = given[track.leg.name][1:] & given[track.leg.name][:-1]
        spin = length(velocity[0] - velocity[1])
        flat = down & (spin < 0.22 + 0.03 * speed) & still[1]
        for start, stop in runs(flat):
            span, turns = np.arange(start, stop), track.rotations[ANKLE]
            ends = turns[np.maximum(span - round(0.4 * fps), start)], turns[np.minimum(span + round(0.4 * fps), stop)]
            flat[start:stop] &= (quaternions.angle_between(*ends) < 0.2) | (spin[start:stop] < 0.06)
        slowest = np.array([Pivot.HEEL, Pivot.BALL, Pivot.TOE])[slip.argmin(axis=0)]
        held = np.where(flat, Pivot.FLAT, np.where(still[1], Pivot.BALL, slowest)) * down
        found.append(np.maximum(np.r_[held, 0], np.r_[0, held]).astype(np.uint8))
    return Stances(found, np.tile(belt * leg_cm, (frames, 1)))
