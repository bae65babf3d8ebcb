import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import takeforge_maya
from takeforge_maya.anatomy.humanoid import find_humanoid
from takeforge_maya.maths.radial import radial_coordinates, radial_points
from takeforge_maya.model import skin
from tests import bodies, figures

FRONT = np.array([0.0, 0, 1])


def shapes(take):
    return find_humanoid(take).shapes


def with_extra(tmp_path, name, joint, blob):
    scene = bodies.dressed_scene(tmp_path / "body.glb", bodies.usual_blobs())
    bodies.add_mesh(scene, name, joint, blob)
    return takeforge_maya.load(scene.save(tmp_path / "body.glb"))


@pytest.mark.parametrize("rigid", [False, True])
def test_shapes_follow_a_belly_and_a_big_head(tmp_path, rigid):
    take = bodies.dressed(tmp_path / "body.glb", rigid=rigid, belly=28, head=22)
    found, joint = shapes(take), take.skeleton.index
    assert found.source.value == "skin"
    assert found.radius_cm(joint("Spine"), FRONT, "trunk") == pytest.approx(28, abs=1)
    assert found.radius_cm(joint("Head"), FRONT, "head") == pytest.approx(22, abs=1)
    palm = found.palms["right"]
    assert palm.normal == pytest.approx([0, -1, 0], abs=0.05)
    assert (palm.radius_cm, palm.length_cm) == pytest.approx((1.5, 18), abs=0.3)


def test_a_thick_sole_comes_from_the_skin_and_a_snap_stands_it_on_the_floor(tmp_path):
    take = bodies.dressed(tmp_path / "body.glb", figures.stand(), sole=12)
    character = find_humanoid(take).character
    assert (character.floor_source.value, character.legs[0].sole.ankle_height_cm) == ("skin", pytest.approx(20))
    snapped = takeforge_maya.foot_lock(take, ground_snap="take").take
    assert figures.world(snapped)[0][:, take.skeleton.index("LeftFoot"), 1] == pytest.approx(20, abs=0.01)
    assert shapes(take).lowest_cm(snapped.world()).min(axis=1) == pytest.approx(0, abs=0.01)


def test_the_outer_layer_of_clothes_is_the_surface(tmp_path):
    take = with_extra(tmp_path, "Jacket", "Spine", ((0, 8, 0), (20, 30, 17)))
    assert shapes(take).radius_cm(take.skeleton.index("Spine"), FRONT, "trunk") == pytest.approx(17, abs=1)


def test_capes_and_props_are_no_part_of_the_body(tmp_path):
    caped = with_extra(tmp_path, "Red_Cape", "Spine1", ((0, -30, -30), (30, 50, 1)))
    assert shapes(caped).radius_cm(caped.skeleton.index("Spine1"), -FRONT, "trunk") == pytest.approx(11, abs=1)
    armed = with_extra(tmp_path, "Mesh7", "RightHand", ((-9, 0, 40), (2, 2, 50)))
    hand = shapes(armed).parts["right hand"].points
    assert np.linalg.norm(hand.places[:, 0], axis=1).max() == pytest.approx(18, abs=0.5)


def test_without_a_mesh_the_shapes_are_those_of_a_usual_build():
    take = figures.stand()
    found = shapes(take)
    assert found.source.value == "proportions"
    assert 9 < found.radius_cm(take.skeleton.index("Spine"), FRONT, "trunk") < 13
    assert found.lowest_cm(take.world(), ["left hand"]) == pytest.approx(142 - 2, abs=0.5)


@pytest.mark.parametrize("fault", ["indices", "draco", "size"])
def test_a_mesh_that_cannot_be_used_costs_only_the_shapes(tmp_path, monkeypatch, fault):
    scene = bodies.dressed_scene(tmp_path / "body.glb", bodies.usual_blobs(), figures.walk(2)[0])
    primitive = scene.json["meshes"][0]["primitives"][0]
    if fault == "indices":
        primitive["indices"] = scene.accessor([0, 1, 60_000], 5123)
    elif fault == "draco":
        primitive["extensions"] = {"KHR_draco_mesh_compression": {}}
    else:
        monkeypatch.setattr(skin, "MAX_VERTICES", 1000)
    take = takeforge_maya.load(scene.save(tmp_path / "body.glb"))
    assert not take.notes
    assert not take.skeleton.skin.notes, "loading does not read the mesh"
    for tool in (takeforge_maya.foot_lock, takeforge_maya.check_take):
        assert [note.code for note in tool(take).report.warnings] == ["skin"]
    assert shapes(take).source.value == "proportions"


@settings(max_examples=30, derandomize=True)
@given(st.integers(0, 1000), st.floats(0.1, 50))
def test_radial_coordinates_lead_back_to_their_points(seed, axis):
    points = np.random.default_rng(seed).normal(0, 30, (20, 3))
    assert radial_points(*radial_coordinates(points, axis), axis) == pytest.approx(points)
