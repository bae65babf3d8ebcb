"""A gait's figures from its poses alone: by SciPy's kinematics, with neither the plan nor the contact detector."""

from dataclasses import dataclass

import numpy as np

from tests import figures

STILL_CM_S = 0.1
GRAVITY = 981.0


def s_curve(size=1.0, rise=0.0):
    """A path along +Z that bends left and then right, 8 m long at a size of 1."""
    along = np.linspace(0, 1, 17)
    points = np.c_[70 * np.sin(2 * np.pi * along), rise * along, 800 * along] * size
    return {"version": 1, "points": points.tolist()}


@dataclass
class Judged:
    fps: float
    root: np.ndarray
    soles: dict  # per leg, (3, frames, 3): heel, ball and tip
    folds: np.ndarray  # (inner joints, frames): the sine of each one's fold about its hinge
    hinge_steps: np.ndarray  # radians from one frame to the next

    def slips(self, leg):
        """(frames - 1,): the speed of the slowest point of a foot."""
        return np.linalg.norm(np.diff(self.soles[leg], axis=1), axis=-1).min(axis=0) * self.fps

    def down(self, leg):
        still = self.slips(leg) < STILL_CM_S
        return np.r_[still, False] | np.r_[False, still]

    def plants(self, leg):
        """The whole plants, as rows of start and stop."""
        edges = np.flatnonzero(np.diff(np.r_[False, self.down(leg), False])).reshape(-1, 2)
        return edges[(edges[:, 0] > 1) & (edges[:, 1] < len(self.root) - 1)]

    def slide(self, motion):
        """The fastest that any planned plant moves."""
        return (
            max(self.slips(c.limb)[c.start : c.stop - 1].max(initial=0) for c in motion.contacts)
            if motion.contacts
            else 0.0
        )

    @property
    def lowest(self):
        return min(points[..., 1].min() for points in self.soles.values())

    def speed(self, period_s):
        """Over chords of a step, so that a curve counts in full and sway hardly does."""
        step = max(1, round(period_s * self.fps / 2))
        return np.linalg.norm(np.diff(self.root[::step, [0, 2]], axis=0), axis=1).mean() * self.fps / step

    @property
    def falls(self):
        """The root's downward acceleration in each frame that is airborne, as are the two beside it."""
        aloft = ~np.any([self.down(leg) for leg in self.soles], axis=0)
        aloft[[0, -1]] = False
        return -np.diff(self.root[:, 1], 2)[aloft[:-2] & aloft[1:-1] & aloft[2:]] * self.fps**2

    def timing_errors(self, period_s, phases, duty):
        """In frames: the worst touch-down and the worst length of a plant."""
        period, landings, lengths = period_s * self.fps, [], []
        for leg, phase in phases.items():
            starts, stops = self.plants(leg).T
            landings.append(np.abs((starts / period - phase + 0.5) % 1 - 0.5).max() * period)
            lengths.append(np.abs(stops - starts - duty * period).max())
        return max(landings), max(lengths)


def judge(take, rig):
    positions, rotations = figures.world(take)
    soles, folds, hinge_steps = {}, [], []
    for leg in rig.legs:
        ankle, turn = positions[:, leg.ankle], rotations[leg.ankle]
        ball = ankle + turn.apply(leg.sole.ball.copy()) if leg.toe is None else positions[:, leg.toe]
        tip = ball + rotations[leg.joints[-1]].apply(leg.sole.toe.copy())
        soles[leg.name] = np.array([ankle + turn.apply(leg.sole.heel.copy()), ball, tip])
        bones = np.diff(positions[:, leg.chain], axis=1)
        bones /= np.linalg.norm(bones, axis=-1, keepdims=True)
        for link, (joint, hinge) in enumerate(zip(leg.chain[1:-1], leg.hinges, strict=True)):
            axis = rotations[joint].apply(hinge.copy())
            folds.append((np.cross(bones[:, link], bones[:, link + 1]) * axis).sum(axis=1))
            hinge_steps.append(np.arccos(np.clip((axis[1:] * axis[:-1]).sum(axis=1), -1, 1)))
    return Judged(take.fps, positions[:, rig.root], soles, np.array(folds), np.array(hinge_steps))
