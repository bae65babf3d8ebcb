"""The evidence that a foot is down: its speed over the ground against the take's noise, and its height over it.

Heights are in leg lengths, and speeds in those a second.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from takeforge_maya.contacts.features import FootMotion
from takeforge_maya.contacts.parameters import ContactModel
from takeforge_maya.contacts.tracks import ANKLE, Tracks
from takeforge_maya.contacts.treadmill import ON_THE_FLOOR, find_common_slip
from takeforge_maya.maths.arrays import Floats, dot, length
from takeforge_maya.maths.filters import fit_curve
from takeforge_maya.model.character import BALL, HEEL, TOE

_BODY_SPEED_S = 0.1
_END_FRAMES_S = 0.04  # filters distort this much at each end of a take
_ROUND_TRIP_S = 0.05  # no foot steps away and is back within this time on either side
_STILLEST = 0.35  # the share of the time on the floor that shows a take's noise
_FASTEST_SKATE = 2.0  # a foot that is faster than this, and than
_FASTEST_SKATE_SHARE = 0.6  # this share of the body's speed, is swinging however low and however noisy

_ENDS = slice(HEEL, TOE + 1, TOE - HEEL)


@dataclass(frozen=True, eq=False)
class Stillness:
    """One foot, step by step."""

    fps: float
    body_speed: Floats
    heights: Floats  # (3, steps)
    sole: Floats  # the lower of heel and ball
    speeds: Floats  # (3, steps): of each point over the ground; infinite for a heel or a tip that is raised
    net_speed: Floats  # of the ball, from a little before each step to a little after, which passes over a spike
    ball_velocity: Floats  # (steps, 3)
    spin: Floats  # how fast the sole swings, in radians a second
    rotations: Floats

    def slips(self, limit: Floats, model: ContactModel) -> Floats:
        """(3, steps): each point's speed, as a share of its limit."""
        slips = self.speeds / limit
        slips[_ENDS] /= model.end_share
        return slips


def judge_stillness(tracks: Tracks, feet: FootMotion) -> list[Stillness]:
    """One for each leg."""
    speed = np.sqrt(feet.root_velocity[:, 0] ** 2 + feet.root_velocity[:, 2] ** 2)
    speed[1:-1] = np.minimum(speed[1:-1], np.maximum(speed[:-2], speed[2:]))  # a cut is no sprint
    body_speed = fit_curve(speed, 1.0, step_weights=(_BODY_SPEED_S * feet.fps) ** 2 / 2)
    common_slip = find_common_slip(feet, body_speed)
    return [_foot(tracks, feet, leg, body_speed, common_slip) for leg in range(len(tracks))]


def noise_of(feet: list[Stillness], floor: Floats) -> float:
    """The speed of the feet on the floor when they are stillest: high in a video solve or a loosely keyed cycle."""
    speeds = np.concatenate([foot.speeds.min(axis=0)[foot.sole < floor + ON_THE_FLOOR] for foot in feet])
    rank = int(_STILLEST * len(speeds))
    return float(np.partition(speeds, rank)[rank])


def speed_limits(body_speed: Floats, noise: float, model: ContactModel) -> tuple[Floats, Floats]:
    """The speed under which a point is still: in a clean take, and in one with this noise."""
    clean = np.maximum(model.still + model.per_body_speed * body_speed, (body_speed - model.sprint) / 2)
    fastest = np.maximum(_FASTEST_SKATE, _FASTEST_SKATE_SHARE * body_speed)
    return clean, np.maximum(clean, np.minimum(model.per_noise * noise, fastest))


def _foot(tracks: Tracks, feet: FootMotion, leg: int, body_speed: Floats, common_slip: Floats) -> Stillness:
    velocities, heights = feet.velocities[leg], feet.heights[leg]
    over_slip = velocities - common_slip
    speeds = np.sqrt(np.minimum(dot(velocities, velocities), dot(over_slip, over_slip)))
    speeds[_ENDS][heights[_ENDS] > feet.soles[leg] + ON_THE_FLOOR] = np.inf
    if ends := min(int(_END_FRAMES_S * feet.fps), (speeds.shape[1] - 1) // 2):
        for outer, inner in ((slice(0, ends), ends), (slice(-ends, None), -ends - 1)):
            stays_down = heights[:, outer] < heights[:, inner, None] + ON_THE_FLOOR / 2
            np.minimum(speeds[:, outer], speeds[:, inner, None], out=speeds[:, outer], where=stays_down)
    reach = max(1, round(_ROUND_TRIP_S * feet.fps))
    path, span = np.cumsum(over_slip[BALL], axis=0), 2 * reach + 1
    net_speed = np.full(len(path), np.inf)
    at_ends = np.maximum(speeds[BALL, span:], speeds[BALL, :-span])  # or a foot that swings out and back would count
    net_speed[reach + 1 : len(path) - reach] = np.maximum(length(path[span:] - path[:-span]) / span, at_ends)
    sole = tracks[leg].limb.sole
    spin = length(velocities[HEEL] - velocities[BALL]) * (tracks.character.size_cm / length(sole.ball - sole.heel))
    return Stillness(
        feet.fps,
        body_speed,
        heights,
        feet.soles[leg],
        speeds,
        net_speed,
        velocities[BALL],
        spin,
        tracks[leg].rotations[ANKLE],
    )
