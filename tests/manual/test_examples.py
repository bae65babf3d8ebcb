"""Every example of the README and the manual runs.

A page's `sh`, `python` and `mel` blocks run from top to bottom in an empty folder, as a reader would run them. Inputs
with the names in `props.py` appear there when an example first names them. Python examples begin with `takeforge_maya`,
`cmds`, and walk.bvh as `take`. Maya examples run in the stand-in, on the scene of `props.build_scene`.
"""

import ast
import json
import os
import re
import shlex
from itertools import pairwise
from pathlib import Path

import pytest

import takeforge_maya
from takeforge_maya.cli.main import main
from tests.manual import props
from tests.standin.fixtures import one_reading

PAGES = [props.ROOT / "README.md", *sorted((props.ROOT / "docs").glob("*.md"))]
# These install, build, test or measure, or they need Maya itself. A line that begins with any other program fails.
NOT_RUN = re.compile(r"(apt-get|git|make|mayapy|micromamba|pip|pytest|python|rm|source)\b|\.ci/|\.venv/|packaging/")
JUDGING = ("check", "fix", "merge", "run")  # whose exit code 1 is a verdict on the take


def blocks_of(page):
    """The language and the text of each fenced block. One without a language counts as `sh` if it holds a command."""
    found = re.findall(r"^( *)```(\w*)\n(.*?)^\1```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    for indent, language, indented in found:
        text = re.sub(f"(?m)^{indent}", "", indented)
        if text.startswith("$ "):  # commands, with what they print
            yield "sh", "\n".join(re.findall(r"(?m)^\$ (.*)", text))
        else:
            yield language or {"takeforge": "sh", "takeForge": "mel"}.get(text[:9], "text"), text


class Reader:
    """Someone who tries a page's examples in the current folder."""

    def __init__(self, cmds):
        self.cmds, self.has_scene = cmds, False
        self.names = {"takeforge_maya": takeforge_maya, "cmds": cmds}

    def sh(self, text):
        for line in text.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if not words or NOT_RUN.match(line):
                continue
            if words[0] == "cd":
                os.chdir(words[1])
                continue
            assert words[0] == "takeforge", line
            for before, word in pairwise(words):
                if before != "-o" and not before.startswith("--save-"):
                    props.provide(word.rpartition("=")[2])
            assert main(words[1:]) in ((0, 1) if words[1] in JUDGING else (0,)), line

    def python(self, text):
        if "desktop.register" in text:  # this installs; tests/packaging runs it
            return
        tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                props.provide(node.value)
            elif isinstance(node, ast.Name) and node.id == "take" and "take" not in self.names:
                props.provide("walk.bvh")
                self.names["take"] = takeforge_maya.load("walk.bvh")
        if "cmds" in text:
            self._open_scene()
        exec(compile(tree, "the example", "exec"), self.names)

    def mel(self, text):
        """Only plain commands: each is made into the same call in Python."""
        self._open_scene()
        for statement in filter(str.strip, re.sub(r"//.*", "", text).split(";")):
            command, *words = shlex.split(statement, posix=False)
            flags, objects = {}, []
            for word in words:
                if re.match(r"-[a-zA-Z]", word):
                    flags[word[1:]] = []
                elif flags and re.match(r'["\d.-]|(true|false)$', word) and not objects:
                    flags[list(flags)[-1]].append(json.loads(word))
                else:
                    objects.append(word.strip('"'))
                props.provide(word.strip('"'))
            given = {flag: values[0] if len(values) == 1 else tuple(values) or True for flag, values in flags.items()}
            getattr(self.cmds, command)(*objects, **given)

    def json(self, text):
        json.loads(text)

    def toml(self, text):
        if text.startswith("version"):
            Path("recipe.toml").write_text(text, encoding="utf-8")

    def _open_scene(self):
        if not self.has_scene:
            props.build_scene(self.cmds)
            self.has_scene = True


@one_reading
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, maya, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader = Reader(maya)
    for language, text in blocks_of(page):
        if language not in ("text", "bat"):
            getattr(reader, language)(text)


def test_the_walk_through_quotes_what_is_printed(tmp_path, monkeypatch, capsys):
    """The figures may differ a little from one machine to another, so only the words are compared."""

    def lines(text):
        return {" ".join(re.sub(r"-?[\d.]*\d", "0", line).split()) for line in text.splitlines()}

    monkeypatch.chdir(tmp_path)
    pairs = pairwise(blocks_of(props.ROOT / "docs" / "first-steps-files.md"))
    quotes = 0
    for (language, commands), (next_language, quoted) in pairs:
        if language == "sh":
            Reader(None).sh(commands)
            printed = capsys.readouterr().out
            if next_language == "text":
                assert lines(quoted) <= lines(printed)
                quotes += 1
    assert quotes


@one_reading
@pytest.mark.parametrize(
    ("language", "example"),
    [
        ("sh", "takeforge footlock walk.bvh --no-such-flag"),
        ("sh", "takeforge check missing.bvh"),
        ("sh", "takforge check walk.bvh"),
        ("python", "takeforge_maya.smooth(take, cutoff=4)"),
        ("mel", "takeForgeSmooth -noSuchFlag 4;"),
    ],
)
def test_a_wrong_example_fails(language, example, maya, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((AssertionError, TypeError, takeforge_maya.TakeForgeError)):
        getattr(Reader(maya), language)(example)
