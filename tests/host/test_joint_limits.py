"""A key that a joint's limit clamps is never reported as done."""

import pytest

from tests.host.scenes import build, run, slider, snapshot


@pytest.mark.parametrize("flags", [{"output": "joints"}, {"output": "layer"}, {"dryRun": True}])
def test_keys_that_a_limit_clamps_are_taken_back(maya, flags):
    build(slider(1.0, travel=1.2))
    for end, degrees in (("min", -10), ("max", 10)):
        maya.setAttr(f"LeftUpLeg.{end}RotXLimit", degrees)
        maya.setAttr(f"LeftUpLeg.{end}RotXLimitEnable", True)
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"taken back: Left\w+ is [\d.]+ cm .* Look for limits"):
        run("takeForgeFootLock", "Hips", **flags)
    assert snapshot() == before
