"""glTF 2.0: .glb, .gltf, .vrm and .vrma."""

from takeforge_maya.formats import Format
from takeforge_maya.formats.gltf.reader import gltf_take_names, read_gltf
from takeforge_maya.formats.gltf.writer import write_gltf

GLTF = Format(gltf_take_names, read_gltf, write_gltf)
