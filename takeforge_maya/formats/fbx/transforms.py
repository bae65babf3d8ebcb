"""Between a node's animated channels and the engine's rigid poses.

A node's matrix is T Roff Rp Rpre R Rpost^-1 Rp^-1 Soff Sp S Sp^-1, on column vectors. The engine has no scale, so each
world matrix is split into the product of the rotations and a remaining `stretch`, and a parent's stretch is folded
into its children's translations. World positions are then exact under any scale.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from takeforge_maya.formats.fbx.records import FbxError
from takeforge_maya.formats.fbx.scene import Element
from takeforge_maya.formats.fbx.stacks import ROTATION, SCALING, TRANSFORM, TRANSLATION, Stack
from takeforge_maya.formats.scale import is_steady
from takeforge_maya.maths import euler, quaternions
from takeforge_maya.maths.arrays import Floats, Ints, floats

ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")  # by FBX's RotationOrder, which is not Maya's
SCALE_IN_OWN_AXES, SCALE_IN_PARENT_AXES, SCALE_COMPENSATED = range(3)  # InheritType: RrSs, RSrs, Rrs

_ROUNDING = 2e-6  # of a scale that has been through floats of 32 bits
_NOISE = 1e-3  # a scale this near to constant and uniform is an exporter's noise, and no reason to refuse a joint
_UNSTRETCHED: Floats = np.eye(3)[None]


class Channels(NamedTuple):
    """The three animated properties, each (frames, nodes, 3)."""

    translations: Floats
    degrees: Floats
    scales: Floats


@dataclass(frozen=True, eq=False)
class Transforms:
    """All that is constant about the transforms of a hierarchy's nodes."""

    models: Sequence[Element]
    parents: Sequence[int]
    defaults: Channels  # one frame
    orders: Sequence[str]
    inherit_types: Sequence[float]
    pre_rotations: Floats
    post_rotations: Floats
    outer_offsets: Floats  # Roff + Rp
    inner_offsets: Floats  # Soff + Sp - Rp
    scale_pivots: Floats

    @classmethod
    def of(cls, models: Sequence[Element], parents: Sequence[int]) -> Transforms:
        def vectors(name: str, default: float = 0.0) -> Floats:
            return floats([model.vector(name, default) for model in models])

        # Without an active rotation space, the SDK ignores the order and the pre- and post-rotation.
        active = [
            bool(model.number("RotationActive", 0) and not model.number("RotationSpaceForLimitOnly", 0))
            for model in models
        ]
        orders = [int(model.number("RotationOrder", 0)) * used for model, used in zip(models, active, strict=True)]
        pre, post = (np.radians(vectors(name)) * np.array(active)[:, None] for name in ("PreRotation", "PostRotation"))
        rotation_pivots, scale_pivots = vectors("RotationPivot"), vectors("ScalingPivot")
        return cls(
            models,
            parents,
            Channels(vectors(TRANSLATION)[None], vectors(ROTATION)[None], vectors(SCALING, 1.0)[None]),
            [ORDERS[order] if 0 <= order < len(ORDERS) else ORDERS[0] for order in orders],
            [model.number("InheritType", SCALE_IN_PARENT_AXES) for model in models],
            euler.to_quaternions(pre, "xyz"),
            euler.to_quaternions(post, "xyz"),
            vectors("RotationOffset") + rotation_pivots,
            vectors("ScalingOffset") + scale_pivots - rotation_pivots,
            scale_pivots,
        )

    def sample(self, stack: Stack, times: Ints) -> Channels:
        channels = Channels(*(np.repeat(default, len(times), axis=0) for default in self.defaults))
        for node, model in enumerate(self.models):
            for name, values, default in zip(TRANSFORM, channels, self.defaults, strict=True):
                if (model.id, name) in stack.plugs:
                    values[:, node] = stack.sample((model.id, name), times, default[0, node])
        return channels

    def rotations(self, degrees: Floats) -> Floats:
        """(frames, nodes, 4), from the Lcl Rotation channels."""
        radians = np.radians(degrees)
        commonest = max(ORDERS, key=self.orders.count)
        turns = euler.to_quaternions(radians, commonest)
        for node, order in enumerate(self.orders):
            if order != commonest:
                turns[:, node] = euler.to_quaternions(radians[:, node], order)
        if self.pre_rotations[:, :3].any():
            turns = quaternions.multiply(self.pre_rotations, turns)
        if self.post_rotations[:, :3].any():
            turns = quaternions.multiply(turns, quaternions.inverse(self.post_rotations))
        return turns

    def own_turns(self, node: int, rotations: Floats) -> Floats:
        """(frames, 4): what a node's Lcl Rotation has to show for it to have these rotations."""
        turns = quaternions.multiply(quaternions.inverse(self.pre_rotations[node]), rotations)
        return quaternions.multiply(turns, self.post_rotations[node])

    def folded(self, channels: Channels, rotations: Floats, stretches: Sequence[Floats]) -> Floats:
        """The engine's translations, from the Lcl Translation channels."""
        translations = channels.translations + self._pivot_offsets(rotations, channels.scales)
        for node, parent in enumerate(self.parents):
            if parent >= 0 and stretches[parent] is not _UNSTRETCHED:
                translations[:, node] = _applied(stretches[parent], translations[:, node])
        return translations

    def unfolded(self, rotations: Floats, translations: Floats, scales: Floats) -> Floats:
        """The Lcl Translation channels, from the engine's poses."""
        stretches, channels = self.stretches(rotations, scales), translations.copy()
        for node, parent in enumerate(self.parents):
            if parent >= 0 and stretches[parent] is not _UNSTRETCHED:
                channels[:, node] = _applied(np.linalg.pinv(stretches[parent]), translations[:, node])
        return channels - self._pivot_offsets(rotations, scales)

    def stretches(self, rotations: Floats, scales: Floats) -> list[Floats]:
        """Per node, (frames or 1, 3, 3): its world matrix with the world rotation taken out."""
        is_scaled = (np.abs(scales - 1) > _ROUNDING).any(axis=0).any(axis=1).tolist()
        # A stretch is what comes from above, times the scale handed down in the node's own axes, times its own.
        above, handed, stretches = ([_UNSTRETCHED] * len(self.parents) for _ in range(3))
        for node, parent in enumerate(self.parents):
            if parent >= 0 and self.inherit_types[node] == SCALE_IN_OWN_AXES:
                above[node] = _seen_from(above[parent], rotations[:, node])
                handed[node] = _product(handed[parent], _scale_matrices(scales[:, parent], is_scaled[parent]))
            elif parent >= 0:
                compensated = self.inherit_types[node] == SCALE_COMPENSATED
                inherited = _product(above[parent], handed[parent]) if compensated else stretches[parent]
                above[node] = _seen_from(inherited, rotations[:, node])
            own = _scale_matrices(scales[:, node], is_scaled[node])
            stretches[node] = _product(_product(above[node], handed[node]), own)
            if stretches[node] is not _UNSTRETCHED and not np.abs(stretches[node]).max() < 1e30:
                raise FbxError(f"the scale of {self.models[node].name!r} is unusable", "Mend the scales above it.")
        return stretches

    def unwritable(self, stretches: Sequence[Floats]) -> dict[int, str]:
        """The nodes that would not move rigidly, or not keep their size, if a tool changed them; and why."""
        reasons = {}
        for node, parent in enumerate(self.parents):
            if stretches[node] is not _UNSTRETCHED and not is_steady(stretches[node], _NOISE):
                reasons[node] = (
                    "its scale is animated or sheared. Remove that scale from it or its parents, and export again"
                )
            elif (
                parent >= 0
                and self.inherit_types[node] != SCALE_COMPENSATED
                and not _is_uniform(stretches[parent], _NOISE)
            ):
                reasons[node] = "it inherits a scale that is not uniform. Freeze that scale, and export again"
        return reasons

    def _pivot_offsets(self, rotations: Floats, scales: Floats) -> Floats:
        if not (self.inner_offsets.any() or self.scale_pivots.any()):
            return self.outer_offsets
        return self.outer_offsets + quaternions.rotate(rotations, self.inner_offsets - scales * self.scale_pivots)


def _scale_matrices(scales: Floats, is_scaled: bool) -> Floats:
    if not is_scaled:
        return _UNSTRETCHED
    return (scales[:1] if is_steady(scales, _ROUNDING) else scales)[:, None] * _UNSTRETCHED


def _product(first: Floats, second: Floats) -> Floats:
    return second if first is _UNSTRETCHED else first if second is _UNSTRETCHED else first @ second


def _seen_from(stretch: Floats, rotations: Floats) -> Floats:
    """A parent's stretch in the axes of a child with these local rotations."""
    if _is_uniform(stretch, _ROUNDING):
        return stretch
    turns = quaternions.to_matrix(rotations)
    return turns.swapaxes(1, 2) @ stretch @ turns


def _applied(matrices: Floats, vectors: Floats) -> Floats:
    return vectors @ matrices[0].T if len(matrices) == 1 else np.einsum("fij,fj->fi", matrices, vectors)


def _is_uniform(stretch: Floats, tolerance: float) -> bool:
    if stretch is _UNSTRETCHED:
        return True
    sizes = stretch[:, :1, :1]
    return bool((np.abs(stretch - sizes * _UNSTRETCHED) <= tolerance * np.abs(sizes)).all())
