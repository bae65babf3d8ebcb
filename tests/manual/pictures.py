"""Draw the pictures of the walk-throughs from the demo's walk:  python -m tests.manual.pictures

It needs Chromium, Playwright and Qt. The panel is drawn offscreen, over the stand-in for Maya.
"""

import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from playwright.sync_api import sync_playwright

import takeforge_maya
from takeforge_maya.cli.main import main
from takeforge_maya.ui.qt import QtWidgets
from tests import standin
from tests.standin.graph import scene
from tests.ui.screenshot import darken

IMAGES = Path(__file__).resolve().parents[2] / "docs" / "images"


def draw_report():
    main(["check", "walk.bvh", "walk_FootLocked.bvh", "--html", "check.html"])
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("chromium-browser"))
        page = browser.new_page(viewport={"width": 1280, "height": 1000}, offline=True, color_scheme="light")
        page.goto(Path("check.html").resolve().as_uri())
        page.wait_for_selector("main .card")
        for _ in range(3):
            page.keyboard.press("n")
        page.wait_for_timeout(500)
        page.screenshot(path=IMAGES / "report.png")


def draw_panel():
    standin.install()
    from maya import cmds

    from tests.host import scenes
    from tests.ui import hands

    def take_picture(name):
        hands.settle(panel)
        hands.QTest.qWait(200)  # for the layouts to settle
        panel.grab().save(str(IMAGES / name), quality=0)

    scene.interactive = True
    cmds.currentUnit(time="ntsc")
    walk = takeforge_maya.load("walk.bvh")
    cmds.select(scenes.build(replace(walk, skeleton=replace(walk.skeleton, tips={})))[0])
    panel = hands.open_panel("footlock")
    panel.window().resize(440, 900)
    take_picture("maya-before.png")
    panel.current.form.fields["output"].set_value("layer")
    hands.click(panel.current.button)
    take_picture("maya-after.png")
    cmds.undo()
    panel.show_tab("clean")
    hands.settle(panel)
    hands.click(panel.current.button)
    print(hands.said(panel))  # which the walk-through describes


if __name__ == "__main__":
    darken(application := QtWidgets.QApplication([]))
    with tempfile.TemporaryDirectory() as folder:
        main(["demo", "-o", folder])
        os.chdir(folder)
        shutil.copy("before_and_after.svg", IMAGES / "demo.svg")
        draw_report()
        draw_panel()
        os.chdir(IMAGES)
