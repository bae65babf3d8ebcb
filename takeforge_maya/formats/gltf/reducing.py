"""Few keys for the quaternions and translations of glTF nodes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from takeforge_maya.formats.gltf.channels import Target
from takeforge_maya.formats.outgoing import reduced_joints
from takeforge_maya.formats.scale import fold_scales
from takeforge_maya.maths import quaternions
from takeforge_maya.maths.arrays import Floats, unit
from takeforge_maya.maths.cubic_keys import CubicKeys
from takeforge_maya.maths.world_fit import ROTATION_COLUMNS, TRANSLATION_COLUMNS, JointChannels
from takeforge_maya.model.reduction import Reduction
from takeforge_maya.model.take import Take


def reduced_tracks(
    reduction: Reduction, take: Take, nodes: Sequence[int], tracks: Mapping[Target, Floats], scales: Sequence[Floats]
) -> dict[Target, CubicKeys]:
    """`tracks` are those of every joint of a take in its file's numbers, which has these scales."""
    translations, rotations = (
        np.stack([tracks[node, path] for node in nodes], axis=1) for path in ("translation", "rotation")
    )
    values = np.concatenate([translations, quaternions.continuous(rotations)], axis=2)
    joints = [JointChannels(values[:, joint], _pose) for joint in range(len(nodes))]
    folded = fold_scales(take.skeleton.parents, rotations, translations, scales)
    return {
        (nodes[joint], path): keys
        for joint, pair in reduced_joints(reduction, take, joints, folded, take.space.cm_per_unit).items()
        for path, keys in zip(("translation", "rotation"), pair, strict=True)
    }


def _pose(samples: Floats) -> tuple[Floats, Floats]:
    return unit(np.ascontiguousarray(samples[:, ROTATION_COLUMNS])), samples[:, TRANSLATION_COLUMNS]
