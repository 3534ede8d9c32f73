"""Options that several commands share."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click

from analysis.catalogue import limits
from analysis.catalogue.declaration import GIVEN, GOAL, MEASURE, PACING, PLAY
from sims.values import InputError, keyed

Command = TypeVar("Command", bound=Callable[..., Any] | click.Command)


def several(
    flags: str, metavar: str, help: str, read: Callable[..., Any] = lambda _, __, it: it or None
) -> Callable[[Any], Any]:
    return click.option(*flags.split(), metavar=metavar, multiple=True, callback=read, help=help)


def _pairs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> object:
    return keyed(given, option.opts[0], f"look like {option.metavar}")


def single(
    flag: str, metavar: str, help: str, default: str | None = None
) -> Callable[[Command], Command]:
    """An option that is refused if given twice, where Click would drop the first in silence."""

    def only(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> str | None:
        if len(given) > 1:
            raise InputError(f"{flag}: is given twice, and takes one value.")
        return given[0] if given else default

    return click.option(flag, metavar=metavar, help=help, multiple=True, callback=only)


_keyed = partial(several, read=_pairs)
_OPTIONS: dict[str, Callable[[Any], Any]] = {
    "rules": single("--rules", "FILE", "A variant of the rules."),
    "set": _keyed("--set", "KEY=VALUE", "Change one rule. Repeatable."),
    "vary": _keyed("--vary", "KEY=VALUES", "Try several values of a rule. Repeatable."),
    "scenarios": single("--scenarios", "SHEET", "A CSV or xlsx sheet, one scenario a row."),
    "distribution": single("--distribution", "METRIC", "Give the chance of each of its values."),
    "measure": click.option("--measure", metavar="NAME=FORMULA", multiple=True, help=MEASURE.help),
    "given": single("--given", "TEST", GIVEN.help),
    "pacing": single("--pacing", "METRIC", PACING.help),
    "grid": single(
        "--grid",
        "METRIC",
        "Give a two-way sweep as rows and columns. --csv can then also save .md or .html.",
    ),
    "nearest": single("--nearest", "STEP", "Round the grid to this, such as 5% or 0.5."),
    "study": single("--study", "NAME", "Ask about one study, instead of the headlines."),
    "inputs": _keyed("--input inputs", "NAME=VALUES", "An input of the study. Repeatable."),
    "voyage": single("--voyage", "FILE", "Ask about one voyage."),
    "metric": single("--metric", "NAME", "Ask about one metric."),
    "games": several("--game games", "NAME", "Ask only this game's headlines. Repeatable."),
    "play": single("--play", "HOW", PLAY.help),
    "goal": single("--goal", "SUM", GOAL.help),
    "ending": single("--ending", "METRIC", "Find a trial in which this chance comes true."),
    "highest": single("--highest", "METRIC", "Find the trial with the most of this."),
    "lowest": single("--lowest", "METRIC", "Find the trial with the least of this."),
    "trials": single("--trials", "N", f"Trials to run; 1e6 is fine. [default: {limits.TRIALS:,}]"),
    "precision": single(
        "--precision", "HALF_WIDTH", "Instead, run until every figure is this sure: 0.001."
    ),
    "seed": single(
        "--seed", "N", f"Which dice. [default: {limits.SEED}]", default=str(limits.SEED)
    ),
    "workers": single("--workers", "N", "Processor cores to use. [default: all]"),
    "csv": single("--csv", "FILE", "Save the table as CSV, or .xlsx; - is standard output."),
    "markdown": single("--markdown", "FILE", "Save a Markdown summary; - is standard output."),
    "plot": single("--plot", "FILE", "Save a picture, as .png, .svg or .pdf."),
    "plot-metric": single(
        "--plot-metric", "METRICS", "What the picture shows. [default: the first that moves]"
    ),
    "plot-x": single("--plot-x", "INPUT", "What runs along its x axis."),
}


def shared(names: str) -> Callable[[Command], Command]:
    """Add the options named, to a command's function or to a finished command."""

    def add(command: Command) -> Command:
        for name in names.split()[:: 1 if isinstance(command, click.Command) else -1]:
            command = _OPTIONS[name](command)
        return command

    return add
