"""The icons of the shelf, the menu and the tabs, one for each tool's command."""

from pathlib import Path

ICONS_FOLDER = Path(__file__).parent


def icon_name(command: str) -> str:
    """A tool without a drawing of its own gets the panel's."""
    name = f"takeforge_{command}.png"
    return name if (ICONS_FOLDER / name).exists() else "takeforge_panel.png"
