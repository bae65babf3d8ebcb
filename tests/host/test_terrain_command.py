import numpy as np
import pytest
from maya.api import OpenMaya as om
from scipy.spatial.transform import Rotation

import takeforge_maya
from tests import figures, sets
from tests.host.rigs import FEET, NS, rigged
from tests.host.scenes import build, frames_of, handle, positions, run, set_vector, snapshot

WALK = figures.walk(seconds=2.0)[0]
SLOPE, STEP = sets.field(lambda x, z: 0.15 * z + 0.1 * x, z=(-100, 100), cell=50), sets.box((0, 34), (100, 400))


def make_set(maya):
    """Two meshes under a group that is moved, turned and scaled unevenly. In the world they are SLOPE and STEP."""
    move, scale, turn = np.array([30.0, -12, 55]), np.array([2.0, 0.5, 3]), Rotation.from_euler("y", 35, degrees=True)
    group = maya.createNode("transform", name="set", skipSelect=True)
    for name, values in (("translate", move), ("scale", scale), ("rotate", turn.as_euler("xyz"))):
        set_vector(f"{group}.{name}", values)
    for name, mesh in (("slope", SLOPE), ("step", STEP)):
        points = [om.MPoint(*point) for point in (turn.inv().apply(mesh.vertices - move) / scale).tolist()]
        parent = handle(maya.createNode("transform", name=name, parent=group, skipSelect=True))
        om.MFnMesh().create(points, [3] * len(mesh.triangles), mesh.triangles.ravel().tolist(), parent=parent)


def expected(names):
    made = takeforge_maya.fit_to_ground(WALK, sets.together(SLOPE, STEP)).take
    return figures.world(made)[0][:, [WALK.skeleton.index(name) for name in names]]


@pytest.mark.parametrize("selected", [["set", "Hips"], ["Hips", "slope", "step"]])
def test_the_selected_meshes_are_the_ground_and_one_undo_takes_the_fit_back(maya, selected):
    joints = build(WALK, seed=1)
    make_set(maya)
    maya.select(*selected)
    before = snapshot()
    report = run("takeForgeTerrain")
    assert positions(joints, frames_of(WALK)) == pytest.approx(expected(WALK.skeleton.names), abs=1e-3)
    assert report["warnings"] == [] and run("takeForgeCheck", "Hips", ground="set")["ground_spread_cm"] < 0.3
    maya.undo()
    assert snapshot() == before


@pytest.mark.parametrize("legs", ["ik", "fk"])
def test_a_control_rig_gets_the_same_result(maya, legs):
    rigged(WALK, legs)
    make_set(maya)
    report = run("takeForgeTerrain", f"{NS}body_ctl", ground="slope, step")
    names = [*FEET, f"{NS}Hips"]
    assert positions(names, frames_of(WALK)) == pytest.approx(
        expected([name.removeprefix(NS) for name in names]), abs=0.1
    )
    assert f"{NS}body_ctl" in report["scene"]["keyed"]


def test_a_selected_set_is_the_ground_of_other_tools_too_but_a_prop_in_the_hand_is_not(maya):
    build(takeforge_maya.fit_to_ground(WALK, sets.together(SLOPE, STEP)).take)
    make_set(maya)
    sword = maya.polyCube(name="sword", constructionHistory=False)[0]
    maya.parentConstraint("LeftHand", sword)
    selected, named = run("takeForgeCheck", "Hips", "set", sword), run("takeForgeCheck", "Hips", ground="set")
    assert selected == named != run("takeForgeCheck", "Hips", sword) == run("takeForgeCheck", "Hips")


def test_a_file_serves_as_the_ground_too(maya, tmp_path):
    joints = build(WALK)
    run("takeForgeTerrain", "Hips", ground=str(sets.write_obj(tmp_path / "my set.obj", sets.together(SLOPE, STEP))))
    assert positions(joints, frames_of(WALK)) == pytest.approx(expected(WALK.skeleton.names), abs=1e-3)


def test_the_characters_own_skin_is_no_ground(maya):
    joints = build(WALK, bound=False)
    body = maya.polyCube(name="body", constructionHistory=False)[0]
    maya.skinCluster(*joints, body, toSelectedBones=True)
    with pytest.raises(RuntimeError, match=r"Ground .* must be a mesh"):
        run("takeForgeTerrain", "Hips", body)
    with pytest.raises(RuntimeError, match="holds no polygon mesh"):
        run("takeForgeTerrain", "Hips", ground="Hips")
