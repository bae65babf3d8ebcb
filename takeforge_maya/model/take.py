"""A skeleton in motion."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from takeforge_maya.errors import OptionError, TakeError, shown
from takeforge_maya.maths import kinematics, quaternions
from takeforge_maya.maths.arrays import Floats, Ints, copied, floats, read_only
from takeforge_maya.maths.core import kernels
from takeforge_maya.model.note import Note
from takeforge_maya.model.skeleton import Pose, Skeleton, at_unit_length

MAX_JOINT_FRAMES = 100_000_000  # frames x joints: 5.6 GB of poses, or 3.5 hours of 65 joints at 120 fps
MIN_FPS, MAX_FPS = 0.1, 10_000.0


def parse_fps(rate: str | float) -> float:
    """The rate that a user gives in place of a file's own."""
    with suppress(TypeError, ValueError):
        if MIN_FPS <= float(rate) <= MAX_FPS:
            return float(rate)
    raise OptionError(f"The source's rate must be from {MIN_FPS:g} to {MAX_FPS:g} fps, not {shown(rate)}.")


@dataclass(frozen=True)
class Space:
    """The unit and up axis of a take's file or scene, and how each is known: declared, given, guessed or assumed."""

    cm_per_unit: float = 1.0
    up: str = "y"  # or x, z, -x, -y, -z
    unit_source: str = "assumed"
    up_source: str = "assumed"


@dataclass(frozen=True, eq=False)
class Take:
    """Local poses at a steady rate. Between `load` and `save` they are in centimetres, Y up and right-handed."""

    skeleton: Skeleton
    fps: float
    rotations: Floats  # (frames, joints, 4)
    translations: Floats  # (frames, joints, 3)
    start_s: float = 0.0
    curves: Mapping[str, Floats] = field(default_factory=dict)  # named extras, a value per frame
    name: str = ""  # among the takes of its file
    origin: str = ""  # the file or scene character that it came from
    space: Space = field(default_factory=Space)
    notes: tuple[Note, ...] = ()  # what reading it brought up
    source: object = None  # the reader's document, for writing back
    is_new_clip: bool = False  # the motion came from elsewhere, and so did its start: it is no edit of the source's

    def __post_init__(self) -> None:
        for name in ("rotations", "translations"):
            object.__setattr__(self, name, read_only(getattr(self, name)))
        object.__setattr__(self, "curves", {name: read_only(curve) for name, curve in self.curves.items()})
        shape = (self.frames, len(self.skeleton))
        if self.frames == 0:
            raise TakeError(f"{self.title}: there are no frames. Export at least one.")
        if self.rotations.shape != (*shape, 4) or self.translations.shape != (*shape, 3):
            shapes = f"{self.rotations.shape} and {self.translations.shape}"
            raise TakeError(f"{self.title}: poses of shapes {shapes} do not fit {shape[1]} joints.")
        if any(curve.shape != shape[:1] for curve in self.curves.values()):
            raise TakeError(f"{self.title}: each extra curve needs a value for each of the {self.frames} frames.")
        if not MIN_FPS <= self.fps <= MAX_FPS:
            raise TakeError(f"{self.title}: {self.fps:g} fps is not from {MIN_FPS:g} to {MAX_FPS:g}. Set the rate.")
        self._require_finite(self.translations)
        object.__setattr__(self, "rotations", at_unit_length(self.rotations, self._place))

    def __setstate__(self, state: dict[str, object]) -> None:
        """Pickling and deep copying make arrays writable, and a tool would then change them in place."""
        self.__dict__.update(state)
        self.__post_init__()

    @property
    def frames(self) -> int:
        return len(self.rotations)

    @property
    def seconds(self) -> float:
        """From the first frame to the last."""
        return (self.frames - 1) / self.fps

    @property
    def title(self) -> str:
        """What a message calls this take."""
        return self.origin or self.name or "The take"

    def pose(self, frame: int) -> Pose:
        return Pose(self.rotations[frame], self.translations[frame])

    def world(self, joints: Sequence[int] | None = None) -> tuple[Floats, Floats]:
        """World positions (frames, n, 3) and rotations (frames, n, 4) of the given joints, or of all."""
        return kinematics.forward(self.skeleton.parents, self.rotations, self.translations, joints)

    def pick(self, frames: slice | Ints) -> Take:
        """The same take with only these frames. It keeps its rate and start time."""
        curves = {name: curve[frames] for name, curve in self.curves.items()}
        return replace(self, rotations=self.rotations[frames], translations=self.translations[frames], curves=curves)

    def turned(self, turns: Mapping[int, Floats], start: int = 0) -> Take:
        """The take with each joint's rotation followed by (n, 4) others in its own frame, from frame `start` on."""
        self.require_editable(turns)
        rotations = copied(self.rotations)
        for joint, turn in turns.items():
            changing = rotations[start : start + len(turn), joint]
            changing[:] = quaternions.multiply(changing, floats(turn))
        return replace(self, rotations=rotations)

    def moved(self, joint: int, offsets: Floats) -> Take:
        """The take with offsets, in its parent's frame, added to a joint: (3,) for all frames, or (frames, 3)."""
        self.require_editable([joint])
        translations = copied(self.translations)
        translations[:, joint] += offsets
        return replace(self, translations=translations)

    def require_editable(self, joints: Iterable[int]) -> None:
        """Refuse, by name, any of these joints that could not be written back if it changed."""
        for joint in joints:
            if joint in self.skeleton.fixed:
                name, reason = self.skeleton.label(joint), self.skeleton.fixed[joint]
                raise TakeError(f"{self.title}: joint {name} would have to change, but {reason}.")

    def _require_finite(self, values: Floats) -> None:
        if not kernels.all_finite(values.reshape(-1)):
            frame, joint, _ = np.argwhere(~np.isfinite(values))[0]
            name = self.skeleton.label(joint)
            raise TakeError(f"{self.title}: joint {name} is not finite at frame {frame}. Mend that key.")

    def _place(self, frame: int, joint: int) -> str:
        return f"{self.title}: joint {self.skeleton.label(joint)} at frame {frame}"


def require_size(frames: float, joints: int, title: str) -> None:
    """Refuse a take that is too large, before anything is allocated for it."""
    if not frames * joints <= MAX_JOINT_FRAMES:
        raise TakeError(
            f"{title}: {frames:,.0f} frames of {joints} joints is past the limit of {MAX_JOINT_FRAMES:,} "
            "frames x joints. Use a shorter take or a lower rate."
        )
