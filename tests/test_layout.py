"""What each folder imports: only the folders above it, and only what exists."""

import ast
import pkgutil
import re

import pytest

from support.media import ROOT

ORDER = ["models", "storage", "formats", "steps", "results", "transforms", "pipelines", "cli", "api"]


def imported(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{name.name}" for name in node.names)
            elif isinstance(node, ast.Import):
                yield from (name.name for name in node.names)


@pytest.mark.parametrize("folder", ORDER)
def test_a_folder_imports_only_those_above_it(folder):
    used = {found[1] for name in imported(folder) if (found := re.match(r"castlist\.(\w+)", name))}
    assert "models" in used
    assert used & set(ORDER[ORDER.index(folder) + 1 :]) == set()


@pytest.mark.parametrize("folder", ORDER[: ORDER.index("transforms")])
def test_only_graphs_and_their_transforms_need_beam(folder):
    assert [name for name in imported(folder) if name.startswith("apache_beam")] == []


@pytest.mark.parametrize("folder", ["benchmarks", "scripts"])
def test_what_scripts_import_from_castlist_exists(folder):
    names = {name for name in imported(folder) if name.startswith("castlist.")}
    assert names
    for name in names:
        pkgutil.resolve_name(name)
