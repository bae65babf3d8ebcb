"""The manual's links lead somewhere, and it names every flag, warning and public name.

tests/manual runs its examples.
"""

import re
from pathlib import Path

import pytest

import takeforge_maya
from takeforge_maya.cli.commands import COMMANDS
from takeforge_maya.cli.main import main
from takeforge_maya.tools import TOOL_OF_COMMAND

ROOT = Path(__file__).resolve().parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}
WORDS = set(re.findall(r"[\w-]+", " ".join(PAGES.values())))
PAGE_OF_COMMAND = {  # where that is not named after it
    "bonemap": "retarget",
    "demo": "first-steps-files",
    "fix": "check",
    "footlock": "foot-lock",
    "merge": "command-line",
    "rootmotion": "root-motion",
    "run": "recipes",
}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", PAGES[page], re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize("command", [*TOOL_OF_COMMAND, *COMMANDS])
def test_every_flag_is_on_its_commands_page_or_one_link_away(command, capsys):
    page = PAGE_OF_COMMAND.get(command, command)
    names = {page, "command-line", "mayapy", *re.findall(r"\]\(([\w-]+)\.md", PAGES[ROOT / "docs" / f"{page}.md"])}
    words = {word for name in names for word in re.findall(r"[\w-]+", PAGES[ROOT / "docs" / f"{name}.md"])}
    main([command, "--help"])
    entries = re.findall(r"^  (-.*?, -\S+|-\S+)", capsys.readouterr().out, re.MULTILINE)
    assert entries
    assert [entry for entry in entries if not words & set(re.findall(r"(?<!\S)-[\w-]+", entry))] == []


def test_every_public_function_is_in_the_manual():
    assert {name for name in takeforge_maya.__all__ if name.islower()} - WORDS == set()


def test_every_warning_is_in_the_manual():
    source = " ".join(path.read_text(encoding="utf-8") for path in (ROOT / "takeforge_maya").rglob("*.py"))
    codes = set(re.findall(r'\bNote\(\s*"([a-z-]+)"', source))
    assert len(codes) > 50
    assert {code for code in codes if not any(f"`{code}`" in text for text in PAGES.values())} == set()


def test_the_readme_leads_to_every_page():
    assert {page.name for page in PAGES if f"(docs/{page.name})" not in PAGES[ROOT / "README.md"]} == {"README.md"}
