"""The entry point. Exit codes: 0 done, 1 `check` found defects, 2 could not do it."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from takeforge_maya import __version__
from takeforge_maya.batch.job import Job, load_options, run_job
from takeforge_maya.cli.commands import COMMANDS, find_command
from takeforge_maya.cli.flags import READING, add_tool_flags, given_options
from takeforge_maya.errors import OptionError, TakeForgeError
from takeforge_maya.model.documents import document_text
from takeforge_maya.options import describe
from takeforge_maya.report.text import as_text
from takeforge_maya.tools import MODULE_OF_COMMAND, all_tools, find_tool
from takeforge_maya.tools.tool import Tool


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    parser = argparse.ArgumentParser(prog="takeforge")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    for tool in [find_tool(words[0])] if words and words[0] in MODULE_OF_COMMAND else all_tools():
        add_tool_flags(commands.add_parser(tool.command, help=tool.summary, description=tool.summary), tool)
    for name in () if words and words[0] in MODULE_OF_COMMAND else COMMANDS:
        command = find_command(name)
        command.add_flags(commands.add_parser(name, help=command.SUMMARY, description=command.SUMMARY))
    arguments = parser.parse_args(words)
    try:
        if arguments.command in COMMANDS:
            return find_command(arguments.command).run(arguments)
        return _run_tool(find_tool(arguments.command), arguments)
    except TakeForgeError as error:
        print(f"takeforge: {error}", file=sys.stderr)
        return 2


def _run_tool(tool: Tool, arguments: argparse.Namespace) -> int:
    options = load_options(tool, given_options(arguments))
    reading = {name: getattr(arguments, name) for name in READING}
    documents = {kind: Path(path) for kind in tool.documents if (path := getattr(arguments, f"save_{kind}"))}
    summaries = []
    for source in map(Path, arguments.inputs):
        output = _output(source, _ending(tool, options, source), arguments) if tool.suffix else None
        if output and output.suffix == ".json":
            documents, output = documents | {tool.main_document: output}, None
        summaries.append(run_job(tool, options, Job(source, output, reading, documents)))
    print(document_text(summaries) if arguments.json else "\n".join(map(as_text, summaries)))
    return int(any(summary["findings"] for summary in summaries))


def _ending(tool: Tool, options: Any, source: Path) -> str:
    """A tool writes its main document, or a take in the format of its target, or of its source."""
    if tool.main_document or not tool.suffix:
        return f".{tool.main_document}.json"
    targets = (getattr(options, option.name) for option in describe(tool.options) if option.kind == "take")
    return tool.suffix(options) + next((Path(target.origin) for target in targets if target), source).suffix


def _output(source: Path, ending: str, arguments: argparse.Namespace) -> Path:
    beside = source if arguments.overwrite else source.with_name(source.stem + ending)
    output = Path(arguments.output or beside)
    if output.is_dir() or not output.suffix:
        output /= beside.name
    if output.exists() and source.exists() and output.samefile(source) and not arguments.overwrite:
        raise OptionError(f"{source}: that would replace the input. Add --overwrite, or choose another output.")
    return output
