"""Run the scene tests in real Maya, settle the open facts, and write a report to send in.

    mayapy tests/in_maya.py [pytest options]

With --stand-in, under any Python, it shows what that report looks like.
"""

import os
import platform
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
REPORT = ROOT / "maya-report.txt"
SCENE_TESTS = ("foot_lock_command", "reading", "writing", "control_rigs", "every_tool", "safety")
SCENE_TESTS += ("production_rigs", "any_rig", "probing", "layers", "one_answer")
SCENE_TESTS += ("rig_tools", "pin_command", "terrain_command", "joint_limits", "few_keys", "touches")


def provide_test_tools():
    """In a folder of their own, last on the path, so that Maya's installation and its NumPy stay as they are."""
    import numpy

    folder = ROOT / "build" / f"mayapy-{sys.version_info.major}.{sys.version_info.minor}"
    sys.path.append(str(folder))
    tools = ["pytest", "hypothesis", "scipy"]
    if not all(map(find_spec, tools)):
        install = ["-m", "pip", "install", "--target", str(folder), f"numpy=={numpy.__version__}", *tools]
        subprocess.run([sys.executable, *install], check=True)
        sys.path_importer_cache.clear()


class Outcomes:
    """A pytest plug-in that keeps what the report needs."""

    def __init__(self):
        self.passed, self.skipped, self.failures = 0, 0, []

    def pytest_runtest_logreport(self, report):
        self.passed += report.passed and report.when == "call"
        self.skipped += report.skipped
        self.pytest_collectreport(report)

    def pytest_collectreport(self, report):
        if report.failed:
            self.failures.append(f"FAILED {report.nodeid}\n{report.longreprtext}\n")


def facts_found():
    from tests.standin.fixtures import new_scene

    new_scene()
    from tests.host import facts

    for probe in facts.PROBES:
        new_scene()
        try:
            answer = "yes" if probe() else "NO, BUT RELIED ON" if probe in facts.RELIED_ON else "no"
        except Exception as error:  # that is a finding too
            answer = f"ERROR {error!r}"
        yield f"{answer:4} {probe.__doc__}"


def main(arguments):
    sys.path[0] = str(ROOT)
    if "--stand-in" in arguments:
        arguments.remove("--stand-in")
    elif not find_spec("maya"):
        sys.exit("This needs mayapy, which is in Maya's bin folder.")
    else:
        import maya.standalone

        maya.standalone.initialize(name="python")
        import maya.cmds
    provide_test_tools()
    import numpy
    import pytest

    import takeforge_maya

    outcomes = Outcomes()
    files = [str(ROOT / "tests" / "host" / f"test_{name}.py") for name in SCENE_TESTS]
    status = pytest.main([*files, "-q", "--tb=short", "-p", "no:cacheprovider", *arguments], plugins=[outcomes])
    found = list(facts_found())
    maya_version = f"Maya {sys.modules['maya.cmds'].about(version=True)}"
    versions = f"Python {platform.python_version()}, NumPy {numpy.__version__}, {platform.platform()}"
    counts = f"{outcomes.passed} passed, {len(outcomes.failures)} failed, {outcomes.skipped} skipped"
    lines = [f"TakeForge {takeforge_maya.__version__}, {maya_version}, {versions}", counts, "", *found, ""]
    REPORT.write_text("\n".join([*lines, *outcomes.failures]), encoding="utf-8")
    print("\n".join([*lines, f"Please send us {REPORT}"]), flush=True)
    os._exit(int(status))  # Maya can crash as it shuts down


if __name__ == "__main__":
    main(sys.argv[1:])
