"""The commands of the designer's loop."""

from typing import Any

import click

import analysis
from analysis.cli.options import shared, single
from analysis.cli.output import Output, progress
from sims.values import InputError


@click.command()
@shared("rules set csv")
def rules(**given: Any) -> None:
    """List every setting, with its value, kind and meaning."""
    output = Output.take(given)
    table = analysis.rules(**given)
    meanings = (table["meaning"] + " " + table["readings"]).str.strip()
    output.deliver(table, [analysis.show(table.assign(meaning=meanings).drop(columns="readings"))])


@click.command()
@click.argument("variants", nargs=-1, metavar="[BEFORE] AFTER")
@shared("rules set study inputs voyage metric trials precision seed workers csv markdown plot")
def compare(variants: tuple[str, ...], **given: Any) -> None:
    """Show what a variant moves, largest change first.

    BEFORE is the default rules if left out. --set changes the AFTER side, and can stand for it.
    """
    if len(variants) > 2:
        raise InputError(f"compare takes one or two variant files, not {len(variants)}.")
    output = Output.take(given)
    with progress():
        table = analysis.compare(*variants, **given)
    parts = [*table["sentence"]] or ["Nothing moved: both rule sets give the same answers here."]
    parts += table.attrs.get("notes", [])
    if len(table):
        parts += ["", f"Before: {table['rules_before'][0]}", f"After: {table['rules_after'][0]}"]
    output.deliver(table, parts, lambda: analysis.plot_compare(table))


@click.command()
@shared("rules set study inputs voyage metric trials seed workers csv markdown plot")
def rulings(**given: Any) -> None:
    """Rank the open readings by how far they move the answers.

    For the printed numbers that one result hangs on, see `helmsim sensitivity`.
    """
    output = Output.take(given)
    with progress():
        table = analysis.rulings(**given)
    output.deliver(table, [analysis.show(table)], lambda: analysis.plot_rulings(table))


@click.command()
@click.argument("study", required=False)
@shared("inputs voyage metric rules set trials seed workers csv markdown plot")
def sensitivity(**given: Any) -> None:
    """Rank the printed numbers by how far they move one result.

    For example: helmsim sensitivity fatigue --input days=9 --metric dead --plot tornado.png
    """
    output = Output.take(given)
    with progress():
        table = analysis.sensitivity(**given)
    parts = [f"{table.attrs['result']}.", *table["sentence"]]
    parts = parts if len(table) else ["No printed number moves this result by one step."]
    output.deliver(table, parts, lambda: analysis.plot_sensitivity(table))


@click.command()
@click.argument("targets")
@shared("rules set trials seed workers csv markdown plot")
def check(**given: Any) -> int:
    """Test the rules against design goals. Exits 1 unless all pass."""
    from analysis.design.checking import PASS, tally

    output = Output.take(given)
    with progress():
        table = analysis.check(**given)
    opening = f"{tally(table)}. Rules: {table['rules'][0]}"
    output.deliver(table, [opening, analysis.show(table)], lambda: analysis.plot_check(table))
    return int((table["verdict"] != PASS).any())


@click.command()
@click.argument("targets")
@single("--out", "VARIANT", "Write the proposal to this variant file.")
@shared("vary rules set trials seed workers csv markdown plot")
def tune(**given: Any) -> int:
    """Find the smallest edit that meets all targets. Exits 1 if none does."""
    from analysis.design.checking import PASS

    output = Output.take(given)
    with progress():
        table = analysis.tune(**given)
    best, passing = table.iloc[0], table["verdict"][0] == PASS
    if passing:
        opening = f"Tried {len(table):,} rule sets. Proposal: {best['edit']}"
        saved = (
            f"Wrote {given['out']}" if given["out"] else "Add --out FILE to save it as a variant."
        )
    else:
        opening = (
            f"None of {len(table):,} rule sets meets every target. Nearest miss: {best['edit']}"
        )
        saved = "No variant was written. Try wider ranges, or vary another rule."
    effects = best["side_effects"].splitlines() or ["None."]
    closing = ["", "Side effects on other headline results:", *effects, "", saved]
    output.deliver(
        table,
        [opening, *best["results"].splitlines(), "", analysis.show(table), *closing],
        lambda: analysis.plot_tune(table),
    )
    return int(not passing)


COMMANDS = [rules, compare, rulings, sensitivity, check, tune]
