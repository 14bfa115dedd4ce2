"""No module takes part in an import cycle, and a command loads only the libraries that it needs."""

import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import personfit

UNUSED_BY_SCREEN = ("streamlit", "altair", "scipy.stats", "joblib", "dask", "pyreadstat", "python_calamine")


def imports_within(package):
    """Each module's imports of the package, also those inside a function or under TYPE_CHECKING."""
    paths = {".".join(path.relative_to(package.parent).with_suffix("").parts): path for path in package.rglob("*.py")}
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    return {name: set(imported_by(path, paths)) & paths.keys() for name, path in paths.items()}


def imported_by(path, modules):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            yield from (name if name in modules else node.module for name in names)


def test_there_is_no_import_cycle():
    graph = imports_within(Path(personfit.__file__).parent)
    assert "personfit.commands.screen" in graph["personfit.cli"]
    TopologicalSorter(graph).prepare()


def test_a_cycle_under_type_checking_would_be_found(tmp_path):
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy/a.py").write_text("from toy import b")
    (tmp_path / "toy/b.py").write_text("if TYPE_CHECKING:\n    from toy.a import A")
    with pytest.raises(CycleError):
        TopologicalSorter(imports_within(tmp_path / "toy")).prepare()


def test_screening_loads_no_slow_library_that_it_does_not_use():
    script = "import sys, personfit.commands.screen; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "personfit.reporting.render" in loaded
    assert [library for library in UNUSED_BY_SCREEN if library in loaded] == []
