"""A scene's meshes give the same shapes as a file's."""

import numpy as np
import pytest

from takeforge_maya.anatomy.humanoid import find_humanoid
from takeforge_maya.host.character import find_character
from takeforge_maya.host.read.reading import read_character
from takeforge_maya.maya_data.flags import ReadingOptions
from tests import bodies, figures
from tests.host.scenes import build, matrix, set_vector
from tests.standin import meshes


@pytest.mark.parametrize("rigid", [False, True])
def test_soles_and_shapes_come_from_the_meshes_of_a_character_that_was_scaled_and_posed(maya, rigid):
    group = maya.createNode("transform", name="hero")
    joints = build(figures.stand(1, crouch=0.0), parent=group, keyed=False)
    for joint, blob in bodies.usual_blobs(belly=25, sole=5).items():
        points, triangles = bodies.ellipsoid(*blob)
        mesh = maya.polyCube(name=f"{joint}Mesh", constructionHistory=False)[0]
        meshes.shape(mesh, points, triangles)
        if rigid:
            maya.parent(mesh, joint, relative=True)
        else:
            set_vector(f"{mesh}.translate", matrix(joint)[3, :3].tolist())
            cluster = maya.skinCluster(*joints, mesh, toSelectedBones=True)[0]
            meshes.paint(cluster, mesh, [[each.split("|")[-1] == joint for each in joints]] * np.ones((len(points), 1)))
    set_vector("LeftLeg.rotate", [1, 0, 0])
    set_vector("hero.scale", [2, 2, 2])
    humanoid = find_humanoid(read_character(find_character([group]), range(1, 3), ReadingOptions()).take)
    assert [leg.sole.ankle_height_cm for leg in humanoid.character.legs] == pytest.approx([26, 26])
    belly = humanoid.shapes.radius_cm(humanoid.skeleton.index("Spine"), np.array([0.0, 0, 1]), "trunk")
    assert belly == pytest.approx(50, abs=2)
