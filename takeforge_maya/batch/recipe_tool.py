"""A recipe as one tool, so that Maya gets a command, a tab and a button for it like any other."""

from __future__ import annotations

from dataclasses import dataclass, replace

from takeforge_maya.batch.recipe_file import read_recipe
from takeforge_maya.documents.base import DocumentLike
from takeforge_maya.errors import OptionError
from takeforge_maya.model.take import Take
from takeforge_maya.motion.motion import Motion
from takeforge_maya.motion.result import Result
from takeforge_maya.options import Options, option
from takeforge_maya.tools.base import Tool
from takeforge_maya.tools.shared_options import contacts_option


@dataclass(frozen=True)
class RecipeOptions(Options):
    recipe: DocumentLike = option(
        None, "A .toml file with a [[step]] for each tool.", short="rcp", kind="file", required=True
    )
    contacts: DocumentLike | None = contacts_option()  # for the first step alone, which may change the timing


def _run(take: Take, options: RecipeOptions, earlier: Motion | None = None) -> Result:
    recipe = read_recipe(options.recipe)
    for step in recipe.steps.values():
        if step.target():
            raise OptionError(
                f"The recipe's '{step.command}' step puts the motion on {step.target()}, not on {take.title}. "
                "Run it over files, or leave that step out and use its own tab first."
            )
    first = next((name for name in recipe.steps if name not in recipe.disabled), None)
    steps = {
        name: step.with_contacts(options.contacts) if name == first else step for name, step in recipe.steps.items()
    }
    return replace(recipe, steps=steps).apply(take)


RECIPE = Tool(
    name="apply_recipe",
    command="recipe",
    maya_command="takeForgeRecipe",
    title="Recipe",
    summary="Run a recipe's tools one after another, as one undo step.",
    options=RecipeOptions,
    run=_run,
    suffix=lambda options: read_recipe(options.recipe).suffix or "_Recipe",
)
