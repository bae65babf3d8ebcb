import json

import numpy as np
import pytest

from takeforge_maya import load, save, sync_markers
from takeforge_maya.cli.main import main
from tests.figures import stand, walk


def markers(take, name, key="time_s", **options):
    return [m[key] for m in sync_markers(take, **options).documents["markers"]["markers"] if m["name"] == name]


def test_landings_and_lift_offs_are_timed_and_phased():
    take = walk(seconds=3.4, fps=60, start=0.25)[0]
    assert markers(take, "left_down") == pytest.approx([0.75, 1.75, 2.75], abs=0.04)
    assert markers(take, "right_down") == pytest.approx([0.25, 1.25, 2.25, 3.25], abs=0.04)
    assert markers(take, "left_up")[:3] == pytest.approx([0.37, 1.37, 2.37], abs=0.04)
    assert markers(take, "left_down", "phase") == [0, 0, 0]
    assert markers(take, "right_down", "phase") == pytest.approx([0.5] * 4, abs=0.02)


@pytest.mark.parametrize("frames", [30, 31])
def test_a_plant_across_a_seam_lands_once_and_lifts_once(frames):
    result = sync_markers(walk(seconds=frames / 30, start=0.3)[0])
    document = result.documents["markers"]
    assert [m["name"] for m in document["markers"]] == ["right_down", "left_up", "left_down", "right_up"]
    assert (document["loop_s"], document["stride_s"]) == (1, 1)
    np.testing.assert_allclose(np.diff(result.take.curves["gait_phase"]) % 1, 1 / 30)


def test_corrected_contacts_give_the_markers():
    contacts = {"version": 1, "legs": {"left": [[5, 20], [35, 50]]}}
    assert markers(walk(seconds=2.4)[0], "left_up", "frame", contacts=contacts) == [20, 50]


def test_a_stand_has_curves_but_no_markers():
    result = sync_markers(stand())
    assert [note.code for note in result.report.warnings] == ["no-steps"]
    assert set(result.take.curves) == {"contact_left", "contact_right"} and result.take.curves["contact_left"].all()


def test_the_command_writes_json_by_default_and_curves_into_an_fbx(tmp_path):
    take = walk(seconds=2.4)[0]
    save(take, tmp_path / "walk.bvh")
    assert main(["markers", str(tmp_path / "walk.bvh")]) == 0
    assert main(["markers", str(tmp_path / "walk.bvh"), "-o", str(tmp_path / "walk.fbx")]) == 0
    document = json.loads((tmp_path / "walk.markers.json").read_text(encoding="utf-8"))
    landings = np.flatnonzero(np.diff(load(tmp_path / "walk.fbx").curves["contact_right"]) > 0.5) + 1
    assert [m["frame"] for m in document["markers"] if m["name"] == "right_down"] == landings.tolist() != []


def test_overwrite_keys_the_source_and_still_writes_the_json(tmp_path):
    save(walk(seconds=2.4)[0], tmp_path / "walk.fbx")
    assert main(["markers", str(tmp_path / "walk.fbx"), "--overwrite"]) == 0
    assert sorted(path.name for path in tmp_path.glob("walk*")) == ["walk.fbx", "walk.markers.json"]
    assert "contact_left" in load(tmp_path / "walk.fbx").curves
