"""The flags of a Maya command: its tool's options, and those that every command shares."""

from __future__ import annotations

import json
import keyword
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import FileError
from takeforge_maya.options import Option, Options, describe, option
from takeforge_maya.tools.base import Tool

TARGET = "target"  # the option of a tool that puts one take's motion on another's skeleton

_SHORTEST_LONG_FLAG = 4
_SPELLED_OUT = {"fps": "frameRate"}
_RESERVED = ("q", "e", "query", "edit")


@dataclass(frozen=True)
class ReadingOptions(Options):
    """How a character is read from the scene."""

    scene_range: tuple[int, int] | None = option(
        None,
        "The first and last scene frame. By default the highlighted range, else the playback range.",
        short="fr",
        kind="range",
        flag="range",
        unit="frames",
    )
    rig_file: DocumentLike | None = option(None, "A rig file that names the legs.", short="rig", kind="file")
    rest_frame: int | None = option(
        None, "A scene frame in which the character stands with flat feet.", short="rsf", kind="int"
    )
    up_axis: str | None = option(
        None, "The animation's up axis, if it is not the scene's.", short="upa", choices=("y", "z")
    )
    scene_unit: str | None = option(
        None, "What one of Maya's centimetres stands for: a unit or a number of cm.", short="unt", kind="text"
    )
    use_stored: bool = option(True, "Use the documents that are stored on the character.", short="ust")
    profile_file: DocumentLike | None = option(None, "A character profile.", short="pff", kind="file")


@dataclass(frozen=True)
class SourceOptions(Options):
    """Where the motion comes from, when the character is a tool's target."""

    source: str = option(None, "A skeleton in the scene, or a file.", short="src", kind="text", required=True)
    source_take: str | None = option(None, "Which take, in a file that has several.", short="stk", kind="text")


@dataclass(frozen=True)
class LocatorOptions(Options):
    locators: bool = option(False, "Make a locator for each foothold, to move and give back as Footholds.", short="loc")


@dataclass(frozen=True)
class WritingOptions(Options):
    """Where a result goes."""

    output: str = option(
        "joints",
        "Key the joints or their controls, a new animation layer, the selected layer, or a layer in place of this "
        "tool's last one; or bake a copy of the skeleton.",
        short="out",
        choices=("joints", "layer", "selected-layer", "replace-layer", "copy"),
    )
    controls: DocumentLike | None = option(
        None, "A controls file, for controls that are not found by themselves.", short="ctl", kind="file"
    )
    key_tolerance: float | None = option(
        None,
        "Fit few smooth keys within this error. 0 keys every frame. Default: 0.1 on controls and layers, else 0.",
        short="kto",
        kind="float",
        unit="cm",
        low=0,
    )
    existing_keys: bool = option(
        False, "Key only the frames that have keys already. Feet may still slide between them.", short="exk"
    )
    trails: bool = option(
        False, "Show the contacts, and the feet's paths before and after, in the viewport.", short="trl"
    )
    dry_run: bool = option(False, "Solve, check and report, but change nothing.", short="dry")


def maya_flag(declared: Option) -> str:
    """An option's long flag, without its hyphen: maxCorrection."""
    flag = _SPELLED_OUT.get(declared.flag) or _camel(declared.flag)
    return next(each for each in (flag, _camel(declared.name), f"{flag}Value") if _is_long_flag(each))


def short_flag(declared: Option) -> str:
    return declared.short if _is_allowed(declared.short) else f"{declared.short}v"


def own_options(tool: Tool) -> list[Option]:
    """The tool's options as Maya offers them. Where it has a target, that is the character, and it needs a source."""
    options = [declared for declared in describe(tool.options) if declared.name != TARGET and declared.flag != "range"]
    source = describe(SourceOptions) if has_target(tool) else ()
    return [*source, *options, *(describe(LocatorOptions) if "footholds" in tool.documents else ())]


def has_target(tool: Tool) -> bool:
    return any(declared.name == TARGET for declared in describe(tool.options))


def command_options(tool: Tool) -> list[Option]:
    """Every option of the tool's command."""
    writing = [declared for declared in describe(WritingOptions) if tool.suffix or declared.name == "dry_run"]
    return [*own_options(tool), *describe(ReadingOptions), *writing]


def command_keywords(tool: Tool, values: Mapping[str, Any]) -> dict[str, Any]:
    """Values by option name, as keywords for the command in `maya.cmds`. A range is its first and last frame."""
    by_name = {declared.name: declared for declared in command_options(tool)}
    return {
        maya_flag(by_name[name]): _as_argument(by_name[name], value)
        for name, value in values.items()
        if value is not None
    }


def path_or_document(text: str, flag: str) -> DocumentLike:
    """What a flag of the kind "file" was given: JSON text, parsed, or else a path."""
    if not text.lstrip().startswith("{"):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise FileError(f"{flag} is not valid JSON: {error}.") from None


def _as_argument(declared: Option, value: Any) -> Any:
    if isinstance(value, Mapping):
        return json.dumps(value)
    if declared.kind == "numbers" and not isinstance(value, str):
        return ", ".join(map(repr, value))
    return value if declared.kind in ("bool", "int", "float", "range") else str(value)


def _camel(words: str) -> str:
    first, *others = words.replace("_", "-").split("-")
    return first + "".join(word.title() for word in others)


def _is_long_flag(flag: str) -> bool:
    return len(flag) >= _SHORTEST_LONG_FLAG and _is_allowed(flag)


def _is_allowed(flag: str) -> bool:
    return flag not in _RESERVED and not keyword.iskeyword(flag)
