"""The contact timeline: a bar per plant, to click, drag, add and delete."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from takeforge_maya.model.contact import DOUBTFUL
from takeforge_maya.ui.look import leg_title
from takeforge_maya.ui.plants import EditedPlant, Plants
from takeforge_maya.ui.qt import Qt, QtCore, QtGui, QtWidgets, mouse_position
from takeforge_maya.ui.strip import Strip, paint_lanes, paint_plant, paint_playhead

DELETE_KEYS = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)

_GRIP_PIXELS = 4.0
_FEWEST_ROWS_SHOWN = 10.0
_ZOOM_PER_NOTCH = 1.3
_WHEEL_NOTCH = 120
_HELP = "Click to go to a frame. Drag along an empty stretch to add a plant. Ctrl+wheel zooms; a middle drag pans."


@dataclass(frozen=True)
class _Hold:
    """What the pointer is on."""

    plant: EditedPlant
    part: Literal["start", "stop", "body", "new"]
    shift: int = 0


class ContactEditor(QtWidgets.QWidget):
    frame_picked = QtCore.Signal(float)  # in the scene's numbering
    edited = QtCore.Signal(str)  # the leg
    selection_changed = QtCore.Signal()

    def __init__(self) -> None:
        super().__init__()
        self.plants = Plants()
        self.selected: EditedPlant | None = None
        self._start_frame = 0.0
        self._current_frame: float | None = None
        self._view = (0.0, 1.0)
        self._hold: _Hold | None = None
        self._dragged: EditedPlant | None = None  # the held plant as it would be if let go now
        self._pressed_x = 0.0
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.show_plants(Plants(), 0.0)

    @property
    def strip(self) -> Strip:
        return Strip(self.plants, self.width(), self.fontMetrics(), self._view)

    def show_plants(self, plants: Plants, start_frame: float) -> None:
        """Zoom and selection survive a new measurement of the same frames."""
        if (plants.frames, start_frame) != (self.plants.frames, self._start_frame):
            self._view = (0.0, float(plants.frames))
        self.plants, self._start_frame, self._hold, self._dragged = plants, start_frame, None, None
        was = self.selected
        self._select(next((p for p in plants.plants if was and (p.limb, p.start) == (was.limb, was.start)), None))
        self.setFixedHeight(round(self.strip.height))

    def show_frame(self, frame: float) -> None:
        self._current_frame = frame
        self.update()

    def delete_selected(self) -> None:
        if self.selected:
            self._commit(self.selected, None)

    def mark_selected(self, intended_slide: bool) -> None:
        if self.selected:
            self._commit(self.selected, replace(self.selected, intended_slide=intended_slide))

    def paintEvent(self, _: QtGui.QPaintEvent) -> None:
        painter, strip = QtGui.QPainter(self), self.strip
        try:
            painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
            painter.fillRect(self.rect(), self.palette().base())
            if not self.plants.legs:
                return
            paint_lanes(painter, strip, self.palette(), self._start_frame)
            if self._current_frame is not None:
                paint_playhead(painter, strip, self._current_frame - self._start_frame)
            held = self._hold.plant if self._hold and self._dragged else None
            for plant in self.plants.plants:
                if plant != held:
                    paint_plant(painter, strip, plant, plant == self.selected)
            if self._dragged:
                paint_plant(painter, strip, self._dragged, True)
        finally:
            painter.end()

    def mousePressEvent(self, event: QtGui.QMouseEvent) -> None:
        point = mouse_position(event)
        self._pressed_x = point.x()
        if event.button() == Qt.MouseButton.LeftButton and self.plants.legs:
            self._hold = self._under(point)
            self._select(self._hold.plant if self._hold and self._hold.part != "new" else None)

    def mouseMoveEvent(self, event: QtGui.QMouseEvent) -> None:
        point, hold = mouse_position(event), self._hold
        if event.buttons() & Qt.MouseButton.MiddleButton:
            moved = (self._pressed_x - point.x()) / self.strip.row_width
            self._pressed_x = point.x()
            self._look_at(self._view[0] + moved, self._view[1] - self._view[0])
        elif not event.buttons() & Qt.MouseButton.LeftButton:
            self._hover(self._under(point))
        elif hold is None or hold.part == "body":
            self._pick(point.x())
        elif self._dragged or abs(point.x() - self._pressed_x) >= _GRIP_PIXELS:
            self._dragged = self._stretched(hold, point.x())
            self.update()

    def mouseReleaseEvent(self, event: QtGui.QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        hold, dragged, self._hold, self._dragged = self._hold, self._dragged, None, None
        if hold is None or dragged is None:
            self._pick(mouse_position(event).x())
        elif dragged != hold.plant or hold.part == "new":
            self._commit(hold.plant, dragged)
        self.update()

    def wheelEvent(self, event: QtGui.QWheelEvent) -> None:
        if not event.modifiers() & Qt.KeyboardModifier.ControlModifier or not self.plants.legs:
            event.ignore()
            return
        fixed, (low, high) = self.strip.position(event.position().x()), self._view
        span = max(_FEWEST_ROWS_SHOWN, (high - low) / _ZOOM_PER_NOTCH ** (event.angleDelta().y() / _WHEEL_NOTCH))
        self._look_at(fixed - (fixed - low) * span / (high - low), span)

    def keyPressEvent(self, event: QtGui.QKeyEvent) -> None:
        if event.key() in DELETE_KEYS:
            self.delete_selected()
        else:
            event.ignore()

    def _under(self, point: QtCore.QPointF) -> _Hold | None:
        strip = self.strip
        leg = strip.leg(point.y())
        if leg is None:
            return None
        near: list[tuple[float, _Hold]] = []
        for plant in self.plants.of_leg(leg):
            for shift in self.plants.shifts(plant):
                bar = strip.bar(plant, shift)
                grip = min(_GRIP_PIXELS, bar.width() / 3)
                from_start, from_stop = point.x() - bar.left(), bar.right() - point.x()
                if from_start >= 0 and from_stop >= 0:
                    return _Hold(plant, "start" if from_start < grip else "stop" if from_stop < grip else "body", shift)
                if min(from_start, from_stop) >= -_GRIP_PIXELS:
                    near.append(
                        (-min(from_start, from_stop), _Hold(plant, "start" if from_start < 0 else "stop", shift))
                    )
        if near:
            return min(near, key=lambda found: found[0])[1]
        row = strip.row(point.x())
        return _Hold(EditedPlant(leg, row, row + 1), "new") if self.plants.room(leg, row) else None

    def _stretched(self, hold: _Hold, x: float) -> EditedPlant:
        plant, edge = hold.plant, round(self.strip.position(x)) - hold.shift
        moves_start = edge <= plant.start if hold.part == "new" else hold.part == "start"
        return self.plants.fitted(plant, *((edge, plant.stop) if moves_start else (plant.start, edge)))

    def _hover(self, hold: _Hold | None) -> None:
        on_end = hold is not None and hold.part in ("start", "stop")
        self.setCursor(Qt.CursorShape.SizeHorCursor if on_end else Qt.CursorShape.ArrowCursor)
        self.setToolTip(self._describe(hold.plant) if hold and hold.part != "new" else _HELP)

    def _describe(self, plant: EditedPlant) -> str:
        first, last = self._start_frame + plant.start, self._start_frame + plant.stop - 1
        slide = "" if plant.slide_cm_s is None else f", slides at {plant.slide_cm_s:.1f} cm/s"
        notes = " (intended)" * plant.intended_slide
        notes += f". Doubtful: {plant.confidence:.0%} sure" * (plant.confidence < DOUBTFUL)
        return f"{leg_title(plant.limb)}, frames {first:g} to {last:g}{slide}{notes}"

    def _pick(self, x: float) -> None:
        if self.plants.legs:
            self.frame_picked.emit(self._start_frame + self.strip.row(x))

    def _look_at(self, low: float, span: float) -> None:
        span = min(span, self.plants.frames)
        low = max(0.0, min(low, self.plants.frames - span))
        self._view = (low, low + span)
        self.update()

    def _select(self, plant: EditedPlant | None) -> None:
        self.selected = plant
        self.selection_changed.emit()
        self.update()

    def _commit(self, old: EditedPlant, new: EditedPlant | None) -> None:
        self.plants = self.plants.without(old).plus(new) if new else self.plants.without(old)
        self._select(new)
        self.edited.emit(old.limb)
