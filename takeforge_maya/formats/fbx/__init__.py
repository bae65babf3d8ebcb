"""Autodesk FBX, binary and ASCII."""

from takeforge_maya.formats import Format
from takeforge_maya.formats.fbx.reader import fbx_take_names, read_fbx
from takeforge_maya.formats.fbx.writer import write_fbx

FBX = Format(fbx_take_names, read_fbx, write_fbx)
