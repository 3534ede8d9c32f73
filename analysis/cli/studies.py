"""A command for each study, and its replay, made from the study's declaration."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import analysis
from analysis.catalogue.declaration import FileInput, Study, describe, flag, is_switch
from analysis.catalogue.register import STUDIES
from analysis.cli.options import shared, single
from analysis.cli.output import Output, progress, say
from analysis.running.functions import as_function
from sims.values import choose

if TYPE_CHECKING:
    import pandas as pd

    from analysis.display.style import Chart


class Suggesting(click.Group):
    """Reads a command's name like any other name, and offers the nearest for an unknown one."""

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        return self.commands[choose(cmd_name, self.commands, "command")]


def _inputs(study: Study) -> list[click.Parameter]:
    return [
        click.Argument([each.name])
        if isinstance(each, FileInput)
        else click.Option(
            [f"--{flag(each.name)}"],
            metavar="YES|NO" if is_switch(each) else "VALUES",
            help=describe(each),
            multiple=True,
            callback=lambda context, option, given: ",".join(given) if given else None,
            **({"is_flag": False, "flag_value": "yes"} if is_switch(each) else {}),  # type: ignore[arg-type]
        )
        for each in study.inputs
    ]


def _ask(study: Study, /, **given: Any) -> None:
    output = Output.take(given)
    with progress():
        table = as_function(study)(**given)
    view = analysis.show(table)
    notes = list(dict.fromkeys(filter(None, table["note"])))
    view = replace(view, notes=[note for note in view.notes if note not in notes])
    output.deliver(table, [study.question, view], partial(_picture, table))
    for note in notes[:10]:
        click.echo(f"Note: {note}", err=True)


def _picture(table: pd.DataFrame) -> Chart:
    if "value" in table:
        return analysis.plot_distribution(table)
    is_one_voyage = list(table["metric"]).count("arrived") == 1
    return analysis.plot_voyage(table) if is_one_voyage else analysis.plot(table)


def _study_command(study: Study) -> click.Command:
    metrics = "\n".join(
        f"  {m.name} ({m.unit}): {m.help}".replace("{}", "N") for m in study.metrics
    )
    sweeps = "Every input takes a list (fast,slow) or a range (-2..8, 10..90:10)."
    has_file = any(isinstance(each, FileInput) for each in study.inputs)
    command = click.Command(
        study.name,
        callback=partial(_ask, study),
        params=_inputs(study),
        help=f"{study.question}\n\n{'' if has_file else sweeps}",
        short_help=study.question,
        epilog=f"\b\nMetrics:\n{metrics}",
    )
    names = f"rules set vary {'' if has_file else 'scenarios'} distribution trials precision"
    return shared(f"{names} seed workers csv plot")(command)


def _replay(study: Study, /, **given: Any) -> None:
    with progress():
        story = analysis.replay(study.name, **given)
    say(story)


def _replay_command(study: Study) -> click.Command:
    command = click.Command(
        study.name,
        callback=partial(_replay, study),
        params=_inputs(study),
        help=f"Tell one trial of {study.name}, roll by roll.",
    )
    single("--ending", "METRIC", "Find a trial in which this chance comes true.")(command)
    single("--highest", "METRIC", "Find the trial with the most of this.")(command)
    single("--lowest", "METRIC", "Find the trial with the least of this.")(command)
    single("--trials", "N", "Trials to search for either. [default: 100,000]")(command)
    return shared("rules set seed")(command)


COMMANDS = [
    *map(_study_command, STUDIES.values()),
    Suggesting(
        "replay",
        list(map(_replay_command, STUDIES.values())),
        help="Tell one trial of a study or voyage, roll by roll.",
    ),
]
