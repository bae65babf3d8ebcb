"""The TOML file in which users keep a recipe. docs/recipes.md describes it."""

from __future__ import annotations

import os
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from takeforge_maya.batch.backend import Backend
from takeforge_maya.batch.packing import PACK_SUFFIXES
from takeforge_maya.batch.recipe import Override, Recipe
from takeforge_maya.batch.steps import READING, Step, names_a_file
from takeforge_maya.documents.base import Entry
from takeforge_maya.errors import FileError, TakeForgeError
from takeforge_maya.files import PathLike, as_path, read_text
from takeforge_maya.model.reduction import parse_reduction
from takeforge_maya.options import Option, describe
from takeforge_maya.tools import find_tool

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

RECIPE_VERSION = 1
MAX_RECIPE_BYTES = 1 << 20

RecipeLike = Recipe | PathLike | Mapping[str, Any]

_WRITE_KEYS = ("format", "suffix", "reduce", "animation_only", "pack")
_CLIP_KEYS = ("match", "exclude", "read")


def read_recipe(
    source: RecipeLike, settings: Mapping[str, Any] | None = None, backend_type: type[Backend] = Backend
) -> Recipe:
    """The validated recipe, with `settings` in place of its own values. Its targets are read by a `backend_type`."""
    if isinstance(source, Recipe):
        recipe, title = source, "The recipe"
    else:
        is_file = not isinstance(source, Mapping)
        title = str(as_path(source, "The recipe, unless it is a dictionary,")) if is_file else "The recipe"
        root = Entry(_parse(Path(title)) if is_file else source, title)
        recipe = _recipe(root, Path(title).parent)
    recipe = replace(
        recipe, steps={name: step._replace(backend_type=backend_type) for name, step in recipe.steps.items()}
    )
    for key, entry in Entry(settings or {}, title, "settings").items().items():
        table, _, name = key.partition(".")
        tables = _fields(
            Entry({table: {name: entry.value}}, f"The setting '{key}'"), optional=["read", "write", *recipe.steps]
        )
        if "write" in tables and "write" not in recipe.steps:
            recipe = _with_writing(recipe, _fields(tables["write"], optional=_WRITE_KEYS))
        recipe = recipe.under(_override((), tables, recipe.steps, Path()))
    with _blaming(title):
        recipe.validate()
    for override in recipe.overrides:
        with _blaming(f"{title}: for '{override.patterns[0]}'"):
            recipe.under(override).validate()
    return recipe


def _parse(path: Path) -> Any:
    if path.suffix.lower() not in (".toml", ".txt", "") or os.path.isdir(path):  # noqa: PTH112 never raises
        raise FileError(f"{path}: a recipe is a .toml file. Name the recipe first, then the takes.")
    try:
        # Text pasted from a web page has no-break spaces between its words.
        return tomllib.loads(read_text(path, MAX_RECIPE_BYTES).replace("\xa0", " "))
    except (ValueError, RecursionError) as error:
        raise FileError(
            f"{path}: not valid TOML: {error}. Text needs straight quotes, numbers a decimal point, true and false "
            "lower case, and a Windows path 'single quotes' or forward slashes."
        ) from None


def _recipe(root: Entry, folder: Path) -> Recipe:
    top = _fields(root, optional=["version", "read", "write", "step", "clip"])
    if "version" not in top:
        root.fail(f"needs 'version = {RECIPE_VERSION}' as its first line.")
    if not 1 <= top["version"].whole_number() <= RECIPE_VERSION:
        top["version"].fail(
            f"is {top['version'].value}, but this release reads recipes up to version {RECIPE_VERSION}."
        )
    read = _fields(top["read"], optional=[*READING, "all_takes"]) if "read" in top else {}
    all_takes = "all_takes" in read and _truth(read.pop("all_takes"))
    write = _fields(top["write"], optional=_WRITE_KEYS) if "write" in top else {}
    steps, disabled = _steps(_tables(top, "step"), folder)
    if not steps and not write.keys() - {"suffix"}:
        root.fail('has nothing to do. Add a [[step]] with, say, tool = "footlock".')
    recipe = Recipe(
        steps,
        reading=_reading(read, folder),
        all_takes=all_takes,
        disabled=disabled,
        overrides=tuple(_clip(entry, steps, folder) for entry in _tables(top, "clip")),
        is_chain=True,
    )
    return _with_writing(recipe, write)


def _with_writing(recipe: Recipe, fields: Mapping[str, Entry]) -> Recipe:
    """With these keys of [write]. A setting can take one back: reduce=false, or pack with an empty name."""
    names: dict[str, Any] = {key: fields[key].text() for key in ("format", "suffix", "pack") if key in fields}
    writing = dict(recipe.writing)
    if "animation_only" in fields:
        writing["animation_only"] = _truth(fields["animation_only"])
    if entry := fields.get("reduce"):
        with _blaming(f"{entry.file}: {entry.place}"):
            writing["reduce"] = str(entry.value).strip().lower() != "false" and parse_reduction(entry.value)
    pack = names.get("pack")
    if pack and (Path(pack).name != pack or Path(pack).suffix.lower() not in PACK_SUFFIXES):
        fields["pack"].fail(f"must be a file's name, without a folder, that ends in {', '.join(PACK_SUFFIXES)}.")
    return replace(recipe, **names, writing={key: value for key, value in writing.items() if value})


