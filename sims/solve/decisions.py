"""Markov decision processes and zero-sum stochastic games, solved by policy iteration.

Shapley's equation is v(s) = val[r + v(target)] at a choice, where val is the value of that matrix
as a game, and the mean of r + v(target) at a roll. With one column val is a max, which makes it
Bellman's equation. A pair of strategies is valued by one linear solve, a block of the chain at a
time, and then improved, until neither side has a better action anywhere (Howard, 1960).
A large cycle starts from the best play of the cycles before it (warm_start.py).

Improving both sides at once is Newton's method: quick, but it can cycle. If it has not settled
soon, the player improves only when the opponent has nothing left to improve (Hoffman and Karp,
1966).
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from sims.arrays import Bools, Floats, Ints, spread
from sims.explore.budget import MAX_IMPROVEMENTS, Budget, TooLarge
from sims.explore.table import Location, TransitionTable
from sims.explore.transitions import Transitions
from sims.program.nodes import Side
from sims.program.state import State
from sims.solve.actions import Choices, Strategies
from sims.solve.chain import MarkovChain, Subchain
from sims.solve.equations import Factors
from sims.solve.matrix_games import best_mixes
from sims.solve.warm_start import WarmStart

# Shares of a value's size, so that scaling a goal never changes the play.
TIE, _NOISE, _NOISE_OF_OTHERS = 1e-11, 1e-12, 1e-4
_NEWTON_ROUNDS = 30
_SLOW = 1e4  # Steps to leave a block, on average.
SIGNS = 1, -1  # Of the goal, as each side sees it.


class Unbounded(Exception):
    """A loop earns for ever."""


@dataclass(frozen=True)
class Objective:
    """A `reward` for each transition, and a `final` value for each absorbing state.

    The player may take only the actions that are `allowed`, if that is given.
    """

    reward: Floats
    final: Floats
    allowed: Bools | None = None


@dataclass(frozen=True)
class Valued:
    """Each state's value under the `strategies`, and the size of the amounts that it adds up."""

    values: Floats
    sizes: Floats
    strategies: Strategies


