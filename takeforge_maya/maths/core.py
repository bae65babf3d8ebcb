"""The one import of the compiled kernels, which check nothing: callers pass arrays of the right shape."""

import sys

from takeforge_maya.errors import BuildError

try:
    import takeforge_maya.maths._core as kernels
except ImportError as error:
    raise BuildError(
        f"TakeForge's compiled core does not load on Python {sys.version_info.major}.{sys.version_info.minor}, "
        f"{sys.platform} ({error}). Install the wheel or Maya module for this system, "
        "or build it with 'python -m pip install .' in the source folder."
    ) from error

__all__ = ["kernels"]
