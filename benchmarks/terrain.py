"""A ground of a million triangles beside trimesh, and the speed of fitting takes to it. Needs trimesh and embreex."""

from __future__ import annotations

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import best_seconds, shared_takes

import takeforge_maya
from takeforge_maya.maths.arrays import Floats, Ints
from takeforge_maya.maths.triangles import TriangleTree
from takeforge_maya.model.mesh import Mesh

SIDE, CELL_CM = 709, 10.0  # points along each edge: 1,002,528 triangles
TAKES = ("cmu_12_01_walk", "cmu_02_03_run", "pymo_figure8_walk", "kimodo_walk_turn_sneak", "dog_walkrun_007")


def hills() -> tuple[Floats, Ints]:
    """Rolling ground, cut into terraces on one side. The triangles come in no order, as a scan's do."""
    x, z = (np.indices((SIDE, SIDE)).reshape(2, -1) - SIDE / 2) * CELL_CM
    y = 40 * np.sin(x / 310) * np.cos(z / 420) + 4 * np.sin(x / 37 + z / 53)
    corner = (np.arange(SIDE - 1)[:, None] * SIDE + np.arange(SIDE - 1)).ravel().astype(np.intc)
    triangles = np.r_[np.c_[corner, corner + 1, corner + SIDE], np.c_[corner + 1, corner + SIDE + 1, corner + SIDE]]
    return np.c_[x, np.where(x > 0, 10 * np.round(y / 10), y), z], np.random.default_rng(0).permutation(triangles)


def peak_memory(vertices: Floats, triangles: Ints) -> None:
    """Of this whole process, before trimesh is imported: it has made the mesh, and read it back from an OBJ file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "hills.obj")
        with path.open("w") as file:
            np.savetxt(file, vertices, fmt="v %.5f %.5f %.5f")
            np.savetxt(file, triangles + 1, fmt="f %d %d %d")
        walk = takeforge_maya.load(shared_takes() / "bvh/cmu_12_01_walk.bvh")
        (read_s,) = best_seconds(lambda: takeforge_maya.load_ground(path), rounds=2)
        takeforge_maya.fit_to_ground(walk, path, ground_unit="cm")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"OBJ read in {read_s:.2f} s; peak memory of reading, preparing and fitting {peak:.0f} MB")


def against_trimesh(vertices: Floats, triangles: Ints) -> None:
    import trimesh

    rays = np.random.default_rng(1).uniform(-3600, 3600, (100_000, 3)) * [1, 0, 1] + [0, 200, 0]
    down = np.tile([0.0, -1.0, 0.0], (len(rays), 1))

    def prepared_peer() -> trimesh.Trimesh:
        peer = trimesh.Trimesh(vertices, triangles, process=False)
        peer.ray.intersects_first(rays[:1], down[:1])  # it builds on the first ray
        return peer

    ours_s, peer_s = best_seconds(lambda: TriangleTree.over(vertices, triangles), prepared_peer, rounds=3)
    engine = "Embree" if trimesh.ray.has_embree else "rtree"
    print(f"{len(triangles):,} triangles prepared in {ours_s:.2f} s; trimesh with {engine}: {peer_s:.2f} s")
    tree, peer = TriangleTree.over(vertices, triangles), prepared_peer()
    heights, theirs = tree.under(rays)[0], np.full(len(rays), np.nan)
    places, rows, _ = peer.ray.intersects_location(rays, down, multiple_hits=False)
    theirs[rows] = places[:, 1]
    differing = np.count_nonzero(np.isnan(heights) != np.isnan(theirs))
    print(f"{len(rays):,} rays: {differing} hit in only one; heights within {np.nanmax(abs(heights - theirs)):.1g} cm")
    near = np.c_[rays[:, 0], heights + 8, rays[:, 2]][np.isfinite(heights)][:300]
    gaps = np.linalg.norm(tree.nearest(near) - near, axis=1) - peer.nearest.on_surface(near)[1]
    print(f"{len(near)} nearest points: distances differ by {abs(gaps).max():.1g} cm")


def fitting(ground: Mesh) -> None:
    """The whole tool on a prepared ground, from finding the legs to checking the result."""
    played_s = spent_s = 0.0
    for name in TAKES:
        take = takeforge_maya.load(shared_takes() / f"bvh/{name}.bvh")
        (seconds,) = best_seconds(lambda take=take: takeforge_maya.fit_to_ground(take, ground, ground_unit="cm"))
        print(f"{name}: {take.frames} at {take.fps:.0f} fps, {take.frames / take.fps / seconds:.0f} times real time")
        played_s, spent_s = played_s + take.frames / take.fps, spent_s + seconds
    print(f"all together: {played_s / spent_s:.0f} times real time")


def main() -> None:
    vertices, triangles = hills()
    peak_memory(vertices, triangles)
    against_trimesh(vertices, triangles)
    fitting(Mesh(vertices, triangles))


if __name__ == "__main__":
    main()
