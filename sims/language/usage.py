"""What a rule does with each of its names."""

from dataclasses import dataclass, field

from sims.dice.arithmetic import Operator
from sims.dice.expression import Name, Operation, names_in, parts_of
from sims.language.choices import pick_in
from sims.language.tree import (
    Add,
    Assign,
    Block,
    Line,
    May,
    Secretly,
    Stop,
    amount_added,
    expressions_in,
    statements_in,
)


@dataclass(frozen=True)
class Usage:
    """The first line in which each name is read, and in which it is changed."""

    read: dict[str, Line] = field(default_factory=dict)
    changed: dict[str, Line] = field(default_factory=dict)


def usage_in(block: Block) -> Usage:
    usage = Usage()
    for statement in statements_in(block):
        if not isinstance(statement, Stop | May | Secretly):
            for name in names_in(statement.value):
                usage.read.setdefault(name, statement.line)
        if isinstance(statement, Assign | Add):
            usage.changed.setdefault(statement.name, statement.line)
    return usage


def choices_in(block: Block) -> tuple[str, ...]:
    named = (each for each in statements_in(block) if isinstance(each, May | Assign))
    return tuple(dict.fromkeys(x.name for x in named if isinstance(x, May) or pick_in(x)))


def compared_in(block: Block) -> list[tuple[str, str]]:
    """The pairs of names that some line holds against each other, the one to be larger first."""
    pairs = []
    for part in (part for value in expressions_in(block) for part in parts_of(value)):
        match part:
            case Operation(Operator.MORE | Operator.AT_LEAST, (Name(larger), Name(smaller))):
                pairs.append((larger, smaller))
            case Operation(Operator.LESS | Operator.AT_MOST, (Name(smaller), Name(larger))):
                pairs.append((larger, smaller))
    return pairs


def uses_beyond_adding(block: Block) -> dict[str, Line]:
    """The first line in which each name is read or set, other than to add to it."""
    uses: dict[str, Line] = {}
    for statement in statements_in(block):
        if isinstance(statement, Stop | May | Secretly):
            continue
        names = names_in(statement.value)
        if isinstance(statement, Assign):
            amount = amount_added(statement)
            names = [*names, statement.name] if amount is None else names_in(amount)
        for name in names:
            uses.setdefault(name, statement.line)
    return uses
