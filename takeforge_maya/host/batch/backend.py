"""Maya scenes as inputs and outputs of the command line and of recipes. Each character is a take."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from maya import cmds

from takeforge_maya.batch.backend import Backend
from takeforge_maya.batch.steps import Step, require_files
from takeforge_maya.errors import FileError, OptionError, SceneError
from takeforge_maya.host.batch import standalone
from takeforge_maya.host.character import SceneCharacter, find_character
from takeforge_maya.host.clock import is_interactive, scene_fps
from takeforge_maya.host.edit import Edit
from takeforge_maya.host.read.cast import find_cast, keyed_frames
from takeforge_maya.host.read.reading import Reading, read_character
from takeforge_maya.host.run import write_result
from takeforge_maya.host.stored import controls_for, read_stored
from takeforge_maya.host.write.writing import Origin
from takeforge_maya.io import with_rest
from takeforge_maya.maya_data.flags import TARGET, ReadingOptions, WritingOptions, has_target
from takeforge_maya.maya_data.frames import contacts_within, frames_of
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.result import Report, Result


@dataclass(frozen=True)
class SceneSource:
    """A take's `source`: enough to find its character again, whichever scene is open by then."""

    path: Path
    character: str
    options: ReadingOptions
    contacts: Mapping[str, Any] | None  # stored on it
    bone_map: Mapping[str, Any] | None


@dataclass
class _OpenScene:
    stamp: tuple[object, ...]
    cast: list[SceneCharacter]
    passed_over: list[str]
    complaint: str  # of Maya's, if it loaded with errors
    readings: dict[tuple[str, ReadingOptions], Reading] = field(default_factory=dict)

    def read(self, name: str, options: ReadingOptions) -> Reading:
        if (name, options) not in self.readings:
            character = find_character([name])
            self.readings[name, options] = read_character(character, keyed_frames(character), options, guess_up=True)
        return self.readings[name, options]


_open: list[_OpenScene] = []  # the one scene that this process has open and unchanged, if any


def backend_for_this_maya(maya_fbx: bool, output: str) -> Backend:
    """With an interface there is a user's scene, which opening another would close."""
    return Backend() if standalone.is_started() and is_interactive() else SceneBackend(maya_fbx, output)


class SceneBackend(Backend):
    """Maya starts with the first scene, so other files cost no more under mayapy than elsewhere."""

    suffixes = (*Backend.suffixes, *standalone.TYPE_OF_SUFFIX)

    def __init__(self, maya_fbx: bool = False, output: str = "joints") -> None:
        self.settings = (maya_fbx, output)
        self._output = output
        self._saved_as: dict[str, str] = {}  # by character of the scene last saved: where its result is
        self._through_maya = {*standalone.TYPE_OF_SUFFIX, *[".fbx"] * maya_fbx}

    def keeps_together(self, path: Path) -> bool:
        return path.suffix.lower() in self._through_maya

    def take_names(self, path: Path) -> tuple[str, ...]:
        if not self.keeps_together(path):
            return super().take_names(path)
        return tuple(character.name for character in _opened(path).cast)

    def load(self, path: Path, **reading: Any) -> Take:
        if not self.keeps_together(path):
            return super().load(path, **reading)
        if reading.get("fps"):
            raise OptionError(f"{path}: a scene's rate cannot be overridden. Set it in Maya, or use retime.")
        scene = _opened(path)
        options = ReadingOptions(
            rig_file=reading.get("rig"),
            profile_file=reading.get("profile"),
            scene_unit=reading.get("unit"),
            up_axis=reading.get("up"),
        )
        with _naming(path):
            read = scene.read(reading.get("take") or _only_one(scene.cast), options)
            stored, bone_map = (read_stored(read.character, kind) for kind in ("contacts", "map"))
        name = read.character.name
        notes = [_passed_over(skeleton) for skeleton in scene.passed_over]
        notes += [Note("load-errors", f"The scene loaded with errors: {scene.complaint}")] * bool(scene.complaint)
        notes += [Note("stored-contacts", f"{name} has edited contacts, which the first step uses.")] * bool(stored)
        source = SceneSource(path, name, options, stored and contacts_within(stored, read.frames), bone_map)
        take = replace(read.take, name=name, origin=str(path), source=source, notes=(*read.take.notes, *notes))
        return with_rest(take, reading.get("rest"))

    def steps_for(self, take: Take, steps: Sequence[Step]) -> Sequence[Step]:
        """Stored contacts go to the first step alone, since that may change the timing."""
        contacts = take.source.contacts if isinstance(take.source, SceneSource) else None
        steps = list(map(_with_stored_map, steps))
        return [*(step.with_contacts(contacts) for step in steps[:1]), *steps[1:]]

    def save(self, takes: Sequence[Take], path: Path, **writing: Any) -> tuple[Note, ...]:
        sources = [take.source for take in takes if isinstance(take.source, SceneSource)]
        if self.keeps_together(path) and sources:
            if writing:
                raise OptionError(
                    f"{path}: Maya writes this file, so it cannot be reduced, stripped or packed. "
                    "Write FBX or glTF without --maya-fbx."
                )
            self._saved_as, notes = _save_scene(takes, sources, path, self._output)
            return notes
        if path.suffix.lower() in standalone.TYPE_OF_SUFFIX:
            raise FileError(f"{path}: a scene can only be made from a scene. Retarget --to one, or write an FBX file.")
        if len(sources) > 1 and "character" not in writing:
            raise FileError(f"{path}: it can hold only one of {len(takes)} characters. Name one with --take.")
        return super().save(takes, path, **writing)

    def name_when_saved(self, take: Take, path: Path) -> str | None:
        if self.keeps_together(path) and isinstance(take.source, SceneSource):
            return self._saved_as.get(take.source.character, take.source.character)
        return super().name_when_saved(take, path)


