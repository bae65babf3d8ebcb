"""Many files' clips into one file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from takeforge_maya.batch.backend import Backend
from takeforge_maya.batch.inputs import Input, file_identity, find_inputs
from takeforge_maya.batch.provenance import is_our_output
from takeforge_maya.batch.replacing import Rule, Task, claim
from takeforge_maya.batch.steps import reading_files
from takeforge_maya.errors import OptionError, TakeForgeError
from takeforge_maya.files import PathLike, real_path, written_together
from takeforge_maya.formats import PACKAGE_OF_SUFFIX
from takeforge_maya.formats.losses import has_mesh
from takeforge_maya.formats.one_skeleton import uniquely_named
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.result import Report, Result
from takeforge_maya.report.summary import Summary, failure, summarise

PACK_SUFFIXES = (".fbx", ".glb", ".gltf")


class Pack(NamedTuple):
    output: Path
    backend: Backend
    writing: Mapping[str, Any] = {}  # keywords of `save`
    is_claimed: bool = False  # by a record, without which a later run could not tell it from a user's own file

    def write(self, takes: Sequence[Take], character: Take | None) -> tuple[Note, ...]:
        with written_together([self.output]) as drafts:
            notes = self.backend.save(takes, self.output, character=character or takes[0], **self.writing)
            claim(drafts, [self.output] * self.is_claimed)
        return notes


def require_pack_format(path: PathLike) -> None:
    if Path(path).suffix.lower() not in PACK_SUFFIXES:
        raise OptionError(f"{path}: clips can be packed into one {', '.join(PACK_SUFFIXES)} file. Name one.")


def without_old_pack(items: Iterable[Input], output: Path) -> list[Input]:
    """A second run over a folder must not take the first run's pack for more clips."""
    is_ours = is_our_output(output)
    return [item for item in items if item.named or not (is_ours and file_identity(item.path) == file_identity(output))]


def pack_files(
    inputs: Iterable[PathLike],
    pack: Pack,
    reading: Mapping[str, Any],
    *,
    character: Path | None = None,
    overwrite: bool = False,
    reports: Sequence[Path] = (),
) -> list[Summary]:
    """`takeforge pack`. A summary for each clip. If any cannot be packed, this raises and nothing is written."""
    require_pack_format(pack.output)
    backend = pack.backend
    items = without_old_pack(find_inputs(inputs, backend.suffixes).inputs, pack.output)
    items = [
        item for item in items if item.named or not character or file_identity(item.path) != file_identity(character)
    ]
    reads = [*(item.path for item in items), *filter(None, [character]), *reading_files(reading)]
    Rule([pack.output, *reports], overwrite).enforce([Task(None, reads, [pack.output]), Task(None, (), reports)])
    is_input = file_identity(pack.output) in map(file_identity, reads)
    if is_input:
        _require_whole(pack.output, items, character, reading)
    body = pack.output if is_input else character
    clips = _Clips(pack.output, backend.load(body, encoding=reading.get("encoding")) if body else None)
    if character and clips.character and not pack.writing.get("animation_only"):
        _require_mesh_format(clips.character, pack.output)
    own_names: list[str] = []
    for item in items:
        is_output = is_input and file_identity(item.path) == file_identity(pack.output)
        names = [reading["take"]] if "take" in reading else backend.take_names_as_read(item.path, reading)
        for name in names:
            take = backend.load(item.path, **{**reading, "take": name})
            own_names += [take.name] * (is_output and take.frames > 1)
            clips.add(take if len(names) > 1 or is_output else replace(take, name=item.path.stem))
    if not clips.takes:
        raise OptionError("There are no clips to pack: no input has more than one frame.")
    takes = uniquely_named(clips.takes)
    kept = {take.name for take in takes if file_identity(Path(take.origin)) == file_identity(pack.output)}
    if lost := next((name for name in own_names if name not in kept), None):
        raise OptionError(
            f"{pack.output} would lose its take '{lost}', as another clip has that name. "
            "Leave that clip out, or write another file."
        )
    is_searched = any(item.root and real_path(pack.output).is_relative_to(real_path(item.root)) for item in items)
    notes = pack._replace(is_claimed=is_searched and not is_input).write(takes, clips.character)
    warnings = [(*notes, *clips.notes), *[()] * (len(takes) - 1)]
    return [
        summarise(take, Result(take, Report("pack", warnings=own)))
        | {"output": str(pack.output), "output_take": take.name}
        for take, own in zip(takes, warnings, strict=True)
    ]


