"""Maya without its interface, under mayapy: starting it, opening and saving scenes, and leaving."""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from maya import cmds, mel, standalone

from takeforge_maya.errors import FileError
from takeforge_maya.files import atomic_write
from takeforge_maya.host.clock import playback_range
from takeforge_maya.maya_data.echo import mel_text

TYPE_OF_SUFFIX = {".ma": "mayaAscii", ".mb": "mayaBinary"}

_CONFIGURATION = "sceneConfigurationScriptNode.before"
_RANGE_FLAGS = {"ast": "animationStartTime", "aet": "animationEndTime", "min": "minTime", "max": "maxTime"}
_STDOUT, _STDERR = 1, 2


def is_started() -> bool:
    return hasattr(cmds, "about")  # maya.cmds is empty until then


def leave(code: int) -> None:
    """End the process, if Maya runs in it. Its shutdown can crash off Windows, which would lose the exit code."""
    if is_started():
        sys.stdout.flush()
        sys.stderr.flush()
        if sys.platform == "win32":
            standalone.uninitialize()
        os._exit(code)


def open_scene(path: Path) -> str:
    """No script node is run. Returns Maya's complaint if the scene loaded with errors, as for a missing plug-in."""
    with _maya_at_work(f"{path}: Maya cannot open it"):
        if not is_started():
            standalone.initialize(name="python")
        cmds.file(newFile=True, force=True)
        if path.suffix.lower() in TYPE_OF_SUFFIX:
            complaint = _open_maya_file(path)
            _restore_ranges()
            return complaint
        _import_fbx(path)
        return ""


def _open_maya_file(path: Path) -> str:
    try:
        cmds.file(path.absolute().as_posix(), open=True, force=True, prompt=False, executeScriptNodes=False)
    except RuntimeError as error:
        if not cmds.ls(type="joint"):
            raise
        return " ".join(str(error).split())
    return ""


def save_scene(path: Path) -> None:
    """Maya writes a draft elsewhere, which takes the file's place only once it is whole."""
    with tempfile.TemporaryDirectory(prefix="takeforge-") as folder:
        draft = Path(folder, path.name)
        with _maya_at_work(f"{path}: Maya cannot save it"):
            if path.suffix.lower() in TYPE_OF_SUFFIX:
                cmds.file(rename=draft.as_posix())
                cmds.file(save=True, force=True, type=TYPE_OF_SUFFIX[path.suffix.lower()])
            else:
                _export_fbx(draft)
        written = next(Path(folder).glob("*.*"), draft)  # Maya may spell the suffix its own way
        with atomic_write(path) as file, written.open("rb") as whole:
            shutil.copyfileobj(whole, file)


def _restore_ranges() -> None:
    """The time slider is kept in a script node, and would be saved anew without it. So read its numbers."""
    script = str(cmds.getAttr(_CONFIGURATION)) if cmds.objExists(_CONFIGURATION) else ""
    found = re.findall(rf"-({'|'.join(_RANGE_FLAGS)}) +(-?\d+(?:\.\d+)?)", script)
    if found:
        cmds.playbackOptions(**{_RANGE_FLAGS[flag]: float(frame) for flag, frame in found})  # type: ignore[arg-type]


def _import_fbx(path: Path) -> None:
    cmds.loadPlugin("fbxmaya", quiet=True)
    for statement in (
        "FBXResetImport",
        "FBXImportSetTake -ti -1",  # the reset selects "No Animation" in Maya 2025
        "FBXImportMode -v add",
        "FBXImportSetMayaFrameRate -v true",  # the scene is empty, so it may take the file's rate and range
        "FBXImportFillTimeline -v true",
        f"FBXImport -f {mel_text(path.absolute().as_posix())}",
    ):
        mel.eval(statement)


def _export_fbx(path: Path) -> None:
    cmds.loadPlugin("fbxmaya", quiet=True)
    frames = playback_range()
    for statement in (
        "FBXResetExport",
        "FBXExportBakeComplexAnimation -v true",
        f"FBXExportBakeComplexStart -v {frames[0]}",
        f"FBXExportBakeComplexEnd -v {frames[-1]}",
        f"FBXExport -f {mel_text(path.as_posix())}",
    ):
        mel.eval(statement)


@contextmanager
def _maya_at_work(failure: str) -> Iterator[None]:
    """What Maya and its plug-ins print goes to stderr, which leaves stdout to the results."""
    sys.stdout.flush()
    results = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        yield
    except RuntimeError as error:
        raise FileError(f"{failure}: {' '.join(str(error).split())} Try that by hand to see more.") from None
    finally:
        sys.stdout.flush()
        os.dup2(results, _STDOUT)
        os.close(results)
