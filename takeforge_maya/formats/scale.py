"""Takes have no scale: readers fold it into translations, and writers undo that.

A node's world transform is kept as a rigid frame followed by a leftover stretch, which its children's translations
pass through. World positions are therefore exact for any scale: uneven, mirrored or animated.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, read_only

# How a node inherits its parent's scale, numbered as FBX's RrSs, RSrs and Rrs. glTF has only the second.
IN_OWN_AXES, IN_PARENT_AXES, COMPENSATED = range(3)
NO_SCALE = read_only(np.ones((1, 3)))

_ROUNDING = 2e-6  # of a scale that has been through floats of 32 bits
_NOISE = 2e-5  # of a scale that an exporter has taken out of a matrix in each frame
_NEGLIGIBLE = 1e-3  # a scale this near to constant and uniform does not stop a tool
_LARGEST = 1e30


class _Stretch(NamedTuple):
    """A product of scales. Those that would stop a tool are remembered by their node, which is -1 for none."""

    matrices: Floats  # (frames or 1, 3, 3)
    signs: Floats  # which axes are mirrored
    is_uniform: bool
    unsteady_node: int
    uneven_node: int


_NONE = _Stretch(np.eye(3)[None], np.ones(3), True, -1, -1)


class Folded(NamedTuple):
    rotations: Floats
    translations: Floats
    stretches: list[Floats]  # per node, (frames or 1, 3, 3): its world matrix with the world rotation taken out
    faults: dict[int, tuple[int, str]]  # for a node that cannot move rigidly: the node to blame, and its kind of scale
    mirrors: dict[int, Floats]  # for a node under a mirror: what the x, y and z of its quaternion were multiplied by

    def fixed(self, names: Sequence[str]) -> dict[int, str]:
        """The nodes that no tool may change, each with the reason, for `Skeleton.fixed`."""
        return {
            node: f"{names[above] or f'#{above}'} above it has {fault} scale. Make that scale constant and uniform"
            for node, (above, fault) in self.faults.items()
        }


def fold_scales(
    parents: Sequence[int],
    rotations: Floats,
    translations: Floats,
    scales: Sequence[Floats],
    inheritance: Sequence[float] = (),
) -> Folded:
    """Unscaled local rotations and translations that put every node where a file's scaled ones do.

    Poses are (frames, nodes, n), and each node's scale is (frames, 3) or (1, 3). FloatingPointError if they multiply
    up to more than any scene could hold.
    """
    return _convert(parents, rotations, translations, scales, inheritance, undo=False)


def unfold_scales(
    parents: Sequence[int],
    rotations: Floats,
    translations: Floats,
    scales: Sequence[Floats],
    inheritance: Sequence[float] = (),
) -> tuple[Floats, Floats]:
    """The inverse of `fold_scales`. Along an axis that a parent squashes flat, a translation comes back as zero."""
    return _convert(parents, rotations, translations, scales, inheritance, undo=True)[:2]


def per_node(scales: Floats) -> list[Floats]:
    """(frames, nodes, 3) scales as `fold_scales` takes them. NO_SCALE costs it nothing."""
    is_scaled = (np.abs(scales - 1) > _ROUNDING).any(axis=0).any(axis=1).tolist()
    return [scales[:, node] if scaled else NO_SCALE for node, scaled in enumerate(is_scaled)]


def stretch_matrices(stretches: Sequence[Floats]) -> Floats:
    """(nodes, 4, 4): each node's stretch in the first frame."""
    matrices = np.tile(np.eye(4), (len(stretches), 1, 1))
    matrices[:, :3, :3] = [stretch[0] for stretch in stretches]
    return matrices


def is_steady(scale: Floats, tolerance: float = _NEGLIGIBLE) -> bool:
    """Whether a (frames, 3) scale stays as it starts."""
    return bool(np.abs(scale - scale[0]).max() <= tolerance * np.abs(scale[0]).max())


