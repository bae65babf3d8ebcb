"""Foot lock, forward kinematics and BVH text, each beside its peer. Needs `pip install --no-deps upc-pymotion`."""

from __future__ import annotations

import io
import tempfile
from pathlib import Path

import numpy as np
from pymotion.ops.skeleton import fk
from timing import compare, shared_takes

import takeforge_maya
from takeforge_maya.model.take import Take


def main() -> None:
    path = shared_takes() / "bvh/cmu_01_03_ladder_hang.bvh"
    take = takeforge_maya.load(path)
    print(path.name)
    against_numpy(path, take)
    there_and_back = np.r_[1 : take.frames, take.frames - 2 : 1 : -1]
    for each in (take, take.pick(slice(1000)), take.pick(np.resize(there_and_back, 6 * 60 * 120))):
        against_pymotion(each)


def against_pymotion(take: Take) -> None:
    print(f"{take.frames} frames, {len(take.skeleton)} joints")
    wxyz, root = np.roll(take.rotations, 1, axis=-1), take.translations[:, 0].copy()
    offsets, parents = take.skeleton.rest.translations.copy(), np.maximum(take.skeleton.parents, 0)

    def peer_kinematics() -> np.ndarray:
        return fk(wxyz, root, offsets, parents)[0]

    assert np.allclose(peer_kinematics(), take.world()[0], atol=1e-2), "the two are not doing the same work"
    compare("Foot lock", lambda: takeforge_maya.foot_lock(take), "pymotion FK", peer_kinematics, take.frames)
    compare("Forward kinematics", take.world, "pymotion FK", peer_kinematics, take.frames)


def against_numpy(path: Path, take: Take) -> None:
    numbers = path.read_bytes().split(b"Frame Time:")[1].split(b"\n", 1)[1]
    values = np.loadtxt(io.BytesIO(numbers))
    locked = takeforge_maya.foot_lock(take).take
    with tempfile.TemporaryDirectory() as folder:
        bare, written = Path(folder) / "numbers.txt", Path(folder) / "locked.bvh"
        bare.write_bytes(numbers)
        compare("BVH read", lambda: takeforge_maya.load(path), "loadtxt", lambda: np.loadtxt(bare), take.frames)
        compare(
            "BVH write",
            lambda: takeforge_maya.save(locked, written),
            "savetxt",
            lambda: np.savetxt(bare, values, fmt="%.6f"),
            take.frames,
        )


if __name__ == "__main__":
    main()
