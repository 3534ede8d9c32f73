"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from analysis import limits
from sims.values import InputError, quoted

Command = TypeVar("Command", bound=Callable[..., Any] | click.Command)


def _pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise InputError(
                f"{option.opts[0]}: must look like {option.metavar}, not {quoted(text)}."
            )
        if key in pairs:
            raise InputError(f"{option.opts[0]}: {key} is given twice.")
        pairs[key] = value
    return pairs


def _repeatable(flags: str, metavar: str, help: str) -> Callable[[Any], Any]:
    return click.option(*flags.split(), metavar=metavar, multiple=True, callback=_pairs, help=help)


def _single(flag: str, metavar: str, help: str, **more: Any) -> Callable[[Any], Any]:
    return click.option(flag, metavar=metavar, help=help, type=str, **more)


_OPTIONS = {
    "rules": _single("--rules", "FILE", "A variant of the rules."),
    "set": _repeatable("--set", "KEY=VALUE", "Change one rule. Repeatable."),
    "vary": _repeatable("--vary", "KEY=VALUES", "Try several values of a rule. Repeatable."),
    "scenarios": _single("--scenarios", "SHEET", "A CSV or xlsx sheet, one scenario a row."),
    "distribution": _single("--distribution", "METRIC", "Give the chance of each of its values."),
    "study": _single("--study", "NAME", "Ask about one study, instead of the headlines."),
    "inputs": _repeatable("--input inputs", "NAME=VALUES", "An input of the study. Repeatable."),
    "voyage": _single("--voyage", "FILE", "Ask about one voyage."),
    "metric": _single("--metric", "NAME", "Ask about one metric."),
    "trials": _single(
        "--trials", "N", f"Trials to run at most; 1e6 is fine. [default: {limits.TRIALS:,}]"
    ),
    "precision": _single(
        "--precision", "HALF_WIDTH", "Instead, run until chances are this sure: 0.001."
    ),
    "seed": _single(
        "--seed", "N", f"Which dice. [default: {limits.SEED}]", default=str(limits.SEED)
    ),
    "workers": _single("--workers", "N", "Processor cores to use. [default: all]"),
    "csv": _single("--csv", "FILE", "Save the table as CSV; - is standard output."),
    "markdown": _single("--markdown", "FILE", "Save a Markdown summary; - is standard output."),
    "plot": _single("--plot", "FILE", "Save a picture, as .png, .svg or .pdf."),
}


def shared(names: str) -> Callable[[Command], Command]:
    """Add the options named, to a command's function or to a finished command."""

    def add(command: Command) -> Command:
        for name in names.split()[:: 1 if isinstance(command, click.Command) else -1]:
            command = _OPTIONS[name](command)
        return command

    return add