def _with_stored_map(step: Step) -> Step:
    """A character that gets a motion may hold a bone map, which counts unless the step has its own."""
    target = getattr(step.options(), TARGET) if has_target(step.tool) else None
    if target is not None and isinstance(target.source, SceneSource) and target.source.bone_map:
        return step._replace(values={"bone_map": target.source.bone_map, **step.values})
    return step


def _opened(path: Path) -> _OpenScene:
    require_files([path])
    stamp = (path.resolve(), path.stat().st_mtime_ns, path.stat().st_size)
    if not (_open and _open[0].stamp == stamp):
        _open.clear()
        complaint = standalone.open_scene(path)
        with _naming(path):
            cast, passed_over = find_cast()
        if not cast:
            raise SceneError(f"{path}: there is no skeleton in it. Are its references loaded, and can they be found?")
        _open.append(_OpenScene(stamp, cast, passed_over, complaint))
    return _open[0]


def _only_one(cast: list[SceneCharacter]) -> str:
    if len(cast) > 1:
        raise SceneError(f"It has several characters. Name one as the take: {', '.join(each.name for each in cast)}.")
    return cast[0].name


def _passed_over(skeleton: str) -> Note:
    return Note("no-legs", f"No legs were found on {skeleton}, so it was left out. To use it, name it with --take.")


def _save_scene(
    takes: Sequence[Take], sources: list[SceneSource], path: Path, output: str
) -> tuple[dict[str, str], tuple[Note, ...]]:
    """Returns the names of any copies, by their characters, and the warnings."""
    if len({source.character for source in sources}) < len(sources):
        raise SceneError(f"{path}: {len(takes)} takes cannot all go on one character. Name one with --take.")
    scene = _opened(sources[0].path)
    if scene.complaint:
        raise SceneError(
            f"{sources[0].path}: it loaded with errors, so saving it could lose something: {scene.complaint} "
            "Install the plug-ins that it needs, or write a BVH, FBX or glTF file."
        )
    readings = [scene.read(source.character, source.options) for source in sources]
    _open.clear()  # from here on it differs from its file
    notes: list[Note] = []
    copies = {}
    with _naming(sources[0].path):
        for take, source, reading in zip(takes, sources, readings, strict=True):
            edit, options = Edit(), WritingOptions(output=output, controls=controls_for(reading.character))
            with edit.all_or_nothing():
                result, written = write_result(
                    edit, reading, Result(take, Report("save")), options, Origin("_TakeForge")
                )
            notes += result.report.warnings
            if written.copy:
                copies[source.character] = written.copy
    if any(note.code == "new-range" for note in notes):
        spans = [frames_of(take, each.frames.start, scene_fps()) for take, each in zip(takes, readings, strict=True)]
        first, last = float(min(span[0] for span in spans)), float(max(span[-1] for span in spans))
        cmds.playbackOptions(minTime=first, maxTime=last)  # type: ignore[arg-type]
    standalone.save_scene(path)
    return copies, tuple(dict.fromkeys(notes))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """A message about the open scene must say which of the library's that is, and name the flag as it is here."""
    try:
        yield
    except SceneError as error:
        raise SceneError(f"{path}: {str(error).replace(' -output ', ' --maya-output ')}") from None
