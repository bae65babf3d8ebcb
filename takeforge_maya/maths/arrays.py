"""Array types, and the conversions that the kernels need."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from takeforge_maya.maths.core import kernels

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

Floats: TypeAlias = "np.ndarray[Any, np.dtype[Any]]"  # float64, which NumPy's own types lose in arithmetic
Ints: TypeAlias = "np.ndarray[Any, np.dtype[np.integer[Any]]]"
Bools: TypeAlias = "np.ndarray[Any, np.dtype[np.bool_]]"

_MANY = 300  # numbers, from which a kernel repays the cost of calling it
_HUGE_PAGE = 1 << 18  # numbers
_NEXT, _PREVIOUS = np.array([1, 2, 0]), np.array([2, 0, 1])


def floats(values: ArrayLike) -> Floats:
    """Contiguous float64, copied only if need be."""
    return np.ascontiguousarray(values, dtype=np.float64)


def empty(*shape: int) -> Floats:
    """Like numpy.empty, but a large array lies on whole huge pages, which Linux hands out 20 times as fast."""
    count = math.prod(shape)
    if count < _HUGE_PAGE // 2:
        return np.empty(shape)
    block = np.empty(count + 2 * _HUGE_PAGE)  # the margins are never touched, so they take no memory
    start = -block.__array_interface__["data"][0] // 8 % _HUGE_PAGE
    return block[start : start + count].reshape(shape)


def copied(values: Floats) -> Floats:
    """A copy in `empty` memory."""
    copy = empty(*values.shape)
    copy[...] = values
    return copy


def indices(values: ArrayLike) -> Ints:
    """Contiguous C ints, copied only if need be."""
    return np.ascontiguousarray(values, dtype=np.intc)


def read_only(values: ArrayLike, dtype: DTypeLike = np.float64) -> Any:
    """A contiguous view that cannot be written through."""
    view = np.ascontiguousarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis."""
    if a.size < _MANY or a.shape != b.shape:
        return np.add.reduce(a * b, axis=-1)
    if a.shape[-1] != 3:
        return np.einsum("...i,...i->...", a, b)
    products = np.empty(a.shape[:-1])
    kernels.dot_vectors(floats(a).reshape(-1, 3), floats(b).reshape(-1, 3), products.reshape(-1))
    return products


def cross(a: Floats, b: Floats) -> Floats:
    """Cross products along the last axis, without numpy.cross's overhead."""
    return a.take(_NEXT, -1) * b.take(_PREVIOUS, -1) - a.take(_PREVIOUS, -1) * b.take(_NEXT, -1)


def length(vectors: Floats) -> Floats:
    """Lengths along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Vectors of length 1 along the last axis; a zero vector stays zero."""
    return vectors / np.maximum(length(vectors), 1e-300)[..., None]


UP: Floats = read_only([0.0, 1.0, 0.0])
HORIZONTAL: Floats = read_only([1.0, 0.0, 1.0])
