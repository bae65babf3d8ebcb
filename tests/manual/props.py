"""The files and the Maya scene that the manual's examples name, made from the tests' own figures."""

import json
import shutil
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from takeforge_maya import generate_gait, load, save
from tests import bodies, characters, creatures, figures, sets
from tests.contacts.test_body import on_all_fours
from tests.formats.gltf.test_vrma import avatar
from tests.tools.test_ballistic import jump
from tests.tools.test_retarget_touch import clap
from tests.tools.test_two_characters import couple

ROOT = Path(__file__).resolve().parents[2]
TAKE_SUFFIXES = (".bvh", ".fbx", ".glb", ".gltf")
HILL = sets.field(lambda x, z: 0.1 * z, cell=50)
PATH = {"version": 1, "points": [[0, 0], [0, 200], [120, 450]]}


def walk():
    return figures.sliding_walk(seconds=3.0)[0]


TAKES = {
    "walk": walk,
    "run": lambda: generate_gait(figures.stand(1), "run", seconds=2.5).take,
    "idle": lambda: figures.stand(90),
    "jump": jump,
    "clap": clap,
    "crawl": on_all_fours,
    "couple": lambda: couple(None),
    "fox": creatures.quadruped,
    "moves": walk,
    "hero": lambda: characters.performance(characters.character(thigh=38.0, shin=37.0))[0],
    "SK_Mannequin": characters.character,
}
FOLDERS = {"clips": ("walk.bvh", "run.bvh"), "captures": ("walk.bvh", "run.fbx")}


def provide(name):
    """Make the file or folder of that name in the current folder, if it is one of the props and is not there yet."""
    path = Path(name)
    if not path.parts or path.exists():
        return
    if path.parts[0] in FOLDERS and not Path(path.parts[0]).exists():
        Path(path.parts[0]).mkdir()
        for clip in FOLDERS[path.parts[0]]:
            Path(path.parts[0], clip).write_bytes(_take_file(clip))
    elif path.parts[0] == "recipes":
        shutil.copytree(ROOT / "recipes", "recipes", dirs_exist_ok=True)
    elif len(path.parts) > 1:
        return
    elif path.stem in TAKES and path.suffix in TAKE_SUFFIXES:
        path.write_bytes(_take_file(name))
    elif name == "hero.vrm":
        avatar(path, 1)
    elif path.suffix == ".obj":
        sets.write_obj(path, HILL)
    elif name == "path.json":
        path.write_text(json.dumps(PATH))
    elif path.suffix == ".toml":
        shipped = ROOT / "recipes" / name
        shutil.copy(shipped if shipped.exists() else ROOT / "recipes" / "clean-mocap.toml", path)


@cache
def _take_file(name):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        if name == "hero.glb":  # with a skin, and on the skeleton of the clips, so that they can be packed with it
            bodies.dressed(path, replace(walk(), name="Walk"))
        else:
            save(TAKES[path.stem](), path)
        if path.stem == "moves":
            save(replace(load(path), name="run"), path)
        return path.read_bytes()


def build_scene(cmds):
    """A selected character `Hips` whose feet slide, a second one, `mocap:Hips`, and the meshes `hill` and `steps`."""
    from maya.api import OpenMaya as om

    from tests.host import scenes

    scenes.build(scenes.slider(3.0), prefix="mocap:")
    scenes.build(scenes.slider(3.0))
    for name, mesh in (("hill", HILL), ("steps", sets.box((0, 30), (280, 600)))):
        parent = scenes.handle(cmds.createNode("transform", name=name, skipSelect=True))
        points = [om.MPoint(*point) for point in mesh.vertices.tolist()]
        om.MFnMesh().create(points, [3] * len(mesh.triangles), mesh.triangles.ravel().tolist(), parent=parent)
    cmds.select("Hips")
