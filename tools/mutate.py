"""Break the code one small change at a time, and list the changes that no test notices.

It works on a copy, and needs `fork`.
"""

import argparse
import ast
import importlib.util
import multiprocessing
import os
import re
import resource
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FLIPS = {" >= ": " > ", " > ": " >= ", " <= ": " < ", " < ": " <= ", " == ": " != ", " != ": " == "}
LIBRARIES = "pandas", "scipy.stats", "hypothesis", "icepool", "lark", "pydantic.main", "click"
BYTES_ALLOWED = 4 * 2**30


def code_mutants(text: str) -> Iterator[tuple[int, str]]:
    """Each comparison flipped and each whole number raised.

    It spares the wording of replays, and a module's private constants, which tune its speed.
    """
    lines = text.splitlines()

    def within(node: ast.AST) -> Iterator[tuple[int, str]]:
        if isinstance(node, ast.FunctionDef) and "tell" in node.name:
            return
        if isinstance(node, ast.Assign) and lines[node.lineno - 1].startswith("_"):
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


def mutants(name: str) -> Iterator[tuple[Path, int, str]]:
    """Of a folder, a file or a FILE:LINE."""
    place, _, line = name.partition(":")
    paths = sorted(Path(place).rglob("*.*")) or [Path(place)]
    for path in paths:
        if make := {".py": code_mutants, ".toml": data_mutants}.get(path.suffix):
            found = make(path.read_text("utf-8"))
            yield from ((path, n, new) for n, new in found if line in ("", str(n + 1)))


def run_tests(tests: list[str], seconds: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(1, 2)
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    resource.setrlimit(resource.RLIMIT_AS, (BYTES_ALLOWED, BYTES_ALLOWED))
    lean = "-x --assert=plain --tb=no --disable-plugin-autoload -o addopts=--import-mode=importlib"
    sys.exit(pytest.main([*lean.split(), "-Wignore::UserWarning", *tests]))


def pass_all(tests: list[str], seconds: int) -> bool:
    run = multiprocessing.get_context("fork").Process(target=run_tests, args=[tests, seconds])
    run.start()
    run.join()
    return run.exitcode == 0


def main(names: list[str], tests: list[str]) -> None:
    sys.dont_write_bytecode = False  # So that the first run compiles for all the others.
    assert pass_all(tests, 3_600), "the tests fail even with nothing changed"
    seconds = 2 * round(os.times().children_user + os.times().children_system) + 2
    sys.dont_write_bytecode = True  # A change could pass for the same file, by its size and time.
    changes, survived = [each for name in names for each in mutants(name)], 0
    for path, number, changed in changes:
        text = path.read_text("utf-8")
        lines = text.splitlines()
        lines[number] = changed
        path.write_text("\n".join(lines), "utf-8")
        Path(importlib.util.cache_from_source(path)).unlink(missing_ok=True)
        if pass_all(tests, seconds):
            survived += 1
            print(f"{path}:{number + 1}: {changed.strip()}", flush=True)
        path.write_text(text, "utf-8")
    print(f"{survived} of {len(changes)} changes survived.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="folders, files or FILE:LINE")
    parser.add_argument("--tests", nargs="+", required=True, help="the quickest first")
    asked = parser.parse_args()
    for library in LIBRARIES:  # Once, not for each change.
        importlib.import_module(library)
    with tempfile.TemporaryDirectory() as folder:
        skipped = shutil.ignore_patterns(".*", "__pycache__")
        os.chdir(shutil.copytree(ROOT, Path(folder, "copy"), ignore=skipped))
        sys.path.insert(0, str(Path.cwd()))
        main(asked.sources, asked.tests)
