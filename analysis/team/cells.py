"""The notebook's cell that is running, and a line in place of a traceback when it is stopped."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.core.magic import no_var_expand

from sims.values import InputError

RUN_ALL = "choose Run > Run All Cells"
STOPPED = "Stopped before there was an answer."
# A keyword with dice, a range, a percentage or a list, as the command line takes them.
_UNQUOTED = re.compile(
    r"(?:^\s+|[(,]\s*)(\w+)\s*=\s*([+-]?\d+(?:(?:d\d|\.\.)[\w.:+-]*|%(?=\s*[,)])|(?:,-?\d+)+))"
)


def running_shell() -> Any:
    """IPython's, or None in a plain program."""
    return get_ipython()


def this_cell() -> tuple[str, str] | None:
    """The notebook's name and the cell's id, which stays the same when the cell is edited."""
    request = getattr(running_shell(), "parent_header", {})
    cell = request.get("metadata", {}).get("cellId")
    return (Path(os.environ.get("JPY_SESSION_NAME", "")).name, cell) if cell else None


def prepare(shell: Any, rule_cell: Callable[[str, str], object] | None = None) -> None:
    """Make the shell explain common slips, and run `%%rule` cells with this function."""

    @no_var_expand
    def rule(line: str, cell: str) -> object:
        if rule_cell is None:
            raise InputError(f"%%rule needs the workbench from the first cell, so {RUN_ALL}.")
        return rule_cell(line, cell)

    rule.__doc__ = rule_cell and rule_cell.__doc__
    shell.register_magic_function(rule, "cell")
    shell.set_custom_exc((KeyboardInterrupt, NameError, SyntaxError), _explain)
    if _rule_line_first not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.append(_rule_line_first)


def _rule_line_first(lines: list[str]) -> list[str]:
    """IPython wants %%rule on a cell's first line, so comments above it go under it."""
    code = (n for n, line in enumerate(lines) if line.strip()[:1] not in ("", "#"))
    if (first := next(code, 0)) and re.match(r"\s*%%rule\b", lines[first]):
        return [f"{lines[first].strip()}\n", *lines[:first], *lines[first + 1 :]]
    return lines


def _explain(
    shell: Any, kind: type, error: BaseException, trace: TracebackType, tb_offset: int | None = None
) -> None:
    if isinstance(error, SyntaxError) and (bare := _UNQUOTED.search(error.text or "")):
        kind, error = InputError, InputError(f'put the value in quotes: {bare[1]}="{bare[2]}".')
    elif line := _in_a_line(error, trace):
        vars(error)["_render_traceback_"] = lambda: [line]
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset)


def _in_a_line(error: BaseException, trace: TracebackType) -> str | None:
    """None for an unknown name inside a function, which a programmer would want traced."""
    if isinstance(error, KeyboardInterrupt):
        return STOPPED
    if not isinstance(error, NameError) or not error.name:
        return None
    if trace.tb_next and trace.tb_next.tb_next:
        return None
    return (
        f"Error: {error.name} is not known yet. If an earlier cell makes it, {RUN_ALL}, as after "
        f'every restart. If it is a word, such as a ship, put it in quotes: "{error.name}".'
    )
