"""Qt from whichever binding the host has: PySide6 from Maya 2025 on, PySide2 before."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import shiboken6 as shiboken
    from PySide6 import QtCore, QtGui, QtWidgets
else:
    try:
        import shiboken6 as shiboken
        from PySide6 import QtCore, QtGui, QtWidgets
    except ImportError:
        import shiboken2 as shiboken
        from PySide2 import QtCore, QtGui, QtWidgets

Qt = QtCore.Qt

__all__ = ["Qt", "QtCore", "QtGui", "QtWidgets", "mouse_position", "shiboken"]


def mouse_position(event: QtGui.QMouseEvent) -> QtCore.QPointF:
    return event.position() if hasattr(event, "position") else event.localPos()