class DecisionProcess:
    """A table's `choices`, and the `transitions` out of them. Each side is `free` at some.

    If the sides are `allied`, all actions count as the player's.
    """

    def __init__(self, table: TransitionTable, allied: bool = False) -> None:
        self.table, self._chain = table, MarkovChain(table.transitions, table.absorbing)
        states, widths = table.choosing.nonzero()[0], np.ones(table.size, np.int64)
        for at in table.locations:
            if at.choice and not allied and (pick := at.choice.picks[-1]).side is Side.OPPONENT:
                widths[at.states] = pick.actions(State(at.columns), len(at.states))[1]
        widths = widths[states]
        self.choices = Choices(states, table.transitions.counts[states] // widths, widths)
        self.transitions = table.transitions.out_of(states)[0]
        self.number: Ints = np.where(table.choosing, table.choosing.cumsum() - 1, -1)
        self.free = [
            (actions.counts > 1) & ~table.where(partial(_is_fixed, side))[states]
            for side, actions in zip(Side, self.choices.sides, strict=True)
        ]

    @property
    def at_random(self) -> Strategies:
        """The table's own chances, which are even unless a side is fixed."""
        given, sides = self.table.transitions.chance[self.transitions], self.choices.sides
        return sides[0].marginal(given), sides[1].marginal(given)

    def solve(
        self, objective: Objective, start: Strategies | None = None, only: int | None = None
    ) -> Valued:
        """Best play, or the best reply of `only` one side to the strategies at the `start`."""
        table, strategies = self.table, start or self.at_random
        values, sizes = np.zeros((2, table.size))
        found = Valued(values, sizes, (strategies[0].copy(), strategies[1].copy()))
        free = [each & (only in (None, side)) for side, each in enumerate(self.free)]
        amounts = objective.reward, objective.final
        can_cancel = min(each.min() for each in amounts) < 0 < max(each.max() for each in amounts)
        warm = cache(partial(WarmStart, table, self.choices, found.strategies))
        for block in self._chain.blocks():
            guide = warm() if block.is_large and only is None else None
            _Improvement(self, block, objective, found, free).run(not start, can_cancel, guide)
        return found

    def under(self, strategies: Strategies) -> Transitions:
        chance = self.table.transitions.chance.copy()
        chance[self.transitions] = self.choices.chances(strategies)
        return replace(self.table.transitions, chance=chance)


def highest_chance(table: TransitionTable, states: Bools) -> Floats:
    """Of being absorbed in one of these states, from each state, if both sides try to be.

    Gains of under 1e-16 count as noise, so a play may have that much more for each step it lasts.
    """
    objective = Objective(np.zeros(len(table.transitions.target)), states.astype(float))
    process = DecisionProcess(table, allied=True)
    # From play at random, every state that can reach them shows which way they lie.
    return process.solve(objective, process.at_random).values


class _Improvement:
    """Policy iteration on one block, once all that it leads to is valued. It fills in `found`."""

    def __init__(
        self,
        whole: DecisionProcess,
        block: Subchain,
        objective: Objective,
        found: Valued,
        free: list[Bools],
    ) -> None:
        self._block, self._found, self._final = block, found, objective.final[block.states]
        number = whole.number[block.states]
        self._acts, number = (number >= 0)[block.source].nonzero()[0], number[number >= 0]
        self._number, every = number, whole.choices
        self._choices = Choices(every.states[number], every.heights[number], every.widths[number])
        self._own = [spread(side.firsts[number], side.counts[number])[0] for side in every.sides]
        self._free = [each[number] for each in free]
        self._is_secret = self._free[0] & self._free[1]
        self._mixes = found.strategies[0][self._own[0]], found.strategies[1][self._own[1]]
        self._allowed = [np.ones(len(own), bool) for own in self._own]
        if objective.allowed is not None:
            self._allowed[0] = objective.allowed[self._own[0]]
        self._reward, self._budget = objective.reward[block.transitions], Budget()

    def run(self, is_fresh: bool, can_cancel: bool, warm: WarmStart | None) -> None:
        block, found, choices, acts = self._block, self._found, self._choices, self._acts
        beyond = self._reward + found.values[block.target]
        beyond_size = abs(self._reward) + found.sizes[block.target]
        may_earn = (self._reward[~block.leaves] > 0).any() and not (choices.widths > 1).any()
        if is_fresh:
            self._start()
        chance, gap = block.chance, np.inf
        solve = (self._warmed(warm) if warm else self._factors()).solve
        for rounds in range(MAX_IMPROVEMENTS):
            found.values[block.states] = size = solve(block.mean(chance, beyond) + self._final)
            if can_cancel:
                size = solve(block.mean(chance, beyond_size) + abs(self._final))
            found.sizes[block.states] = abs(size)
            before, gap = gap, self._improve(is_careful=rounds >= _NEWTON_ROUNDS)
            # Mixes change with the rounding of the values, so they may never stand quite still.
            if not gap or (choices.is_secret.any() and before / 2 < gap < TIE):
                break
            chance[acts] = choices.chances(self._mixes)
            if may_earn and not _ends(block, chance):
                raise Unbounded
            solve = block.factors(chance).solve
        else:
            raise TooLarge("the search for best play does not settle")
        for strategy, own, mix in zip(found.strategies, self._own, self._mixes, strict=True):
            strategy[own] = mix

    def _start(self) -> None:
        """The first policy must end. Picking at random does, if any does, and so does picking among
        the actions that leave the block. A strict improvement ends too, or is a loop that earns.
        """
        rows, allowed = self._choices.sides[0], self._allowed[0]
        leaves = (rows.gathered(self._block.leaves[self._acts].astype(float)) > 0) & allowed
        picked = np.where(rows.total(leaves)[rows.choice] > 0, leaves, allowed)
        is_free = self._free[0][rows.choice]
        self._mixes[0][is_free] = (picked / rows.total(picked)[rows.choice])[is_free]

    def _factors(self, may_eliminate: bool = True) -> Factors:
        self._block.chance[self._acts] = self._choices.chances(self._mixes)
        return self._block.factors(self._block.chance, may_eliminate)

    def _warmed(self, warm: WarmStart) -> Factors:
        """Start from the guess where there is one, unless that is slow to end or never does."""
        first, mixes = self._mixes, []
        for side, actions in enumerate(self._choices.sides):
            mix = first[side]
            if (free := self._free[side]).any():
                guess = warm.guess(self._number, side)
                is_whole = (actions.total(guess) > 0) & (
                    actions.total(guess * ~self._allowed[side]) == 0
                )
                mix = np.where((free & is_whole)[actions.choice], guess, mix)
            mixes.append(mix)
        warm.learn(self._number)
        self._mixes = mixes[0], mixes[1]
        with suppress(TooLarge):
            factors = self._factors(may_eliminate=False)
            if abs(factors.solve(np.ones(self._block.size))).max() < _SLOW:
                return factors
        self._mixes = first
        return self._factors()

    def _improve(self, is_careful: bool) -> float:
        """Switch to better actions, and give the most that any gained, as a share of its size."""
        choices, found, mixes = self._choices, self._found, self._mixes
        payoffs = self._reward[self._acts] + found.values[self._block.target[self._acts]]
        now, size = found.values[choices.states], found.sizes[choices.states]
        switches, gap = {}, 0.0
        for side, actions in enumerate(choices.sides):
            if not self._free[side].any():
                continue
            worth = SIGNS[side] * choices.against(side, mixes, payoffs)
            best = actions.most(worth := np.where(self._allowed[side], worth, -np.inf))
            scale = np.maximum(abs(best), size)
            scale = np.maximum(scale, _NOISE_OF_OTHERS * scale.max())
            gain = best - SIGNS[side] * now
            if not (gains := self._free[side] & (gain > _NOISE * scale)).any():
                continue
            wanted = actions.first(worth == best[actions.choice])
            if (gains := gains & (actions.total(wanted != mixes[side]) > 0)).any():
                switches[side], gap = (gains, wanted), max(gap, (gain[gains] / scale[gains]).max())
        is_waiting = is_careful and 1 in switches
        for side, (gains, wanted) in switches.items():
            if side or not is_waiting:
                np.copyto(mixes[side], wanted, where=gains[choices.sides[side].choice])
        if switches and not is_waiting and self._is_secret.any():
            moved = np.any([gains for gains, _ in switches.values()], axis=0)
            for cells, rows, columns in choices.matrices(moved & self._is_secret):
                mixes[0][rows], mixes[1][columns] = best_mixes(payoffs[cells], self._budget)
        return gap


def _is_fixed(side: Side, location: Location) -> bool:
    return location.fixed is side


def _ends(block: Subchain, chance: Floats) -> bool:
    within = np.where(block.leaves, block.source, block.position)
    inner = Transitions(np.bincount(block.source), within, np.zeros((0, 0), np.int64), chance)
    return bool(inner.can_reach(block.exits(chance) > 0).all())
