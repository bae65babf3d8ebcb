"""Between a node's animated channels and the engine's rigid poses.

A node's matrix is T Roff Rp Rpre R Rpost^-1 Rp^-1 Soff Sp S Sp^-1, on column vectors.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from takeforge_maya.formats.fbx.scene import Element
from takeforge_maya.formats.fbx.stacks import ROTATION, SCALING, TRANSFORM, TRANSLATION, Stack
from takeforge_maya.formats.scale import IN_PARENT_AXES, Folded, fold_scales, per_node, unfold_scales
from takeforge_maya.maths import euler, quaternions
from takeforge_maya.maths.arrays import Floats, Ints, floats

FBX_ORDERS = ("xyz", "xzy", "yzx", "yxz", "zxy", "zyx")  # by FBX's RotationOrder, which is not Maya's


class FbxChannels(NamedTuple):
    """The three animated properties, each (frames, nodes, 3)."""

    translations: Floats
    degrees: Floats
    scales: Floats


@dataclass(frozen=True, eq=False)
class Transforms:
    """All that is constant about the transforms of a hierarchy's nodes."""

    models: Sequence[Element]
    parents: Sequence[int]
    defaults: FbxChannels  # one frame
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
            FbxChannels(vectors(TRANSLATION)[None], vectors(ROTATION)[None], vectors(SCALING, 1.0)[None]),
            [FBX_ORDERS[order] if 0 <= order < len(FBX_ORDERS) else FBX_ORDERS[0] for order in orders],
            [model.number("InheritType", IN_PARENT_AXES) for model in models],
            euler.to_quaternions(pre, "xyz"),
            euler.to_quaternions(post, "xyz"),
            vectors("RotationOffset") + rotation_pivots,
            vectors("ScalingOffset") + scale_pivots - rotation_pivots,
            scale_pivots,
        )

    def sample(self, stack: Stack, times: Ints) -> FbxChannels:
        channels = FbxChannels(*(np.repeat(default, len(times), axis=0) for default in self.defaults))
        for node, model in enumerate(self.models):
            for name, values, default in zip(TRANSFORM, channels, self.defaults, strict=True):
                if (model.id, name) in stack.plugs:
                    values[:, node] = stack.sample((model.id, name), times, default[0, node])
        return channels

    def rotations(self, degrees: Floats) -> Floats:
        """(frames, nodes, 4), from the Lcl Rotation channels."""
        radians = np.radians(degrees)
        commonest = max(FBX_ORDERS, key=self.orders.count)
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

    def posed(self, channels: FbxChannels) -> Folded:
        """The engine's poses."""
        rotations = self.rotations(channels.degrees)
        translations = channels.translations + self._pivot_offsets(rotations, channels.scales)
        return fold_scales(self.parents, rotations, translations, per_node(channels.scales), self.inherit_types)

    def unfolded(self, rotations: Floats, translations: Floats, scales: Floats) -> tuple[Floats, Floats]:
        """From the engine's poses: what `rotations` has to give, and the Lcl Translation channels."""
        turns, moves = unfold_scales(self.parents, rotations, translations, per_node(scales), self.inherit_types)
        return turns, moves - self._pivot_offsets(turns, scales)

    def _pivot_offsets(self, rotations: Floats, scales: Floats) -> Floats:
        if not (self.inner_offsets.any() or self.scale_pivots.any()):
            return self.outer_offsets
        return self.outer_offsets + quaternions.rotate(rotations, self.inner_offsets - scales * self.scale_pivots)
