"""A command for each study, and its replay, made from the study's declaration."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import analysis
from analysis.catalogue import limits
from analysis.catalogue.declaration import (
    GOAL,
    PLAY,
    FileInput,
    Input,
    Study,
    describe,
    flag,
    is_switch,
)
from analysis.cli.options import shared, single
from analysis.cli.output import Output, say
from analysis.cli.screen import MAX_ROWS
from analysis.cli.waiting import progress
from analysis.display.grids import worded
from analysis.running.crosstab import GRID, Grid
from analysis.running.functions import answer_or_grid, as_function, grid_options
from analysis.running.table import PlainTable
from sims.values import InputError

if TYPE_CHECKING:
    from analysis.display.style import Chart

_MAX_NOTES = 10
_SWEEPS = "Every input takes a list (1,3,5) or a range (-2..8, 10..90:10)."


def study_command(study: Study) -> click.Command:
    metrics = "\n".join(
        f"  {each.name}{f' ({each.unit})' if each.unit else ''}: {each.help}".replace("{}", "N")
        for each in study.metrics
    )
    command = click.Command(
        study.name,
        callback=partial(_answer, study),
        params=parameters(study),
        help=f"{study.question}\n\n{'' if study.takes_voyage else _SWEEPS}",
        short_help=study.question,
        epilog=f"\b\nMetrics:\n{metrics}",
    )
    shared(" ".join(each.name for each in study.outcome_options))(command)
    names = f"rules set vary {'' if study.takes_voyage else 'scenarios'} distribution trials"
    names += f" precision seed workers {' '.join(grid_options(study))}"
    return shared(f"{names} csv markdown plot plot-metric plot-x")(command)


def replay_command(study: Study) -> click.Command:
    command = click.Command(
        study.name,
        callback=partial(_tell, study),
        params=parameters(study),
        help=f"Tell one trial of {study.name}, roll by roll.",
    )
    shared("ending highest lowest")(command)
    searched = f"Trials to search for either. [default: {limits.TRIALS:,}]"
    single("--trials", "N", searched)(command)
    return shared("rules set seed")(command)


def parameters(study: Study) -> list[click.Parameter]:
    return [_parameter(each) for each in (*study.inputs, PLAY, GOAL)]


def _parameter(declared: Input) -> click.Parameter:
    if isinstance(declared, FileInput):
        return click.Argument([declared.name], nargs=-1, required=True)
    switch: dict[str, Any] = {"is_flag": False, "flag_value": "yes"} if is_switch(declared) else {}
    return click.Option(
        [f"--{flag(declared.name)}", declared.name],
        metavar="YES|NO" if switch else "VALUES",
        help=describe(declared),
        multiple=True,
        callback=lambda context, option, given: ",".join(given) if given else None,
        **switch,
    )


def _answer(study: Study, /, plot_metric: str | None, plot_x: str | None, **given: Any) -> None:
    is_grid = GRID in grid_options(study) and given[GRID] is not None
    output = Output.take(given, is_grid)
    if (plot_metric or plot_x) and is_grid:
        raise InputError(
            "a grid's picture is a heat map, which takes no --plot-metric or --plot-x."
        )
    if (plot_metric or plot_x) and not output.plot:
        raise InputError("--plot-metric and --plot-x are for a picture, so add --plot FILE.")
    with progress():
        from analysis.display.results import notes_of, results_view

        table = answer_or_grid(study, given)
        view = worded(table).view() if isinstance(table, Grid) else results_view(table, MAX_ROWS)
    notes = list(table.facts["notes"]) if isinstance(table, Grid) else notes_of(table)
    view = replace(view, notes=[note for note in view.notes if note not in notes])
    if more := len(notes[_MAX_NOTES:]):
        where = "Without --grid, the" if is_grid else "The"
        notes[_MAX_NOTES:] = [f"{where} `note` column of --csv has these and {more:,} more."]
    picture = partial(_picture, table, plot_metric.split(",") if plot_metric else None, plot_x)
    output.deliver(table, [study.question, view], picture, notes)


def _picture(table: PlainTable | Grid, metrics: list[str] | None, x: str | None) -> Chart:
    from analysis.display.plots import picture_of, plot  # matplotlib is slow to import.

    return plot(table.frame()) if isinstance(table, Grid) else picture_of(table.frame(), metrics, x)


def _tell(study: Study, /, **given: Any) -> None:
    with progress():
        story = analysis.replay(as_function(study), **given)
    say(story)
