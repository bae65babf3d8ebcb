"""Small libraries of clips on disk, for the tests of batches and of the command line."""

import functools
import json
import struct
import tempfile
from pathlib import Path

import takeforge_maya as tf
from tests import figures


@functools.cache
def clip_bytes(travel=1.15, suffix=".bvh"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"clip{suffix}")
        tf.save(figures.sliding_walk(travel, seconds=2.3)[0], path)
        return path.read_bytes()


def put_clip(path, travel=1.15):
    """A walk that slides, unless its travel is 1."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(clip_bytes(travel, path.suffix.lower()))
    return path


def put_two_takes(path):
    """A .glb file with the takes "clean" and "a/b", which slides."""

    def parts(travel):
        data = clip_bytes(travel, ".glb")
        (size,) = struct.unpack_from("<I", data, 12)
        return json.loads(data[20 : 20 + size]), data[28 + size :]

    (document, first), (other, second) = parts(1.0), parts(1.15)
    views, accessors = len(document["bufferViews"]), len(document["accessors"])
    for view in other["bufferViews"]:
        document["bufferViews"].append(view | {"byteOffset": view.get("byteOffset", 0) + len(first)})
    document["accessors"] += [each | {"bufferView": each["bufferView"] + views} for each in other["accessors"]]
    for sampler in other["animations"][0]["samplers"]:
        sampler.update(input=sampler["input"] + accessors, output=sampler["output"] + accessors)
    document["animations"] = [document["animations"][0] | {"name": "clean"}, other["animations"][0] | {"name": "a/b"}]
    document["buffers"][0]["byteLength"] = len(first + second)
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(first + second), b"BIN\0")
    Path(path).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body + first + second)) + body + first + second)
    return Path(path)


def files_in(folder):
    """All but hidden ones, relative and with forward slashes."""
    paths = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts))
