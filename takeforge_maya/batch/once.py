"""Work in place: each step is applied to a take exactly once, however often a command is stopped or repeated."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from takeforge_maya.batch.provenance import Applied, content_digest, text_digest
from takeforge_maya.batch.steps import Step, names_a_file, reading_files
from takeforge_maya.errors import OptionError
from takeforge_maya.model.note import Note
from takeforge_maya.options import describe


class Remainder(NamedTuple):
    had: Sequence[Applied]  # the leading steps, which the take has had already
    history: Sequence[Applied]  # once the others are done too

    @property
    def notes(self) -> tuple[Note, ...]:
        message = (
            f"An earlier run applied {_listed(self.had)} to this file in place, so that was not done again. "
            "To apply it once more, write to another file."
        )
        return (Note("already-applied", message),) if self.had else ()


def remainder(wanted: Sequence[Applied], history: Sequence[Applied], title: str) -> Remainder:
    """Which of the wanted steps a take with this history has had. Refuses a recipe that was changed after its run.

    A take remembers its last recipe and its last single command.
    """
    by_recipe = any(step.by_recipe for step in wanted)
    unmatched, count = [step for step in history if step.by_recipe == by_recipe], 0
    for step in wanted:
        same = [each for each in unmatched if each.command == step.command and each.options in (step.options, None)]
        if not same:
            break
        unmatched.remove(same[0])
        count += 1
    repeated = [each for each in unmatched if any(each.command == step.command for step in wanted[count:])]
    if by_recipe and repeated:
        raise OptionError(
            f"{title}: another version of this recipe has applied {_listed(repeated)} to it in place, and that cannot "
            "be taken back. Restore the original, or write to another folder."
        )
    kept = [step for step in history if step.by_recipe and (count or not by_recipe)]
    return Remainder(wanted[:count], [*kept, *(wanted[count:] if by_recipe else wanted)])


def options_digest(step: Step, reading: Mapping[str, Any]) -> str:
    """The same however a value was spelled, wherever its files lie, and whichever options a later release adds."""
    options = step.options()
    values = {
        option.name: value
        for option in describe(type(options))
        if (value := getattr(options, option.name)) != option.default
        and option.kind not in ("take", "mesh")
        and (option.kind != "file" or isinstance(value, Mapping))
    }
    read_as = {key: str(value) for key, value in reading.items() if key != "take" and not names_a_file(key, value)}
    files = sorted(content_digest(Path(path)) for path in (*step.files(), *reading_files(reading)))
    return text_digest(json.dumps([values, read_as, files], sort_keys=True, default=str))


def _listed(steps: Sequence[Applied]) -> str:
    return ", ".join(dict.fromkeys(f"'{step.command}'" for step in steps))
