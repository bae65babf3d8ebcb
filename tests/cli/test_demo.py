import re
from xml.etree import ElementTree

import numpy as np

import takeforge_maya
from takeforge_maya.cli.main import main
from tests import figures


def slowest_toe_speeds(path):
    """The toes are planted for more than half of a walk, so the slowest third of their speeds should be nothing."""
    take = takeforge_maya.load(path)
    toes = figures.world(take)[0][:, [take.skeleton.index("LeftToe"), take.skeleton.index("RightToe")]]
    return np.quantile(np.linalg.norm(np.diff(toes, axis=0), axis=-1), 1 / 3) * take.fps


def test_the_demo_writes_a_sliding_walk_its_repair_a_picture_and_a_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    folder = tmp_path / "takeforge_demo"
    before, after = map(float, re.findall(r"Slide \w+ +([\d.]+) cm/s", capsys.readouterr().out))
    assert abs(slowest_toe_speeds(folder / "walk.bvh") - before) < 1 and before > 20
    assert max(slowest_toe_speeds(folder / "walk_FootLocked.bvh"), after) < 1
    assert f"{before:.1f} cm/s" in "".join(ElementTree.parse(folder / "before_and_after.svg").getroot().itertext())
    assert "walk.bvh" in (folder / "report.html").read_text(encoding="utf-8")


def test_a_folder_that_cannot_be_written_is_an_error(tmp_path, capsys):
    (tmp_path / "taken").write_text("")
    assert main(["demo", "-o", str(tmp_path / "taken")]) == 2
    assert "cannot be written" in capsys.readouterr().err
