"""Maya's interface: shelves, menus, workspace controls, script jobs, dialogs and preferences. None is an undo step."""

from dataclasses import dataclass, field

from tests.standin import cmds, mel, plugins
from tests.standin.graph import plain, scene
from tests.standin.open_maya import MGlobal

MAIN_WINDOW = "MayaWindow"
EVENTS = {
    "SelectionChanged",
    "timeChanged",
    "Undo",
    "Redo",
    "SceneOpened",
    "NewSceneOpened",
    "playbackRangeChanged",
    "timeUnitChanged",
}


@dataclass
class Desktop:
    version: str = "2026"
    user_folder: str = ""
    shelves: dict = field(default_factory=dict)  # name: the flags of each button
    menus: dict = field(default_factory=dict)  # name: the flags of each item
    controls: dict = field(default_factory=dict)  # name: its Qt widget
    jobs: list = field(default_factory=list)  # (event, function, parent)
    chunks: list = field(default_factory=list)  # (entry of the undo queue, its name)
    option_vars: dict = field(default_factory=dict)
    autoloaded: set = field(default_factory=set)
    answers: list = field(default_factory=list)  # the buttons that the user is going to press
    messages: list = field(default_factory=list)  # of dialogs
    hotkey_commands: dict = field(default_factory=dict)  # name: its flags
    errors: list = field(default_factory=list)  # on the command line
    history: list = field(default_factory=list)  # of the Script Editor
    defers_ui_script: bool = False  # unverified: whether a new control's script has run when the command returns

    def reset(self):
        for name in list(self.controls):
            deleteUI(name)
        vars(self).update(vars(Desktop()))

    def fire(self, event):
        for name, function, _ in list(self.jobs):
            if name == event:
                function()


desktop = Desktop()


def _interactive(function):
    def run(*arguments, **flags):
        cmds.require_interface()
        return function(*arguments, **flags)

    cmds.COMMANDS[function.__name__] = run
    return function


def _always(function):
    cmds.COMMANDS[function.__name__] = function
    return function


@mel.statement(r"global string \$gMainWindow; \$\w+ = \$gMainWindow")
def _main_window():
    cmds.require_interface()
    return MAIN_WINDOW


@mel.statement(r'addNewShelfTab "(\w+)"')
def _add_shelf(name):
    assert name not in desktop.shelves
    desktop.shelves[name] = []
    return name


@mel.statement(r'deleteShelfTab "(\w+)"')
def _delete_shelf(name):
    del desktop.shelves[name]
    return 1


@_interactive
def shelfLayout(name, *, exists=False, query=False, childArray=False):
    if exists:
        return name in desktop.shelves
    assert query and childArray
    return [f"{name}|{index}" for index in range(len(desktop.shelves[name]))] or None


@_interactive
def shelfButton(name=None, *, exists=False, query=False, edit=False, parent=None, **flags):
    assert flags.keys() <= {"label", "annotation", "image", "command", "doubleClickCommand", "sourceType"}
    if name is None:
        return desktop.shelves[parent].append({flag: plain(value, str) for flag, value in flags.items()})
    shelf, _, index = name.partition("|")
    button = desktop.shelves[shelf][int(index)]
    if edit:
        return button.update(flags)
    return "command" in button if exists else button[next(iter(flags))]


@_interactive
def menu(name, *, exists=False, label=None, parent=None, tearOff=False):
    if exists:
        return name in desktop.menus
    assert name not in desktop.menus and parent == MAIN_WINDOW
    desktop.menus[name] = []
    return name


@_interactive
def menuItem(*, parent, **flags):
    assert flags.keys() <= {"label", "annotation", "image", "command", "sourceType", "divider", "optionBox"}
    desktop.menus[parent].append(flags)


@_always
def runTimeCommand(
    name, *, exists=False, annotation=None, category=None, command=None, commandLanguage="mel", default=False
):
    if exists:
        return name in desktop.hotkey_commands
    if name in desktop.hotkey_commands or name in cmds.COMMANDS:
        raise RuntimeError(f"The name {name} is already in use")
    desktop.hotkey_commands[name] = {"category": category, "command": plain(command, str), "language": commandLanguage}
    return name


@_interactive
def deleteUI(name, *, menu=False):
    if menu:
        del desktop.menus[name]
    else:
        desktop.controls.pop(name).deleteLater()
        desktop.jobs = [job for job in desktop.jobs if job[2] != name]


@_interactive
def workspaceControl(name, *, exists=False, edit=False, restore=False, uiScript=None, **flags):
    assert flags.keys() <= {"label", "retain", "initialWidth", "initialHeight"}
    if exists:
        return name in desktop.controls
    if not edit:
        from takeforge_maya.ui.qt import QtWidgets

        assert name not in desktop.controls
        control = desktop.controls[name] = QtWidgets.QWidget()
        QtWidgets.QVBoxLayout(control).setContentsMargins(0, 0, 0, 0)
        control.resize(flags["initialWidth"], flags["initialHeight"])
        if not desktop.defers_ui_script:
            exec(plain(uiScript, str), {})
    desktop.controls[name].show()
    return name


class MQtUtil:
    @staticmethod
    def findControl(name):
        from takeforge_maya.ui.qt import shiboken

        return shiboken.getCppPointer(desktop.controls[name])[0] if name in desktop.controls else None

    @staticmethod
    def addWidgetToMayaLayout(widget, control):
        from takeforge_maya.ui.qt import QtWidgets, shiboken

        child, holder = (shiboken.wrapInstance(plain(pointer, int), QtWidgets.QWidget) for pointer in (widget, control))
        holder.layout().addWidget(child)


@_interactive
def scriptJob(*, event, parent):
    name, function = event
    assert name in EVENTS and parent in desktop.controls
    desktop.jobs.append((name, function, parent))
    return len(desktop.jobs)


@_interactive
def confirmDialog(*, title, message, button, cancelButton=None, dismissString=None):
    desktop.messages.append(message)
    answer = desktop.answers.pop(0) if len(button) > 1 else button[0]
    assert answer in button
    return answer


@_interactive
def ogs(*, query=False, pause):
    if not query:
        scene.is_paused = not scene.is_paused
    return scene.is_paused


@_always
def undoInfo(*, query=False, undoName=False, redoName=False, **flags):
    if query:
        queue = scene.done if undoName else scene.undone
        return next((name for steps, name in desktop.chunks if queue and steps is queue[-1]), "")
    cmds.undoInfo(**flags)
    if flags.get("openChunk"):
        desktop.chunks.append((scene.open_chunks[-1], flags.get("chunkName", "")))
    return None


@_always
def optionVar(*, query=None, exists=None):
    return exists in desktop.option_vars if exists else desktop.option_vars.get(query, 0)


@_always
def internalVar(*, userAppDir):
    assert desktop.user_folder, "the test must give Maya a user folder"
    return f"{desktop.user_folder}/"


@_always
def about(*, majorVersion=False, **flags):
    return desktop.version if majorVersion else cmds.about(**flags)


@_always
def pluginInfo(name, *, edit=False, autoload=None, **flags):
    if not edit:
        return plugins.pluginInfo(name, **flags)
    if name not in plugins.LOADED:
        raise RuntimeError(f"Plug-in {name} is not loaded")
    return desktop.autoloaded.add(name) if autoload else desktop.autoloaded.discard(name)


MGlobal.displayInfo = staticmethod(lambda text: desktop.history.append(plain(text, str)))
MGlobal.displayError = staticmethod(lambda text: desktop.errors.append(plain(text, str)))
MGlobal.setOptionVarValue = staticmethod(lambda name, text: desktop.option_vars.update({name: plain(text, str)}))
