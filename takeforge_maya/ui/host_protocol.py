"""What the panel asks of its host."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from takeforge_maya.options import Option
from takeforge_maya.report.summary import Summary
from takeforge_maya.tools.base import Tool

KEYING = "Keying"  # the stage in which the scene is half edited

StoredDocument = Mapping[str, Any]
StageProgress = Callable[[str, float], bool]  # given a stage's name and the share of it that is done: whether to go on


class Host(Protocol):
    """Summaries are those of the Maya commands. What cannot be done raises TakeForgeError."""

    def options(self, tool: Tool) -> Sequence[Option]:
        """Those of the tool's command."""

    def character(self) -> str:
        """The one that is selected, or else the one that last was."""

    def selection(self) -> list[str]:
        """Parents first."""

    def joints(self, skeleton: str) -> list[str]:
        """The names in a skeleton of the scene, or in a file."""

    def preview(self, tool: Tool, values: Mapping[str, Any], progress: StageProgress, *, asked: bool = True) -> Summary:
        """A dry run. Unless the user has `asked` for it, it refuses to step through time."""

    def run(self, tool: Tool, values: Mapping[str, Any], progress: StageProgress) -> tuple[Summary, str]:
        """One undo step. Also returns the command as MEL."""

    def run_over_files(self, recipe: str, inputs: str, output: str, progress: StageProgress) -> list[Summary]: ...

    def keyed_nodes(self) -> dict[str, list[str]]:
        """What would be keyed to move the body and each limb, as the rig is switched now. No time is stepped."""

    def use_selected_controls(self) -> None:
        """Store them on the character, in place of any earlier choice."""

    def save_controls_for_rig(self) -> None:
        """Keep the character's choice of controls, or its lack of one, for every copy of its rig."""

    def store_profile(self, path: str | None) -> None:
        """Keep a character profile's contents on the character, if it fits; or with None forget them."""

    def select(self, names: Sequence[str]) -> None: ...

    def remove_trails(self) -> None: ...

    def stored(self, kind: str) -> StoredDocument | None: ...

    def store(self, kind: str, document: StoredDocument | None) -> None:
        """Keep a document on the character, or with None forget it."""

    def go_to(self, frame: float) -> None: ...

    def settings(self) -> str:
        """What `keep_settings` was last given, in this session or an earlier one."""

    def keep_settings(self, text: str) -> None: ...
