"""Where a command's results go: the screen, standard output and files."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from analysis.cli.waiting import progress as progress
from analysis.display.export import csv_bytes, csv_text, write, writing
from sims.values import InputError

if TYPE_CHECKING:
    import pandas as pd

    from analysis.display.style import Chart
    from analysis.display.views import View

_MAX_ROWS_ON_SCREEN = 1_000
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".toml", ".ipynb")


@dataclass(frozen=True)
class Output:
    csv: str | None
    markdown: str | None
    plot: str | None

    @staticmethod
    def take(given: dict[str, Any]) -> Output:
        """Remove the output options from a command's arguments, and check them before any work."""
        output = Output(*(given.pop(name, None) for name in ("csv", "markdown", "plot")))
        paths = [Path(path) for path in (output.csv, output.markdown, output.plot) if path]
        if len({path.resolve() for path in paths}) < len(paths):
            raise InputError("each of --csv, --markdown and --plot needs a place of its own.")
        if output.plot:
            from analysis.display.style import image_kind

            image_kind(output.plot)
        read = (given.get(name) for name in ("scenarios", "rules", "targets", "file", "voyage"))
        sources = {Path(path).resolve() for path in read if path}
        for path in paths:
            if path.suffix.lower() in _OTHER_FORMATS:
                raise InputError(
                    f"{path}: results are not saved as {path.suffix}. Name a .csv file, which "
                    "spreadsheets open, or a .md file for Markdown."
                )
            if path.resolve() in sources:
                raise InputError(f"{path}: this command reads that file. Save under another name.")
        return output

    def deliver(
        self,
        table: pd.DataFrame,
        parts: Iterable[View | str],
        picture: Callable[[], Chart] | None = None,
    ) -> None:
        """`parts` are the paragraphs and tables that a person reads."""
        from analysis.display.views import View, as_markdown

        parts, files = list(parts), {}
        text = "\n\n".join(
            p.markdown() if isinstance(p, View) else as_markdown(p) for p in parts if p
        )
        if self.plot and picture:
            files[self.plot] = picture().render(Path(self.plot).suffix.lower()[1:])
        if self.csv:
            files[self.csv] = csv_text(table).encode() if self.csv == "-" else csv_bytes(table)
        if self.markdown:
            files[self.markdown] = f"{text}\n\n".encode()
        piped = files.pop("-", None)
        for path, data in files.items():
            write(path, data)
        if piped is None:
            say("\n".join(_drawn(part) if isinstance(part, View) else part for part in parts))
        else:
            say(piped)
        for path in files:
            click.echo(f"Wrote {path}", err=True)


def say(text: str | bytes) -> None:
    """Print to standard output. A reader who has gone away, as `head` does, is no error."""
    with writing(Path("standard output")):
        try:
            click.echo(text, nl=isinstance(text, str))
        except OSError as error:
            # Python would otherwise try the same output again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # EINVAL is Windows' word for it.
                raise


def _drawn(view: View) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, name in enumerate(view.header):
        numeric = view.is_numeric(column)
        table.add_column(Text(name), justify="right" if numeric else "left", overflow="fold")
    for row in view.rows[:_MAX_ROWS_ON_SCREEN]:
        table.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else 200)
    with console.capture() as captured:
        console.print(table)
    lines = [line.rstrip() for line in captured.get().splitlines()]
    if (hidden := len(view.rows) - _MAX_ROWS_ON_SCREEN) > 0:
        lines.append(f"... and {hidden:,} more rows. Use --csv to get them all.")
    return "\n".join([*lines, *filter(None, [view.caption, *view.notes])])
