"""A glTF being edited. Nothing in it moves: new objects go at the ends of its lists, new numbers in a new buffer."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from takeforge_maya.errors import FileError
from takeforge_maya.formats.gltf.accessors import FLOAT, TYPE_OF_WIDTH
from takeforge_maya.formats.gltf.document import GltfDocument
from takeforge_maya.formats.gltf.entries import LARGEST_NUMBER, GltfEntry
from takeforge_maya.maths.arrays import Floats


class GltfDraft:
    def __init__(self, original: GltfDocument) -> None:
        self.original = original
        self.root = replace(original.root, values=json.loads(json.dumps(original.root.values)))
        self.nodes = self.root.children("nodes")
        self._numbers = bytearray()

    def add(self, kind: str, values: dict[str, Any]) -> int:
        """Append an object to one of the file's lists, and return its index."""
        return append(self.root, kind, values)

    def add_node(self, values: dict[str, Any]) -> int:
        index = self.add("nodes", values)
        self.nodes.append(GltfEntry(values, self.root.file, f"/nodes/{index}"))
        return index

    def attach(self, node: int, parent: int) -> None:
        """Put a new node under a parent, or at the top of the default scene."""
        if parent >= 0:
            append(self.nodes[parent], "children", node)
        elif scenes := self.root.children("scenes"):
            append(scenes[self.root.index("scene", scenes) if "scene" in self.root else 0], "nodes", node)

    def add_accessor(self, rows: Floats, *, bounded: bool = False) -> int:
        """Store (rows, width) numbers. Key times must state their bounds."""
        if not np.abs(rows).max() < LARGEST_NUMBER:
            raise FileError(f"{self.root.file}: the take has values too large for glTF. Check its unit and scale.")
        stored = rows.astype("<f4")
        view = {"buffer": len(self.original.buffers), "byteOffset": len(self._numbers), "byteLength": stored.nbytes}
        accessor = {
            "bufferView": self.add("bufferViews", view),
            "componentType": FLOAT,
            "count": len(stored),
            "type": TYPE_OF_WIDTH[stored.shape[1]],
        }
        if bounded:
            accessor |= {"min": stored.min(axis=0).tolist(), "max": stored.max(axis=0).tolist()}
        self._numbers += stored.tobytes()
        return self.add("accessors", accessor)

    def finished(self) -> GltfDocument:
        buffers = self.original.buffers
        if self._numbers:
            self.add("buffers", {"byteLength": len(self._numbers)})
            buffers = (*buffers, bytes(self._numbers))
        return replace(self.original, root=self.root, buffers=buffers)


def blank_draft(path: Path) -> GltfDraft:
    blank = {"asset": {"version": "2.0", "generator": "TakeForge"}, "scene": 0, "scenes": [{}]}
    return GltfDraft(GltfDocument(path.absolute(), GltfEntry(blank, str(path)), ()))


def append(owner: GltfEntry, key: str, item: Any) -> int:
    """Append to a list that may not be there yet, and return the item's index."""
    items = owner.values[key] = owner.items(key)
    items.append(item)
    return len(items) - 1