def _steps(entries: list[Entry], folder: Path) -> tuple[dict[str, Step], frozenset[str]]:
    steps: dict[str, Step] = {}
    disabled = set()
    for entry in entries:
        given = _lower_keys(entry).items()
        if "tool" not in given:
            entry.fail('needs a tool, as in tool = "footlock".')
        command = given["tool"].text().strip().lower()
        with _blaming(f"{entry.file}: {entry.place}"):
            find_tool(command)
        name = _key(given["id"].text()) if "id" in given else command
        if name in steps or name in _CLIP_KEYS:
            entry.fail(f"cannot be called '{name}', which is taken. Give it an id, as in id = \"second\".")
        if find_tool(command).judges and entry is not entries[-1]:
            entry.fail("is a check, which measures the written file. Make it the last step.")
        values, enabled = _step_values(entry, command, folder, also=["tool", "id"])
        steps[name] = Step(command, values)
        if enabled is False:
            disabled.add(name)
    return steps, frozenset(disabled)


def _step_values(
    entry: Entry, command: str, folder: Path, also: Collection[str] = ()
) -> tuple[dict[str, Any], bool | None]:
    """A step's options, each under its Python name or its flag; and whether it is enabled, if that is said."""
    options = describe(find_tool(command).options)
    by_key = {key: option for option in options for key in (_key(option.flag), option.name)}
    fields = _fields(entry, optional=[*by_key, "enabled", *also])
    values: dict[str, Any] = {}
    for key in (key for key in fields if key in by_key):
        if by_key[key].name in values:
            fields[key].fail(f"sets {by_key[key].label} a second time. Remove one.")
        values[by_key[key].name] = _value(by_key[key], fields[key], folder)
    return values, _truth(fields["enabled"]) if "enabled" in fields else None


def _value(option: Option, entry: Entry, folder: Path) -> Any:
    if option.kind == "take" and isinstance(entry.value, Mapping):
        fields = _fields(entry, ["file"], READING)
        return {"file": _path(fields.pop("file"), folder), **_reading(fields, folder)}
    if option.kind in ("take", "mesh") or (option.kind == "file" and not isinstance(entry.value, Mapping)):
        return _path(entry, folder)
    with _blaming(f"{entry.file}: {entry.place}"):
        return option.convert(entry.value)


def _reading(fields: Mapping[str, Entry], folder: Path) -> dict[str, Any]:
    reading: dict[str, Any] = {}
    for key, entry in fields.items():
        if key == "fps":
            reading[key] = _number(entry)
        elif names_a_file(key, entry.value):
            reading[key] = _path(entry, folder)
        elif key in ("unit", "rest") and not isinstance(entry.value, str):
            reading[key] = entry.number() if key == "unit" else entry.whole_number()
        else:
            reading[key] = entry.text().strip()
    return reading


def _clip(entry: Entry, steps: Mapping[str, Step], folder: Path) -> Override:
    fields = _fields(entry, ["match"], ["exclude", "read", *steps])
    match = fields.pop("match")
    patterns = [match] if isinstance(match.value, str) else match.elements()
    if not patterns:
        match.fail("is empty. Name a clip, or a pattern such as '*idle*'.")
    exclude = "exclude" in fields and _truth(fields.pop("exclude"))
    override = _override(tuple(pattern.text().strip() for pattern in patterns), fields, steps, folder)
    return override._replace(exclude=exclude)


def _override(patterns: tuple[str, ...], tables: dict[str, Entry], steps: Mapping[str, Step], folder: Path) -> Override:
    reading = _reading(_fields(tables["read"], optional=READING), folder) if "read" in tables else {}
    changes = {name: _step_values(tables[name], steps[name].command, folder) for name in steps if name in tables}
    values = {name: values for name, (values, _) in changes.items()}
    enabled = {name: enabled for name, (_, enabled) in changes.items() if enabled is not None}
    return Override(patterns, reading, values, enabled)


def _tables(top: Mapping[str, Entry], key: str) -> list[Entry]:
    """The [[key]] tables, numbered from 1 as people count them. A lone [key] is understood too."""
    if key not in top:
        return []
    entries = [top[key]] if isinstance(top[key].value, Mapping) else top[key].elements()
    return [replace(entry, place=f"{key} {number}") for number, entry in enumerate(entries, start=1)]


def _fields(entry: Entry, required: Collection[str] = (), optional: Collection[str] = ()) -> dict[str, Entry]:
    return _lower_keys(entry).fields(required, optional)


def _lower_keys(entry: Entry) -> Entry:
    if not isinstance(entry.value, Mapping):
        entry.fail("must be a table of keys and values.")
    table = {_key(key): value for key, value in entry.value.items()}
    if len(table) < len(entry.value):
        entry.fail("has one key twice, in two spellings. Remove one.")
    return replace(entry, value=table)


def _key(word: str) -> str:
    return str(word).strip().lower().replace("-", "_")


def _truth(entry: Entry) -> bool:
    """A setting comes as text."""
    word = str(entry.value).strip().lower()
    return word == "true" if word in ("true", "false") else entry.truth()


def _number(entry: Entry) -> float:
    try:
        return float(entry.value) if isinstance(entry.value, str) else entry.number()
    except ValueError:
        return entry.number()


def _path(entry: Entry, folder: Path) -> str:
    text = str(entry.value) if isinstance(entry.value, Path) else entry.text().strip()
    if any(letter < " " for letter in text):  # "rigs\new.fbx" holds a line feed
        entry.fail("has a backslash that TOML read as an escape. Use 'single quotes' or forward slashes.")
    return str(folder / os.path.expanduser(text.replace("\\", "/")))  # noqa: PTH111 never raises


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except TakeForgeError as error:
        raise type(error)(f"{place}: {error}") from None
