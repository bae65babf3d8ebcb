"""Unit quaternions, xyzw, on the last axis. Every function broadcasts over the leading axes."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from takeforge_maya.maths.arrays import Floats, dot, floats, length, read_only, unit
from takeforge_maya.maths.core import kernels

IDENTITY: Floats = read_only([0.0, 0.0, 0.0, 1.0])
_CONJUGATE = np.array([-1.0, -1.0, -1.0, 1.0])


def identity(*shape: int) -> Floats:
    """A new (*shape, 4) array of no rotation."""
    return np.tile(IDENTITY, (*shape, 1))


def multiply(a: Floats, b: Floats) -> Floats:
    """The rotation that applies b, then a."""
    return _pairwise(kernels.multiply_quaternions, a, b, 4)


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    """The vectors, turned."""
    return _pairwise(kernels.rotate_vectors, rotations, vectors, 3)


def inverse(rotations: Floats) -> Floats:
    return rotations * _CONJUGATE


def from_rotvec(rotvecs: Floats) -> Floats:
    """From axis times angle in radians."""
    return _each(kernels.quaternions_from_rotvecs, rotvecs, 3, 4)


def to_rotvec(rotations: Floats) -> Floats:
    """To axis times angle, the short way round."""
    return _each(kernels.rotvecs_from_quaternions, rotations, 4, 3)


def about(axis: Floats, angles: Floats | float) -> Floats:
    """Turns about a unit axis."""
    return from_rotvec(np.asarray(angles)[..., None] * axis)


def angle_between(a: Floats, b: Floats) -> Floats:
    """The angle, 0 to pi, that separates two rotations."""
    return length(to_rotvec(multiply(inverse(a), b)))


def between(start: Floats, end: Floats) -> Floats:
    """The shortest turn from one direction to another; about any perpendicular if they are opposed."""
    return _pairwise(kernels.shortest_arcs, start, end, 4, widths=(3, 3))


def slerp(a: Floats, b: Floats, fraction: Floats | float) -> Floats:
    """A fraction of the short way from a to b."""
    return multiply(a, from_rotvec(to_rotvec(multiply(inverse(a), b)) * np.asarray(fraction)[..., None]))


def twist_angle(rotations: Floats, axis: Floats) -> Floats:
    """The signed angle, -pi to pi, of the part of each rotation that turns about a unit axis."""
    side = np.where(rotations[..., 3] < 0, -1.0, 1.0)
    return 2 * np.arctan2(side * dot(rotations[..., :3], axis), side * rotations[..., 3])


def continuous(track: Floats) -> Floats:
    """The same (frames, ..., 4) rotations, each in the hemisphere of the frame before."""
    signs = np.ones(track.shape[:-1])
    signs[1:] = np.cumprod(np.where(dot(track[1:], track[:-1]) < 0, -1.0, 1.0), axis=0)
    return track * signs[..., None]


def to_matrix(rotations: Floats) -> Floats:
    """(..., 3, 3) matrices that turn column vectors."""
    return rotate(rotations[..., None, :], np.eye(3)).swapaxes(-1, -2)


def from_matrix(matrices: Floats) -> Floats:
    """From (..., 3, 3) rotation matrices that turn column vectors."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Row i is 4 q_i q. The one with the largest q_i is the best conditioned.
    products = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    best = np.argmax(np.einsum("ii...->i...", products), axis=0)
    return unit(np.moveaxis(np.take_along_axis(products, best[None, None], axis=0)[0], 0, -1))


def _each(kernel: Callable[[Floats, Floats], None], values: Floats, width: int, result_width: int) -> Floats:
    values = floats(values)
    if values.shape[-1] != width:
        raise ValueError(f"expected rows of {width}, got shape {values.shape}")
    result = np.empty((*values.shape[:-1], result_width))
    kernel(values.reshape(-1, width), result.reshape(-1, result_width))
    return result


def _pairwise(
    kernel: Callable[[Floats, Floats, Floats], None],
    a: Floats,
    b: Floats,
    width: int,
    widths: tuple[int, int] | None = None,
) -> Floats:
    a, b = floats(a), floats(b)
    if (a.shape[-1], b.shape[-1]) != (widths or (4, width)):
        raise ValueError(f"expected rows of {widths or (4, width)}, got shapes {a.shape} and {b.shape}")
    # A kernel repeats a single row by itself. Any other broadcasting is done for it.
    if a.shape[:-1] != b.shape[:-1] and min(a.ndim, b.ndim) > 1:
        shape = np.broadcast(a[..., 0], b[..., 0]).shape
        a, b = _spread(a, shape), _spread(b, shape)
    result = np.empty((*(a if a.ndim > 1 else b).shape[:-1], width))
    kernel(a.reshape(-1, a.shape[-1]), b.reshape(-1, b.shape[-1]), result.reshape(-1, width))
    return result


def _spread(values: Floats, shape: tuple[int, ...]) -> Floats:
    if values.shape[:-1] == shape:
        return values
    spread = np.empty((*shape, values.shape[-1]))
    spread[...] = values
    return spread
