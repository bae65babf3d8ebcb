"""Takes have no scale: readers fold it into translations, and writers undo that.

A node's world transform is kept as a rigid frame followed by a leftover stretch, which its children's translations
pass through. World positions are therefore exact for any scale: uneven, mirrored or animated.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats

_ROUNDING = 1e-5  # exporters leave this much noise on a scale of 1
_NEGLIGIBLE = 1e-3  # a scale this near to constant and uniform does not stop a tool


def fold_scales(
    parents: Sequence[int], rotations: Floats, translations: Floats, scales: Sequence[Floats]
) -> tuple[Floats, Floats]:
    """Unscaled local rotations and translations that put every node where a file's scaled ones do.

    Poses are (frames, nodes, n), and each node's scale is (frames, 3) or (1, 3).
    """
    return _convert(parents, rotations, translations, scales, undo=False)


def unfold_scales(
    parents: Sequence[int], rotations: Floats, translations: Floats, scales: Sequence[Floats]
) -> tuple[Floats, Floats]:
    """The inverse of `fold_scales`."""
    return _convert(parents, rotations, translations, scales, undo=True)


def fixed_by_scale(names: Sequence[str], parents: Sequence[int], scales: Sequence[Floats]) -> dict[int, str]:
    """The nodes under a scale that is not constant and uniform, each with the reason, for `Skeleton.fixed`."""
    reasons: dict[int, str] = {}
    for node, parent in enumerate(parents):
        if parent in reasons:
            reasons[node] = reasons[parent]
        elif parent >= 0 and (fault := _fault(scales[parent])):
            name = names[parent] or f"#{parent}"
            reasons[node] = f"{name} above it has {fault} scale. Make that scale constant and uniform"
    return reasons


def is_steady(scale: Floats, tolerance: float = _NEGLIGIBLE) -> bool:
    """Whether a (frames, 3) scale stays as it starts."""
    return bool(np.abs(scale - scale[0]).max() <= tolerance * np.abs(scale[0]).max())


def _fault(scale: Floats) -> str | None:
    if not is_steady(scale):
        return "an animated"
    if not scale[0].all():
        return "a zero"
    return None if _is_uniform(scale[0], _NEGLIGIBLE) else "a non-uniform"


def _is_uniform(scale: Floats, tolerance: float) -> bool:
    sizes = np.abs(scale)
    return bool((np.ptp(sizes, axis=-1) <= tolerance * sizes.max(axis=-1)).all())


def _convert(
    parents: Sequence[int], rotations: Floats, translations: Floats, scales: Sequence[Floats], undo: bool
) -> tuple[Floats, Floats]:
    new_rotations, new_translations = rotations.copy(), translations.copy()
    # Per node: its stretch, the signs of all scales down to it, and whether they were all uniform.
    left_over = {-1: (np.eye(3)[None], np.ones(3), True)}
    for node, parent in enumerate(parents):
        stretch, signs, uniform = left_over[parent]
        carry = np.linalg.pinv(stretch) if undo else stretch
        moves = translations[:, node]
        new_translations[:, node] = moves @ carry[0].T if len(carry) == 1 else np.einsum("fij,fj->fi", carry, moves)
        if signs.min() < 0:  # in a mirror, an axis of rotation is reflected and then reversed
            new_rotations[:, node, :3] *= signs * signs.prod()
        if not uniform:  # only a uniform stretch is the same before and after a turn
            scaled, rigid = (new_rotations, rotations) if undo else (rotations, new_rotations)
            stretch = quaternions.to_matrix(rigid[:, node]).swapaxes(1, 2) @ stretch
            stretch = stretch @ quaternions.to_matrix(scaled[:, node])
        scale = scales[node][:1] if is_steady(scales[node], _ROUNDING) else scales[node]
        own_signs = np.where(scale[0] < 0, -1.0, 1.0)
        uniform = uniform and _is_uniform(scale, _ROUNDING) and bool((scale * own_signs >= 0).all())
        left_over[node] = (stretch * scale[:, None, :], signs * own_signs, uniform)
    return new_rotations, new_translations
