"""The command itself: what it offers, and how it ends."""

import gc
import io
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Sequence
from concurrent.futures import BrokenExecutor
from typing import NoReturn

import click

from analysis.catalogue.register import studies_of
from analysis.cli import design, playtests, project, written
from analysis.cli.output import say
from analysis.cli.studies import study_command
from sims.games import GAMES, without_clashes
from sims.values import InputError, choose, find, on_command_line

BAD_INPUT, FAILED, INTERRUPTED, TERMINATED = 2, 3, 130, 143
_GAME_COMMANDS = {game: [*map(study_command, studies_of(game))] for game in GAMES}
_ANY_GAME = [*map(study_command, studies_of("")), written.ask, written.replay, playtests.playtest]
_OWNERS = {"helmsim": [*project.COMMANDS, *_ANY_GAME, *design.COMMANDS], **_GAME_COMMANDS}
_SECTIONS = {
    "Start here": project.COMMANDS,
    **{f"Studies of {title}": _GAME_COMMANDS[game] for game, title in GAMES.items()},
    "Any game": _ANY_GAME,
    "Change a rule, see what moves, find the number": design.COMMANDS,
}


class _Helmsim(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """A command's name is read like any other name."""
        if not find(args[0], self.commands):
            rules = written.rules_in(args[1:])
            for kind, names in ("mechanic", rules.mechanics), ("table", rules.tables):
                if own := find(args[0], names):
                    raise InputError(f"{own} is a {kind} of the variant: helmsim ask {own}.")
        name = choose(args[0], self.commands, "command")
        return name, self.commands[name], args[1:]

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, commands in _SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(str(c.name), c.get_short_help_str(80)) for c in commands])


@click.group(
    cls=_Helmsim,
    commands=without_clashes("command", ((o, str(c.name), c) for o in _OWNERS for c in _OWNERS[o])),
    context_settings={
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
        "token_normalize_func": lambda option: option.lower().replace("_", "-"),
    },
    epilog="Exit status: 0 done, 1 a target or --check does not hold, 2 bad input, "
    "3 the run failed.",
)
@click.version_option(package_name="helmsim")
def helmsim() -> None:
    """Is this rule fair, what happens if I change it, and what number should I print?

    Every input has a default, so a study's name alone gives an answer. Add --help to any command
    to see what it takes.
    """


def run(arguments: Sequence[str] | None = None) -> int:
    """Run a command and give its exit status. Bad input gets one message and no traceback."""
    with warnings.catch_warnings(), on_command_line():
        warnings.showwarning = lambda message, *_, **__: click.echo(f"Warning: {message}", err=True)
        try:
            status = helmsim.main(
                arguments, "helmsim", standalone_mode=False, windows_expand_args=False
            )
        except click.exceptions.NoArgsIsHelpError as asked:
            say(asked.format_message())
            return 0
        except SystemExit:  # Click's answer to a closed pipe while it prints help.
            return 0
        except (InputError, click.ClickException) as error:
            message = error.format_message() if isinstance(error, click.ClickException) else error
            click.echo(f"Error: {message}", err=True)
            return BAD_INPUT
        except click.Abort:
            click.echo("Stopped. Earlier results are untouched.", err=True)
            return INTERRUPTED
        except _Terminated:
            return TERMINATED
        except (BrokenExecutor, MemoryError) as error:
            cause = error if isinstance(error, BrokenExecutor) else "there is not enough memory."
            click.echo(f"Error: {cause}", err=True)
            return FAILED
    return int(status or 0)


def main() -> NoReturn:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # An old Windows code page lacks some letters.
            stream.reconfigure(errors="replace")
    # Our arrays never reach BLAS, whose threads would only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and little garbage: looking for it takes a tenth of a quick run.
    gc.set_threshold(200_000)
    signal.signal(signal.SIGTERM, _terminate)
    try:
        sys.exit(run())
    except Exception:  # Python's own status would be 1, which scripts read as a missed target.
        traceback.print_exc()
        sys.exit(FAILED)
    finally:
        if pool := sys.modules.get("analysis.running.pool"):
            pool.stop()
        gc.freeze()


class _Terminated(BaseException):
    """Unwinds as Ctrl-C does, so that no draft of a file is left behind."""


def _terminate(number: int, frame: object) -> NoReturn:
    raise _Terminated
