"""Posing a rig through its controls, frame by frame, until its skeleton shows a result.

No key is set. Each control is moved by what its joint still misses, so this holds for any rig that can follow.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np

from takeforge_maya.host.controls.control import Control, Dial
from takeforge_maya.host.controls.probing import Prober
from takeforge_maya.host.read.sampling import stepping_through
from takeforge_maya.maths import euler
from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.maya_data.aiming import descend, miss_of, shift_by, swivel_miss
from takeforge_maya.maya_data.change import SceneChange
from takeforge_maya.maya_data.drives import Drive
from takeforge_maya.maya_data.matrices import LEVER_CM, distances, positions_of, rigid

_CLOSE_CM = 0.002
_POLE_SLACK = np.radians(5.0)  # a pole control stays where it is if its knee or elbow never points further off
_MOST_SWEEPS = 3
_MOST_STEPS = 10


@dataclass(frozen=True, eq=False)
class Posed:
    """A control's values in every frame, (frames, 6)."""

    control: Control
    before: Floats
    after: Floats


class Poser:
    def __init__(self, prober: Prober, change: SceneChange) -> None:
        self._prober, self._change, self._body = prober, change, prober.body
        self._controls = prober.controls
        self._close = _CLOSE_CM * self._body.scale
        self._lever = LEVER_CM * self._body.scale
        self._plans: list[list[Drive]] = []  # one for each way in which the rig is switched; the latest used first
        self._needed_poles: set[int] = set()
        self._row = 0

    @property
    def drives(self) -> list[Drive]:
        return list(dict.fromkeys(drive for plan in self._plans for drive in plan))

    def pose(self, attributes: Sequence[tuple[Dial, Floats]]) -> tuple[list[Posed], Floats]:
        """One pass over the frames, which leaves the scene as it was.

        The rig is posed with its `attributes` at new values. Their old ones are returned too, as (frames, attributes).
        """
        old = np.empty((len(self._change.frames), len(attributes)))
        before = np.empty((len(self._change.frames), len(self._controls), 6))
        after, changed = before.copy(), self._change.changed_rows()
        with stepping_through(self._change.frames, "Posing controls") as rows:
            for self._row in rows:
                before[self._row] = after[self._row] = [control.values() for control in self._controls]
                old[self._row] = [dial.value() for dial, _ in attributes]
                with ExitStack() as borrowed:
                    for dial, values in attributes:
                        borrowed.callback(dial.put_back)
                        dial.set(values[self._row])
                    if changed[self._row] or attributes:
                        after[self._row] = self._solve_frame(before[self._row])
        used = {drive.control for drive in self.drives if drive.pole_of is None} | self._needed_poles
        posed = [
            Posed(control, before[:, index], _continuous(control, before[:, index], after[:, index]))
            for index in dict.fromkeys(drive.control for drive in self.drives)
            if index in used and (control := self._controls[index])
        ]
        return posed, old

    def _solve_frame(self, start: Floats) -> Floats:
        """By the first plan that works. If none does because the rig has been switched, it is probed again."""
        tried = []
        for plan in list(self._plans):
            tried.append((*self._attempt(plan, start), plan))
            if self._holds(plan, tried[-1][1]):
                break
        else:
            plan = self._prober.probe({joint: self._change.groups(joint) for joint in self._change.changed_joints()})
            if plan not in self._plans:
                tried.append((*self._attempt(plan, start), plan))
        values, _, plan = min(tried, key=lambda each: sum(each[1].values()))
        self._plans = [plan, *(other for other in self._plans if other != plan)]
        return values

    def _holds(self, plan: Sequence[Drive], misses: dict[int, float]) -> bool:
        """Whether the controls of each limb that missed still move it, so that its goal is merely out of reach."""
        missed = {joint for end, miss in misses.items() if miss > self._close for joint in self._body.chain_to(end)}
        doubted = [drive for drive in plan if drive.joint in missed and drive.pole_of is None]
        rest = self._prober.worlds() if doubted else np.empty(0)
        return all(
            self._prober.response(self._controls[drive.control], rest).follows(drive.joint, drive.groups)
            for drive in doubted
        )

    def _attempt(self, plan: Sequence[Drive], start: Floats) -> tuple[Floats, dict[int, float]]:
        """The values of all controls, and by how much the hips and each limb's end then miss."""
        try:
            self._sweep(plan)
            values = start.copy()
            for index in {drive.control for drive in plan}:
                values[index] = self._controls[index].values()
            return values, {end: float(length(self._miss(end, ("translate",)))) for end in self._body.ends}
        finally:
            for drive in plan:
                self._controls[drive.control].put_back()

    def _sweep(self, plan: Sequence[Drive]) -> None:
        """Parents before children; and again if a control has disturbed a joint that was done before it."""
        homes = {drive: self._controls[drive.control].world() for drive in plan if "translate" in drive.groups}
        for drive in [drive for drive in homes if drive.pole_of is None]:
            self._carry(drive, homes.pop(drive))
        left: dict[Drive, float] = {}
        for _ in range(_MOST_SWEEPS):
            disturbed = False
            for drive in plan:
                if drive.pole_of is not None:
                    disturbed |= drive in homes and self._aim_pole(drive, homes.pop(drive), plan)
                elif self._size(drive) > left.get(drive, 0.0) + self._close:
                    left[drive], disturbed = self._reach(drive), True
            if not disturbed:
                break
        for chain in self._body.limbs.values():
            self._bend_to_end(chain, plan)

    def _carry(self, drive: Drive, home: Floats) -> None:
        """Move a control as its joint is to move. Left far behind, it would stretch its limb or spine out of shape."""
        control = self._controls[drive.control]
        now, wanted = control.world(), home @ self._correction(drive.joint)
        if distances(now, wanted, self._lever) > self._close:
            control.move(np.linalg.inv(now) @ wanted, drive.groups)

    def _reach(self, drive: Drive) -> float:
        """Bring a joint to its goal, and return what it still misses."""
        control, goal = self._controls[drive.control], self._change.after[self._row, drive.joint]
        miss = self._miss(drive.joint, drive.groups)
        best, gain = (float(length(miss)), control.values()), 1.0
        for _ in range(_MOST_STEPS):
            if best[0] <= self._close:
                break
            now = rigid(self._prober.worlds([drive.joint])[0])
            gap = positions_of(goal) - positions_of(now)
            correction = np.linalg.inv(now) @ goal if "rotate" in drive.groups else shift_by(gap)
            control.move(correction @ shift_by((gain - 1) * gap), drive.groups)
            earlier, miss = miss, self._miss(drive.joint, drive.groups)
            if length(miss) < 0.98 * best[0]:
                best = float(length(miss)), control.values()
            stalled = length(miss - earlier) < 0.3 * length(earlier)
            if (stalled and not self._is_overstretched(drive)) or (gain == 1 and length(miss) > 1.1 * length(earlier)):
                break
            gain = 2 * gain if stalled else 1.0
        control.set(best[1])
        return self._descend([(control, drive.groups)], drive.joint, drive.groups) if best[0] > self._close else best[0]

    def _is_overstretched(self, drive: Drive) -> bool:
        """Whether the limb has to bend. If it does not, its control lies beyond its reach and has a way to go."""
        if drive.limb_root is None:
            return False
        root, end = positions_of(self._prober.worlds([drive.limb_root, drive.joint]))
        return bool(length(positions_of(self._change.after[self._row, drive.joint]) - root) < length(end - root))

    def _descend(self, movers: Sequence[tuple[Control, Sequence[str]]], joint: int, groups: Sequence[str]) -> float:
        """For what no formula fits: locked axes, part weights, soft IK, and channels that are wired straight across."""
        starts = [control.values() for control, _ in movers]
        dials = [(index, axis) for index, (control, own) in enumerate(movers) for axis in control.free_axes(own)]
        cm_per_value = [movers[index][0].parent_scale() if axis < 3 else self._lever for index, axis in dials]

        def miss_at(steps_cm: Floats) -> Floats:
            values = np.array(starts)
            values[tuple(np.transpose(dials))] += steps_cm / cm_per_value
            for (control, _), own in zip(movers, values, strict=True):
                control.set(own)
            return self._miss(joint, groups)

        return descend(miss_at, len(dials), self._close)

    def _aim_pole(self, drive: Drive, home: Floats, plan: Sequence[Drive]) -> bool:
        """Carry a pole control along with the upper bone, and then swing it round the limb. Whether it had to move."""
        assert drive.pole_of is not None and drive.limb_root is not None
        control, chain = self._controls[drive.control], [drive.limb_root, drive.pole_of, drive.joint]
        goal, correction = self._change.after[self._row, chain], self._correction(drive.limb_root)
        wanted = np.r_[control.pivot(), 1] @ np.linalg.inv(control.world()) @ home @ correction

        def miss() -> tuple[float, Floats]:
            return swivel_miss(self._prober.worlds(chain), goal, wanted[:3])

        # An ankle that is turned by itself depends on the knee, which must then be just as it is here.
        turns_apart = any(other.joint == drive.joint and "translate" not in other.groups for other in plan)
        if abs(miss()[0]) > _POLE_SLACK or turns_apart:
            self._needed_poles.add(drive.control)
        control.move(shift_by(wanted[:3] - control.pivot()), drive.groups)
        for _ in range(2):
            angle, swing = miss()
            if abs(angle) * self._lever > self._close:
                pivot = np.r_[control.pivot(), 1]
                control.move(shift_by((pivot @ swing - pivot)[:3]), drive.groups)
        return True

    def _bend_to_end(self, chain: Sequence[int], plan: Sequence[Drive]) -> None:
        """An FK limb makes up for what the body above it missed, since its end matters more than its angles."""
        turning = [drive for drive in plan if drive.joint in chain[:-1] and "rotate" in drive.groups]
        if turning and length(self._miss(chain[-1], ("translate",))) > 10 * self._close:
            self._descend(
                [(self._controls[drive.control], ("rotate",)) for drive in turning], chain[-1], ("translate",)
            )
            for drive in plan:
                if chain[-1] in (drive.joint, *self._body.skeleton.ancestors(drive.joint)) and drive.pole_of is None:
                    self._reach(drive)

    def _correction(self, joint: int) -> Floats:
        return np.linalg.inv(self._change.before[self._row, joint]) @ self._change.after[self._row, joint]

    def _miss(self, joint: int, groups: Sequence[str]) -> Floats:
        return miss_of(self._prober.worlds([joint])[0], self._change.after[self._row, joint], groups, self._lever)

    def _size(self, drive: Drive) -> float:
        return float(length(self._miss(drive.joint, drive.groups)))


def _continuous(control: Control, before: Floats, after: Floats) -> Floats:
    """Each frame was posed by itself, so its angles may be whole turns from those of the frame before."""
    if len(control.free_axes(["rotate"])) < 3:
        return np.c_[after[:, :3], before[:, 3:] + np.unwrap(after[:, 3:] - before[:, 3:], axis=0)]
    order = euler.ORDERS[control.node.plug("rotateOrder").asInt()]
    return np.c_[after[:, :3], euler.patch(before[:, 3:], euler.to_quaternions(after[:, 3:], order), order)]
