"""How the feet's points move from each frame to the next, in leg lengths and seconds."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from takeforge_maya.contacts.repeated_frames import find_repeated_frames
from takeforge_maya.contacts.tracks import Tracks
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maths.filters import gaussian, lower_envelope
from takeforge_maya.model.character import BALL, HEEL

NOISE_S = 0.015  # marker noise is blurred over this
_NOISY_FPS = 45.0  # at lower rates a step is long enough to average it out
_QUIET = 0.1  # the speed that jitter may still show after the blur
_WIDEST_BLUR_S = 0.06
_JITTER_SAMPLES = 200
_FLOOR_SLOPE = 0.25  # the fastest that the ground under a character is taken to rise or fall


class FootMotion(NamedTuple):
    """A step is the move from one frame of the timeline to the next."""

    fps: float
    velocities: Floats  # (legs, 3, steps, 3): of heel, ball and toe tip
    heights: Floats  # (legs, 3, steps): of the sole under each
    root_velocity: Floats  # (steps, 3)
    soles: Floats  # (legs, steps): the lower of heel and ball; toe tips are often modelled too long to trust
    lowest: Floats  # (steps,): of the soles
    floor: Floats  # (steps,): `lowest`, carried on under leaps

    @classmethod
    def of(cls, tracks: Tracks) -> FootMotion:
        fps, leg_cm, steps = tracks.fps, tracks.character.size_cm, len(tracks.root) - 1
        velocities, heights = np.empty((len(tracks), 3, steps, 3)), np.empty((len(tracks), 3, steps))
        root, points = tracks.root, [list(track.points) for track in tracks]
        if repeats := find_repeated_frames(tracks):
            root, points = repeats.bridged(root), [[repeats.bridged(path) for path in foot] for foot in points]
        blur = _blur([foot[BALL] for foot in points], fps, leg_cm)
        for leg, track in enumerate(tracks):
            for point, path in enumerate(points[leg]):
                smooth = gaussian(path, blur)
                velocities[leg, point] = (smooth[1:] - smooth[:-1]) * (fps / leg_cm)
                heights[leg, point] = (smooth[1:, 1] + smooth[:-1, 1]) / (2 * leg_cm)
            heights[leg, BALL] -= track.limb.sole.ball_height_cm / leg_cm
        return cls._with_floor(fps, velocities, heights, (root[1:] - root[:-1]) * (fps / leg_cm))

    def over(self, ground_velocity: Floats) -> FootMotion:
        """The same motion as seen from a ground that moves."""
        heights = self.heights - np.cumsum(ground_velocity[:, 1]) / self.fps
        return self._with_floor(
            self.fps, self.velocities - ground_velocity, heights, self.root_velocity - ground_velocity
        )

    @classmethod
    def _with_floor(cls, fps: float, velocities: Floats, heights: Floats, root_velocity: Floats) -> FootMotion:
        soles = np.minimum(heights[:, HEEL], heights[:, BALL])
        lowest = soles.min(axis=0)
        return cls(fps, velocities, heights, root_velocity, soles, lowest, lower_envelope(lowest, _FLOOR_SLOPE / fps))


def _blur(balls: list[Floats], fps: float, leg_cm: float) -> float:
    """In frames. Blurred over s of them, jitter of variance v leaves steps of variance v / (4 sqrt(pi) s^3)."""
    needed = (_jitter_variance(balls) * (fps / (_QUIET * leg_cm)) ** 2 / (4 * math.sqrt(math.pi))) ** (1 / 3)
    return max(min(needed, _WIDEST_BLUR_S * fps), NOISE_S * fps if fps > _NOISY_FPS else 0.0)


def _jitter_variance(balls: list[Floats]) -> float:
    """Of the lowest ball. Successive bends of white noise have a covariance of -4 variances; those of motion agree."""
    firsts = np.arange(0, len(balls[0]) - 3, 1 + len(balls[0]) // _JITTER_SAMPLES)
    if not len(firsts):
        return 0.0
    windows = np.array([path.take(firsts + np.arange(4)[:, None], axis=0) for path in balls])
    lowest = windows[windows[..., 1].max(axis=1).argmin(axis=0), :, np.arange(len(firsts))]
    bends = np.diff(lowest, 2, axis=1)
    return max(0.0, -float(np.median(np.einsum("ij,ij->i", bends[:, 0], bends[:, 1]))) / 4)
