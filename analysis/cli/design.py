"""The commands of the designer's loop."""

from typing import Any

import click

import analysis
from analysis.catalogue.declaration import PLAY, Study
from analysis.catalogue.wording import figure, joined
from analysis.cli.options import several, shared, single
from analysis.cli.output import Output, progress, say
from analysis.cli.studies import parameters
from analysis.cli.written import ForAStudy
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
@shared("rules set study inputs voyage metric games play goal")
@shared("trials precision seed workers csv markdown plot")
def compare(variants: tuple[str, ...], **given: Any) -> None:
    """Show what a variant moves, largest change first.

    BEFORE is the default rules if left out. --set changes the AFTER side, and can stand for it.
    """
    from analysis.display.naming import rules_in_words

    if len(variants) > 2:
        raise InputError(f"compare takes one or two variant files, not {len(variants)}.")
    output = Output.take(given)
    with progress():
        table = analysis.compare(*variants, **given)
    facts = table.attrs
    parts = [*table["sentence"]] or [facts["stillness"]]
    parts += [*facts["notes"], *_errata(facts["errata"])]
    before, after = (rules_in_words([facts[side]]) for side in ("rules_before", "rules_after"))
    parts += ["", f"Before: {before}", f"After: {after}"]
    output.deliver(table, parts, lambda: analysis.plot_compare(table))


@click.command()
@shared("rules set study inputs voyage metric games play goal")
@shared("trials seed workers csv markdown plot")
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
@shared("inputs voyage metric play goal rules set trials seed workers csv markdown plot")
def sensitivity(**given: Any) -> None:
    """Rank the printed numbers by how far they move one result.

    For example: helmsim sensitivity STUDY --input NAME=VALUE --metric NAME --plot tornado.png
    """
    output = Output.take(given)
    with progress():
        table = analysis.sensitivity(**given)
    moved = [*table["sentence"]] or ["No printed number moves this result by one step."]
    parts = [f"{table.attrs['result']}.", *moved, *table.attrs["notes"]]
    output.deliver(table, parts, lambda: analysis.plot_sensitivity(table))


@click.command()
@click.argument("targets", required=False)
@shared("play goal rules set trials seed workers csv markdown plot")
def check(**given: Any) -> int:
    """Test the rules against design goals. Exits 1 unless all pass.

    With no file of TARGETS, they are each game's default ones.
    """
    from analysis.design.checking import Verdict, tally

    output = Output.take(given)
    with progress():
        table = analysis.check(**given)
    parts: list[Any] = [f"{tally(table)}.", analysis.show(table)]
    output.deliver(table, parts, lambda: analysis.plot_check(table))
    return int((table["verdict"] != Verdict.PASS).any())


@click.command()
@click.argument("targets", required=False)
@single("--out", "VARIANT", "Write the proposal to this variant file.")
@shared("play goal vary rules set trials seed workers csv markdown plot")
def tune(**given: Any) -> int:
    """Find the smallest edit that meets all targets. Exits 1 if none does.

    With no --vary, it tries what each failing target lists, or else every playable number.
    """
    from analysis.design.checking import Verdict

    output = Output.take(given)
    with progress():
        table = analysis.tune(**given)
    best, passing = table.iloc[0], table["verdict"][0] == Verdict.PASS
    count = figure(len(table), "rule sets")
    if passing:
        opening = f"Tried {count}. Proposal: {best['edit']}"
        saved = _how_it_is_kept(table.attrs["proposal"], given)
    else:
        opening = f"None of {count} meets every target. Nearest miss: {best['edit']}"
        saved = "No variant was written. Try wider ranges, or another rule, with --vary."
    effects = best["side_effects"].splitlines() or ["None."]
    parts = [opening, *best["results"].splitlines(), "", analysis.show(table)]
    parts += ["", "Side effects:", *effects]
    parts += [*_errata(table.attrs["errata"] if passing else []), "", saved]
    output.deliver(table, parts, lambda: analysis.plot_tune(table))
    return int(not passing)


def _choices_of(study: Study) -> click.Command:
    def answer(**given: Any) -> None:
        output = Output.take(given)
        with progress():
            table = analysis.choices(study, **given)
        output.deliver(table, [analysis.show(table)], lambda: analysis.plot_choices(table))

    inputs = [each for each in parameters(study) if each.name != PLAY.name]
    help = f"Ask whether each decision in {study.name} is a real one."
    command = click.Command(study.name, callback=answer, params=inputs, help=help)
    return shared("rules set vary workers csv markdown plot")(command)


@click.command(
    cls=ForAStudy, command_for=_choices_of, options_metavar="STUDY [OPTIONS]", no_args_is_help=True
)
@shared("rules set")
def choices(**given: Any) -> None:
    """Ask whether each decision is a real one, and how to make it.

    STUDY is a mechanic of the variant given by --rules, a study that a house rule puts a choice in,
    or voyage FILE. For its options, see helmsim choices STUDY --help.
    """
    raise InputError("name the study, as in: helmsim choices STUDY --rules FILE.")


@click.command()
@shared("rules set")
@several("--game games", "NAME", "Write only this game's. Repeatable.")
@click.option("--errata", is_flag=True, help="Only what differs from the book as printed.")
@click.option("--clean", is_flag=True, help="Do not mark what differs.")
@click.option("--keys", is_flag=True, help="Give each passage as a line of a [text] table.")
@single("--out", "FILE", "Save it as .md, or as .html to paste into a word processor.")
def book(**given: Any) -> None:
    """Write each game's travel chapter, ready for print.

    It has the numbers, readings and written rules of the variant, and whatever passages its [text]
    table puts in the team's own words.
    """
    written = analysis.book(**given)
    if given["out"] is None:
        say(written.encode())
    for note in written.notes:
        click.echo(f"Note: {note}", err=True)
    if given["out"] is not None:
        click.echo(f"Wrote {given['out']}", err=True)


def _how_it_is_kept(proposal: dict[str, object], given: dict[str, Any]) -> str:
    from sims.rules import is_voyage_key, load_rules

    if given["out"]:
        return f"Wrote {given['out']}"
    base = load_rules(given["rules"], given["set"])
    if keys := [key for key in proposal if is_voyage_key(base, key)]:
        return f"A variant cannot hold {joined(keys)}: to keep that, edit the voyage's file."
    return "Add --out FILE to save it as a variant."


def _errata(entries: list[str]) -> list[str]:
    spaced = [part for each in entries for part in ("", each)]
    return ["", "Errata:", *spaced[1:]] if entries else []


COMMANDS = [rules, compare, rulings, sensitivity, check, tune, choices, book]
