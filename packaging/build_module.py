"""Build the Maya module: a zip of wheels, each unpacked for the Mayas that can load it, and the installer.

    python packaging/build_module.py [WHEEL ...] [-o FOLDER]

Without wheels, it builds one for this system and this Python.
"""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import ZipFile

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
MODULE = "TakeForge"

MAYAS_OF_PYTHON = {"cp310": ("2024",), "cp311": ("2025", "2026", "2027")}  # cp311 is the abi3 build
MAYA_PLATFORM_OF_TAG = {"win_amd64": "win64", "linux": "linux", "macosx": "mac"}

CHARDET = "chardet==7.7.0"
PRIVATE_CHARDET = "takeforge_maya._chardet"
_PURE_PYTHON = ("--platform", "any", "--python-version", "3.10", "--only-binary", ":all:")
_NAMES_CHARDET = re.compile(rb'(from |files\("|import_module\(")chardet\b')  # its imports, and its own data files


@dataclass(frozen=True)
class Build:
    wheel: Path
    version: str
    python: str
    platform: str  # as a module file spells it

    @property
    def folder(self) -> str:
        return f"{MODULE}/{self.platform}-{self.python}"


def identify(wheel: Path) -> Build:
    fields = wheel.stem.split("-")
    if wheel.is_file() and len(fields) == 5 and fields[0] == "takeforge_maya" and fields[2] in MAYAS_OF_PYTHON:
        for tag, platform in MAYA_PLATFORM_OF_TAG.items():
            if tag in fields[4]:
                return Build(wheel, fields[1], fields[2], platform)
    raise SystemExit(f"{wheel}: not a TakeForge wheel that a Maya can load (cp310 or cp311; Windows, Linux or macOS).")


def module_text(builds: Sequence[Build]) -> str:
    return "\n".join(
        f"+ MAYAVERSION:{maya} PLATFORM:{build.platform} {MODULE} {build.version} ./{build.folder}\n"
        "plug-ins: scripts/takeforge_maya/plug-ins\n"
        "icons: scripts/takeforge_maya/ui/icons\n"
        for build in builds
        for maya in MAYAS_OF_PYTHON[build.python]
    )


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def build_wheel(folder: Path) -> Path:
    """A wheel for this system, in an empty folder."""
    pip("wheel", "--no-deps", "--wheel-dir", folder, HERE.parent)
    return next(folder.glob("*.whl"))


@cache
def chardet_files() -> dict[str, bytes]:
    """Its pure-Python package without its command line, and its licence, by path within the package."""
    with tempfile.TemporaryDirectory() as scratch:
        pip("download", "--no-deps", "--dest", scratch, *_PURE_PYTHON, CHARDET)
        with ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            found = {name: wheel.read(name) for name in wheel.namelist() if not name.endswith("/")}
    package = {name.removeprefix("chardet/"): data for name, data in found.items() if name.startswith("chardet/")}
    del package["cli.py"], package["__main__.py"]
    return package | {"LICENSE": next(data for name, data in found.items() if name.endswith("/LICENSE"))}


def bundle_chardet(scripts: Path) -> None:
    """Under a name of our own, since all of Maya's tools share one Python, and many bring an older chardet."""
    for name, data in chardet_files().items():
        path = scripts.joinpath(*PRIVATE_CHARDET.split("."), name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    for path in (scripts / "takeforge_maya").rglob("*.py"):
        path.write_bytes(_NAMES_CHARDET.sub(rb"\1" + PRIVATE_CHARDET.encode(), path.read_bytes()))


def unpack(build: Build, scripts: Path) -> None:
    """The package, and never NumPy: a second copy would shadow Maya's own."""
    with ZipFile(build.wheel) as wheel:
        wheel.extractall(scripts, [name for name in wheel.namelist() if name.startswith("takeforge_maya/")])
    bundle_chardet(scripts)
    if build.python == "cp310":  # which has no tomllib for recipes
        pip("install", "--target", scripts, *_PURE_PYTHON, "--no-compile", "tomli")


def build_module(wheels: Sequence[Path], output: Path) -> Path:
    builds = sorted(map(identify, wheels), key=lambda build: build.folder)
    if len({build.version for build in builds}) > 1 or len({build.folder for build in builds}) < len(builds):
        raise SystemExit("The wheels must be of one version, with one for each system and Python.")
    name = f"{MODULE}-{builds[0].version}"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, name)
        for build in builds:
            unpack(build, root / build.folder / "scripts")
        (root / f"{MODULE}.mod").write_text(module_text(builds), encoding="utf-8")
        shutil.copy(HERE / "install_takeforge.py", root)
        return Path(shutil.make_archive(str(output / name), "zip", scratch, name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("wheels", nargs="*", type=Path, metavar="WHEEL")
    parser.add_argument("-o", "--output", type=Path, default=DIST, metavar="FOLDER")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(build_module(arguments.wheels or [build_wheel(Path(scratch))], arguments.output))


if __name__ == "__main__":
    main()
