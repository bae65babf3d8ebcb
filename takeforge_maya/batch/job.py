"""One tool on one file: read, run, write."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from takeforge_maya.model.documents import save_document
from takeforge_maya.options import describe
from takeforge_maya.report.summary import Summary, summarise
from takeforge_maya.storage import load, save
from takeforge_maya.tools.tool import Tool


@dataclass(frozen=True)
class Job:
    source: Path
    output: Path | None
    reading: Mapping[str, Any] = field(default_factory=dict)  # keywords of `load`
    documents: Mapping[str, Path] = field(default_factory=dict)  # where to save each kind


def load_options(tool: Tool, values: Mapping[str, Any]) -> Any:
    """A tool's options from what a user typed, with each option that is a take read from its file."""
    takes = {option.name for option in describe(tool.options) if option.kind == "take"}
    return tool.options.from_mapping({name: load(value) if name in takes else value for name, value in values.items()})


def run_job(tool: Tool, options: Any, job: Job) -> Summary:
    take = load(job.source, **job.reading)
    result = tool.run(take, options)
    summary = summarise(take, result)
    if job.output:
        summary["warnings"] += map(asdict, save(result.take, job.output))
        summary["output"] = str(job.output)
    for kind, path in job.documents.items():
        save_document(result.documents[kind], path)
    return summary
