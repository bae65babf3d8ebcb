"""The HIERARCHY section: joints, their offsets and their channels."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NoReturn

from takeforge_maya.errors import FileError, did_you_mean
from takeforge_maya.model.skeleton import MAX_JOINTS

CHANNELS = ("Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation")
_CHANNEL_OF_WORD = {name.lower(): index for index, name in enumerate(CHANNELS)}
_NAMING_LINE = re.compile(r"\s*(ROOT|JOINT)(?![^\s{])([^{]*)(.*)", re.IGNORECASE)


@dataclass
class Joint:
    name: str
    parent: int
    offset: Sequence[float] = (0.0, 0.0, 0.0)
    channels: list[int] = field(default_factory=list)  # indices into CHANNELS, in file order
    tip: Sequence[float] | None = None  # the End Site

    @property
    def order(self) -> str:
        """The rotation order as maths.euler names it: the last channel listed applies first."""
        return _order_of(tuple(self.channels))


@cache
def _order_of(channels: tuple[int, ...]) -> str:
    listed = "".join("xyz"[channel - 3] for channel in channels if channel >= 3)
    return (listed + "".join(axis for axis in "zxy" if axis not in listed))[::-1]


def channel_columns(joints: Sequence[Joint]) -> list[list[int]]:
    """Per joint, the column of each of CHANNELS in a row of motion; -1 where it has none."""
    columns, used = [], 0
    for joint in joints:
        columns.append([used + joint.channels.index(kind) if kind in joint.channels else -1 for kind in range(6)])
        used += len(joint.channels)
    return columns


def parse_hierarchy(text: str, path: Path) -> list[Joint]:
    """The joints in all that comes before MOTION."""
    return _Parser(text, path).joints()


def name_bytes(hierarchy: bytes, encoding: str) -> dict[str, bytes]:
    """How a section spells each joint's name. Encoding it again is not enough: a code page can have two spellings."""
    found = {}
    for line in hierarchy.splitlines():
        text = line.decode(encoding, "replace")
        if (naming := _NAMING_LINE.match(text)) and (name := naming[2].strip()):
            start = text.index(name, naming.start(2))
            before, after = (
                len(part.encode(encoding, "replace")) for part in (text[:start], text[start + len(name) :])
            )
            found[name] = line[before : len(line) - after]
    return found


def hierarchy_text(joints: Sequence[Joint]) -> str:
    """The section for joints in depth-first order."""
    lines, open_joints = ["HIERARCHY"], [-1]
    parents = {joint.parent for joint in joints}

    def close_down_to(parent: int) -> None:
        while open_joints[-1] != parent:
            open_joints.pop()
            lines.append(_indent(open_joints) + "}")

    for index, joint in enumerate(joints):
        close_down_to(joint.parent)
        channels = " ".join([str(len(joint.channels)), *(CHANNELS[channel] for channel in joint.channels)])
        block = [f"{'ROOT' if joint.parent < 0 else 'JOINT'} {joint.name}", "{"]
        block += [f"\t{_offset_line(joint.offset)}", f"\tCHANNELS {channels}"]
        if joint.tip is not None or index not in parents:
            block += ["\tEnd Site", "\t{", f"\t\t{_offset_line(joint.tip or (0, 0, 0))}", "\t}"]
        lines += [_indent(open_joints) + line for line in block]
        open_joints.append(index)
    close_down_to(-1)
    return "\n".join(lines) + "\n"


def _indent(open_joints: list[int]) -> str:
    return "\t" * min(len(open_joints) - 1, 64)


def _offset_line(offset: Sequence[float]) -> str:
    return "OFFSET " + " ".join(f"{round(number, 6) + 0.0:.6f}" for number in offset)


class _Parser:
    def __init__(self, text: str, path: Path) -> None:
        self._path = path
        self._line = 1
        self._words = self._split(text)
        self._joints: list[Joint] = []

    def joints(self) -> list[Joint]:
        self._expect("HIERARCHY")
        open_joints = [-1]
        for word in self._words:
            keyword = word.upper()
            if keyword in ("ROOT", "JOINT"):
                open_joints.append(self._open_joint(open_joints[-1]))
            elif len(open_joints) == 1:
                self._fail(f"expected ROOT or MOTION, found '{word[:40]}'")
            elif keyword == "}":
                open_joints.pop()
            else:
                self._describe(self._joints[open_joints[-1]], word)
        if len(open_joints) > 1:
            self._fail(f"the hierarchy ends before joint '{self._joints[open_joints[-1]].name}' is closed by '}}'")
        if not any(joint.channels for joint in self._joints):
            self._fail("there is no joint with CHANNELS")
        return self._joints

    def _split(self, text: str) -> Iterator[str]:
        """Words and braces. A joint's name, which may hold spaces, is one word."""
        for self._line, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
            if naming := _NAMING_LINE.match(line):
                yield from (naming[1], naming[2].strip())
                line = naming[3]
            if not line.lstrip().startswith(("#", "//")):
                yield from line.replace("{", " { ").replace("}", " } ").split()

    def _open_joint(self, parent: int) -> int:
        if len(self._joints) == MAX_JOINTS:
            self._fail(f"there are more joints than the limit of {MAX_JOINTS}")
        self._joints.append(Joint(self._next("a joint's name"), parent))
        self._expect("{")
        return len(self._joints) - 1

    def _describe(self, joint: Joint, word: str) -> None:
        keyword = word.upper()
        if keyword == "OFFSET":
            joint.offset = self._offset()
        elif keyword == "CHANNELS":
            joint.channels = self._channels()
        elif keyword == "END":
            line = self._line
            while (word := self._next("'{'")) != "{":  # "Site", and any name that it is given
                if self._line != line:
                    self._fail(f"expected '{{', found {word[:40]!r}")
            self._expect("OFFSET")
            joint.tip = self._offset()
            self._expect("}")
        else:
            self._fail(f"expected OFFSET, CHANNELS, JOINT, End Site or '}}', found '{word[:40]}'")

    def _offset(self) -> list[float]:
        words = [self._next("three numbers") for _ in range(3)]
        try:
            numbers = [float(word) for word in words]
        except ValueError:
            numbers = []
        if not numbers or not all(abs(number) < 1e12 for number in numbers):
            self._fail(f"OFFSET needs three numbers with decimal points, not '{' '.join(words)[:60]}'")
        return numbers

    def _channels(self) -> list[int]:
        count = self._next("the number of channels")
        if count not in tuple("0123456"):
            self._fail(f"a joint can have 0 to 6 position and rotation channels, not '{count[:40]}'")
        channels = []
        for _ in range(int(count)):
            word = self._next("a channel")
            if word.lower() not in _CHANNEL_OF_WORD:
                self._fail(f"'{word[:40]}' is not a channel", did_you_mean(word, CHANNELS))
            channels.append(_CHANNEL_OF_WORD[word.lower()])
        if len(set(channels)) < len(channels):
            self._fail("a channel is listed twice")
        return channels

    def _next(self, wanted: str) -> str:
        word = next(self._words, None)
        if word is None:
            self._fail(f"expected {wanted}, but the hierarchy ends")
        return word

    def _expect(self, wanted: str) -> None:
        word = self._next(f"'{wanted}'")
        if word.upper() != wanted:
            self._fail(f"expected '{wanted}', found {word[:40]!r}")

    def _fail(self, complaint: str, remedy: str = "") -> NoReturn:
        remedy = remedy or " Mend that line or export the file again."
        raise FileError(f"{self._path}, line {self._line}: {complaint}.{remedy}")
