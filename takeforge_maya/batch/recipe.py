"""What to do to each clip of a library. A subcommand is a recipe of one step."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from takeforge_maya.batch.pipeline import checked, order_notes, run_chain
from takeforge_maya.batch.provenance import folded
from takeforge_maya.batch.steps import Step, check_reading
from takeforge_maya.errors import OptionError
from takeforge_maya.model.note import Note
from takeforge_maya.model.take import Take
from takeforge_maya.motion.result import Result


class Override(NamedTuple):
    """What is different for the clips that match."""

    patterns: tuple[str, ...]
    reading: Mapping[str, Any] = {}
    values: Mapping[str, Mapping[str, Any]] = {}  # by step
    enabled: Mapping[str, bool] = {}  # by step
    exclude: bool = False

    def matches(self, source: Path, take: str | None = None) -> bool:
        """By the take's name, or by any tail of the file's path, with or without its suffix. Case is ignored."""
        tails = ["/".join(source.parts[start:]) for start in range(len(source.parts))]
        names = [*tails, *(tail.removesuffix(source.suffix) for tail in tails), *([take] if take else [])]
        return any(_fits(name, pattern) for name in names for pattern in self.patterns)


@dataclass(frozen=True)
class Recipe:
    steps: Mapping[str, Step]  # in order, by the name that overrides call them
    reading: Mapping[str, Any] = field(default_factory=dict)  # keywords of `load`
    all_takes: bool = False  # of a file that has several; else the one that `reading` names, or its first
    suffix: str = ""  # added to the name of each output
    format: str = ""  # of the outputs, as ".fbx"; else that of the target, or of the source
    disabled: frozenset[str] = frozenset()  # steps that run only where an override enables them
    overrides: tuple[Override, ...] = ()
    is_chain: bool = False  # a user's recipe, whose written files are read again and checked
    mends: bool = False  # its one step is a check, whose advice is followed
    writing: Mapping[str, Any] = field(default_factory=dict)  # keywords of `save`, without those left at their defaults
    pack: str = ""  # the name of a file in the output folder that all results also go into

    @property
    def active_steps(self) -> tuple[Step, ...]:
        return tuple(step for name, step in self.steps.items() if name not in self.disabled)

    def for_clip(self, source: Path, take: str | None = None) -> Recipe | None:
        """With every matching override applied, later ones last. None if the clip is excluded."""
        recipe = self
        for override in self.overrides:
            if override.matches(source, take):
                if override.exclude:
                    return None
                recipe = recipe.under(override)
        return recipe

    def under(self, override: Override) -> Recipe:
        steps = {
            name: step._replace(values={**step.values, **override.values.get(name, {})})
            for name, step in self.steps.items()
        }
        disabled = frozenset(name for name in steps if not override.enabled.get(name, name not in self.disabled))
        return replace(self, steps=steps, disabled=disabled, reading={**self.reading, **override.reading})

    def apply(self, take: Take) -> Result:
        """The steps on a take in memory, and a check of the outcome."""
        own = self.for_clip(Path(take.origin), take.name)
        if own is None:
            raise OptionError(f"{take.title}: the recipe excludes this clip.")
        result = run_chain(take, own.active_steps)
        return checked(result, result.take, own.active_steps)

    def validate(self) -> None:
        """Refuse a bad option, or a missing or broken file, before any work starts."""
        check_reading(self.reading)
        for step in self.active_steps:
            step.validate()

    def cautions(self) -> list[Note]:
        """What is allowed but unwise, for all clips or for some."""
        variants = [self, *map(self.under, self.overrides)]
        return list(dict.fromkeys(note for recipe in variants for note in order_notes(recipe.active_steps)))


def _fits(name: str, pattern: str) -> bool:
    """Only * and ? are wild, since brackets are common in names. Neither reaches across folders."""
    names, patterns = folded(name).split("/"), folded(pattern).replace("\\", "/").replace("[", "[[]").split("/")
    return len(names) == len(patterns) and all(map(fnmatchcase, names, patterns))
