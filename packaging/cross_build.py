"""Build a Windows wheel on Linux, with mingw-w64.

    python packaging/cross_build.py WINDOWS_PYTHON [-o FOLDER]

WINDOWS_PYTHON is a folder with the include/ and libs/ of 64-bit Windows Python 3.11 (the abi3 wheel, for Maya 2025
and later) or 3.10 (for Maya 2024). Needs `pip install wheel`.
"""

from __future__ import annotations

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from build_module import DIST, HERE, build_wheel

COMPILER = "x86_64-w64-mingw32-gcc"
# Static, so that the binary asks for no DLL but Python's and those of Windows itself.
FLAGS = ("-O2", "-fno-math-errno", "-s", "-shared", "-static", "-DMS_WIN64")
GENERATED_C = HERE.parent / "build" / "src_cython" / "_core.c"  # by the build of the wheel for this system


def compile_core(python: Path, binary: Path) -> str:
    """Compile the kernels, and return the wheel tag that they deserve."""
    if (python / "libs" / "python310.lib").exists():
        tag, linking = "cp310-cp310-win_amd64", [python / "libs" / "python310.lib"]
    else:
        tag, linking = "cp311-abi3-win_amd64", [python / "libs" / "python3.lib"]
    limited = ["-DPy_LIMITED_API=0x030B0000"] if "abi3" in tag else []
    command = [COMPILER, *FLAGS, *limited, f"-I{python / 'include'}", GENERATED_C, *linking, "-o", binary]
    subprocess.run(list(map(str, command)), check=True)
    return tag


def cross_build(python: Path, output: Path) -> None:
    """This system's wheel, with its one binary and its tag replaced."""
    with tempfile.TemporaryDirectory() as scratch:
        _wheel_tool("unpack", build_wheel(Path(scratch)), "--dest", Path(scratch, "unpacked"))
        tree = next(Path(scratch, "unpacked").iterdir())
        native = next(tree.glob("takeforge_maya/maths/_core*.so"))
        native.unlink()
        tag = compile_core(python, native.with_name("_core.pyd"))
        metadata = next(tree.glob("*.dist-info/WHEEL"))
        metadata.write_text(re.sub(r"(?m)^Tag: .*$", f"Tag: {tag}", metadata.read_text()))
        output.mkdir(parents=True, exist_ok=True)
        _wheel_tool("pack", tree, "--dest-dir", output)


def _wheel_tool(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "wheel", *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python", type=Path, metavar="WINDOWS_PYTHON")
    parser.add_argument("-o", "--output", type=Path, default=DIST, metavar="FOLDER")
    arguments = parser.parse_args()
    if not (arguments.python / "libs" / "python3.lib").exists():
        parser.error(f"{arguments.python} has no libs/python3.lib, so it is not a Windows Python.")
    cross_build(arguments.python, arguments.output)


if __name__ == "__main__":
    main()
