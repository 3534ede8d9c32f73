"""Moving lines above a pool's roll, where that changes nothing but the states that it needs.

After `hand = roll 20d10`, a line `target = 1d10` would make the pool keep every die for
`count(hand >= target)`. Rolled the other way round, it keeps one count. No line crosses a choice,
so nobody knows anything sooner.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from sims.dice.expression import parts_of
from sims.language.tree import (
    Add,
    Assign,
    Block,
    Deck,
    If,
    Picking,
    Statement,
    blocks_under,
    statements_in,
)
from sims.language.usage import usage_in


def reordered(block: Block, awaited: Mapping[str, Collection[str]]) -> Block:
    """`awaited` gives, for some pools, the names that their questions read."""
    lines = [_with_blocks_reordered(statement, awaited) for statement in block]
    for at in reversed(range(len(lines))):
        if isinstance(roll := lines[at], Assign) and roll.name in awaited:
            ahead = _needed(_free_to_pass(lines[at:]), awaited[roll.name])
            lines[at:] = [*ahead, *(x for x in lines[at:] if not any(x is y for y in ahead))]
    return tuple(lines)


def _with_blocks_reordered(line: Statement, awaited: Mapping[str, Collection[str]]) -> Statement:
    blocks: dict[str, Any] = {name: reordered(x, awaited) for name, x in blocks_under(line).items()}
    return replace(line, **blocks) if blocks else line


def _free_to_pass(lines: list[Statement]) -> list[Statement]:
    """The lines that depend neither on the first, nor on any line that does."""
    staying, free = lines[:1], list[Statement]()
    for line in lines[1:]:
        if line.line.part != lines[0].line.part or not _only_counts(line):
            break
        (staying if _clashes(line, staying) else free).append(line)
    return free


def _needed(lines: list[Statement], names: Collection[str]) -> list[Statement]:
    """Those that change any of the names, with those that must stay above them."""
    needed: list[Statement] = []
    for line in reversed(lines):
        if not usage_in((line,)).changed.keys().isdisjoint(names) or _clashes(line, needed):
            needed.insert(0, line)
    return needed


def _clashes(line: Statement, others: list[Statement]) -> bool:
    one, rest = usage_in((line,)), usage_in(tuple(others))
    return bool(
        one.changed.keys() & {*rest.read, *rest.changed} or one.read.keys() & rest.changed.keys()
    )


def _only_counts(line: Statement) -> bool:
    """Whether it has no choice, no loop, no deck and no way to end the rule."""
    return all(
        isinstance(each, Assign | Add | If)
        and not any(isinstance(part, Deck | Picking) for part in parts_of(each.value))
        for each in statements_in((line,))
    )
