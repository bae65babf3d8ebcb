"""glTF 2.0: .glb, .gltf and .vrm."""

from takeforge_maya.formats.gltf.reader import read, take_names
from takeforge_maya.formats.gltf.writer import write

__all__ = ["read", "take_names", "write"]
