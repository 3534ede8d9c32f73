"""Joining neighbouring rolls into one step, since the engine keeps a state before each step."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from sims.dice.die import Die
from sims.language.changes import Change, Outcome
from sims.language.expressions import MOST_WAYS, ways
from sims.language.formulas import Column, Constant, Provided, columns_in
from sims.language.steps import Holds, Together
from sims.program.nodes import Apply, Block, Branch, Node


def fused(steps: Sequence[Node], tallies: Collection[str]) -> Block:
    """The same steps, joined wherever that saves states and adds no moves."""
    joined: list[Node] = []
    for step in steps:
        last = _changes_in(joined[-1]) if joined else None
        if last and (
            changes := _side_by_side(last, step, tallies) or _hit_and_damage(last, step, tallies)
        ):
            joined[-1] = replace(last, changes=changes).node
        else:
            joined.append(step)
    return tuple(joined)


def _changes_in(node: Node) -> Together | None:
    return node.step if isinstance(node, Apply) and isinstance(node.step, Together) else None


def _side_by_side(first: Together, second: Node, tallies: Collection[str]) -> tuple[Change, ...]:
    """`ours = 1d20` and then `theirs = 1d20`: every pair of faces is needed in any case."""
    if not (then := _changes_in(second)) or not _are_small(changes := first.changes + then.changes):
        return ()
    written = {change.column for change in changes}
    read = {name for change in changes for name in columns_in(change.formula)}
    return changes if len(written) == len(changes) and written.isdisjoint({*read, *tallies}) else ()


def _hit_and_damage(first: Together, second: Node, tallies: Collection[str]) -> tuple[Change, ...]:
    """`if 1d20 >= 11:` with only `hull -= 1d10` under it."""
    match first.changes, second:
        case (
            (Change(outcome=Outcome.VERDICT) as hit,),
            Branch(Holds(Column(flag)), (Apply(Together(_, (Change(only_if="") as damage,))),), ()),
        ) if flag == hit.column and _are_small((hit, damage)):
            is_tally = damage.column in tallies
            read = columns_in(hit.formula) | columns_in(damage.formula)
            if read == (set() if is_tally else {damage.column}):
                missed = Constant(0) if is_tally else Column(damage.column)
                formula = Provided(hit.formula, damage.formula, missed)
                return hit, replace(damage, formula=formula, only_if=flag)
    return ()


def _are_small(changes: Sequence[Change]) -> bool:
    rolls = [roll for change in changes for roll in change.rolls]
    return (
        all(change.rolls for change in changes)
        and all(isinstance(roll.die, Die) for roll in rolls)
        and ways(rolls) <= MOST_WAYS
    )
