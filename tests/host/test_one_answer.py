"""The same skinned character gives the same result in a scene and in a file."""

from dataclasses import replace

import pytest
from maya.api import OpenMaya as om
from scipy.spatial.transform import Rotation

import takeforge_maya
from takeforge_maya.model.skeleton import RestSource
from tests import bodies, figures
from tests.host.scenes import animate, build, euler, frames_of, handle, matrix, run, slider
from tests.standin.fixtures import one_reading

pytestmark = one_reading


def on_heels(take):
    """A character whose feet were bound steeply. Only a pose that is trusted says that they stand so."""
    translations = take.skeleton.rest.translations.copy()
    toes = [take.skeleton.index(f"{side}ToeBase") for side in figures.SIDES]
    translations[toes] = Rotation.from_euler("x", 20, degrees=True).apply(translations[toes])
    translations[0, 1] += 4
    moved = take.translations.copy()
    moved[:, toes] = translations[toes]
    return replace(
        take,
        skeleton=replace(take.skeleton, rest=replace(take.skeleton.rest, translations=translations)),
        translations=moved,
    )


@pytest.mark.parametrize("tool", ["retarget", "lock"])
def test_a_command_gives_what_the_file_gives(maya, tmp_path, tool):
    take = on_heels(slider(1.0))
    path, blob = tmp_path / "hero.glb", bodies.usual_blobs()["Hips"]
    hero = takeforge_maya.load(bodies.dressed_scene(path, {"Hips": blob}, take).save(path))
    assert hero.skeleton.rest_source is RestSource.BIND_POSE
    joints = build(take, keyed=False)
    points, triangles = bodies.ellipsoid(*blob)
    vertices = [om.MPoint(*point) for point in (points + matrix("Hips")[3, :3]).tolist()]
    skin = handle(maya.createNode("transform", name="skin"))
    om.MFnMesh().create(vertices, [3] * len(triangles), triangles.ravel().tolist(), parent=skin)
    maya.skinPercent(maya.skinCluster(*joints, "skin", toSelectedBones=True)[0], "skin", transformValue=[("Hips", 1.0)])
    for joint, name in enumerate(joints):
        animate(f"{name}.rotate", frames_of(take), euler(Rotation.from_quat(take.rotations[:, joint].copy())))
    animate("Hips.translate", frames_of(take), take.translations[:, 0])
    if tool == "retarget":
        takeforge_maya.save(slider(1.0, travel=1.0), tmp_path / "walk.bvh")
        report = run("takeForgeRetarget", "skin", source=str(tmp_path / "walk.bvh"))
        expected = takeforge_maya.retarget(takeforge_maya.load(tmp_path / "walk.bvh"), hero).take
    else:
        report = run("takeForgeFootLock", "skin", groundSnap="take", levelSoles=True)
        expected = takeforge_maya.foot_lock(hero, ground_snap="take", level_soles=True).take
    assert report["scene"]["rest_source"] == "skin cluster"
    places, turns = figures.world(expected)
    for row in range(0, take.frames, 4):
        maya.currentTime(row + 1)
        for joint, name in enumerate(take.skeleton.names):
            own = expected.skeleton.index(name)
            assert matrix(joints[joint])[3, :3] == pytest.approx(places[row, own], abs=0.01)
            assert matrix(joints[joint])[:3, :3] == pytest.approx(turns[own][row].as_matrix().T, abs=1e-3)
