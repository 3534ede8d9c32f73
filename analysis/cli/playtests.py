"""The command that holds a log of plays against the rules."""

from typing import Any

import click

import analysis
from analysis.cli.options import shared, single
from analysis.cli.output import Output, progress


@click.command()
@click.argument("log")
@single("--study", "NAME", "The study, or the mechanic of the variant, that was played.")
@single("--voyage", "FILE", "Instead, the voyage that was played.")
@shared("inputs play goal rules set vary")
@single("--trials", "N", "Trials for whatever is too large to solve. [default: 200,000 or more]")
@shared("seed workers csv markdown plot")
def playtest(**given: Any) -> None:
    """Was what happened at the table luck, or is the rule off?

    LOG is a CSV or xlsx sheet with a row for each play. Its headers name metrics, whose cells say
    what happened, and any inputs that differed between plays. An empty cell was not recorded.
    With --vary, it ranks the rule sets by how likely they make the whole log.
    """
    output = Output.take(given)
    with progress():
        table = analysis.playtest(**given)
    output.deliver(table, [analysis.show(table)], lambda: analysis.plot_playtest(table))
