"""TakeForge: foot lock, ground snap, retargeting, loops and legged gaits, in Maya and on files.

    take = takeforge_maya.load("walk.bvh")
    result = takeforge_maya.foot_lock(take, ground_snap="take")
    takeforge_maya.save(result.take, "walk_FootLocked.bvh")

Each name is imported on first use, so that the command line and Maya start quickly. None loads Maya or Qt.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from takeforge_maya.errors import TakeForgeError as TakeForgeError
from takeforge_maya.version import __version__ as __version__

if TYPE_CHECKING:
    from takeforge_maya.batch_api import apply_recipe as apply_recipe
    from takeforge_maya.batch_api import check_files as check_files
    from takeforge_maya.batch_api import load_recipe as load_recipe
    from takeforge_maya.batch_api import run_recipe as run_recipe
    from takeforge_maya.io import load as load
    from takeforge_maya.io import load_ground as load_ground
    from takeforge_maya.io import save as save
    from takeforge_maya.io import take_names as take_names
    from takeforge_maya.model.take import Take as Take
    from takeforge_maya.motion.result import Report as Report
    from takeforge_maya.motion.result import Result as Result
    from takeforge_maya.report.merging import merge_reports as merge_reports
    from takeforge_maya.report.saving import write_report as write_report
    from takeforge_maya.tools.ballistic.tool import rebuild_vertical as rebuild_vertical
    from takeforge_maya.tools.check.tool import check_take as check_take
    from takeforge_maya.tools.clean.tool import clean_take as clean_take
    from takeforge_maya.tools.foot_lock.measure_ground import measure_ground_contact as measure_ground_contact
    from takeforge_maya.tools.foot_lock.tool import foot_lock as foot_lock
    from takeforge_maya.tools.gait.tool import generate_gait as generate_gait
    from takeforge_maya.tools.loop.tool import make_loop as make_loop
    from takeforge_maya.tools.markers import sync_markers as sync_markers
    from takeforge_maya.tools.mirror import mirror as mirror
    from takeforge_maya.tools.pin import pin as pin
    from takeforge_maya.tools.retarget.tool import retarget as retarget
    from takeforge_maya.tools.retime.tool import retime as retime
    from takeforge_maya.tools.root_motion import root_motion as root_motion
    from takeforge_maya.tools.smooth.tool import smooth as smooth
    from takeforge_maya.tools.terrain.tool import fit_to_ground as fit_to_ground
    from takeforge_maya.tools.trim import trim as trim

_MODULE_OF_NAME = {
    "Report": "motion.result",
    "Result": "motion.result",
    "Take": "model.take",
    "apply_recipe": "batch_api",
    "check_files": "batch_api",
    "run_recipe": "batch_api",
    "load_recipe": "batch_api",
    "merge_reports": "report.merging",
    "write_report": "report.saving",
    "load": "io",
    "load_ground": "io",
    "save": "io",
    "take_names": "io",
    "clean_take": "tools.clean.tool",
    "check_take": "tools.check.tool",
    "foot_lock": "tools.foot_lock.tool",
    "generate_gait": "tools.gait.tool",
    "rebuild_vertical": "tools.ballistic.tool",
    "measure_ground_contact": "tools.foot_lock.measure_ground",
    "pin": "tools.pin",
    "make_loop": "tools.loop.tool",
    "root_motion": "tools.root_motion",
    "retime": "tools.retime.tool",
    "fit_to_ground": "tools.terrain.tool",
    "trim": "tools.trim",
    "mirror": "tools.mirror",
    "smooth": "tools.smooth.tool",
    "sync_markers": "tools.markers",
    "retarget": "tools.retarget.tool",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found = getattr(import_module(f"{__name__}.{_MODULE_OF_NAME[name]}"), name)
    if _MODULE_OF_NAME[name].startswith("tools."):
        found = globals()[name] = import_module(f"{__name__}.io").with_ground_files(found)
    return found


def __dir__() -> list[str]:
    return sorted([*_MODULE_OF_NAME, "TakeForgeError", "__version__"])


if not TYPE_CHECKING:  # a type checker would take a computed list for an empty one
    __all__ = [*_MODULE_OF_NAME, "TakeForgeError"]
