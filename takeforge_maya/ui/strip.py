"""Where things are on the contact timeline, and how they are painted."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise

from takeforge_maya.model.contact import DOUBTFUL
from takeforge_maya.ui.look import ACCENT, BAD, FAIR, GOOD, NEUTRAL, leg_title
from takeforge_maya.ui.plants import EditedPlant, Plants
from takeforge_maya.ui.qt import Qt, QtCore, QtGui

COLOUR_AT_SLIDE_CM_S = ((1.0, GOOD), (5.0, FAIR), (10.0, BAD))

_MARGIN = 6.0
_BAR_INSET = 3.0
_CENTRE = Qt.AlignmentFlag.AlignCenter


@dataclass(frozen=True)
class Strip:
    """A ruler over one lane per leg. Row r of the take covers the positions r to r + 1."""

    plants: Plants
    width: float
    metrics: QtGui.QFontMetrics
    view: tuple[float, float]  # the positions at its left and right ends

    @property
    def ruler_height(self) -> float:
        return self.metrics.height() + 4

    @property
    def lane_height(self) -> float:
        return self.metrics.height() + 12

    @property
    def height(self) -> float:
        return self.ruler_height + self.lane_height * max(2, len(self.plants.legs)) + 2

    @property
    def left(self) -> float:
        return (
            max((self.metrics.horizontalAdvance(leg_title(leg)) for leg in self.plants.legs), default=0) + 2 * _MARGIN
        )

    @property
    def row_width(self) -> float:
        return max(1.0, self.width - self.left - _MARGIN) / max(1.0, self.view[1] - self.view[0])

    def x(self, position: float) -> float:
        return self.left + (position - self.view[0]) * self.row_width

    def position(self, x: float) -> float:
        return self.view[0] + (x - self.left) / self.row_width

    def row(self, x: float) -> int:
        return max(0, min(math.floor(self.position(x)), self.plants.frames - 1))

    def leg(self, y: float) -> str | None:
        lane = math.floor((y - self.ruler_height) / self.lane_height)
        return self.plants.legs[lane] if 0 <= lane < len(self.plants.legs) else None

    def lane(self, leg: str) -> QtCore.QRectF:
        top = self.ruler_height + self.plants.legs.index(leg) * self.lane_height
        return QtCore.QRectF(self.left, top, self.width - self.left - _MARGIN, self.lane_height)

    def bar(self, plant: EditedPlant, shift: int = 0) -> QtCore.QRectF:
        bar = self.lane(plant.limb).adjusted(0, _BAR_INSET, 0, -_BAR_INSET)
        bar.setLeft(self.x(plant.start + shift))
        bar.setRight(self.x(plant.stop + shift))
        return bar


def slide_colour(slide_cm_s: float | None) -> QtGui.QColor:
    if slide_cm_s is None:
        return NEUTRAL
    for (low, below), (high, above) in pairwise(COLOUR_AT_SLIDE_CM_S):
        if slide_cm_s < high:
            share = max(0.0, (slide_cm_s - low) / (high - low))
            ends = zip(below.getRgbF(), above.getRgbF(), strict=True)  # type: ignore[call-overload]
            return QtGui.QColor.fromRgbF(*(a + share * (b - a) for a, b in ends))
    return BAD


def paint_lanes(painter: QtGui.QPainter, strip: Strip, palette: QtGui.QPalette, start_frame: float) -> None:
    """The legs' names and a ruler in the scene's frames. What is painted afterwards stays within the lanes."""
    faint = palette.text().color()
    painter.setPen(faint)
    for leg in strip.plants.legs:
        painter.drawText(
            QtCore.QRectF(0, strip.lane(leg).top(), strip.left, strip.lane_height), _CENTRE, leg_title(leg)
        )
    first, last = (start_frame + position for position in strip.view)
    label_width = strip.metrics.horizontalAdvance(f"{max(abs(first), abs(last)):.0f}") + 4 * _MARGIN
    step = _round_step(label_width / strip.row_width)
    for frame in range(math.ceil(first / step) * step, math.ceil(last), step):
        x = strip.x(frame - start_frame + 0.5)
        faint.setAlpha(160)
        painter.setPen(faint)
        label = QtCore.QRectF(
            min(x - label_width / 2, strip.width - 0.8 * label_width), 0, label_width, strip.ruler_height
        )
        painter.drawText(label, _CENTRE, str(frame))
        faint.setAlpha(30)
        painter.setPen(faint)
        painter.drawLine(QtCore.QLineF(x, strip.ruler_height, x, strip.height))
    painter.setClipRect(QtCore.QRectF(strip.left, 0, strip.width - strip.left - _MARGIN, strip.height))


def paint_plant(painter: QtGui.QPainter, strip: Strip, plant: EditedPlant, selected: bool) -> None:
    colour = NEUTRAL if plant.intended_slide else slide_colour(plant.slide_cm_s)
    pattern = Qt.BrushStyle.BDiagPattern if plant.intended_slide else Qt.BrushStyle.SolidPattern
    label = "" if plant.intended_slide or plant.slide_cm_s is None else f"{plant.slide_cm_s:.1f}"
    outline = QtGui.QPen(QtGui.QColor("white"), 2) if selected else QtGui.QPen(colour, 1)
    if plant.confidence < DOUBTFUL:
        label += "?"
        outline = QtGui.QPen(QtGui.QColor("white"), outline.width(), Qt.PenStyle.DashLine)
    for shift in strip.plants.shifts(plant):
        bar = strip.bar(plant, shift)
        painter.setPen(outline)
        painter.setBrush(QtGui.QBrush(colour, pattern))
        painter.drawRoundedRect(bar, 3, 3)
        shown = bar.intersected(strip.lane(plant.limb))
        if strip.metrics.horizontalAdvance(label) + 2 < shown.width():
            painter.setPen(QtGui.QColor("#1b1b1b"))
            painter.drawText(shown, _CENTRE, label)


def paint_playhead(painter: QtGui.QPainter, strip: Strip, row: float) -> None:
    x = strip.x(row + 0.5)
    painter.setPen(QtGui.QPen(ACCENT, 2))
    painter.drawLine(QtCore.QLineF(x, strip.ruler_height - 3, x, strip.height))


def _round_step(at_least: float) -> int:
    power = 10 ** max(0, math.floor(math.log10(at_least)))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= at_least)
