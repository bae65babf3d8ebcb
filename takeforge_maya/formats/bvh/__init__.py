"""Biovision hierarchy files."""

from takeforge_maya.formats import Format
from takeforge_maya.formats.bvh.reader import bvh_take_names, read_bvh
from takeforge_maya.formats.bvh.writer import write_bvh

BVH = Format(bvh_take_names, read_bvh, write_bvh)
