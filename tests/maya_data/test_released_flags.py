"""Scripts written against a release keep working: each of its Maya commands and flags is still registered."""

from tests.standin import plugins
from tests.standin.fixtures import one_reading, only_stand_in


def lost(released, registered):
    """What a listing of "command long/short ..." lines has, and the registered commands lack."""
    missing = []
    for command, *flags in map(str.split, filter(str.strip, released.splitlines())):
        if command not in registered:
            missing.append(command)
        else:
            missing += [f"{command} {flag}" for flag in flags if flag not in registered[command]]
    return missing


def test_a_dropped_command_and_a_renamed_flag_are_found():
    released = "lock blend/bf snap/gs range/fr\n\nloop range/fr\n"
    assert lost(released, {"lock": {"blend/bl", "snapTo/gs", "range/fr"}}) == ["lock blend/bf", "lock snap/gs", "loop"]


@only_stand_in
@one_reading
def test_every_released_command_and_flag_is_registered(maya, shared, monkeypatch):
    registered = {}

    def record(self, name, creator, create_syntax):
        registered[name] = {f"{flag}/{short}" for flag, (short, _) in create_syntax()._flags.items()}

    monkeypatch.setattr(plugins.MFnPlugin, "registerCommand", record)
    path = plugins.LOADED["takeforge"][0]
    from takeforge_maya.host import commands

    commands.register_commands(path)
    listings = sorted(shared.glob("released/*/maya-flags.txt"))
    assert listings
    for listing in listings:
        assert lost(listing.read_text(encoding="utf-8"), registered) == [], listing.parent.name
