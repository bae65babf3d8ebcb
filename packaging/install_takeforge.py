"""Drop this file on Maya's viewport to install, update or remove TakeForge. It needs no admin rights.

It copies the module into your Maya folder, so the download can be deleted afterwards.
It imports TakeForge only once it knows that this Maya can load it.
"""

from __future__ import annotations

import importlib.util
import os
import re
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from maya import cmds

NAME = "TakeForge"
PLATFORM = {"win32": "win64", "darwin": "mac"}.get(sys.platform, "linux")

_HEADER = re.compile(r"^\+ MAYAVERSION:(\d+) PLATFORM:(\w+) \w+ (\S+) (.+)$", re.MULTILINE)


class Refusal(Exception):
    """Why nothing was installed, and what to do about it."""


class Build(NamedTuple):
    maya: str
    platform: str
    version: str
    folder: Path


def onMayaDroppedPythonFile(*_: object) -> None:
    sys.modules.pop(__name__, None)  # or Maya would run this copy again when a newer one is dropped
    try:
        choice = _ask(f"{NAME} is already installed.", "Update", "Uninstall") if _module_file().exists() else "Install"
        if choice == "Uninstall":
            _ask(uninstall())
        elif choice != "Cancel":
            _ask(install(Path(__file__).resolve().parent))
    except (Refusal, OSError, RuntimeError) as error:
        _ask(f"{NAME} was not set up.\n\n{error}")


def install(download: Path) -> str:
    """Install or update from the unzipped folder. A failure leaves the version that was there."""
    build = _build_for_this_maya(download)
    _require_numpy()
    _releases().mkdir(parents=True, exist_ok=True)
    # Always a new folder: Windows cannot replace a binary that a running Maya has loaded.
    release = Path(tempfile.mkdtemp(prefix=f"{build.version}-", dir=_releases()))
    running = _running_package()
    try:
        draft = _copy(download, release)
        if running is None:
            _import_from(release / build.folder.name / "scripts")
        _module_file().parent.mkdir(parents=True, exist_ok=True)
        draft.replace(_module_file())
    except BaseException:
        shutil.rmtree(release, ignore_errors=True)
        raise
    for folder in _releases().iterdir():
        if folder != release and not (running and folder.resolve() in running.parents):
            shutil.rmtree(folder, ignore_errors=True)
    if running and not running.exists():
        return f"{NAME} {build.version} is installed. Restart Maya, then drop this file again to add the shelf."
    importlib.import_module("takeforge_maya.host.desktop").set_up()
    advice = "Restart Maya to use it." if running else f"Select a character and click a button on the {NAME} shelf."
    return f"{NAME} {build.version} is installed. {advice}"


def uninstall() -> str:
    with suppress(ImportError):  # a build that does not load has put nothing into this session
        importlib.import_module("takeforge_maya.host.desktop").take_down()
    _module_file().unlink()
    shutil.rmtree(_releases(), ignore_errors=True)
    left = f" Some files are in use: delete {_releases()} once Maya is closed." if _releases().exists() else ""
    return f"{NAME} is removed. Your scenes do not need it.{left}"


def _module_file() -> Path:
    return Path(cmds.internalVar(userAppDir=True), "modules", f"{NAME}.mod")


def _releases() -> Path:
    return Path(cmds.internalVar(userAppDir=True), f"{NAME}-releases")


def _maya_version() -> str:
    return str(cmds.about(majorVersion=True))


def _builds(download: Path) -> list[Build]:
    module_file = download / f"{NAME}.mod"
    headers = _HEADER.findall(module_file.read_text(encoding="utf-8")) if module_file.exists() else []
    builds = [Build(maya, platform, version, download / path) for maya, platform, version, path in headers]
    if not builds or not all(build.folder.is_dir() for build in builds):
        raise Refusal("The module's files are not beside the installer. Unzip the whole archive, then drop it again.")
    return builds


def _build_for_this_maya(download: Path) -> Build:
    builds = _builds(download)
    for build in builds:
        if (build.maya, build.platform) == (_maya_version(), PLATFORM):
            return build
    offered = ", ".join(f"{build.maya} ({build.platform})" for build in builds)
    raise Refusal(f"This download has no build for Maya {_maya_version()} ({PLATFORM}). It is for Maya {offered}.")


def _require_numpy() -> None:
    if importlib.util.find_spec("numpy") is None:
        location = os.environ.get("MAYA_LOCATION")  # on macOS, the interface runs from another folder than mayapy
        mayapy = Path(location, "bin", "mayapy") if location else Path(sys.executable).with_name("mayapy")
        packages = Path(cmds.internalVar(userAppDir=True), _maya_version(), "scripts", "site-packages")
        numpy = "numpy<2" if sys.version_info < (3, 13) else "numpy"  # as Autodesk's own extensions expect
        raise Refusal(
            "This Maya has no NumPy. Run this in a command prompt, restart Maya and drop the installer again:\n\n"
            f'"{mayapy}" -m pip install --target "{packages}" "{numpy}"'
        )


def _copy(download: Path, release: Path) -> Path:
    """Copy every build, since Mayas of several years share the folder, and return a module file that points at them."""
    for folder in {build.folder for build in _builds(download)}:
        shutil.copytree(folder, release / folder.name)

    def moved(header: re.Match[str]) -> str:
        return header[0].removesuffix(header[4]) + f"../{_releases().name}/{release.name}/{Path(header[4]).name}"

    draft = release / f"{NAME}.mod"
    draft.write_text(_HEADER.sub(moved, (download / draft.name).read_text(encoding="utf-8")), encoding="utf-8")
    return draft


def _running_package() -> Path | None:
    """The first file of the TakeForge that this session has imported, which stays in use until Maya closes."""
    package = sys.modules.get("takeforge_maya")
    return Path(package.__file__).resolve() if package and package.__file__ else None


def _import_from(scripts: Path) -> None:
    """Load the compiled core, or leave the session as it was and say why it does not load."""
    sys.path.insert(1, str(scripts))  # Maya pops the first entry after a drop
    importlib.invalidate_caches()
    try:
        importlib.import_module("takeforge_maya.maths.core")
    except ImportError as error:
        sys.path.remove(str(scripts))
        for name in [name for name in sys.modules if name.partition(".")[0] == "takeforge_maya"]:
            del sys.modules[name]
        raise Refusal(str(error)) from error


def _ask(message: str, *choices: str) -> str:
    if not choices:
        return str(cmds.confirmDialog(title=NAME, message=message, button=["OK"]))
    buttons = [*choices, "Cancel"]
    return str(
        cmds.confirmDialog(title=NAME, message=message, button=buttons, cancelButton="Cancel", dismissString="Cancel")
    )
