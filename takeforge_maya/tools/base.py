"""What every interface needs to know about a tool."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from inspect import Parameter, Signature
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

from takeforge_maya.anatomy.linkage import linked, unlinked
from takeforge_maya.errors import OptionError
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result, require_take
from takeforge_maya.options import Options, describe

_Arguments = ParamSpec("_Arguments")
_OptionsT = TypeVar("_OptionsT", bound=Options)


class Run(Protocol):
    def __call__(self, take: Take, options: Any, earlier: Motion | None = None) -> Result:
        """`earlier` is the take's motion as the tool before left it. Its character need not be found again."""


@dataclass(frozen=True)
class Tool:
    name: str  # in Python: foot_lock
    command: str  # on the command line and in recipes: footlock
    maya_command: str
    title: str  # on a tab or a button
    summary: str  # one sentence
    options: type[Options]
    run: Run
    suffix: Callable[[Any], str] | None = None  # from the options, the output's suffix; None if no take is written
    documents: tuple[str, ...] = ()  # the kinds of JSON in its Result, which interfaces offer to save
    main_document: str = ""  # the kind, if any, that is its default output: *.markers.json in place of a take
    reads_only_legs: Callable[[Mapping[str, Any]], bool] = lambda _: (
        False
    )  # from the values given, so that a host may sample no more
    cuts_to_range: bool = False  # it is given only the range of a scene, and its result takes the place of that
    judges: bool = False  # it finds defects, and in a recipe does so on the written file
    locks_feet: bool = False  # so that slide from the steps before it is gone
    changes_timing: bool = False  # so that frame numbers of the source, as in its contacts, do not fit the result
    moves_plants: Callable[[Any], bool] = lambda _: False  # from the options, whether locked feet may slide again

    def __post_init__(self) -> None:
        object.__setattr__(self, "run", _on_the_body(self.run, self.options))


def _on_the_body(run: Callable[..., Result], options_type: type[Options]) -> Run:
    """The tool, given the take with each detached bone on its limb. Its result has the file's own hierarchy again."""
    has_target = any(option.kind == "take" and option.required for option in describe(options_type))

    def run_linked(take: Take, options: Any, earlier: Motion | None = None) -> Result:
        body = linked(take)
        if body is take:
            return run(take, options) if earlier is None else run(take, options, earlier)
        result = run(body, options)
        if has_target:
            return result
        return replace(result, take=take if result.take is body else unlinked(result.take, take.skeleton), motion=None)

    return run_linked


def as_function(
    name: str, options: Callable[_Arguments, _OptionsT], run: Callable[[Take, _OptionsT], Result]
) -> Callable[Concatenate[Take, _Arguments], Result]:
    """The public form of a tool: a function of a take and then of each option, by position or by name."""
    declared, run_linked = describe(cast("type[Options]", options)), _on_the_body(run, cast("type[Options]", options))

    def function(take: Take, *values: Any, **named: Any) -> Result:
        require_take(take, f"The first argument of {name}")
        if misplaced := named.keys() & {"rig", "rest", "unit", "up", "profile"} - {option.name for option in declared}:
            raise OptionError(f"{name} has no option '{min(misplaced)}'. Give it to takeforge_maya.load.")
        by_position = dict(zip((option.name for option in declared), values, strict=False))
        if len(values) > len(declared) or by_position.keys() & named.keys():
            raise OptionError(f"{name} takes at most {len(declared)} options, each of them once.")
        return run_linked(take, cast("type[_OptionsT]", options).from_mapping(by_position | named))

    kind = Parameter.POSITIONAL_OR_KEYWORD
    parameters = [
        Parameter("take", kind),
        *(Parameter(option.name, kind, default=option.default) for option in declared),
    ]
    function.__dict__["__signature__"] = Signature(parameters)
    function.__name__ = function.__qualname__ = name
    function.__module__ = run.__module__
    function.__doc__ = "\n".join([run.__doc__ or "", "", *(f"{option.name}: {option.help}" for option in declared)])
    return cast("Callable[Concatenate[Take, _Arguments], Result]", function)
