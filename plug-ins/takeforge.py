"""The TakeForge plug-in. Maya executes this file; the commands live in the takeforge_maya package."""


def maya_useNewAPI() -> None:
    """Its presence tells Maya that the plug-in uses OpenMaya 2.0."""


def initializePlugin(plugin: object) -> None:
    from takeforge_maya.host import commands

    commands.register(plugin)


def uninitializePlugin(plugin: object) -> None:
    from takeforge_maya.host import commands

    commands.deregister(plugin)
