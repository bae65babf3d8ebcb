"""A key that a joint's limit clamps is never reported as done."""

import numpy as np
import pytest

from tests.host.scenes import build, run, slider, snapshot
from tests.standin import transforms
from tests.standin.fixtures import only_stand_in


@only_stand_in
@pytest.mark.parametrize("output", ["joints", "layer"])
def test_keys_that_a_limit_clamps_are_taken_back(maya, monkeypatch, output):
    unlimited = transforms.local_matrix

    def limited(node, time, rotate):
        """The stand-in has no limits of its own. This is a hip that cannot turn by more than 10 degrees."""
        most = np.radians(10) if node.name == "LeftUpLeg" else np.inf
        return unlimited(node, time, np.clip(rotate, -most, most))

    monkeypatch.setattr(transforms, "local_matrix", limited)
    build(slider(1.0, travel=1.2))
    before = snapshot()
    with pytest.raises(RuntimeError, match=r"taken back: Left\w+ is [\d.]+ cm .* Look for limits"):
        run("takeForgeFootLock", "Hips", output=output)
    assert snapshot() == before
