"""A user's hands: real mouse and key events."""

from importlib import import_module

from takeforge_maya.host import panel as docked
from takeforge_maya.ui.qt import Qt, QtCore, QtGui, QtWidgets

QTest = import_module(f"{QtCore.__name__.partition('.')[0]}.QtTest").QTest
LEFT, NO_BUTTON, NO_KEY = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


def open_panel(command="footlock"):
    panel = docked.show(command)
    settle(panel)
    return panel


def settle(panel):
    """Without waiting for the panel's timer."""
    QtWidgets.QApplication.processEvents()
    panel.catch_up()
    QtWidgets.QApplication.processEvents()


def click(widget, point=None):
    on_its_box = isinstance(widget, QtWidgets.QCheckBox)
    middle = QtCore.QPoint(6, widget.height() // 2) if on_its_box else widget.rect().center()
    QTest.mouseClick(widget, LEFT, NO_KEY, middle if point is None else point)


def drag(widget, start, end, button=LEFT):
    QTest.mousePress(widget, button, NO_KEY, start)
    for point in ((start + end) / 2, end):
        at = QtCore.QPointF(point)
        move = QtGui.QMouseEvent(QtCore.QEvent.Type.MouseMove, at, at, NO_BUTTON, button, NO_KEY)
        QtWidgets.QApplication.sendEvent(widget, move)
    QTest.mouseRelease(widget, button, NO_KEY, end)


def wheel(widget, point, notches, keys=NO_KEY):
    at, turn, phase = QtCore.QPointF(point), QtCore.QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    QtWidgets.QApplication.sendEvent(
        widget, QtGui.QWheelEvent(at, at, QtCore.QPoint(), turn, NO_BUTTON, keys, phase, False)
    )


def type_into(widget, text):
    widget.selectAll()
    QTest.keyClick(widget, Qt.Key.Key_Delete)
    QTest.keyClicks(widget, text)
    QTest.keyClick(widget, Qt.Key.Key_Return)


def at(timeline, leg, position):
    """The point in a leg's lane at a position in rows."""
    strip = timeline.strip
    return QtCore.QPoint(round(strip.x(position)), round(strip.lane(leg).center().y()))


def said(panel):
    return panel.outcome.message.toPlainText() if panel.outcome.isVisible() else ""
