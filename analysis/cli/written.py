"""`ask` and `replay`, whose options depend on the study that is named, which a variant may hold."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import click

import analysis
import sims
from analysis.catalogue.declaration import Study
from analysis.catalogue.register import STUDIES, study_named
from analysis.cli.options import shared
from analysis.cli.output import Output
from analysis.cli.studies import replay_command, study_command
from sims.values import InputError, find


class ForAStudy(click.Command):
    """Given a study's name, it hands over to the command that is made for that study."""

    def __init__(self, command_for: Callable[[Study], click.Command], **settings: Any) -> None:
        super().__init__(**settings)
        self.command_for = command_for

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        if (place := _first_word(args)) is None:
            return super().make_context(info_name, args, parent, **extra)
        name, rest = args[place], [*args[:place], *args[place + 1 :]]
        rules = None if find(name, STUDIES) else rules_in(rest)
        study = study_named(name, rules)
        try:
            return self.command_for(study).make_context(
                f"{info_name} {study.name}", rest, parent, **extra
            )
        except click.NoSuchOption as unknown:
            written = rules.mechanics.get(study.name) if rules else None
            if written and (number := find(unknown.option_name, dict(written.numbers))):
                raise InputError(
                    f"{number} is one of the numbers of {study.name}, not an input. Change it with "
                    f"--set {study.name}.{number}=VALUE, or sweep it with --vary."
                ) from None
            raise


def rules_in(arguments: Sequence[str]) -> sims.Rules:
    """The rules that a command line names, whatever else is on it."""
    from analysis.inputs.rule_keys import rules_with

    reader = shared("rules set")(click.Command("", add_help_option=False))
    context = reader.make_context(
        "", list(arguments), ignore_unknown_options=True, allow_extra_args=True
    )
    return rules_with(context.params["rules"], context.params["set"])


def _first_word(arguments: Sequence[str]) -> int | None:
    """The place of the first argument that is neither an option nor an option's value."""
    is_value = False
    for place, word in enumerate(arguments):
        if not is_value and not word.startswith("-"):
            return place
        is_value = not is_value and word not in ("-h", "--help") and "=" not in word
    return None


@click.command(cls=ForAStudy, command_for=study_command, options_metavar="[NAME] [OPTIONS]")
@shared("rules set csv")
def ask(**given: Any) -> None:
    """Answer a mechanic or a table that you wrote in a variant.

    With no NAME, it lists them. A table gives each row's chance and each column's average. A
    mechanic takes its own inputs, and both take the options of any study:
    see helmsim ask NAME --rules FILE --help.
    """
    output = Output.take(given)
    table = analysis.ask(**given)
    output.deliver(table, [analysis.show(table)] if len(table) else table.attrs["notes"])


@click.command(
    cls=ForAStudy,
    command_for=replay_command,
    options_metavar="STUDY [OPTIONS]",
    no_args_is_help=True,
    epilog=f"Studies: {', '.join(STUDIES)}.",
)
@shared("rules set")
def replay(**given: Any) -> None:
    """Tell one trial of a study or voyage, roll by roll.

    STUDY may also be a mechanic of the variant given by --rules. For its options, see
    helmsim replay STUDY --help.
    """
    raise InputError("name the study to replay, as in: helmsim replay STUDY.")
