"""Where the trials that enter one table are absorbed, and what they earn on the way.

With N = (I - Q)⁻ᵀ, trials that start as s make the visits v = N s. A tally's mean at each absorbing
state, times the chance of that state, is N (P ∘ R)ᵀ v, where R holds its rewards: what is earned on
a transition travels on from its target as a trial would. A counted loop repeats this for each turn.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np

from sims.arrays import Floats, Ints
from sims.explore.budget import DEEPER_CUT, MAX_DEPTH, Budget, too_deep
from sims.explore.table import TransitionTable
from sims.explore.transitions import Transitions
from sims.solve.chain import MarkovChain, send

_ROUNDING = 1e-13


@dataclass(frozen=True)
class Absorbed:
    """For each state and column of the start: the chance of ending `there`, and what was `earned`
    of each tally asked for. Then each state's mean `visits`, and the turns that it `began`.
    """

    there: Floats
    earned: list[Floats]
    visits: Floats
    began: Floats

    def rewards(self, table: TransitionTable) -> tuple[Floats, Floats]:
        """Each tally's mean, and its mean if every reward counted as positive."""
        net, gross = np.zeros((2, len(table.transitions.rewards)))
        for each, uses in (table.transitions, self.visits), (table.again, self.began):
            if each is not None and each.rewards.any():
                taken = each.chance * uses.repeat(each.counts)
                net += (mean := np.einsum("tn,n->t", each.rewards, taken))
                is_signed = each.rewards.min() < 0
                gross += np.einsum("tn,n->t", abs(each.rewards), taken) if is_signed else mean
        return net, gross


class Absorption:
    def __init__(self, table: TransitionTable) -> None:
        self.table = table
        self.chain = MarkovChain(table.transitions, table.absorbing, is_reused=table.turns > 1)

    def of(
        self,
        start: Floats,
        tallies: Sequence[int] = (),
        brought: Mapping[int, Floats] = MappingProxyType({}),
    ) -> Absorbed:
        """What trials have `brought` of a tally counts as earned in the states where they start."""
        table, budget, absorbing = self.table, Budget(), self.table.absorbing[:, np.newaxis]
        now, earned = start, [np.zeros_like(start) + brought.get(tally, 0) for tally in tallies]
        visits, began = np.zeros((2, table.size))
        for turn in range(table.turns):
            if (again := table.again) is not None:
                if abs(now[~table.at_rest]).sum() < DEEPER_CUT:
                    now = now * table.at_rest[:, np.newaxis]
                    break
                if turn == MAX_DEPTH:
                    raise too_deep()
                budget.spend(len(table.transitions.target) * start.shape[1] * (1 + len(tallies)))
                began += now.sum(axis=1)
                gained = (now * again.rewards[tally, :, np.newaxis] for tally in tallies)
                earned = [_moved(again, a + b) for a, b in zip(earned, gained, strict=True)]
                now = _moved(again, now)
            here = self.chain.visits(now)
            earned = self._earn(earned, tallies, here)
            now, visits = here * absorbing, visits + here.sum(axis=1)
        return Absorbed(now, earned, visits, began)

    def _earn(self, earned: list[Floats], tallies: Sequence[int], visits: Floats) -> list[Floats]:
        each = self.table.transitions
        for amounts, tally in zip(earned, tallies, strict=True):
            if len(some := each.rewards[tally].nonzero()[0]):
                weight = each.chance[some] * each.rewards[tally, some]
                source = each.firsts.searchsorted(some, "right") - 1
                send(amounts, each.target[some], weight, visits, source)
        # Side by side, so that one factoring serves them all.
        if used := [amounts for amounts in earned if amounts.any()]:
            ended = self.chain.visits(np.hstack(used))
            ended *= self.table.absorbing[:, np.newaxis]
            for amounts, own in zip(used, np.hsplit(ended, len(used)), strict=True):
                amounts[:] = own
        return earned


def _moved(again: Transitions, amounts: Floats) -> Floats:
    moved = np.zeros_like(amounts)
    send(moved, again.target, again.chance, amounts, np.arange(len(amounts)))
    return moved


def rank_one(
    states: Ints, groups: Ints, amounts: Floats, shape: tuple[int, int]
) -> tuple[Floats, Floats]:
    """The sum of the amounts for each state and group, as `columns * shares`.

    Pass-through variables are often independent of the state in which a trial enters. Then one
    column serves every group, in shares that add up to 1. Otherwise each group has its own column.
    """
    size, count = shape
    if count == 1 or not amounts.any():
        return np.bincount(states, amounts, size).astype(float)[:, np.newaxis], np.ones(count)
    used, shares = np.bincount(states, minlength=size) > 0, np.ones(count)
    cells = (used.cumsum() - 1)[states] * count + groups
    sums = np.bincount(cells, amounts, used.sum() * count).reshape(-1, count).astype(float)
    if total := sums.sum():
        column, row = sums.sum(axis=1, keepdims=True), sums.sum(axis=0) / total
        if (abs(column * row - sums) <= _ROUNDING * abs(sums)).all():
            sums, shares = column, row
    columns = np.zeros((size, sums.shape[1]))
    columns[used] = sums
    return columns, shares
