"""One session of the stand-in Maya: start up, drop installers on the viewport, and print what is there afterwards."""

import importlib
import json
import re
import sys
from pathlib import Path

ROOT = str(Path(__file__).parents[2])


def start_maya(orders):
    sys.path.append(ROOT)
    standin = importlib.import_module("tests.standin")
    sys.path.remove(ROOT)
    # Only the module may supply the package, and not a development install.
    sys.meta_path[:] = [finder for finder in sys.meta_path if "editable" not in getattr(finder, "__module__", "")]
    standin.install()
    standin.graph.scene.interactive = True
    desktop = standin.interface.desktop
    desktop.user_folder, desktop.version = orders["home"], orders.get("version", "2026")
    if not orders.get("numpy", True):
        sys.modules["numpy"] = None
    for module_file in Path(orders["home"], "modules").glob("*.mod"):
        block = re.search(
            rf"\+ MAYAVERSION:{desktop.version} \S+ \S+ \S+ (.+)\nplug-ins: (.+)", module_file.read_text()
        )
        root = (module_file.parent / block[1]).resolve()
        sys.path.append(str(root / "scripts"))
        standin.plugins.loadPlugin(str(root / block[2] / "takeforge.py"))
    return desktop, standin.plugins.LOADED


def drop(path):
    """As Maya does it."""
    sys.path.insert(0, str(path.parent))
    importlib.import_module(path.stem).onMayaDroppedPythonFile("")
    assert sys.path.pop(0) == str(path.parent)


def main(orders):
    desktop, plugins = start_maya(orders)
    for path, desktop.answers in orders["drops"]:
        drop(Path(path))
    state = {
        "messages": desktop.messages,
        "autoloaded": bool(desktop.autoloaded),
        "buttons": len(desktop.shelves.get("TakeForge", ())),
        "package": getattr(sys.modules.get("takeforge_maya"), "__file__", None),
        "plugin": str(plugins["takeforge"][0]) if plugins else None,
    }
    print(json.dumps(state))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
