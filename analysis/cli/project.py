"""The commands that make the report, a workspace and the notebooks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import analysis
from analysis.catalogue.wording import figure
from analysis.cli.options import several, shared, single
from analysis.cli.output import Output, progress, say

_MAX_MOVES_SHOWN, _MAX_FAILURES_SHOWN = 25, 5


@click.command()
@single("--out", "DIR", "Its folder. [default: reports]", "reports")
@click.option(
    "--check", is_flag=True, help="Write nothing; exit 1 if the folder's CSVs are out of date."
)
@single("--targets", "FILE", "Your design goals. [default: each game's own]")
@several("--voyage voyages", "FILE", "Cover this voyage too. Repeatable.")
@several("--game games", "NAME", "Cover only this game. Repeatable.")
@shared("rules set trials seed workers csv markdown")
def report(**given: Any) -> int:
    """Write the balance report: what to change, with figures and CSVs."""
    output = Output.take(given)
    with progress():
        table = analysis.report(**given)
    folder = Path(given["out"])
    if not given["check"]:
        ending = [] if output.markdown else [f"Open {folder / 'index.html'}"]
        output.deliver(table, [*_top_findings(table), *ending], notes=table.attrs["notes"])
        return 0
    if table.empty:
        output.deliver(table, [f"The report in {folder} matches the rules."])
        return 0
    shown = table.groupby("file", sort=False).head(3)["sentence"].head(_MAX_MOVES_SHOWN)
    opening = (
        f"The report in {folder} does not match the rules. {figure(len(table), 'numbers')} moved:"
    )
    hidden = len(table) - len(shown)
    rest = [f"... and {hidden:,} more; --csv lists them all."] if hidden else []
    advice = "Run the same command without --check to bring it up to date."
    output.deliver(table, [opening, *shown, *rest, advice])
    return 1


def _top_findings(table: Any) -> Iterator[str]:
    """The worst failures with their mends, and then the other findings in a line each."""
    if table.attrs["verdict"]:
        yield from (table.attrs["verdict"], "")
    is_failure = table["section"] == "advice"
    for row in table[is_failure].head(_MAX_FAILURES_SHOWN).itertuples():
        yield row.finding
        if row.errata:
            yield from (f"  {line}" for line in f"Errata: {row.errata}".splitlines() if line)
        yield from (f"  {row.detail}", "")
    if (more := is_failure.sum() - _MAX_FAILURES_SHOWN) > 0:
        yield from (f"The report has {figure(more, 'more failures')}.", "")
    yield from (*table[~is_failure]["finding"], "")


@click.command()
@click.argument("directory", metavar="DIR")
@single("--source", "URL", "Where its workflow installs helmsim from.")
def init(directory: str, source: str | None) -> None:
    """Give a design team its own folder. Never overwrites a file."""
    written = [f"Wrote {path}" for path in analysis.init(directory, source=source)]
    say("\n".join([*written, "Files that were already there are untouched. Start with README.md."]))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def lab(arguments: tuple[str, ...]) -> int:
    """Open the notebooks in JupyterLab.

    They are copied to ./notebooks if there are none there. Any arguments go to JupyterLab.
    """
    return analysis.lab(*arguments)


COMMANDS = [report, lab, init]
