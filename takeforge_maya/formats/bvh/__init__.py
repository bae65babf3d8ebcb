"""Biovision hierarchy files."""

from takeforge_maya.formats.bvh.reader import read, take_names
from takeforge_maya.formats.bvh.writer import write

__all__ = ["read", "take_names", "write"]
