"""What import-linter does not see: names that stand twice, and imports that run in a circle."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import takeforge_maya

ROOT = Path(takeforge_maya.__file__).parent
MODULES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_bytes()
    )
    for path in ROOT.rglob("*.py")
}


def defined_by(node):
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)]


def test_no_two_public_names_are_the_same():
    places = defaultdict(set)
    for module, tree in MODULES.items():
        for name in (name for node in tree.body for name in defined_by(node) if not name.startswith("_")):
            places[name].add(module)
    assert {name: modules for name, modules in places.items() if len(modules) > 1} == {}


def imported_by(tree):
    """Also within functions, and for type checkers."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in MODULES:
            named = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in named)


def test_no_import_runs_in_a_circle():
    graph = {module: set(imported_by(tree)) for module, tree in MODULES.items() if module != ROOT.name}
    assert len(list(TopologicalSorter(graph).static_order())) >= len(graph)
