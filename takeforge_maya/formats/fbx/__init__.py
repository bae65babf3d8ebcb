"""Autodesk FBX, binary and ASCII."""

from takeforge_maya.formats.fbx.reader import read, take_names
from takeforge_maya.formats.fbx.writer import write

__all__ = ["read", "take_names", "write"]
