import os

import pytest

from tests.standin.fixtures import IN_MAYA, maya  # noqa: F401
from tests.standin.graph import scene
from tests.standin.interface import desktop

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

try:
    from takeforge_maya.ui.qt import QtCore, QtWidgets
except ImportError as error:
    NO_QT = f"Qt does not load: {error}"
else:
    NO_QT = "mayapy has no interface" * IN_MAYA

collect_ignore_glob = ["test_*.py"] if NO_QT else []


def pytest_report_header():
    return f"The panel's tests are left out. {NO_QT}" if NO_QT else None


@pytest.fixture(scope="session")
def application():
    return QtWidgets.QApplication.instance() or QtWidgets.QApplication([])


@pytest.fixture
def interface(maya, application, monkeypatch):  # noqa: F811
    """Maya with its interface. An exception in a slot, which Qt would only print, fails the test."""
    escaped = []
    monkeypatch.setattr("sys.excepthook", lambda kind, error, trace: escaped.append(error))
    scene.interactive = True
    desktop.reset()
    yield desktop
    desktop.reset()
    application.sendPostedEvents(None, QtCore.QEvent.Type.DeferredDelete)
    assert not escaped