def _require_whole(output: Path, items: Sequence[Input], character: Path | None, reading: Mapping[str, Any]) -> None:
    """An input may gain clips, but must not lose its own takes or its mesh to the other inputs."""
    own = file_identity(output)
    is_packed = "take" not in reading and any(file_identity(item.path) == own for item in items)
    if not is_packed or (character and file_identity(character) != own):
        raise OptionError(
            f"{output} is an input, and would lose its own takes or mesh. Write another file; or to add clips to "
            "it, list it with them, without --take or --character."
        )


def _require_mesh_format(character: Take, output: Path) -> None:
    package = PACKAGE_OF_SUFFIX[output.suffix.lower()]
    if any(has_mesh(character, other) for other in {*PACKAGE_OF_SUFFIX.values()} - {package}):
        raise OptionError(
            f"{character.origin}: its mesh cannot go into {output.name}, as meshes are not converted. "
            "Write the character's own format, or add --animation-only."
        )


def pack_results(pack: Pack, summaries: Sequence[Summary]) -> list[Summary]:
    """Pack what a recipe has written, each clip under its file's name, and say so in their summaries."""
    written = [each for each in summaries if "error" not in each and "output" in each]
    if not written:
        return list(summaries)
    clips = _Clips(pack.output, None, keeps_poses=True)
    try:
        for summary in written:
            path = Path(summary["output"])
            names = pack.backend.take_names(path)
            take = pack.backend.load(path, take=summary["output_take"] if summary["output_take"] in names else None)
            clips.add(replace(take, name=path.stem))
        notes = pack.write(uniquely_named(clips.takes), clips.character)
    except TakeForgeError as error:
        return [*summaries, failure(str(pack.output), f"{pack.output} was not written. {error}")]
    if failed := len(summaries) - len(written):
        notes += (Note("dropped", f"{pack.output} lacks the {failed} of {len(summaries)} clips that failed."),)
    told: dict[int, Summary] = {id(each): {"pack": str(pack.output)} for each in written}
    told[id(written[0])]["warnings"] = [*written[0]["warnings"], *map(asdict, notes)]
    return [each | told.get(id(each), {}) for each in summaries]


class _Clips:
    """Gathers takes, and lets go of every file but the character's, since each may hold a whole mesh."""

    def __init__(self, output: Path, character: Take | None, keeps_poses: bool = False) -> None:
        self.package, self.keeps_poses = PACKAGE_OF_SUFFIX[output.suffix.lower()], keeps_poses
        self.character, self.is_settled = character, character is not None
        self.takes: list[Take] = []
        self.notes: list[Note] = []

    def add(self, take: Take) -> None:
        if not self.is_settled:
            self.is_settled = has_mesh(take, self.package)
            self.character = take if self.is_settled else self.character or take
        if take.frames == 1 and not self.keeps_poses:
            if take is not self.character:
                self.notes.append(Note("dropped", f"{take.title}: '{take.name}' has one frame, and was not packed."))
        elif self.keeps_poses or not any(_is_copy(take, other) for other in self.takes):
            is_home = self.character is not None and take.origin == self.character.origin
            self.takes.append(take if is_home else replace(take, source=None))


def _is_copy(take: Take, other: Take) -> bool:
    """As a character's own takes are, in each file that was retargeted on to it."""
    return (take.name, take.fps) == (other.name, other.fps) and all(
        np.array_equal(getattr(take, poses), getattr(other, poses)) for poses in ("rotations", "translations")
    )
