"""Writing BVH: into the file that a take came from where possible, so that untouched channels keep their values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from takeforge_maya import files
from takeforge_maya.formats.bvh.hierarchy import Joint, channel_columns, hierarchy_text, name_bytes
from takeforge_maya.formats.bvh.reader import BvhSource
from takeforge_maya.maths import euler, quaternions
from takeforge_maya.maths.arrays import Floats, Ints, copied, floats, indices
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.diff import moved_axes, turned_joints
from takeforge_maya.model.note import Note
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take
from takeforge_maya.model.units import to_file_space

_DECIMALS = 6  # of the values that changed
_LETTERS_PER_NUMBER = 27  # as in numbers.pyx
_NUMBERS_PER_BLOCK = 1 << 15
_POSITIONS, _ROTATIONS = [0, 1, 2], [5, 3, 4]  # ZXY is the order that most readers expect


def write_bvh(take: Take, path: Path) -> tuple[Note, ...]:
    """Write a take, in its BVH source's unit and axes if it has one, else in centimetres and Y up."""
    source = take.source if isinstance(take.source, BvhSource) else None
    take = _depth_first(_without_rest_rotations(to_file_space(take) if source else take))
    joints = _joints(take, source)
    values = _values(take, joints, source)
    hierarchy = _hierarchy(joints, source)
    frame_time = source.frame_time if source and source.fps == take.fps else f"{1 / take.fps:.10f}"
    with files.atomic_write(path) as file:
        file.write(re.sub(rb"\r\n?", b"\n", hierarchy))
        file.write(f"MOTION\nFrames: {take.frames}\nFrame Time: {frame_time}\n".encode())
        _write_rows(file, values)
    return tuple(_losses(take, joints))


def _hierarchy(joints: list[Joint], source: BvhSource | None) -> bytes:
    """Names keep the source's bytes, unless a new one is beyond its code page: then all are UTF-8."""
    if source is None:
        return hierarchy_text(joints).encode()
    if _same_layout(joints, source.joints):
        return source.hierarchy
    known = name_bytes(source.hierarchy, source.encoding)
    try:
        names = [known.get(joint.name) or joint.name.encode(source.encoding) for joint in joints]
    except UnicodeEncodeError:
        return hierarchy_text(joints).encode()
    # Latin-1 carries any bytes through text unchanged.
    spelled = [replace(joint, name=name.decode("latin-1")) for joint, name in zip(joints, names, strict=True)]
    return hierarchy_text(spelled).encode("latin-1")


def _losses(take: Take, joints: list[Joint]) -> Iterator[Note]:
    if take.curves:
        yield Note("dropped", f"BVH has no place for the extra curves {', '.join(take.curves)}.")
    if take.start_s:
        yield Note("dropped", f"BVH has no start time, so the take starts at 0 and not at {take.start_s:g} s.")
    names = zip(take.skeleton.names, joints, strict=True)
    if renamed := [(name, joint.name) for name, joint in names if name and name != joint.name]:
        yield Note("renamed", "BVH readers split names at spaces, so '{}' is now '{}', and so on.".format(*renamed[0]))


def _without_rest_rotations(take: Take) -> Take:
    """The same motion on joints whose axes are the world's at rest, which is the only rest pose that BVH has."""
    skeleton = take.skeleton
    no_turns = quaternions.identity(len(skeleton))
    if not turned_joints(no_turns, skeleton.rest.rotations[None]).any():
        return take
    own = skeleton.world(skeleton.rest)[1]
    above = np.vstack([own, quaternions.IDENTITY])[list(skeleton.parents)]
    tips = {joint: quaternions.rotate(own[joint], tip) for joint, tip in skeleton.tips.items()}
    rest = Pose(no_turns, quaternions.rotate(above, skeleton.rest.translations))
    return replace(
        take,
        skeleton=replace(skeleton, rest=rest, tips=tips),
        rotations=quaternions.multiply(quaternions.multiply(above, take.rotations), quaternions.inverse(own)),
        translations=quaternions.rotate(above, take.translations),
    )


def _depth_first(take: Take) -> Take:
    """The take with its joints in the order in which BVH nests them."""
    old = take.skeleton
    order: list[int] = []
    pending = [joint for joint, parent in enumerate(old.parents) if parent < 0][::-1]
    while pending:
        order.append(pending.pop())
        pending.extend(old.children[order[-1]][::-1])
    if order == list(range(len(old))):
        return take
    place = {joint: index for index, joint in enumerate(order)} | {-1: -1}
    skeleton = Skeleton(
        names=tuple(old.names[joint] for joint in order),
        parents=tuple(place[old.parents[joint]] for joint in order),
        rest=Pose(old.rest.rotations[order], old.rest.translations[order]),
        tips={place[joint]: tip for joint, tip in old.tips.items()},
        source_nodes=tuple(old.source_nodes[joint] for joint in order),
    )
    return replace(
        take, skeleton=skeleton, rotations=take.rotations[:, order], translations=take.translations[:, order]
    )


