"""The panel, docked in Maya and told of what happens in the scene."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from maya import OpenMayaUI, cmds
from maya.api import OpenMaya as om
from maya.api import OpenMayaAnim as oma

from takeforge_maya.host.clock import frame_of
from takeforge_maya.host.commands import offered_tools
from takeforge_maya.host.desktop import PANEL_CONTROL
from takeforge_maya.host.panel_scene import PanelScene
from takeforge_maya.ui.panel import Panel
from takeforge_maya.ui.qt import shiboken

_FILL: Any = f"import {__name__}; {__name__}.fill()"  # as text, which Maya saves with the workspace
_CHANGES = ("SceneOpened", "NewSceneOpened", "playbackRangeChanged", "timeUnitChanged")

_panel: Panel | None = None  # Python would collect a widget that only Maya holds


def show(command: str = "") -> Panel:
    """Open the panel or bring it forward, at the tab of a tool's command."""
    global _panel
    if cmds.workspaceControl(PANEL_CONTROL, exists=True):
        cmds.workspaceControl(PANEL_CONTROL, edit=True, restore=True)
    else:
        _panel = None  # it went with its control, though Qt may not have deleted it yet
        cmds.workspaceControl(
            PANEL_CONTROL, label="TakeForge", uiScript=_FILL, retain=False, initialWidth=440, initialHeight=860
        )
    panel = fill()  # Maya may put off the script until the control is drawn
    panel.show_tab(command)
    return panel


def run(command: str) -> None:
    """Run a tool with the options that its tab has, or last had. The panel opens only if there is something to read."""
    is_open = cmds.workspaceControl(PANEL_CONTROL, exists=True)
    panel = fill() if is_open else Panel(PanelScene(), [tool for tool in offered_tools() if tool.command == command])
    tab = panel.tabs[command]
    if not is_open and (tab.tool.suffix is None or tab.form.missing()):
        tab = show(command).tabs[command]
    elif is_open:
        panel.show_tab(command)
    tab.run()
    report = om.MGlobal.displayError if tab.outcome.has_failed else om.MGlobal.displayInfo
    report(tab.outcome.headline)


def fill() -> Panel:
    """Put the panel into its control. Maya also calls this when it starts with the panel in its workspace."""
    global _panel
    control = int(OpenMayaUI.MQtUtil.findControl(PANEL_CONTROL) or OpenMayaUI.MQtUtil.getCurrentParent())
    if _panel is None or not shiboken.isValid(_panel):
        _panel = Panel(PanelScene(), offered_tools())
        _panel.setObjectName("takeForgePanel")
        OpenMayaUI.MQtUtil.addWidgetToMayaLayout(int(shiboken.getCppPointer(_panel)[0]), control)
        _watch(_panel)
    return _panel


def _watch(panel: Panel) -> None:
    def show_time() -> None:
        panel.show_frame(frame_of(oma.MAnimControl.currentTime()))

    def on(event: str, action: Callable[[], object]) -> None:
        # The job ends with the control.
        cmds.scriptJob(event=(event, lambda: shiboken.isValid(panel) and action()), parent=PANEL_CONTROL)

    def if_ours(**which: Any) -> None:
        # Reading a long take is not a price for every undo.
        if "takeForge" in str(cmds.undoInfo(query=True, **which)):
            panel.scene_changed()

    on("Undo", lambda: if_ours(redoName=True))
    on("Redo", lambda: if_ours(undoName=True))
    on("SelectionChanged", panel.selection_changed)
    on("timeChanged", show_time)
    for event in _CHANGES:
        on(event, panel.scene_changed)
    show_time()
