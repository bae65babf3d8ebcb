"""Builds src_cython/ into the one binary, takeforge_maya.maths._core."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_py import build_py

# Typed memoryviews need Py_buffer, which joined the limited API in Python 3.11.
ABI3 = sys.version_info >= (3, 11)

core = Extension(
    "takeforge_maya.maths._core",
    ["src_cython/_core.pyx"],
    depends=sorted(path.as_posix() for path in Path("src_cython").iterdir()),
    define_macros=[("Py_LIMITED_API", "0x030B0000")] if ABI3 else [],
    py_limited_api=ABI3,
    extra_compile_args=[] if sys.platform == "win32" else ["-O3", "-g0", "-fno-math-errno"],
)


class BuildWithPlugin(build_py):
    """A wheel carries the Maya plug-in inside the package."""

    def run(self) -> None:
        super().run()
        if not self.editable_mode:
            self.copy_tree("plug-ins", str(Path(self.build_lib, "takeforge_maya", "plug-ins")))


setup(
    cmdclass={"build_py": BuildWithPlugin},
    ext_modules=cythonize(
        [core],
        build_dir="build",
        include_path=["src_cython"],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    ),
    options={"bdist_wheel": {"py_limited_api": "cp311"}} if ABI3 else {},
)
