"""Break the mechanics one small change at a time, and list the changes that no test notices.

It works on a copy, needs `fork`, and takes about half an hour. Name files to break only those.
"""

import ast
import importlib
import multiprocessing
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FLIPS = {" >= ": " > ", " > ": " >= ", " <= ": " < ", " < ": " <= ", " == ": " != ", " != ": " == "}
NOT_MECHANICS = ("__init__.py", "rules.py", "terms.py", "plan.py")
SECONDS_ALLOWED = 120


def code_mutants(text: str) -> Iterator[tuple[int, str]]:
    """Each comparison flipped and each whole number raised, outside the wording of replays."""
    lines = text.splitlines()

    def within(node: ast.AST) -> Iterator[tuple[int, str]]:
        if isinstance(node, ast.FunctionDef) and "tell" in node.name:
            return
        if isinstance(node, ast.Constant) and type(node.value) is int:
            line = lines[node.lineno - 1]
            before, after = line[: node.col_offset], line[node.end_col_offset :]
            yield node.lineno - 1, f"{before}{node.value + 1}{after}"
        if isinstance(node, ast.Compare):
            line = lines[node.lineno - 1]
            before, rest = line[: node.left.end_col_offset], line[node.left.end_col_offset :]
            for old, new in FLIPS.items():
                if rest.lstrip(")").startswith(old):
                    yield node.lineno - 1, before + rest.replace(old, new, 1)
        for child in ast.iter_child_nodes(node):
            yield from within(child)

    return within(ast.parse(text))


def data_mutants(text: str) -> Iterator[tuple[int, str]]:
    """Each number of the rules data off by one."""
    for number, line in enumerate(text.splitlines()):
        for found in re.finditer(r"(?<== )(?<!nudge = )-?\d+", line):
            yield number, f"{line[: found.start()]}{int(found[0]) + 1}{line[found.end() :]}"


def run_tests(game: str) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    quickest_first = [
        f"tests/sims/{game}/test_mechanics.py",
        "tests/test_known_values.py",
        *["tests/sims/aether/test_voyage.py"] * (game == "aether"),
        "tests/analysis/test_replay.py",
        "tests/analysis/test_extremes.py",
        "tests/sims/test_against_icepool.py",
    ]
    sys.exit(pytest.main(["-xq", "--assert=plain", "-Wignore::UserWarning", *quickest_first]))


def survives(game: str) -> bool:
    tests = multiprocessing.get_context("fork").Process(target=run_tests, args=[game])
    tests.start()
    tests.join(SECONDS_ALLOWED)
    tests.kill()
    return tests.exitcode == 0


def main(names: list[str]) -> None:
    games = "aether", "voidspace"
    paths = list(map(Path, names)) or [
        path
        for game in games
        for path in sorted(Path("sims", game).rglob("*.*"))
        if path.name not in NOT_MECHANICS
    ]
    assert all(map(survives, games)), "the tests fail even with nothing changed"
    tried = survived = 0
    for path in paths:
        text = path.read_text("utf-8")
        for number, changed in (code_mutants if path.suffix == ".py" else data_mutants)(text):
            lines = text.splitlines()
            lines[number] = changed
            path.write_text("\n".join(lines), "utf-8")
            tried += 1
            if survives(path.parts[1]):
                survived += 1
                print(f"{path}:{number + 1}: {changed.strip()}", flush=True)
        path.write_text(text, "utf-8")
    print(f"{survived} of {tried} changes survived.")


if __name__ == "__main__":
    for library in "pandas", "scipy.stats", "hypothesis", "icepool":  # Once, not for each change.
        importlib.import_module(library)
    sys.dont_write_bytecode = True
    with tempfile.TemporaryDirectory() as folder:
        skipped = shutil.ignore_patterns(".*", "__pycache__")
        os.chdir(shutil.copytree(ROOT, Path(folder, "copy"), ignore=skipped))
        main(sys.argv[1:])
