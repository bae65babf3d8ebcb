"""Which of a set's surfaces a take walks on."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from takeforge_maya.maths.arrays import Floats
from takeforge_maya.model.mesh_ground import MeshGround, at_heights
from takeforge_maya.model.note import Note
from takeforge_maya.motion.motion import Motion
from takeforge_maya.tools.terrain.supports import Pad

_HEADROOM_LEGS = 0.5  # over the hips


def walked_surface(
    motion: Motion, pads: Sequence[Pad], ground: MeshGround, start_height_cm: float | None
) -> tuple[Floats, list[Note]]:
    """(rows, 3): under the hips. It starts on the surface nearest to the feet that has room over it for the body."""
    path = motion.tracks.root
    first = path[np.isfinite(ground.tree.under(at_heights(path, np.inf))[0]).argmax()]
    feet_cm = float(min(pads, key=lambda pad: pad.rests.starts[0]).anchors[0, 1])
    layers = ground.layers(first)
    headroom = max(path[0, 1] - feet_cm, 0.0) + _HEADROOM_LEGS * motion.character.size_cm
    roomy = layers[-np.diff(layers, prepend=np.inf) > headroom]
    choices, wanted = (roomy, feet_cm) if start_height_cm is None else (layers, start_height_cm)
    start = float(choices[abs(choices - wanted).argmin()])
    notes = []
    if start_height_cm is None and len(roomy) > 1 and abs(start - feet_cm) > ground.step_cm:
        message = (
            f"The ground has surfaces at {', '.join(f'{each:.0f}' for each in roomy)} cm where the take starts, and "
            f"the one at {start:.0f} was used. Choose another with --start-height."
        )
        notes.append(Note("ground-layers", message, frame=motion.first_frame, value=start))
    return at_heights(path, ground.tree.follow(path, start, ground.step_cm)), notes


def highest_own_step(pads: Sequence[Pad]) -> float:
    """The most that the take itself climbs or drops from one rest to the next."""
    order = np.argsort(np.concatenate([pad.rests.starts for pad in pads]))
    return float(abs(np.diff(np.concatenate([pad.anchors[:, 1] for pad in pads])[order])).max(initial=0.0))
