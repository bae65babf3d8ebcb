"""A tool that moves a root moves one character's, and must be told whose."""

import numpy as np
import pytest

from takeforge_maya import foot_lock, make_loop, rebuild_vertical, retime, root_motion, smooth
from takeforge_maya.errors import RigError
from takeforge_maya.maths import quaternions
from takeforge_maya.model.skeleton import Pose, Skeleton
from takeforge_maya.model.take import Take
from tests import figures

FEET_OF_B = {"left_foot": "B:LeftFoot", "right_foot": "B:RightFoot"}


def couple(above, speeds=(110.0, 90.0), apart_cm=150.0):
    """Two walkers side by side: at the top, or under one "group" or "joint"."""
    one, other = (figures.sliding_walk(speed=speed)[0] for speed in speeds)
    other = other.moved(0, np.array([apart_cm, 0.0, 0.0]))
    names, parents = (["World"], [-1]) if above else ([], [])
    for space, take in (("A:", one), ("B:", other)):
        parents += [parent + len(names) if parent >= 0 else bool(above) - 1 for parent in take.skeleton.parents]
        names += [space + name for name in take.skeleton.names]

    def joined(first, second):
        lead = (*first.rotations.shape[:-2], int(bool(above)))
        return (
            np.concatenate([quaternions.identity(*lead), first.rotations, second.rotations], axis=-2),
            np.concatenate([np.zeros((*lead, 3)), first.translations, second.translations], axis=-2),
        )

    rest = Pose(*joined(one.skeleton.rest, other.skeleton.rest))
    skeleton = Skeleton(names, parents, rest, groups=frozenset({0} if above == "group" else ()))
    return Take(skeleton, one.fps, *joined(one, other))


def places(take, space):
    return take.world([joint for joint, name in enumerate(take.skeleton.names) if name.startswith(space)])[0]


@pytest.mark.parametrize("above", [None, "group"])
@pytest.mark.parametrize("apart_cm", [150.0, 18.0])
@pytest.mark.parametrize("tool", [root_motion, make_loop, foot_lock, rebuild_vertical])
def test_it_is_refused_with_the_candidates(tool, apart_cm, above):
    with pytest.raises(RigError, match="Candidate feet") as refusal:
        tool(couple(above, apart_cm=apart_cm))
    assert all(f"{space}:LeftFoot and {space}:RightFoot" in str(refusal.value) for space in "AB")


@pytest.mark.parametrize("above", [None, "group", "joint"])
@pytest.mark.parametrize(
    ("tool", "options"),
    [
        (root_motion, {"mode": "in-place"}),
        (root_motion, {"mode": "travel", "speed_cm_s": 200}),
        (root_motion, {"mode": "extract"}),
        (retime, {"method": "stride", "speed_cm_s": 110}),
        (foot_lock, {}),
    ],
)
def test_only_the_named_one_changes(tool, options, above):
    take = couple(above)
    result = tool(take, **options, **FEET_OF_B)
    np.testing.assert_allclose(places(result.take, "A:"), places(take, "A:"), atol=1e-9)
    assert result.report.after is not None
    if options.get("mode") == "extract":
        skeleton = result.take.skeleton
        assert skeleton.children[skeleton.index("root")] == (skeleton.index("B:Hips"),)
    else:
        assert np.abs(places(result.take, "B:") - places(take, "B:")).max() > 1


@pytest.mark.parametrize("above", [None, "group", "joint"])
def test_a_loop_closes_the_named_one_and_only_cuts_the_other(above):
    take = couple(above)
    result = make_loop(take, window="cycle", closing_key=True, **FEET_OF_B)
    start, stop = result.report.facts["source_frames"]
    np.testing.assert_allclose(places(result.take, "A:"), places(take, "A:")[start : stop + 1], atol=1e-9)
    first, last = places(result.take, "B:")[[0, -1]]
    np.testing.assert_allclose(last - last[0], first - first[0], atol=1e-6)
    assert "other-characters" in [note.code for note in result.report.warnings]


def test_tools_that_treat_all_joints_alike_need_no_name():
    take = couple(None)
    assert retime(take, factor=2.0).take.frames == (take.frames + 1) // 2
    np.testing.assert_allclose(smooth(take).take.world([0])[0], take.world([0])[0], atol=1.0)
