"""From evidence in each step to whole contacts, each with a confidence."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from takeforge_maya.maths.arrays import Bools, Floats, floats
from takeforge_maya.maths.core import kernels
from takeforge_maya.maths.runs import Runs


class Decoded(NamedTuple):
    """Each (steps,)."""

    down: Bools
    confidence: Floats  # of the contact that a step is in: 0.5 for a toss-up, towards 1 for a sure one


def decode_contacts(evidence: Floats, fps: float, switch_s: float, pace: Floats | float = 1.0) -> Decoded:
    """The likeliest run of contacts, for evidence from -1 (surely up) to 1 (surely down) in each step.

    To land or to lift costs as much as `switch_s` seconds of sure evidence, so neither a contact nor a gap can be
    much briefer than twice that. A step counts `pace` times its length.
    """
    margins = np.empty(len(evidence))
    kernels.decode_margins(floats(evidence * (pace / fps)), switch_s, margins)
    down = margins > 0
    contacts = Runs.of(down)
    return Decoded(down, contacts.spread(0.5 + 0.5 * contacts.sum(evidence) / contacts.lengths))


def under_limit(values: Floats, limit: Floats | float) -> Floats:
    """Evidence that a size is under its limit: 1 at zero, 0 at the limit, and towards -1 far over it."""
    return 2 / (1 + np.square(values / limit)) - 1
