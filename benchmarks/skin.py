"""Fitting shapes to a 100,000-vertex character beside loading it, and Retarget's touches beside real time."""

from __future__ import annotations

import json
import struct
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from timing import best_seconds, shared_takes

import takeforge_maya
from takeforge_maya import Take
from takeforge_maya.anatomy.humanoid import find_humanoid
from takeforge_maya.anatomy.shapes.fit import shapes_of
from takeforge_maya.model.skin import Skin


def write_layered(source: Path, path: Path, vertices: int) -> int:
    """A .glb with its meshes and their data stored again and again, until it has that many vertices."""
    data = source.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    tree, stored = json.loads(data[20 : 20 + size]), data[28 + size :]
    accessors, views, binary = tree["accessors"], tree["bufferViews"], bytearray(stored)

    def copied(index: int) -> int:
        view = views[accessors[index]["bufferView"]]
        views.append(view | {"byteOffset": len(binary)})
        binary.extend(stored[view.get("byteOffset", 0) :][: view["byteLength"]] + bytes(-view["byteLength"] % 4))
        accessors.append(accessors[index] | {"bufferView": len(views) - 1})
        return len(accessors) - 1

    primitives = [(mesh, each) for mesh in tree["meshes"] for each in mesh["primitives"]]
    each_layer = sum(accessors[each["attributes"]["POSITION"]]["count"] for _, each in primitives)
    layers = -(-vertices // each_layer)
    for mesh, each in primitives * (layers - 1):
        attributes = {name: copied(index) for name, index in each["attributes"].items()}
        mesh["primitives"].append(each | {"attributes": attributes, "indices": copied(each["indices"])})
    tree["buffers"][0]["byteLength"] = len(binary)
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary
    path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)
    return layers * each_layer


def time_fitting(path: Path, vertices: int) -> None:
    humanoid = find_humanoid(takeforge_maya.load(path))
    unread = [takeforge_maya.load(path).skeleton for _ in range(7)]

    def fit() -> object:
        return shapes_of(replace(humanoid.character, skeleton=unread.pop()), humanoid.bones)

    load_s, fit_s = best_seconds(partial(takeforge_maya.load, path), fit, rounds=len(unread))
    skin: Skin | None = takeforge_maya.load(path).skeleton.skin
    was_read = skin is not None and "mesh" in vars(skin.reading)
    print(
        f"{vertices:,} vertices: load {load_s * 1e3:.0f} ms, {'with' if was_read else 'without'} reading the mesh; "
        f"reading it and fitting shapes {fit_s * 1e3:.0f} ms; {fit_s / load_s:.1f}x"
    )


def time_touches(title: str, source: Take, target: Take) -> None:
    works = (partial(takeforge_maya.retarget, source, target, keep=keep) for keep in ("all", "feet"))
    kept, plain = (source.seconds / seconds for seconds in best_seconds(*works, rounds=9))
    print(f"{title}, {source.frames} frames: {kept:.0f}x real time; --keep feet {plain:.0f}x")


def main() -> None:
    bodies = shared_takes() / "bodies"
    dance = takeforge_maya.load(bodies / "man_clips.glb", take="macarena")
    there_and_back = np.r_[np.arange(dance.frames), np.arange(dance.frames)[::-1]]
    with tempfile.TemporaryDirectory() as folder:
        heavy = Path(folder) / "heavy.glb"
        time_fitting(heavy, write_layered(bodies / "quaternius_male.glb", heavy, 100_000))
        for title, path, lengths in (
            ("light mesh", bodies / "quaternius_male.glb", (900, 3600)),
            ("heavy mesh", heavy, (900,)),
        ):
            target = takeforge_maya.load(path)
            for frames in lengths:
                time_touches(title, dance.pick(np.resize(there_and_back, frames)), target)


if __name__ == "__main__":
    main()
