"""Loading a glTF clip to world positions, beside pygltflib's parsing alone. Needs `pip install pygltflib`."""

from __future__ import annotations

import pygltflib
from timing import best_seconds, shared_takes

import takeforge_maya

for path in sorted((shared_takes() / "gltf").glob("*.glb")):
    ours, peer = best_seconds(
        lambda path=path: takeforge_maya.load(path).world(), lambda path=path: pygltflib.GLTF2.load(path), rounds=3
    )
    print(f"{path.name}: {ours * 1000:.0f} ms; pygltflib: {peer * 1000:.0f} ms; {peer / ours:.0f}x")
