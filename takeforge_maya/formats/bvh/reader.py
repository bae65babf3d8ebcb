"""Reading BVH as it is found in the wild. It declares neither unit nor up axis."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from takeforge_maya import files
from takeforge_maya.errors import FileError
from takeforge_maya.formats.bvh.hierarchy import Joint, channel_columns, parse_hierarchy
from takeforge_maya.formats.encoding import encoding_notes
from takeforge_maya.maths import euler, quaternions
from takeforge_maya.maths.arrays import Floats, empty, floats, indices
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.note import Note
from takeforge_maya.model.skeleton import Pose, RestSource, Skeleton
from takeforge_maya.model.take import MAX_FPS, MAX_JOINT_FRAMES, MIN_FPS, Take, require_size

MAX_HIERARCHY_BYTES = 16 << 20

_MOTION = re.compile(rb"(?:(?<=[\r\n])|^)[ \t]*MOTION\b", re.IGNORECASE)
_TIMING = re.compile(
    rb"\s*Frames[ \t]*:?\s*(\d{1,12})\s+Frame[ \t]*Time[ \t]*:?\s*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?=\s|$)",
    re.IGNORECASE,
)
_ROW_WRONG_LENGTH = 2  # as in numbers.pyx


@dataclass(frozen=True, eq=False)
class BvhSource:
    """A file as it was read."""

    hierarchy: bytes  # all before MOTION
    joints: list[Joint]
    frame_time: str
    values: Floats  # (frames, channels)
    rotations: Floats  # what the values gave, to tell which joints a tool has turned
    fps: float
    encoding: str = "utf-8"  # of the hierarchy


def bvh_take_names(path: Path, encoding: str | None = None) -> tuple[str, ...]:
    """A BVH file holds one take, which goes by the file's name."""
    return (path.stem,)


def read_bvh(path: Path, name: str | None = None, encoding: str | None = None) -> Take:
    """The file's one take, whatever `name` asks for."""
    data = files.read_bytes(path)
    detected = files.detect_encoding(data[:MAX_HIERARCHY_BYTES])
    data = files.ascii_compatible(data, detected)
    motion = _MOTION.search(data, 0, MAX_HIERARCHY_BYTES)
    hierarchy = data[: motion.start() if motion else MAX_HIERARCHY_BYTES]
    text, used = files.decode(hierarchy, "utf-8" if files.is_unicode(detected) else detected, encoding, path)
    joints = parse_hierarchy(text, path)
    if motion is None:
        raise FileError(f"{_place(path, data, len(hierarchy))}: there is no MOTION section. Export the file again.")
    timing = _TIMING.match(data, motion.end())
    if timing is None or not 1 / MAX_FPS <= float(timing[2]) <= 1 / MIN_FPS:
        raise FileError(
            f"{_place(path, data, motion.end())}: MOTION must be followed by 'Frames: 100' and 'Frame Time: 0.033333', "
            f"in seconds from {1 / MAX_FPS:g} to {1 / MIN_FPS:g} and with a decimal point. Mend those lines."
        )
    declared, frame_time = int(timing[1]), timing[2].decode()
    values = _read_rows(path, data, timing.end(), joints, declared)
    rotations, translations = _poses(joints, values)
    source = BvhSource(hierarchy, joints, frame_time, values, rotations, _rate(frame_time), used)
    notes = encoding_notes(used, encoding)
    if declared != len(values):
        message = f"The header declares {declared} frames, but there are {len(values)} rows. The rows were used."
        notes += (Note("frame-count", message, value=declared),)
    skeleton = _skeleton(joints, translations[0])
    return Take(
        skeleton, source.fps, rotations, translations, name=path.stem, origin=str(path), notes=notes, source=source
    )


def _rate(frame_time: str) -> float:
    """Frames per second: a whole number, if the frame time is one's reciprocal but for its last digit."""
    seconds = float(frame_time)
    whole = max(1, round(1 / seconds))
    last_digit = 10.0 ** -len(frame_time.lower().partition("e")[0].partition(".")[2])
    return float(whole) if abs(1 / whole - seconds) <= min(last_digit, 5e-4 * seconds) else 1 / seconds


def _read_rows(path: Path, data: bytes, start: int, joints: list[Joint], declared: int) -> Floats:
    width = sum(len(joint.channels) for joint in joints)
    # No row is shorter than two letters a number, so the header's count cannot make us allocate much.
    most = min((len(data) - start) // (2 * width), MAX_JOINT_FRAMES // len(joints)) + 1
    blocks: list[Floats] = []
    count = 0
    while not blocks or start < len(data):
        block = empty(min(max(declared + 1, count, 16), most), width)
        filled, start, status = kernels.parse_rows(data, start, block)
        blocks.append(block[:filled])
        count += filled
        require_size(count, len(joints), str(path))
        if status or (filled < len(block) and start < len(data)):
            if status != _ROW_WRONG_LENGTH and not data[start:].strip(b"\0\x1a \t\r\n"):
                break  # padding, or DOS's end-of-file mark
            raise FileError(f"{_place(path, data, start)}: frame {count} {_row_fault(data, start, status, width)}")
    if count == 0:
        raise FileError(f"{_place(path, data, start)}: there are no rows of motion. Export at least one frame.")
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


def _row_fault(data: bytes, offset: int, status: int, width: int) -> str:
    if status == _ROW_WRONG_LENGTH:
        line = data[max(data.rfind(b"\n", 0, offset), data.rfind(b"\r", 0, offset)) + 1 : offset]
        cause = "Mend that line." if data[offset:].strip() else "The file looks cut short: copy or export it again."
        return f"has {len(line.split())} numbers, but the hierarchy has {width} channels. {cause}"
    word = re.split(rb"[ \t\r\n]", data[offset : offset + 40])[0].decode(errors="replace")
    remedy = "Use decimal points, and spaces between numbers." if "," in word else "Mend or delete that row."
    return f"has {word!r}, which is not a usable number. {remedy}"


def _place(path: Path, data: bytes, offset: int) -> str:
    line_ends = data.count(b"\n", 0, offset) or data.count(b"\r", 0, offset)
    return f"{path}, line {line_ends + 1}"


def _poses(joints: list[Joint], values: Floats) -> tuple[Floats, Floats]:
    """A position channel replaces that axis of the OFFSET; it does not add to it."""
    rotations, translations = empty(len(values), len(joints), 4), empty(len(values), len(joints), 3)
    orders = indices([euler.axes_of(joint.order) for joint in joints])
    offsets = floats([joint.offset for joint in joints])
    kernels.poses_from_channels(values, indices(channel_columns(joints)), orders, offsets, rotations, translations)
    return rotations, translations


def _skeleton(joints: list[Joint], first_translations: Floats) -> Skeleton:
    offsets = floats([joint.offset for joint in joints])
    if not offsets[1:].any():  # some writers leave every bone's length to its position channels
        offsets[1:] = first_translations[1:]
    return Skeleton(
        names=tuple(joint.name for joint in joints),
        parents=tuple(joint.parent for joint in joints),
        rest=Pose(quaternions.identity(len(joints)), offsets),
        rest_source=RestSource.ZERO_ROTATION,
        tips={index: floats(joint.tip) for index, joint in enumerate(joints) if joint.tip and any(joint.tip)},
    )
