"""Render icons/*.svg into the package as PNG, which every Maya shows. Run it after changing a drawing."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

HERE = Path(__file__).resolve().parent
RENDERED = HERE.parent / "takeforge_maya" / "ui" / "icons"
PIXELS = 64  # a shelf button is 32 wide, and twice that on a dense screen


def render(drawing: Path) -> None:
    image = QImage(PIXELS, PIXELS, QImage.Format.Format_ARGB32)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(drawing)).render(painter)
    image.save(str(RENDERED / f"{drawing.stem}.png"))


if __name__ == "__main__":
    for path in (HERE / "icons").glob("*.svg"):
        render(path)
