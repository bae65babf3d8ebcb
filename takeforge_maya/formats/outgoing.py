"""What a writer is given: takes of one skeleton, how to key each, and how much to keep of their file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from takeforge_maya.formats.key_times import MAX_FRAMES_PER_KEY, MAX_FRAMES_WITHOUT_KEYS
from takeforge_maya.formats.scale import Folded
from takeforge_maya.maths.arrays import Floats, floats
from takeforge_maya.maths.cubic_keys import CubicKeys, samples_of
from takeforge_maya.maths.world_fit import ROTATION_COLUMNS, TRANSLATION_COLUMNS, JointChannels
from takeforge_maya.model.reduction import Reduction
from takeforge_maya.model.take import Take

_NOISE = 2e-4  # of the bound: a translation that varies by less is constant


class Keep(Enum):
    EVERYTHING = auto()
    CHARACTER = auto()  # all but the file's other takes
    SKELETON = auto()


class Outgoing(NamedTuple):
    take: Take
    reduction: Reduction | None = None  # else every frame gets a key


class JointKeys(NamedTuple):
    translation: CubicKeys
    rotation: CubicKeys


def reduced_joints(
    reduction: Reduction, take: Take, joints: Sequence[JointChannels], folded: Folded, cm_per_unit: float
) -> dict[int, JointKeys]:
    """Few keys for channels whose `pose` is a file's own, with the scales that `folded` took out of it.

    A joint under uneven or animated scale is left out, since the points below it do not move rigidly.
    """
    if take.frames < 2:
        return {}
    bound, parents = reduction.bound(take.fps, cm_per_unit), take.skeleton.parents
    rigid = []
    for index, joint in enumerate(joints):
        stretch = folded.stretches[parents[index]] if parents[index] >= 0 else np.eye(3)[None]
        values = joint.values.copy()
        if np.ptp(values[:, TRANSLATION_COLUMNS], axis=0).max() * np.abs(stretch).max() < _NOISE * bound.distance:
            values[:, TRANSLATION_COLUMNS] = values[0, TRANSLATION_COLUMNS]
        pose = _folding(joint.pose, stretch, folded.mirrors.get(index))
        rigid.append(joint._replace(values=values, pose=pose, is_free=joint.is_free and index not in folded.faults))
    # A reader takes a vast take with hardly a key for a short one with a stray key.
    longest_span = MAX_FRAMES_PER_KEY if take.frames > MAX_FRAMES_WITHOUT_KEYS else take.frames
    return {
        index: JointKeys(keys.columns(TRANSLATION_COLUMNS).tidied(), keys.columns(ROTATION_COLUMNS).tidied())
        for index, keys in enumerate(reduction.fit(take, rigid, cm_per_unit, longest_span))
        if keys
    }


def _folding(
    pose: Callable[[Floats], tuple[Floats, Floats]], stretch: Floats, mirror: Floats | None
) -> Callable[[Floats], tuple[Floats, Floats]]:
    stretches = samples_of(stretch)

    def folded(samples: Floats) -> tuple[Floats, Floats]:
        rotations, translations = pose(samples)
        if len(stretches) > 1:
            translations = np.einsum("sij,sj->si", stretches, translations)
        else:
            translations = floats(translations) @ stretches[0].T
        return rotations if mirror is None else rotations * [*mirror, 1.0], translations

    return folded
