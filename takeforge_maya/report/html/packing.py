"""Smooth tracks as short text. `unpack` in motion.js is the other half."""

from __future__ import annotations

import base64
import zlib
from typing import Any

import numpy as np

from takeforge_maya.maths.arrays import Floats

_MOST_STEPS = 1 << 27  # so that second differences fit in 32 bits


def pack(tracks: Floats, first_frame: int, stride: int, precision: float) -> dict[str, Any]:
    """(samples, columns) values, one every `stride` frames, each kept to within half of `precision`.

    A smooth track's second differences are small, so their upper bytes are zeros, which deflate to nothing.
    """
    precision = max(precision, float(np.abs(tracks).max(initial=0.0)) / _MOST_STEPS)
    steps = np.round(tracks.T / precision).astype("<i4")
    bends = np.diff(steps, n=2, axis=1, prepend=np.zeros((len(steps), 2), "<i4")).ravel()
    unsigned = ((bends << 1) ^ (bends >> 31)).astype("<u4")  # 0, -1, 1, -2 become 0, 1, 2, 3
    planes = unsigned.view(np.uint8).reshape(-1, 4).T.tobytes()
    return {
        "first_frame": first_frame,
        "stride": stride,
        "samples": len(tracks),
        "precision": precision,
        "data": base64.b64encode(zlib.compress(planes)).decode(),
    }
