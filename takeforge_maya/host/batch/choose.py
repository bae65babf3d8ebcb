"""Which store this Python offers. It is the one module here that loads without Maya."""

from __future__ import annotations

from takeforge_maya.batch.backend import Backend
from takeforge_maya.errors import OptionError


def find_backend(maya_fbx: bool = False, maya_output: str | None = None) -> Backend:
    """Under mayapy, one that also takes scenes; with `maya_fbx`, one that leaves FBX files to Maya as well."""
    try:
        import maya.standalone  # noqa: F401
    except ImportError:
        if maya_fbx or maya_output:
            flag = "--maya-fbx" if maya_fbx else "--maya-output"
            raise OptionError(f"{flag} needs Maya: run 'mayapy -m takeforge_maya' with the same words.") from None
        return Backend()
    from takeforge_maya.host.batch.backend import backend_for_this_maya

    return backend_for_this_maya(maya_fbx, maya_output or "joints")
