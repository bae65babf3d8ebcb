"""Pictures of the panel over the stand-in, in Maya's colours:  python -m tests.ui.screenshot PNG [COMMAND]"""

import sys

import numpy as np

from takeforge_maya.ui.qt import QtGui, QtWidgets
from tests import figures, standin
from tests.standin.graph import scene

COLOURS = {
    "Window": "#444444",
    "Base": "#2b2b2b",
    "AlternateBase": "#313131",
    "Button": "#5d5d5d",
    "Highlight": "#5285a6",
    "PlaceholderText": "#808080",
    **dict.fromkeys(("WindowText", "Text", "ButtonText"), "#dddddd"),
}


def darken(application):
    palette = QtGui.QPalette(QtGui.QColor(COLOURS["Button"]), QtGui.QColor(COLOURS["Window"]))
    for role, colour in COLOURS.items():
        palette.setColor(getattr(QtGui.QPalette.ColorRole, role), QtGui.QColor(colour))
    for role in ("WindowText", "ButtonText"):
        palette.setColor(
            QtGui.QPalette.ColorGroup.Disabled, getattr(QtGui.QPalette.ColorRole, role), QtGui.QColor("#888")
        )
    application.setStyle("Fusion")
    application.setPalette(palette)


def main(path, command="footlock"):
    standin.install()
    from maya import cmds

    from tests.host import scenes
    from tests.ui import hands

    darken(QtWidgets.QApplication([]))
    scene.interactive = True
    cmds.currentUnit(time="ntsc")
    # A walk that slides more and more.
    drift = np.outer(np.linspace(0, 1, 120) ** 2, [0, 0, 30])
    walk = figures.with_root_path(scenes.slider(4.0, travel=1.0), lambda path: path + drift + [0, 2.5, 0])
    hips = scenes.build(walk, prefix="hero:")[0]
    cmds.select(hips)
    panel = hands.open_panel(command)
    panel.window().resize(440, 860)
    tab = panel.current
    if command == "footlock":
        hands.click(tab.timeline, hands.at(tab.timeline, "left", 68))
        tab.form.fields["ground_snap"].set_value("take")
    else:
        if command == "retarget":
            tab.form.fields["source"].set_value(scenes.build(scenes.slider(1.0), prefix="mocap:")[0])
        hands.click(tab.button)
    hands.settle(panel)
    hands.QTest.qWait(100)  # for the layouts to settle
    panel.grab().save(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
