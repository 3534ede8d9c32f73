"""Where a command's results go: the screen, standard output and files."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from analysis.cli.screen import drawn
from analysis.cli.waiting import progress as progress
from analysis.display.export import GRID_ENDINGS, TABLE_ENDINGS, csv_text, table_bytes
from analysis.display.saving import check_name, check_writable, meant, write, writing
from sims.values import InputError, about

if TYPE_CHECKING:
    from analysis.display.style import Chart
    from analysis.display.views import View
    from analysis.running.crosstab import Grid
    from analysis.running.table import AnyTable

_ENDINGS = {"csv": TABLE_ENDINGS, "markdown": (".md",)}


@dataclass(frozen=True)
class Output:
    csv: str | None
    markdown: str | None
    plot: str | None

    @staticmethod
    def take(given: dict[str, Any], is_grid: bool = False) -> Output:
        """Remove the output options from a command's arguments, and check them before any work."""
        output = Output(*(given.pop(name, None) for name in ("csv", "markdown", "plot")))
        named = {flag: path for flag, path in vars(output).items() if path is not None}
        if len({meant(path).resolve() for path in named.values()}) < len(named):
            raise InputError("each of --csv, --markdown and --plot needs a place of its own.")
        if output.plot is not None:
            from analysis.display.style import image_kind

            image_kind(output.plot)
        sources = {Path(path).resolve() for path in _read_by(given)}
        for flag, path in named.items():
            if flag == "csv" and is_grid:
                check_name(path, "a grid", GRID_ENDINGS)
            elif flag in _ENDINGS:
                check_name(path, f"the output of --{flag}", _ENDINGS[flag])
            if meant(path).resolve() in sources:
                raise InputError(f"{path}: this command reads that file. Save under another name.")
            if path != "-":
                check_writable(path)
        return output

    def deliver(
        self,
        table: AnyTable | Grid,
        parts: Iterable[View | str],
        picture: Callable[[], Chart] | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        """Save the table first and draw the picture last, so that no failure loses the results.

        `parts` are the paragraphs and tables that a person reads. `notes` go to standard error.
        """
        parts, written = list(parts), []
        try:
            if self.csv and self.csv != "-":
                with progress():
                    data = table_bytes(table, self.csv)
                write(self.csv, data)
                written.append(self.csv)
            if self.markdown and self.markdown != "-":
                write(self.markdown, _markdown(parts))
                written.append(self.markdown)
            say(self._standard_output(table, parts))
            for note in notes:
                click.echo(f"Note: {note}", err=True)
            if self.plot and picture:
                with about("plot"), progress():
                    image = picture().render(Path(self.plot).suffix.lower()[1:])
                write(self.plot, image)
                written.append(self.plot)
        finally:
            for path in written:
                click.echo(f"Wrote {path}", err=True)

    def _standard_output(self, table: AnyTable | Grid, parts: list[View | str]) -> str | bytes:
        if self.csv == "-":
            return csv_text(table).encode()
        if self.markdown == "-":
            return _markdown(parts)
        return "\n".join(part if isinstance(part, str) else drawn(part) for part in parts)


def _read_by(given: dict[str, Any]) -> Iterator[str]:
    for name in ("scenarios", "rules", "variants", "targets", "file", "voyage", "log"):
        paths = given.get(name) or ()
        yield from [paths] if isinstance(paths, str) else paths


def _markdown(parts: list[View | str]) -> bytes:
    from analysis.display.documents import Paragraph, PlainText, markdown

    def written(part: View | str) -> str:
        if isinstance(part, PlainText):
            return markdown(part.blocks)
        return markdown([Paragraph(part)]) if isinstance(part, str) else f"{part.markdown()}\n"

    return "".join(f"{written(part)}\n" for part in parts if part).encode()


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