def _joints(take: Take, source: BvhSource | None) -> list[Joint]:
    """Each joint as the source had it, with any further channels that its motion now needs."""
    skeleton = take.skeleton
    joints = []
    for index, (name, parent, node) in enumerate(
        zip(skeleton.names, skeleton.parents, skeleton.source_nodes, strict=True)
    ):
        if source and node >= 0:
            joint = replace(source.joints[node], name=name, parent=parent)
        else:
            name = re.sub(r"[\s{}]", "_", name) or f"joint{index}"
            joint = Joint(name, parent, channels=_POSITIONS * (parent < 0) + _ROTATIONS)
            joint.tip = skeleton.tips[index].tolist() if index in skeleton.tips else None
        if not (source and node >= 0 and set(_POSITIONS) <= set(joint.channels)):
            joint.offset = skeleton.rest.translations[index].tolist()
        joints.append(joint)
    moved = moved_axes(np.array([joint.offset for joint in joints]), take.translations)
    for index, joint in enumerate(joints):
        if any(moved[index, axis] and axis not in joint.channels for axis in _POSITIONS):
            joint.channels = _POSITIONS + [channel for channel in joint.channels if channel >= 3]
        if not _can_turn_as(joint, take.rotations[:, index]):
            joint.channels = joint.channels + [channel for channel in _ROTATIONS if channel not in joint.channels]
    return joints


def _can_turn_as(joint: Joint, track: Floats) -> bool:
    missing = [channel - 3 for channel in _ROTATIONS if channel not in joint.channels]
    return not missing or bool(np.abs(euler.from_quaternions(track, joint.order)[:, missing]).max() < 1e-8)


def _same_layout(joints: list[Joint], others: list[Joint]) -> bool:
    return [(joint.name, joint.parent, joint.channels) for joint in joints] == [
        (joint.name, joint.parent, joint.channels) for joint in others
    ] and np.allclose([joint.offset for joint in joints], [joint.offset for joint in others], rtol=0, atol=1e-7)


def _values(take: Take, joints: list[Joint], source: BvhSource | None) -> Floats:
    """The rows of motion."""
    columns = np.array(channel_columns(joints))
    values = _source_values(take, columns, source)
    row_for_row = source is not None and take.rotations.shape == source.rotations.shape
    row_for_row = row_for_row and take.skeleton.source_nodes == tuple(range(len(joints)))
    turned = turned_joints(source.rotations, take.rotations) if source and row_for_row else np.ones(len(joints), bool)
    for index, joint in enumerate(joints):
        places, angles = columns[index, :3], columns[index, 3:]
        if places.max() >= 0:
            _update(values, places, take.translations[:, index])
        if turned[index]:
            old = values[:, angles] * np.radians(angles >= 0, dtype=np.float64)
            if row_for_row:
                new = euler.patch(old, take.rotations[:, index], joint.order)
            else:
                new = euler.from_quaternions(take.rotations[:, index], joint.order, start=old[0])
            _update(values, angles, new * (180 / np.pi))
    return values


def _source_values(take: Take, columns: Ints, source: BvhSource | None) -> Floats:
    """The source's numbers in the new columns: every row if the length is the same, else its first row throughout."""
    if source is None:
        return np.zeros((take.frames, columns.max() + 1))
    source_columns = np.array([*channel_columns(source.joints), [-1] * 6])
    if len(source.values) == take.frames and np.array_equal(columns, source_columns[:-1]):
        return copied(source.values)
    old_columns = source_columns[list(take.skeleton.source_nodes)]
    values = np.zeros((take.frames, columns.max() + 1))
    kept = (columns >= 0) & (old_columns >= 0)
    values[:, columns[kept]] = source.values[: None if len(source.values) == take.frames else 1, old_columns[kept]]
    return values


def _update(values: Floats, columns: Ints, wanted: Floats) -> None:
    """Put the (frames, 3) wanted numbers in their columns, except where those have them already but for rounding."""
    kernels.update_channels(floats(wanted), indices(columns), 10.0**_DECIMALS, values)


def _write_rows(file: BinaryIO, values: Floats) -> None:
    rows = max(1, _NUMBERS_PER_BLOCK // values.shape[1])
    text = bytearray(rows * values.shape[1] * _LETTERS_PER_NUMBER)
    for start in range(0, len(values), rows):
        file.write(memoryview(text)[: kernels.format_rows(values[start : start + rows], text)])
