"""Recipes and checks over a whole library, from Python. Under mayapy, they take scenes as well."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from takeforge_maya.batch.planning import Destination, plan_jobs
from takeforge_maya.batch.recipe import Recipe
from takeforge_maya.batch.recipe_file import RecipeLike, read_recipe
from takeforge_maya.batch.runner import Progress, run_jobs
from takeforge_maya.batch.steps import READING, Step
from takeforge_maya.errors import OptionError, caution
from takeforge_maya.files import PathLike, as_path, listed_paths
from takeforge_maya.host.batch.choose import find_backend
from takeforge_maya.model.take import Take
from takeforge_maya.motion.result import Result, require_take
from takeforge_maya.report.summary import Summary, worst_first

if TYPE_CHECKING:
    from concurrent.futures import Executor

Inputs = PathLike | Iterable[PathLike]


def load_recipe(source: RecipeLike, settings: Mapping[str, Any] | None = None) -> Recipe:
    """Read and validate a recipe, from its file or from the same keys in a mapping.

    `settings` replace its values, as {"retarget.to": "hero.fbx", "read.unit": "m"}. Paths in a file are relative to
    that file; others are relative to the working folder.
    """
    return read_recipe(source, settings, type(find_backend()))


def apply_recipe(take: Take, recipe: RecipeLike) -> Result:
    """A recipe's steps on a take in memory, and a check of the outcome. Overrides go by its origin and name."""
    require_take(take, "The first argument of apply_recipe")
    return load_recipe(recipe).apply(take)


def run_recipe(
    recipe: RecipeLike,
    inputs: Inputs,
    output: PathLike,
    *,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    resume: bool = True,
    previews: bool = False,
    jobs: int = 1,
    executor: Executor | None = None,
    shard: tuple[int, int] | None = None,
    progress: Progress | None = None,
) -> list[Summary]:
    """`takeforge run`: a recipe over files, folders and wildcards, into the folder `output`.

    Returns a summary for each take, worst first. One that failed has an "error"; only a bad recipe or plan raises.

    settings   replace values of the recipe, as {"retarget.to": "hero.fbx"}
    resume     skip the clips whose outputs are up to date
    previews   keep what an HTML report draws
    jobs       how many worker processes; 0 for one on each core
    executor   any concurrent.futures executor, in place of those workers
    shard      (K, N): do only the Kth of N parts
    progress   called with each file's summaries, the number of files done, and the number in all
    """
    as_path(output, "The output folder")
    destination = Destination(output, overwrite=overwrite)
    plan = plan_jobs(load_recipe(recipe, settings), _listed(inputs), destination, find_backend(), preview=previews)
    for message in plan.cautions:
        caution(message)
    summaries = run_jobs(plan.jobs, jobs=jobs, executor=executor, shard=shard, resume=resume, progress=progress)
    return worst_first(plan.packed(summaries, shard, caution))


def check_files(
    inputs: Inputs,
    *,
    previews: bool = False,
    jobs: int = 1,
    executor: Executor | None = None,
    shard: tuple[int, int] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> list[Summary]:
    """`takeforge check`: a summary of every take in these files, folders and wildcards, worst first.

    `options` are those of `check_take` and of `load`. The other keywords are as for `run_recipe`.
    """
    reading = {key: value for key, value in options.items() if key in READING and value is not None}
    values = {key: value for key, value in options.items() if key not in READING}
    recipe = Recipe({"check": Step("check", values)}, reading, all_takes=True)
    recipe.validate()
    plan = plan_jobs(recipe, _listed(inputs), Destination(writes_takes=False), find_backend(), preview=previews)
    for message in plan.cautions:
        caution(message)
    return worst_first(run_jobs(plan.jobs, jobs=jobs, executor=executor, shard=shard, progress=progress))


def _listed(inputs: Inputs) -> Iterable[PathLike]:
    paths = listed_paths(inputs, "An input")
    if not paths:
        raise OptionError("The list of inputs is empty. Name a file, a folder or a wildcard.")
    return paths
