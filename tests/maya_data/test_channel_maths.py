"""Channel maths against the stand-in's own transforms, which are checked against Maya's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from takeforge_maya.maths.simplify import needed_keys
from takeforge_maya.maya_data.channels import Channels
from takeforge_maya.maya_data.frames import contacts_within
from tests.standin.graph import Node, scene
from tests.standin.transforms import ORDERS, local_matrix

SEEDS = st.integers(0, 10**6)


def motion(random, scale=1.0):
    matrix = np.eye(4)
    matrix[:3, :3] = scale * Rotation.random(random_state=random).as_matrix()
    matrix[3, :3] = random.normal(0, 30, 3)
    return matrix


def matrix_of(node, **vectors):
    for name, values in vectors.items():
        node.values |= {child.name: value for child, value in zip(node.attribute(name).children, values, strict=True)}
    scene.cache.clear()
    return local_matrix(node, 0.0, node.vector("rotate", 0.0))


@given(SEEDS, st.sampled_from(["joint", "transform"]), st.sampled_from(ORDERS), st.sampled_from([1.0, 0.01, -2.0]))
def test_any_node_reaches_a_corrected_world_pose_under_a_corrected_parent(seed, kind, order, parent_scale):
    random, node = np.random.default_rng(seed), Node(kind, "node")
    node.values["rotateOrder"] = ORDERS.index(order)
    own = ["jointOrient"] if kind == "joint" else ["shear", "rotatePivot", "rotatePivotTranslate", "scalePivot"]
    vectors = {name: random.uniform(-3, 3, 3) for name in ("translate", "rotate", "rotateAxis", *own)}
    stretch = random.uniform(0.5, 2, 3) if kind == "joint" else np.ones(3)  # of the parent, and compensated
    vectors |= {"scale": random.uniform(0.5, 2, 3)} | ({"inverseScale": stretch} if kind == "joint" else {})
    matrix, parent = matrix_of(node, **vectors), np.diag([*stretch, 1]) @ motion(random, parent_scale)
    pivot = np.zeros(3) if kind == "joint" else vectors["rotatePivot"] + vectors["rotatePivotTranslate"]
    moving = (vectors["translate"], vectors["rotate"], stretch, matrix, matrix @ parent)
    channels = Channels("node", order, vectors.get("jointOrient", np.zeros(3)), pivot, *(each[None] for each in moving))
    correction, carried = motion(random), motion(random)
    change = channels.local_change(correction, carried)
    keyed = matrix_of(node, translate=channels.translate_after(change)[0], rotate=channels.rotate_after(change)[0])
    assert keyed @ parent @ carried == pytest.approx(matrix @ parent @ correction, abs=1e-7)


@given(SEEDS, st.integers(1, 80), st.floats(0, 2))
def test_reduced_keys_stay_within_the_tolerance(seed, frames, tolerance):
    values = np.random.default_rng(seed).normal(size=(frames, 3)).cumsum(axis=0)
    rows = needed_keys(values, tolerance)
    for channel in values.T:
        assert np.abs(np.interp(np.arange(frames), rows, channel[rows]) - channel).max() <= tolerance + 1e-12


def test_a_straight_line_needs_two_keys():
    assert needed_keys(np.linspace([0, 5], [9, 1], 50), 1e-9).tolist() == [0, 49]


def test_a_plant_across_a_loops_seam_survives_only_in_its_own_range():
    stored = {"version": 1, "start_frame": 10, "frames": 30, "legs": {"left": [[2, 8], [25, 33]]}}
    assert contacts_within(stored, range(10, 40))["legs"]["left"][1] == {"start": 25, "stop": 33}
    assert contacts_within(stored, range(20, 40))["legs"]["left"] == [{"start": 15, "stop": 20}]
