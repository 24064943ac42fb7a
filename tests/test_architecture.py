"""Imports go one way."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

# A module may import from its own layer and from those before it.
LAYERS = [
    "sp_reasoner.base",
    "sp_reasoner.views",
    "sp_reasoner.corpus sp_reasoner.wordlist sp_reasoner.alignment",
    "sp_reasoner.readings",
    "sp_reasoner.formats",
    "sp_reasoner.search",
    "sp_reasoner.results",
    "sp_reasoner",
    "sp_reasoner.learning",
    "pci_bridge.logic",
    "pci_bridge.factors",
    "pci_bridge.bayes",
    "pci_bridge.formats",
    "pci_bridge.maxent",
    "pci_bridge.learning",
    "pci_bridge.comparison",
    "pci_bridge.api",
    "pci_bridge.cli",
    "pci_bridge.__main__",
]
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_bytes())
    for package in ("sp_reasoner", "pci_bridge")
    for path in sorted((ROOT / package).rglob("*.py"))
    if path.stem != "__init__"
}


def imports(module):
    """The project's modules that one imports, inside functions too."""
    names = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            names |= {node.module} | {f"{node.module}.{alias.name}" for alias in node.names}
    return names & TREES.keys()


def layer(module):
    """The layer that names the module most closely."""
    return max(
        (len(name), index)
        for index, names in enumerate(LAYERS)
        for name in names.split()
        if f"{module}.".startswith(f"{name}.")
    )[1]


def test_no_module_imports_from_a_later_layer():
    assert [(a, b) for a in TREES for b in imports(a) if layer(b) > layer(a)] == []


def test_there_is_no_cycle():
    order = TopologicalSorter({module: imports(module) for module in TREES}).static_order()
    assert set(order) == set(TREES)


@pytest.mark.parametrize(
    ("call", "allowed"),
    [
        ("print", ("pci_bridge.cli",)),
        (
            "read_text",
            (
                "sp_reasoner.formats.loading",
                "sp_reasoner.learning.api",
                "pci_bridge.api",
                "pci_bridge.cli",
            ),
        ),
    ],
)
def test_only_the_edge_reads_and_prints(call, allowed):
    callers = {
        module
        for module, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == call
    }
    assert callers
    assert [module for module in callers if not module.startswith(allowed)] == []
