"""The outcomes of one step, found by giving it every roll of its dice."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from sims.arrays import Floats, Ints, merge_rows, rows_by, spread
from sims.dice.die import Die, count_rolls, every_roll
from sims.explore.budget import MAX_ROLLS, Budget, TooLarge
from sims.program.liveness import Analysis
from sims.program.nodes import Apply, Varied
from sims.program.state import State, as_column, take, undeclared

_ROLLS_AT_ONCE = 500_000
_COST_OF_A_ROLL = 10


@dataclass(frozen=True)
class Outcomes:
    """The distinct results of a step from each row in turn, `counts` of each."""

    counts: Ints
    changes: dict[str, Ints]
    chance: Floats

    def for_rows(self, rows: Ints) -> "Outcomes":
        counts = self.counts[rows]
        which, _ = spread((self.counts.cumsum() - self.counts)[rows], counts)
        return Outcomes(counts, take(self.changes, which), self.chance[which])


def changes_of(
    analysis: Analysis,
    node: Apply,
    wanted: Collection[str],
    columns: Mapping[str, Ints],
    rolls: Mapping[str, Ints],
    rows: int,
) -> dict[str, Ints]:
    """New values for the wanted columns, and amounts for the tallies that are not state."""
    changes = {}
    for name, value in node.step(State(columns), State(rolls)).items():
        if name in wanted or name in analysis.tallies:
            changes[name] = as_column(name, value, rows)
            if name in analysis.program.tallies and name in wanted:
                changes[name] += columns[name]
        elif name not in analysis.start:
            raise undeclared(name)
    return changes


def outcomes_of(
    analysis: Analysis,
    node: Apply,
    wanted: Collection[str],
    columns: Mapping[str, Ints],
    rows: int,
    budget: Budget,
) -> Outcomes:
    pieces, order = [], []
    for dice, group in _by_dice(node, columns, rows, budget):
        if (ways := count_rolls(dice)) > MAX_ROLLS:
            raise TooLarge(f"the dice of one step can fall in over {MAX_ROLLS:,} ways")
        budget.spend(ways * len(group) * (_COST_OF_A_ROLL + len(columns)))
        faces, chances = every_roll(dice.values())
        order.append(group)
        for first in range(0, len(group), size := max(1, _ROLLS_AT_ONCE // ways)):
            some = group[first : first + size]
            owner, roll = np.divmod(np.arange(len(some) * ways), ways)
            rolls = take(dict(zip(dice, faces, strict=True)), roll)
            changes = changes_of(
                analysis, node, wanted, take(columns, some[owner]), rolls, len(roll)
            )
            kept, chance = merge_rows([owner, *changes.values()], chances[roll])
            budget.spend(len(kept) * _COST_OF_A_ROLL * len(changes))
            pieces.append(Outcomes(np.bincount(owner[kept]), take(changes, kept), chance))
    if len(pieces) == 1:
        return pieces[0]
    return _joined(pieces).for_rows(np.concatenate(order).argsort())


def _by_dice(
    node: Apply, columns: Mapping[str, Ints], rows: int, budget: Budget
) -> list[tuple[dict[str, Die], Ints]]:
    names = [name for die in node.dice.values() if isinstance(die, Varied) for name in die.columns]
    groups = rows_by([columns[name] for name in names], rows) if names else [([], np.arange(rows))]
    found = []
    for values, group in groups:
        given = dict(zip(names, values, strict=True))
        dice = {
            name: die if isinstance(die, Die) else die.die_for(*map(given.get, die.columns))
            for name, die in node.dice.items()
        }
        budget.spend(50_000 * bool(names))
        found.append((dice, group))
    return found


def _joined(pieces: list[Outcomes]) -> Outcomes:
    if any(piece.changes.keys() != pieces[0].changes.keys() for piece in pieces):
        raise TooLarge("a step changes different columns at different times")
    return Outcomes(
        np.concatenate([piece.counts for piece in pieces]),
        {name: np.concatenate([p.changes[name] for p in pieces]) for name in pieces[0].changes},
        np.concatenate([piece.chance for piece in pieces]),
    )
