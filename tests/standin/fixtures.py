"""The `maya` fixture: an empty scene with the plug-in loaded, in the stand-in or, under mayapy, in Maya itself.

A conftest.py that imports the fixture can have its tests import `maya.cmds` and `takeforge_maya.host` at the top.
"""

import sys
from pathlib import Path

import pytest

from tests import standin
from tests.standin.graph import READINGS, scene

PLUGIN = Path(__file__).parents[2] / "plug-ins" / "takeforge.py"
IN_MAYA = "maya.cmds" in sys.modules and not hasattr(sys.modules["maya"], "IS_STAND_IN")

only_stand_in = pytest.mark.skipif(IN_MAYA, reason="needs the stand-in's own switches and counters")
one_reading = pytest.mark.parametrize("maya", ["likely"], indirect=True)

if not IN_MAYA:
    standin.install()


@pytest.fixture(params=["maya"] if IN_MAYA else list(READINGS))
def maya(request):
    """Gives `maya.cmds`, at 30 fps. A test runs under each reading of the unverified facts, unless `one_reading`."""
    if not IN_MAYA:
        scene.readings = READINGS[request.param]
    return new_scene()


def new_scene():
    from maya import cmds

    if IN_MAYA:
        cmds.file(new=True, force=True)
    else:
        scene.clear()
    cmds.upAxis(axis="y")
    cmds.currentUnit(time="ntsc", linear="cm", angle="deg")
    cmds.autoKeyframe(state=False)
    cmds.undoInfo(state=True, infinity=True)
    cmds.loadPlugin(str(PLUGIN), quiet=True)
    return cmds
