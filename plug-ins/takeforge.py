"""The TakeForge plug-in. Maya executes this file; the commands live in the takeforge_maya package."""


def maya_useNewAPI() -> None:
    """Its presence tells Maya that the plug-in uses OpenMaya 2.0."""


def initializePlugin(plugin: object) -> None:
    from takeforge_maya.host import desktop

    desktop.require_numpy()
    from takeforge_maya.host import commands, shelf

    commands.register_commands(plugin)
    shelf.add_menu()
    shelf.add_hotkey_commands()


def uninitializePlugin(plugin: object) -> None:
    from takeforge_maya.host import commands, shelf

    shelf.remove_menu()
    commands.deregister(plugin)
