"""A whole retarget between 65-joint rigs, lock included, beside upc-pymotion's forward kinematics of the source."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from pymotion.ops.skeleton import fk
from timing import compare, shared_takes

import takeforge_maya
from takeforge_maya import Take


def against_pymotion(source: Take, target: Take, *, analysed: bool) -> None:
    """Unless `analysed`, each run gets a target that it has not seen, as the first clip of a batch does."""
    rotations = np.ascontiguousarray(source.rotations[..., [3, 0, 1, 2]])
    root, offsets = source.translations[:, 0].copy(), source.skeleton.rest.translations.copy()
    parents = np.maximum(source.skeleton.parents, 0)
    compare(
        f"retarget {source.frames} frames, {len(source.skeleton)} to {len(target.skeleton)} joints, "
        f"{'known' if analysed else 'new'} target",
        lambda: takeforge_maya.retarget(source, target if analysed else replace(target), keep="feet"),
        "pymotion FK",
        lambda: fk(rotations, root, offsets, parents),
        source.frames,
    )


def main() -> None:
    takes = shared_takes()
    dance = takeforge_maya.load(takes / "fbx/mixamo_hiphop_prerot.fbx")
    # Captures on terrain and on a flat floor, put on the dancer's rig so that they have fingers.
    climb, jumps = (
        takeforge_maya.retarget(takeforge_maya.load(takes / "bvh" / name), dance, lock=False).take
        for name in ("cmu_01_03_ladder_hang.bvh", "cmu_01_01_jumps_turn.bvh")
    )
    for name in ("mixamo_ybot_skinned.fbx", "ue4_mannequin_skinned.fbx"):
        print(name)
        target = takeforge_maya.load(takes / "fbx" / name)
        against_pymotion(climb, target, analysed=False)
        for source in (climb, jumps, climb.pick(slice(1000)), dance):
            against_pymotion(source, target, analysed=True)


if __name__ == "__main__":
    main()
