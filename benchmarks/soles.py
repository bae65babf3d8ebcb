"""How high the skinned soles of every body and creature stand in flat plants, after a retarget and after a snap.

Each result is written in its own format, and skinned by the scorer's glTF reader; an FBX goes through FBX2glTF first.
A retarget's flat plants are those that the scorer finds in the source. A snap's are the product's, since most of these
clips are keyed in place. Give parts of file names to measure only those.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from timing import shared_takes

import takeforge_maya
from takeforge_maya.anatomy.detect import character_of
from takeforge_maya.anatomy.linkage import linked
from takeforge_maya.maths.arrays import Bools, Floats
from takeforge_maya.model.character import TYPICAL_LEG_CM
from takeforge_maya.model.contact import is_flat
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion

sys.path.insert(0, str(shared_takes().parent / "score"))

CONVERTER = shutil.which("FBX2glTF", path=Path(__file__).parents[1] / ".tools/node_modules/fbx2gltf/bin/Linux")
WALKS = {"cmu_02_01_walk.bvh": "ToeBase", "kimodo_walk_turn_sneak.bvh": "ToeBase"}
BODIES = ("bodies/*.glb", "fbx/*_skinned.fbx", "gltf/[cgqtv]*")
CLIPS = {
    "bodies/man_clips.glb": ("standing_yell", "macarena"),
    "bodies/mannequin_clips.glb": ("Idle_Loop", "Walk_Loop"),
    "gltf/cesium_man_walk.gltf": ("animation_0",),
    "gltf/gdquest_gdbot.glb": ("Idle", "walk"),
    "gltf/quaternius_robot.glb": ("Robot_Idle", "Robot_Walking"),
    "gltf/threejs_soldier.glb": ("Idle", "Walk"),
    "gltf/khronos_fox.glb": ("Survey", "Walk"),
    "creatures/bird.glb": ("Idle", "Walk"),
    "creatures/dinosaur.glb": ("Idle", "Walk"),
    "creatures/horse.glb": ("Idle", "Walk"),
    "creatures/spider.glb": ("Idle", "Walk"),
}
MOST_FRAMES = 60  # of each foot


def written(take: Take, original: Path, scratch: Path) -> Any:
    """The take as the scorer reads it from a file."""
    import gltffile

    path = scratch / "result.glb"
    takeforge_maya.save(take, path.with_suffix(".fbx") if original.suffix == ".fbx" else path)
    if original.suffix == ".fbx":
        command = [CONVERTER or "FBX2glTF", "-b", "--anim-framerate", "bake60", "-i", "result.fbx", "-o", "result"]
        subprocess.run(command, cwd=scratch, check=True, capture_output=True)
    glb = gltffile.Glb(path)
    for primitive in (each for mesh in glb.document["meshes"] for each in mesh["primitives"]):
        primitive.setdefault("indices", primitive["attributes"]["POSITION"])  # the reader wants some; none are used
    return glb


def skin_of(glb: Any, world: Floats) -> tuple[Floats, Floats]:
    """Every vertex of one frame, and the node that it mainly follows. Meshes that are parented to a joint count."""
    points, owners = [], []
    if any("skin" in node for node in glb.nodes):
        nodes, weights = glb.skin[:2]
        points.append(glb.vertices(world))
        owners.append(nodes[np.arange(len(nodes)), weights.argmax(axis=1)])
    for index, node in enumerate(glb.nodes):
        if "mesh" in node and "skin" not in node and index in glb.parents:
            for primitive in glb.document["meshes"][node["mesh"]]["primitives"]:
                own = glb.array(primitive["attributes"]["POSITION"])
                points.append(own @ world[index, :3, :3].T + world[index, :3, 3])
                owners.append(np.full(len(own), glb.parents[index]))
    return np.concatenate(points), np.concatenate(owners)


def sole_heights(glb: Any, take: Take, flat: Bools) -> Floats:
    """The lowest skin under each knee in the (legs, frames) that are flat, in centimetres at a typical leg."""
    character, clip = character_of(linked(take)), take.name if take.name in glb.clips else [*glb.clips][-1]
    names, heights, start = character.skeleton.names, [], min(times[0] for times in glb.key_times(clip))
    for leg, is_down in zip(character.legs, flat, strict=True):
        below = {names[joint] for joint in (leg.knee, *character.skeleton.descendants(leg.knee))}
        nodes = [node for node, name in enumerate(glb.names) if name in below]
        chain = glb.world()[0, [glb.names.index(names[joint]) for joint in leg.chain], :3, 3]
        scale = TYPICAL_LEG_CM / np.linalg.norm(np.diff(chain, axis=0), axis=1).sum()
        frames = np.flatnonzero(is_down)
        for world in (
            glb.world(clip, start + frames[:: len(frames) // MOST_FRAMES + 1] / take.fps) if len(frames) else ()
        ):
            points, owners = skin_of(glb, world)
            heights.append(points[np.isin(owners, nodes), 1].min() * scale)
    return np.array(heights)


def with_named_nodes(path: Path, scratch: Path) -> Path:
    """Joints are found in the result by name, so a .gltf without names is given some that say nothing."""
    if path.suffix != ".gltf":
        return path
    tree = json.loads(path.read_text(encoding="utf-8"))
    for index, node in enumerate(tree["nodes"]):
        node.setdefault("name", f"node{index}")
    (scratch / path.name).write_text(json.dumps(tree), encoding="utf-8")
    return scratch / path.name


def show(title: str, heights: Floats) -> None:
    if not len(heights):
        print(f"| {title} | no flat plant | | |", flush=True)
        return
    low, middle, high = np.percentile(heights, [0, 50, 100])
    print(f"| {title} | {middle:+.2f} | {low:+.2f} to {high:+.2f} | {(abs(heights) <= 0.5).mean():.0%} |", flush=True)


def measure_retargets(path: Path, scratch: Path) -> None:
    import bvhfile
    import measures

    target, heights = takeforge_maya.load(with_named_nodes(path, scratch)), []
    for name, ball in WALKS.items():
        capture = bvhfile.read(shared_takes() / "bvh" / name)
        flat = measures.flat_footed(capture, measures.legs_of(capture, [f"Left{ball}", f"Right{ball}"])).T
        made = takeforge_maya.retarget(takeforge_maya.load(shared_takes() / "bvh" / name), target).take
        heights.append(sole_heights(written(made, path, scratch), made, flat))
    show(path.stem, np.concatenate(heights))


def measure_snap(path: Path, clip: str, scratch: Path) -> None:
    take = takeforge_maya.load(with_named_nodes(path, scratch), take=clip)
    motion = Motion.of(linked(take))
    flat = np.array([is_flat(motion.contacts.phases_by_frame(leg.name)) for leg in motion.character.legs])
    made = takeforge_maya.foot_lock(take, ground_snap="contact").take
    show(f"{path.stem}, {clip}", sole_heights(written(made, path, scratch), made, flat))


def main() -> None:
    def is_wanted(path: Path) -> bool:
        return any(part in path.name for part in sys.argv[1:] or [""])

    with tempfile.TemporaryDirectory() as folder:
        for path in filter(is_wanted, (path for each in BODIES for path in sorted(shared_takes().glob(each)))):
            measure_retargets(path, Path(folder))
        for name, clips in CLIPS.items():
            for clip in clips if is_wanted(Path(name)) else ():
                measure_snap(shared_takes() / name, clip, Path(folder))


if __name__ == "__main__":
    main()
