import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from takeforge_maya.maths.triangles import TriangleTree, triangulate

seeds = given(st.integers(0, 2**32 - 1))
quick = settings(max_examples=15, deadline=None, derandomize=True)


def soup(seed, count=60):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-5, 5, (count, 1, 3)) + rng.normal(0, 2, (count, 3, 3))
    return corners, TriangleTree.over(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)), rng


def first_share(corners, start, span):
    edges = corners[:, 1:] - corners[:, :1]
    systems = np.concatenate([edges, np.broadcast_to(-span, (len(corners), 1, 3))], axis=1).swapaxes(1, 2)
    u, v, share = np.linalg.solve(systems, (start - corners[:, 0])[..., None])[..., 0].T
    met = share[(u >= 0) & (v >= 0) & (u + v <= 1) & (share >= 0) & (share <= 1)]
    return met.min() if len(met) else np.nan


@quick
@seeds
def test_rays_meet_what_a_search_of_every_triangle_meets(seed):
    corners, tree, rng = soup(seed)
    starts, ends = rng.uniform(-6, 6, (2, 30, 3))
    shares = [first_share(corners, start, end - start) for start, end in zip(starts, ends, strict=True)]
    assert tree.cast(starts, ends) == pytest.approx(shares, nan_ok=True)
    drops = np.array([first_share(corners, start, np.array([0, -50.0, 0])) for start in starts])
    heights, normals = tree.under(starts)
    assert heights == pytest.approx(starts[:, 1] - 50 * drops, nan_ok=True)
    assert (normals[:, 1] > 0).all()


@quick
@seeds
def test_the_nearest_place_is_as_near_as_any_of_a_fine_scatter(seed):
    corners, tree, rng = soup(seed, 25)
    u, v = np.indices((41, 41)).reshape(2, -1) / 40
    scatter = (np.c_[u, v, 1 - u - v][u + v <= 1] @ corners).reshape(-1, 3)
    points = rng.uniform(-8, 8, (10, 3))
    found = np.linalg.norm(tree.nearest(points) - points, axis=1)
    scattered = np.linalg.norm(scatter - points[:, None], axis=2).min(axis=1)
    assert (found <= scattered + 1e-9).all() and (found > scattered - 0.2).all()


def test_no_ray_slips_between_neighbours():
    x, z = np.indices((12, 12)).reshape(2, -1) * 0.1
    corner = (np.arange(11)[:, None] * 12 + np.arange(11)).ravel()
    vertices = np.c_[x + 0.3 * z, x * z, z]
    quads = np.c_[corner, corner + 1, corner + 13, corner + 12]
    triangles = triangulate(vertices, quads.ravel(), np.full(len(quads), 4))
    on_edges = np.r_[vertices, vertices[triangles[:, :2]].mean(axis=1), vertices[triangles[:, 1:]].mean(axis=1)]
    assert TriangleTree.over(vertices, triangles).under(on_edges + np.eye(3)[1])[0] == pytest.approx(on_edges[:, 1])


def test_thousands_of_triangles_in_one_place_make_a_usable_tree():
    tree = TriangleTree.over(np.array([[0.0, 1, 0], [4, 1, 0], [0, 1, 4]]), np.tile([0, 1, 2], (5000, 1)))
    assert tree.under(np.array([[1.0, 2, 1]]))[0] == [1]


@quick
@seeds
def test_a_concave_polygon_is_covered_exactly(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(4, 30)
    angles, radii = (np.arange(count) + rng.uniform(0, 0.9, count)) * 2 * np.pi / count, rng.uniform(1, 9, count)
    outline = np.c_[radii * np.cos(angles), np.zeros(count), radii * np.sin(angles)][:: rng.choice([1, -1])]
    a, b, c = outline[triangulate(outline, np.arange(count), np.array([count]))].swapaxes(0, 1)
    area = abs(np.cross(outline, np.roll(outline, 1, axis=0)).sum())
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() == pytest.approx(area)
