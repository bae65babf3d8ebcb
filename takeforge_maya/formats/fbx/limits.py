"""Limits on a node's channels. Autodesk's SDK clamps keys to them, and other readers ignore them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from takeforge_maya.formats.choosing import listed
from takeforge_maya.formats.fbx.editing import BOOLEAN, set_property
from takeforge_maya.formats.fbx.scene import Element
from takeforge_maya.formats.fbx.transforms import FBX_ORDERS, FbxChannels
from takeforge_maya.maths import euler, quaternions
from takeforge_maya.maths.arrays import Bools, Floats

_GROUPS = ("Translation", "Rotation", "Scaling")  # as in Channels
_ROTATION = _GROUPS.index("Rotation")
_SWITCHES = {
    f"{group}{end}{axis}": (side, channel, column)
    for side, end in enumerate(("Min", "Max"))
    for channel, group in enumerate(_GROUPS)
    for column, axis in enumerate("XYZ")
}
# Exporters' rounding, in file units, degrees and factors. Clamping by this much moves a limb by about 0.01 cm at most.
_SLACK = np.array([1e-4, 5e-3, 1e-4])


class _Space(NamedTuple):
    """A rotation order and a pre- and post-rotation that apply to a node's limits, but not to its XYZ channels."""

    order: str
    pre: Floats
    post: Floats

    @classmethod
    def of(cls, model: Element) -> _Space:
        order = FBX_ORDERS[int(model.number("RotationOrder", 0)) % len(FBX_ORDERS)]
        pre, post = (euler.to_quaternions(np.radians(model.vector(end + "Rotation")), "xyz") for end in ("Pre", "Post"))
        return cls(order, pre, post)

    def entered(self, degrees: Floats) -> Floats:
        turns = quaternions.multiply(quaternions.inverse(self.pre), euler.to_quaternions(np.radians(degrees), "xyz"))
        return (
            np.degrees(euler.from_quaternions(quaternions.multiply(turns, self.post), self.order)) + 180
        ) % 360 - 180

    def left(self, degrees: Floats) -> Floats:
        turns = quaternions.multiply(self.pre, euler.to_quaternions(np.radians(degrees), self.order))
        return np.degrees(euler.from_quaternions(quaternions.multiply(turns, quaternions.inverse(self.post)), "xyz"))


@dataclass(frozen=True, eq=False)
class Limits:
    models: Sequence[Element]
    bounds: Floats  # (min and max, channel, node, axis); infinite where there is no limit
    spaces: Mapping[int, _Space]  # by node, where rotation limits are not on the channels themselves

    @classmethod
    def of(cls, models: Sequence[Element]) -> Limits:
        bounds = np.full((2, len(_GROUPS), len(models), 3), np.inf)
        bounds[0] = -np.inf
        for node, model in enumerate(models):
            active = [model.number(group + "Active", 0) for group in _GROUPS]
            for switch, (side, channel, axis) in _SWITCHES.items():
                if active[channel] and model.number(switch, 0):
                    bounds[side, channel, node, axis] = model.vector(switch[:-1], "ScalingMax" in switch)[axis]
        limited = np.flatnonzero(np.isfinite(bounds[:, _ROTATION]).any(axis=(0, 2))).tolist()
        apart = (node for node in limited if models[node].number("RotationSpaceForLimitOnly", 0))
        return cls(models, bounds, {node: _Space.of(models[node]) for node in apart})

    @property
    def degrees(self) -> Floats:
        """(min and max, node, axis)."""
        return self.bounds[:, _ROTATION]

    def broken_by(self, channels: FbxChannels) -> Bools:
        """Shaped as `bounds`."""
        broken = np.zeros(self.bounds.shape, bool)
        for channel, values in enumerate(self._as_limited(channels)):
            low, high = self.bounds[:, channel]
            if np.isfinite(self.bounds[:, channel]).any():
                broken[0, channel] = values.min(axis=0) < low - _SLACK[channel]
                broken[1, channel] = values.max(axis=0) > high + _SLACK[channel]
        return broken

    def clamp(self, channels: FbxChannels) -> FbxChannels:
        """The channels as the SDK shows them."""
        broken = self.broken_by(channels)
        if not broken.any():
            return channels
        lows, highs = np.where(broken[0], self.bounds[0], -np.inf), np.where(broken[1], self.bounds[1], np.inf)
        clamped = FbxChannels(*map(np.clip, self._as_limited(channels), lows, highs))
        for node, space in self.spaces.items():
            clamped.degrees[:, node] = space.left(clamped.degrees[:, node])
        return clamped

    def _as_limited(self, channels: FbxChannels) -> FbxChannels:
        degrees = channels.degrees.copy() if self.spaces else channels.degrees
        for node, space in self.spaces.items():
            degrees[:, node] = space.entered(degrees[:, node])
        return channels._replace(degrees=degrees)

    def switch_off(self, which: Bools) -> None:
        """In the file, and so for all its takes."""
        for switch, (side, channel, axis) in _SWITCHES.items():
            for node in np.flatnonzero(which[side, channel, :, axis]).tolist():
                set_property(self.models[node], switch, BOOLEAN, 0)

    def described(self, which: Bools) -> str:
        """Such as "knee (rotation X Y), hips (translation Z)"."""
        return listed(list(self._descriptions(which[0] | which[1])))

    def _descriptions(self, which: Bools) -> Iterable[str]:
        for node, channel in np.argwhere(which.any(axis=2).T).tolist():
            axes = " ".join(axis for axis, is_meant in zip("XYZ", which[channel, node], strict=True) if is_meant)
            yield f"{self.models[node].name} ({_GROUPS[channel].lower()} {axes})"
