"""Biovision hierarchy files."""

from collections.abc import Sequence
from pathlib import Path

from takeforge_maya.errors import FileError
from takeforge_maya.formats import Format
from takeforge_maya.formats.bvh.reader import bvh_take_names, read_bvh
from takeforge_maya.formats.bvh.writer import write_bvh
from takeforge_maya.formats.outgoing import Keep, Outgoing
from takeforge_maya.model.note import Note

_NOT_REDUCED = Note("not-reduced", "BVH stores every frame, so no keys were taken out. Write FBX or glTF for few keys.")


def _write(takes: Sequence[Outgoing], path: Path, _: Keep) -> tuple[Note, ...]:
    if len(takes) > 1:
        raise FileError(f"{path}: a BVH holds one take, not {len(takes)}. Write .fbx or .glb.")
    return write_bvh(takes[0].take, path) + (_NOT_REDUCED,) * bool(takes[0].reduction)


BVH = Format(bvh_take_names, read_bvh, _write)
