"""glTF 2.0: .glb, .gltf, .vrm and .vrma."""

from takeforge_maya.formats.gltf.reader import read, take_names
from takeforge_maya.formats.gltf.writer import write

__all__ = ["read", "take_names", "write"]
