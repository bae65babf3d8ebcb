"""Few keys for the Euler angles and translations of FBX nodes."""

from __future__ import annotations

from functools import partial

import numpy as np

from takeforge_maya.formats.fbx.limits import Limits
from takeforge_maya.formats.fbx.transforms import FbxChannels, Transforms
from takeforge_maya.formats.outgoing import JointKeys, reduced_joints
from takeforge_maya.maths import euler, quaternions
from takeforge_maya.maths.arrays import Floats
from takeforge_maya.maths.cubic_keys import samples_of
from takeforge_maya.maths.world_fit import ROTATION_COLUMNS, TRANSLATION_COLUMNS, JointChannels
from takeforge_maya.model.reduction import Reduction
from takeforge_maya.model.take import Take

_ROUNDING = 1e-5  # by which a curve may pass a limit


def reduced_nodes(
    reduction: Reduction, take: Take, transforms: Transforms, channels: FbxChannels
) -> dict[int, JointKeys]:
    """The curves keep within the nodes' limits wherever the take does, since Autodesk's SDK would clamp them."""
    limits = Limits.of(transforms.models)
    joints = []
    for node in range(len(transforms.models)):
        values = np.hstack([channels.translations[:, node], channels.degrees[:, node]])
        low, high = limits.bounds[:, :2, node].reshape(2, -1)
        room = np.array(
            [np.minimum(low, values.min(axis=0)) - _ROUNDING, np.maximum(high, values.max(axis=0)) + _ROUNDING]
        )
        inner = transforms.inner_offsets[node] - channels.scales[:, node] * transforms.scale_pivots[node]
        pose = partial(_pose, transforms, node, samples_of(inner) if inner.any() else None)
        joints.append(JointChannels(values, pose, node not in limits.spaces, room if np.isfinite(room).any() else None))
    return reduced_joints(reduction, take, joints, transforms.posed(channels), take.space.cm_per_unit)


def _pose(transforms: Transforms, node: int, inner_offsets: Floats | None, samples: Floats) -> tuple[Floats, Floats]:
    rotations = euler.to_quaternions(np.radians(samples[:, ROTATION_COLUMNS]), transforms.orders[node])
    if transforms.pre_rotations[node, :3].any():
        rotations = quaternions.multiply(transforms.pre_rotations[node], rotations)
    if transforms.post_rotations[node, :3].any():
        rotations = quaternions.multiply(rotations, quaternions.inverse(transforms.post_rotations[node]))
    translations = samples[:, TRANSLATION_COLUMNS] + transforms.outer_offsets[node]
    if inner_offsets is not None:
        translations += quaternions.rotate(rotations, inner_offsets)
    return rotations, translations
