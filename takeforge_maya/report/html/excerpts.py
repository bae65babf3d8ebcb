"""Which frames and joints a preview shows, so that its size is bounded whatever the take."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from takeforge_maya.maths.arrays import Floats, length
from takeforge_maya.model.character import Character
from takeforge_maya.model.skeleton import Skeleton

LONGEST_WHOLE_S = 60.0  # a longer take is shown in excerpts
EXCERPTS, EXCERPT_S = 5, 6.0
MOMENT_S = 1.0  # shown around each note that the excerpts leave out
MAX_DRAWN_JOINTS = 48

_LIMB = 0.18  # of the character's size: below a joint that reaches less far, there are only fingers or a face


def choose_excerpts(first: int, frames: int, fps: float, worst_first: Iterable[int]) -> list[tuple[int, int]]:
    """Half-open ranges of frames: the whole take if it is short, else those around the frames that matter most."""
    if frames - first <= max(LONGEST_WHOLE_S * fps + 1, 2 * EXCERPTS):
        return [(first, frames)]
    size = max(int(EXCERPT_S * fps), 2)
    chosen: list[tuple[int, int]] = []
    for frame in (*worst_first, *range(first, frames, (frames - first) // EXCERPTS)):
        if len(chosen) == EXCERPTS:
            break
        # The room between the excerpts on either side, which is none if the frame is in one.
        low = max((stop for start, stop in chosen if start <= frame), default=first)
        high = min((start for start, _ in chosen if start > frame), default=frames)
        if low <= frame < high:
            start = max(low, min(frame - size // 3, high - size))
            chosen.append((start, min(start + size, high)))
    return sorted(chosen)


def with_moments(
    excerpts: list[tuple[int, int]], first: int, frames: int, fps: float, wanted: Iterable[int]
) -> list[tuple[int, int]]:
    """The excerpts, and a moment around each wanted frame that they leave out.

    Those that then overlap are joined, up to the length of a take that is shown whole.
    """
    reach = max(round(MOMENT_S * fps / 2), 1)
    moments = [
        (max(frame - reach, first), min(frame + reach + 1, frames))
        for frame in wanted
        if first <= frame < frames and not any(start <= frame < stop for start, stop in excerpts)
    ]
    joined: list[tuple[int, int]] = []
    for start, stop in sorted([*excerpts, *moments]):
        low, high = joined[-1] if joined else (first, first)
        if start < high and stop - low <= LONGEST_WHOLE_S * fps:
            joined[-1] = (low, max(stop, high))
        elif stop > high:
            joined.append((max(start, high), stop))
    return joined


def choose_joints(skeleton: Skeleton, positions: Floats, character: Character | None) -> list[int]:
    """The joints that make the character's outline in a (joints, 3) pose. Root bones and their helpers are left out."""
    needed = {character.root, *(joint for leg in character.legs for joint in leg.joints)} if character else set()
    body = skeleton.descendants(character.root) if character else range(len(skeleton))
    joints = sorted(set(body) - skeleton.groups | needed) or [0]
    parents = np.array(skeleton.parents)
    bones = length(positions - positions[parents]) * (parents >= 0)
    reach = np.zeros(len(skeleton))  # along the bones, from each joint to the furthest end below it
    for joint in range(len(skeleton) - 1, 0, -1):
        if parents[joint] >= 0:
            reach[parents[joint]] = max(reach[parents[joint]], reach[joint] + bones[joint])
    size = float(length(np.ptp(positions[joints], axis=0)))
    # Of a hand's fingers, the longest is kept: it shows which way the hand points.
    longest = {max(below, key=lambda child: reach[child] + bones[child]) for below in skeleton.children if below}
    shown: set[int] = set()
    for joint in joints:
        parent = parents[joint]
        on_a_limb = parent < 0 or reach[parent] >= _LIMB * size
        if joint in needed or on_a_limb or (joint in longest and parent in shown):
            shown.add(joint)
    ranked = sorted(shown, key=lambda joint: (joint not in needed, -reach[joint] - bones[joint]))
    return sorted(ranked[:MAX_DRAWN_JOINTS]) or joints[:1]
