"""The names in a rule: which it may use, and which are mistakes."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sims.dice.advice import dice_advice
from sims.dice.die import pools_in
from sims.dice.expression import Name
from sims.dice.grammar import plain_signs
from sims.dice.labels import LABEL, refuse_false_labels
from sims.dice.odds import MAX_WORK, TOO_MUCH, work_of
from sims.dice.reading import is_ambiguous, read_dice
from sims.language.grammar import parse_expression
from sims.language.pool_checks import check_pools
from sims.language.resolving import resolve
from sims.language.tree import Assign, Block, Drawing, Line, statements_in
from sims.language.usage import Usage, choices_in, usage_in, uses_beyond_adding
from sims.tables.table import Table
from sims.values import InputError, about, nearest, quoted

CHANCE = "chance"
RESERVED_METRICS = "unresolved", "goal"
_CLOSE = 0.75

# Inputs or numbers in the order written, each with a whole number or dice text.
Given = tuple[tuple[str, int | str], ...]


@dataclass(frozen=True)
class Offered:
    """The names that a house rule's moments give it. `unshared` are those of only some of them."""

    moments: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    adds: tuple[str, ...] = ()
    unshared: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.reads, *self.changes, *self.adds)


def variables(heading: str, names: Iterable[str]) -> list[str]:
    """The names of a table's inputs, numbers or metrics as a rule spells them."""
    found: list[str] = []
    for name in names:
        try:
            is_name = parse_expression(name) == Name(name.casefold())
        except InputError:
            is_name = False
        if not is_name:
            raise InputError(
                f"{heading}: a rule could not spell {quoted(name)}. A name is one word of letters, "
                "digits and underscores, and is not dice (d20) or a word of the language (if)."
            )
        if name.casefold() in found:
            raise InputError(f"{heading}: '{name}' is given twice.")
        if heading == "metrics" and name.casefold() in RESERVED_METRICS:
            raise InputError(f"metrics: '{name}' is a row that helmsim adds. Use another name.")
        found.append(name.casefold())
    return found


def values_of(given: Given) -> dict[str, int | str]:
    return {name.casefold(): v if isinstance(v, str) else int(v) for name, v in given}


def check_names(
    block: Block,
    given: Mapping[str, int | str],
    metrics: list[str],
    offered: Offered,
    tables: Iterable[Table],
) -> None:
    """Refuse a name that is out of place, or that is only set or only read: a likely slip."""
    assignments = (each for each in statements_in(block) if isinstance(each, Assign))
    discards = [each.name for each in assignments if isinstance(each.value, Drawing)]
    block, _ = resolve(block, tables, [*given, *metrics], offered.names, {})
    usage = usage_in(block)
    dice = {name: v for name, v in given.items() if isinstance(v, str) and not is_ambiguous(v)}
    _check_dice_stay(usage.changed, dice, metrics)
    pools = {pool for text in dice.values() for pool in pools_in(read_dice(text))}
    if sum(map(work_of, pools)) > MAX_WORK:
        raise InputError(f"its inputs and numbers go past the limit on dice: {TOO_MUCH}.")
    _check_offered(block, usage, offered)
    known = [*given, *usage.changed, *offered.names]
    for name, line in usage.read.items():
        if name not in known:
            ways = "in `numbers`" if offered.moments else "in `inputs` or `numbers`"
            advice = did_you_mean(name, known, usage.changed) or (
                f" Set it on a line, or give it a value {ways}."
                + _listed(offered, "read", (*offered.reads, *offered.changes))
            )
            if (pool := re.fullmatch(r"(.+)(d\d+)", name)) and pool[1] in known:
                advice = f" A number of dice goes in brackets: `({pool[1]}){pool[2]}`."
            if name in choices_in(block):
                advice = (
                    f" It names a choice. To test that later, put `chosen = true` under `may "
                    f"{name}:`, and test chosen."
                )
            if advice_on_dice := dice_advice(name):
                advice = f" If it is dice: {advice_on_dice}"
            raise line.mistake(f"'{name}' is read but never set.{advice}")
    used = [*usage.read, *metrics, *offered.names]
    if unread := {*usage.changed, *given}.difference(used):
        _refuse_as_labels(block, unread)
    for name, line in usage.changed.items():
        if name not in (*used, *discards):
            advice = did_you_mean(name, used, usage.read) or (
                " Add it to `metrics`, or take the line out."
                + _listed(offered, "change", (*offered.changes, *offered.adds))
            )
            raise line.mistake(f"'{name}' is set but never read or reported.{advice}")
    for name in metrics:
        if name not in known:
            advice = did_you_mean(name, known, usage.changed) or f" Add a line `{name} = ...`."
            raise InputError(f"metrics: '{name}' is reported but never set.{advice}")
    for name in given:
        if name not in used:
            raise InputError(
                f"'{name}' is given a value but never read or reported. Use it in the rule, or "
                "take it out."
            )
    check_pools(block, given, [*metrics, *offered.names])


def _refuse_as_labels(block: Block, unread: Collection[str]) -> None:
    """The n of `4d6[n]` seems unread, but the slip is in the brackets."""
    for statement in statements_in(block):
        text = plain_signs(statement.line.text)
        if any(label[1:-1].strip().casefold() in unread for label in LABEL.findall(text)):
            with about(statement.line):
                refuse_false_labels(text, unread)


def _check_dice_stay(
    changed: Mapping[str, Line], dice: Mapping[str, str], metrics: list[str]
) -> None:
    for name, value in dice.items():
        if name in changed or name in metrics:
            cause = (
                f"'{name}' is dice ({value}), which are rolled each time they are read, so it "
                f"cannot be set or reported. Roll it once into another name: `rolled = {name}`."
            )
            raise changed[name].mistake(cause) if name in changed else InputError(cause)


def did_you_mean(name: str, options: Iterable[str], lines: Mapping[str, Line]) -> str:
    close = nearest(name, options, _CLOSE)
    where = f" ({lines[close].place})" if close and close in lines else ""
    return f" Did you mean '{close}'{where}?" if close else ""


def _check_offered(block: Block, usage: Usage, offered: Offered) -> None:
    for name, line in (usage.changed | usage.read).items():
        if name in offered.unshared:
            raise line.mistake(
                f"'{name}' is not shared by all of this rule's moments. Write a rule for each."
                + _listed(offered, "use", offered.names)
            )
    for name, line in usage.changed.items():
        if name in offered.reads:
            changes = _listed(offered, "change", (*offered.changes, *offered.adds))
            raise line.mistake(f"'{name}' can be read but not changed.{changes}")
    for name, line in uses_beyond_adding(block).items():
        if name in offered.adds:
            raise line.mistake(
                f"'{name}' can only be added to, as in `{name} += 2`. To read a total, keep it in "
                "a variable of your own too."
            )


def _listed(offered: Offered, verb: str, names: tuple[str, ...]) -> str:
    moments = " and ".join(offered.moments)
    return f" On {moments}, a rule may {verb}: {', '.join(names)}." if moments and names else ""
