"""Work in place: each step is applied to a take exactly once, however often a command is stopped or repeated."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from takeforge_maya.batch.provenance import Applied, content_digest, text_digest
from takeforge_maya.batch.steps import Step
from takeforge_maya.errors import OptionError
from takeforge_maya.model.note import Note
from takeforge_maya.options import describe


class Remainder(NamedTuple):
    had: Sequence[Step]  # the leading steps that the take has had already
    to_do: Sequence[Step]
    history: Sequence[Applied]  # once those are done too

    @property
    def notes(self) -> tuple[Note, ...]:
        message = (
            f"An earlier run applied {_listed([step.command for step in self.had])} to this file in place, so that "
            "was not done again. To apply it once more, write to another file."
        )
        return (Note("already-applied", message),) if self.had else ()


def remainder(steps: Sequence[Step], history: Sequence[Applied], by_recipe: bool, title: str) -> Remainder:
    """What is left of the steps for a take with this history. Refuses a recipe that was changed after its run."""
    wanted = [Applied(step.command, _options_digest(step), by_recipe) for step in steps]
    unmatched, count = list(history), 0
    for step in wanted:
        same = [each for each in unmatched if each.command == step.command and each.options in (step.options, None)]
        if not same:
            break
        unmatched.remove(same[0])
        count += 1
    repeated = [each.command for each in unmatched if each.by_recipe and each.command in _commands(wanted[count:])]
    if by_recipe and repeated:
        raise OptionError(
            f"{title}: another version of this recipe has applied {_listed(repeated)} to it in place, and that cannot "
            "be taken back. Restore the original, or write to another folder."
        )
    return Remainder(steps[:count], steps[count:], [*history, *wanted[count:]] if count else wanted)


def _commands(steps: Sequence[Applied]) -> set[str]:
    return {step.command for step in steps}


def _listed(commands: Sequence[str]) -> str:
    return ", ".join(f"'{command}'" for command in dict.fromkeys(commands))


def _options_digest(step: Step) -> str:
    """The same however a value was spelled, wherever its files lie, and whichever options a later release adds."""
    options = step.options()
    values = {
        option.name: value
        for option in describe(type(options))
        if (value := getattr(options, option.name)) != option.default
        and option.kind != "take"
        and (option.kind != "file" or isinstance(value, Mapping))
    }
    files = sorted(content_digest(Path(path)) for path in step.files())
    return text_digest(json.dumps([values, files], sort_keys=True, default=str))
