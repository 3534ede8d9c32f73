import ast
import subprocess
import sys

import pytest

import analysis
import sims
from tests.support import ROOT

OUTPUT = ("analysis", "pandas", "matplotlib", "rich", "click")
FORBIDDEN = {
    "sims": OUTPUT,
    "sims/engine": ("sims.aether", "sims.voidspace", "sims.rules", "sims.settings"),
    "sims/aether": ("sims.voidspace",),
    "sims/voidspace": ("sims.aether",),
    "analysis": ("tests", "tools", "notebooks"),
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_point_one_way(folder):
    names = [(p.name, name) for p in (ROOT / folder).rglob("*.py") for name in imported(p)]
    assert names
    assert [pair for pair in names if pair[1].startswith(FORBIDDEN[folder])] == []


def test_help_loads_no_heavy_library():
    script = "import sys; from analysis.cli.main import run; run(['--help']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "click" in loaded
    assert not {"numpy", "pandas", "scipy", "matplotlib", "pydantic", "rich"} & set(loaded)


@pytest.mark.parametrize("package", [analysis, sims])
def test_every_public_name_is_documented(package):
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    for name in package.__all__:
        assert getattr(package, name).__doc__, name
        assert f"`{name}" in manual, name


def test_every_command_is_a_function():
    from analysis.cli.main import helmsim

    assert set(helmsim.commands) <= set(analysis.__all__)
