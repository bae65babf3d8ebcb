"""Small changes to a whole take that meet demands on points of the body, as smoothly and as little as can be.

Each change is an amount of a freedom in each solved row. A step linearises the demands and minimises

    sum weight (miss - slope . step)^2  +  sum stiffness (amount^2 + (ease * change of amount per second)^2)

over all rows at once. Bones keep their lengths, since only the root can shift, and a hinge stays within its limits.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, Ints, cross, floats, indices
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.filters import fit_curve, gaussian, running_max
from takeforge_maya.model.shapes import World
from takeforge_maya.model.timeline import Timeline
from takeforge_maya.posing.buffer import PoseBuffer

WORLD = -1  # as the joint that a demand pushes against

_RATE_HZ = 15.0  # corrections are smooth, so a faster take is solved in only some of its rows
_EASE_S = 0.12
_LONGEST_STEP = 0.5  # radians
# Demands hold only near the pose that gave them, so each step is also held back: by these shares of the stiffness
# from being large, and from differing between rows. Neither moves the solution.
_CAUTION, _EVENNESS = 3.0, 8.0
_LIMIT_STIFFNESS = 300.0  # times a freedom's own, past its limits
_NOTHING = 1e-5  # radians or centimetres


@dataclass(frozen=True, eq=False)
class Freedom:
    """One way in which the pose may change."""

    axes: Mapping[int, Floats]  # by joint, in its own frame: its rotation per unit. Empty for a shift of the root
    stiffness: float
    shift: Floats | None = None  # of the root, in the world, per unit
    limits: tuple[Floats, Floats] | None = None  # the least and greatest amount in each solved row


def solved_rows(timeline: Timeline) -> Ints:
    """Evenly spaced rows that take in the last. Those of a loop fall on the same frames in every repeat."""
    step = max(timeline.fps / _RATE_HZ, 1.0)
    if timeline.loop:
        period = timeline.loop.period
        within = np.linspace(0, period, math.ceil(period / step), endpoint=False).round().astype(int)
        return (np.arange(0, timeline.rows, period)[:, None] + within).ravel()
    return np.linspace(0, timeline.rows - 1, math.ceil((timeline.rows - 1) / step) + 1).round().astype(int)


class Nudges:
    """Gathers demands on `world`, the pose so far, until `step` moves it towards them."""

    def __init__(self, poses: PoseBuffer, rows: Ints, freedoms: Sequence[Freedom], ease_s: float = _EASE_S) -> None:
        self._ease_s = ease_s
        self._poses, self._rows, self._freedoms = poses, rows, freedoms
        take, self._parents = poses.peek(), poses.skeleton.parents
        laid_out = poses.timeline.lay_out_poses(self._parents, take.rotations, take.translations)
        self._rotations, self._translations = (each[rows] for each in laid_out)
        self._joints = sorted({joint for freedom in freedoms for joint in freedom.axes})
        self._spins = floats([[each.axes.get(joint, np.zeros(3)) for joint in self._joints] for each in freedoms])
        self._shifts = floats([np.zeros(3) if each.shift is None else each.shift for each in freedoms])
        root = poses.character.root
        screws = [(row, joint) for row, freedom in enumerate(freedoms) for joint in freedom.axes or [root]]
        self._screw_freedoms, self._screw_joints = map(indices, zip(*screws, strict=True))
        self._screw_axes = floats([freedoms[row].axes.get(joint, np.zeros(3)) for row, joint in screws])
        self._moved_by = np.zeros((len(self._parents) + 1, len(screws)))
        for joint, parent in enumerate(self._parents):
            self._moved_by[joint] = self._moved_by[parent] + (self._screw_joints == joint)
        self._base = self._rotations[:, self._joints]
        self._demands: list[tuple[Floats, ...]] = []
        self.amounts = np.zeros((len(rows), len(freedoms)))
        self.world: World = kinematics.forward(self._parents, self._rotations, self._translations)

    def push(self, at: Ints, joints: Ints, points: Floats, ways: Floats, misses: Floats, weights: Floats) -> None:
        """Demand that (n, 3) points move along unit directions by their misses.

        `at` counts solved rows, and `joints` is (n, 2): the one that carries each point, and the one it moves against.
        """
        self._demands.append((at, joints, np.hstack([cross(points, ways), ways]), misses, weights))

    def move(self, at: Ints, joints: Ints, points: Floats, misses: Floats, weights: Floats) -> None:
        """Like `push`, by (n, 3) vectors. `weights` are (n, 1), or (n, 3) for each axis of the world."""
        at, joints, points = (each.repeat(3, axis=0) for each in (at, joints, points))
        ways = np.tile(np.eye(3), (len(misses), 1))
        self.push(at, joints, points, ways, misses.ravel(), (weights * np.ones(3)).ravel())

    def rotate(self, at: Ints, joints: Ints, misses: Floats, weights: Floats) -> None:
        """Demand that joints rotate in the world by (n, 3) rotation vectors."""
        wrenches = np.tile(np.eye(3, 6), (len(misses), 1))
        self._demands.append((at.repeat(3), joints.repeat(3, axis=0), wrenches, misses.ravel(), weights.repeat(3)))

    def step(self, blur_s: float = 0.0, within: Floats | None = None) -> float:
        """Meet the demands since the last step, and return the greatest change of any amount.

        A blur of the amounts brings neighbouring rows to the same side of whatever is in their way. They are
        then multiplied by `within`, a share for each solved row.
        """
        count, size = self.amounts.shape
        stiffness = floats([freedom.stiffness for freedom in self._freedoms])
        rate = self._poses.timeline.fps * max(count - 1, 1) / max(int(self._rows[-1]), 1)
        ties, changes = stiffness * (self._ease_s * rate) ** 2, np.diff(self.amounts, axis=0)
        diagonal, pulls = np.tile(stiffness, (count, 1)), -stiffness * self.amounts
        diagonal, firm_ties = diagonal * (1 + _CAUTION), ties * (1 + _EVENNESS)
        for rows, sign in ((slice(None, -1), 1), (slice(1, None), -1)):
            diagonal[rows] += firm_ties
            pulls[rows] += sign * ties * changes
        for column, freedom in enumerate(self._freedoms):
            if freedom.limits:
                beyond = np.clip(self.amounts[:, column], *freedom.limits) - self.amounts[:, column]
                diagonal[:, column] += _LIMIT_STIFFNESS * freedom.stiffness * (beyond != 0)
                pulls[:, column] += _LIMIT_STIFFNESS * freedom.stiffness * beyond
        blocks = np.zeros((count, size, size))
        blocks.reshape(count, -1)[:, :: size + 1] = diagonal
        screws, scratch = self._screws(), (np.empty(size), np.empty(size, dtype=np.intc))
        for at, joints, wrenches, misses, weights in self._demands:
            against = indices(joints % len(self._moved_by))
            demands = indices(at), against, floats(wrenches), floats(misses), floats(weights)
            kernels.gather_demands(screws, self._screw_freedoms, self._moved_by, *demands, *scratch, blocks, pulls)
        self._demands.clear()
        kernels.solve_chained_blocks(blocks, firm_ties, pulls, scratch[0])
        angles = np.abs(pulls[:, ~self._shifts.any(axis=1)]).max(axis=1)
        excess = running_max(np.maximum(angles / _LONGEST_STEP, 1.0), 1)
        self.amounts += pulls / gaussian(excess, 1.0)[:, None]
        self.amounts = gaussian(self.amounts, blur_s * rate) * (1.0 if within is None else within[:, None])
        self._pose()
        return float(angles.max())

    def apply(self) -> None:
        """Make the changes in the pose buffer, in all its rows."""
        amounts = self.amounts.copy()
        for column, freedom in enumerate(self._freedoms):
            amounts[:, column] = np.clip(amounts[:, column], *(freedom.limits or (-np.inf, np.inf)))
        amounts = self.in_all_rows(amounts)
        amounts[np.abs(amounts) < _NOTHING] = 0.0
        turns = quaternions.from_rotvec(self._rotvecs(amounts))
        self._poses.rotate({joint: turns[:, column] for column, joint in enumerate(self._joints)})
        self._poses.move_root(amounts @ self._shifts)

    def in_all_rows(self, values: Floats) -> Floats:
        """The smoothest curve through a value for each solved row."""
        known, weights = np.zeros((self._poses.timeline.rows, *values.shape[1:])), np.zeros(self._poses.timeline.rows)
        known[self._rows], weights[self._rows] = values, 1.0
        return fit_curve(known, weights, stiffness=1e-3) if len(self._rows) < len(known) else known

    def _rotvecs(self, amounts: Floats) -> Floats:
        return (amounts @ self._spins.reshape(len(self._spins), -1)).reshape(len(amounts), -1, 3)

    def _pose(self) -> None:
        turns = quaternions.from_rotvec(self._rotvecs(self.amounts))
        self._rotations[:, self._joints] = quaternions.multiply(self._base, turns)
        self.world = kinematics.forward(self._parents, self._rotations, self._translations)
        body = self._moved_by[:-1] @ self._shifts[self._screw_freedoms].any(axis=1) > 0
        self.world[0][:, body] += (self.amounts @ self._shifts)[:, None]

    def _screws(self) -> Floats:
        """(rows, screws, 6). A rotation vector grows about axes that lie half way through its rotation."""
        positions, rotations = self.world
        back = quaternions.from_rotvec(self._rotvecs(self.amounts) / -2)
        halfway = quaternions.multiply(rotations[:, self._joints], back)
        columns = np.searchsorted(self._joints, self._screw_joints) % len(self._joints)
        spins = quaternions.rotate(halfway[:, columns], self._screw_axes)
        velocities = cross(positions[:, self._screw_joints], spins) + self._shifts[self._screw_freedoms]
        return floats(np.concatenate([spins, velocities], axis=2))