def without_noise(scales: Floats) -> Floats:
    """(frames, ..., 3) scales, with those that vary only by an exporter's rounding held at their first value."""
    is_noise = (np.ptp(scales, axis=0) <= _NOISE * np.abs(scales[0])).all(axis=-1, keepdims=True)
    return np.where(is_noise, scales[0], scales)


def _convert(
    parents: Sequence[int],
    rotations: Floats,
    translations: Floats,
    scales: Sequence[Floats],
    inheritance: Sequence[float],
    undo: bool,
) -> Folded:
    if all(scale is NO_SCALE for scale in scales):
        return Folded(rotations, translations, [_NONE.matrices] * len(parents), {}, {})
    result = Folded(rotations.copy(), translations.copy(), [], {}, {})
    scaled, rigid = (result.rotations, rotations) if undo else (rotations, result.rotations)
    # A node's stretch is what came through its turn, times what was handed down in its own axes, times its own scale.
    factors = {-1: (_NONE, _NONE, _NONE, _NONE)}
    for node, parent in enumerate(parents):
        turned, handed, own, whole = factors[parent]
        rule = inheritance[node] if inheritance else IN_PARENT_AXES
        if rule == IN_OWN_AXES:
            handed = _product(handed, own)
        else:
            turned, handed = _product(turned, handed) if rule == COMPENSATED else whole, _NONE
        if whole is not _NONE:
            carry = np.linalg.pinv(whole.matrices) if undo else whole.matrices
            result.translations[:, node] = _applied(carry, translations[:, node])
        if (culprit := max(whole.unsteady_node, turned.uneven_node)) >= 0:
            result.faults[node] = culprit, _fault(scales[culprit])
        if turned.signs.min() < 0:  # in a mirror, an axis of rotation is reflected and then reversed
            result.mirrors[node] = turned.signs * turned.signs.prod()
            result.rotations[:, node, :3] *= result.mirrors[node]
        if not turned.is_uniform:  # only a uniform stretch is the same before and after a turn
            matrices = quaternions.to_matrix(rigid[:, node]).swapaxes(1, 2) @ turned.matrices
            turned = turned._replace(matrices=matrices @ quaternions.to_matrix(scaled[:, node]))
        own = _stretch_of(node, scales[node])
        factors[node] = turned, handed, own, _product(_product(turned, handed), own)
        result.stretches.append(factors[node][-1].matrices)
    return result


def _stretch_of(node: int, scale: Floats) -> _Stretch:
    if scale is NO_SCALE or (scale == 1).all():
        return _NONE
    scale = scale[:1] if is_steady(scale, _ROUNDING) else scale
    signs = np.where(scale[0] < 0, -1.0, 1.0)
    return _Stretch(
        scale[:, None] * _NONE.matrices,
        signs,
        is_uniform=_is_uniform(scale * signs, _ROUNDING),
        unsteady_node=-1 if is_steady(scale) and scale[0].all() else node,
        uneven_node=-1 if _is_uniform(scale * signs, _NEGLIGIBLE) else node,
    )


def _product(first: _Stretch, second: _Stretch) -> _Stretch:
    if first is _NONE or second is _NONE:
        return second if first is _NONE else first
    matrices = first.matrices @ second.matrices
    if not np.abs(matrices).max() < _LARGEST:
        raise FloatingPointError
    return _Stretch(
        matrices,
        first.signs * second.signs,
        first.is_uniform and second.is_uniform,
        max(first.unsteady_node, second.unsteady_node),
        max(first.uneven_node, second.uneven_node),
    )


def _applied(matrices: Floats, vectors: Floats) -> Floats:
    return vectors @ matrices[0].T if len(matrices) == 1 else np.einsum("fij,fj->fi", matrices, vectors)


def _is_uniform(scale: Floats, tolerance: float) -> bool:
    return bool((np.ptp(scale, axis=-1) <= tolerance * np.abs(scale).max(axis=-1)).all())


def _fault(scale: Floats) -> str:
    return "an animated" if not is_steady(scale) else "a non-uniform" if scale[0].all() else "a zero"
