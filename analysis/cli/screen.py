"""A table as the terminal shows it."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analysis.display.views import View

MAX_ROWS = 1_000
_WIDTH_IN_A_PIPE = 200
_GAP = "  "


def drawn(view: View) -> str:
    shown = replace(view, rows=view.rows[:MAX_ROWS])
    rows = [shown.header, *shown.rows]
    numeric = [shown.is_numeric(column) for column in range(len(view.header))]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH_IN_A_PIPE
    lines = [line.rstrip() for line in _padded(rows, numeric, room) or _folded(rows, numeric, room)]
    if (hidden := len(view.rows) - MAX_ROWS) > 0:
        lines.append(f"... and {hidden:,} more rows. Use --csv to get them all.")
    return "\n".join([*lines, *filter(None, [view.caption, *view.notes])])


def _padded(rows: list[Sequence[str]], numeric: list[bool], room: int) -> list[str]:
    """What Rich would draw, in a hundredth of its time; or nothing, if a cell needs folding."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    whole = sum(widths) + len(_GAP) * (len(widths) - 1)
    if whole > room or not all(cell.isprintable() for row in rows for cell in row):
        return []

    def pad(cell: str, width: int, right: bool) -> str:
        spaces = " " * (width - cell_len(cell))
        return spaces + cell if right else cell + spaces

    header, *body = (_GAP.join(map(pad, row, widths, numeric)) for row in rows)
    return [header, ("─" if sys.stdout.encoding.lower().startswith("utf") else "-") * whole, *body]


def _folded(rows: list[Sequence[str]], numeric: list[bool], room: int) -> list[str]:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        header_style=None,
    )
    for name, right in zip(rows[0], numeric, strict=True):
        table.add_column(Text(name), justify="right" if right else "left", overflow="fold")
    for row in rows[1:]:
        table.add_row(*map(Text, row))
    console = Console(width=room)
    with console.capture() as captured:
        console.print(table)
    return captured.get().splitlines()
