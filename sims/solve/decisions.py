"""A Markov decision process, solved by policy iteration (Howard, 1960).

Bellman's equation is v(s) = max of r(a) + v(target(a)) over the actions a at the player's choices,
the min at the opponent's, and the mean at a roll. A policy gives each action a chance. Its values
are one linear solve, a block of the chain at a time, and it is improved until no action is better.
The player improves only once the opponent has nothing to improve (Hoffman and Karp, 1966).
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sims.arrays import Bools, Floats, Ints
from sims.explore.budget import MAX_IMPROVEMENTS, TooLarge
from sims.explore.table import TransitionTable
from sims.explore.transitions import Transitions
from sims.program.nodes import Side
from sims.program.variables import Status
from sims.solve.chain import MarkovChain, Subchain

# Shares of a value's size, so that scaling a goal never changes the play.
TIE, _NOISE, _NOISE_OF_OTHERS = 1e-10, 1e-12, 1e-4
_UNPREFERRED = 1e7


class Unbounded(Exception):
    """A loop earns for ever."""


@dataclass(frozen=True)
class Actions:
    """State-action pairs: the `transitions` out of every choice in turn, and the `choice` of each.

    `firsts` points to where each choice's actions begin.
    """

    transitions: Ints
    choice: Ints
    firsts: Ints

    @staticmethod
    def among(transitions: Ints, source: Ints) -> "Actions":
        is_first = np.diff(source, prepend=-1) != 0
        return Actions(transitions, is_first.cumsum() - 1, is_first.nonzero()[0])

    def most(self, values: Floats) -> Floats:
        """For each action, the largest value at its choice."""
        return np.maximum.reduceat(values, self.firsts)[self.choice]

    def total(self, values: Floats | Bools) -> Floats:
        return np.bincount(self.choice, values).astype(float)[self.choice]

    def first(self, marked: Bools, step: int = 1) -> Bools:
        """Only the first marked action of each choice, or with -1, the last."""
        some, kept = marked.nonzero()[0][::step], np.zeros(len(marked), bool)
        kept[some[np.diff(self.choice[some], prepend=-1) != 0]] = True
        return kept


class DecisionProcess:
    """A table's choices. A `reward` is for each transition, and a `final` value for each state."""

    def __init__(self, table: TransitionTable) -> None:
        self.table, self._chain = table, MarkovChain(table.transitions, table.absorbing)
        self.actions = Actions.among(*table.transitions.out_of(table.choosing.nonzero()[0]))
        is_theirs = table.where(lambda at: at.choice and at.choice.side is Side.OPPONENT)
        self._sign = np.where(is_theirs, -1, 1).astype(np.int8)

    def action_values(
        self, reward: Floats, final: Floats, allowed: Bools | None = None
    ) -> tuple[Floats, Bools]:
        """What each action is worth under best play, and whether it is as good as any `allowed`."""
        actions, table = self.actions, self.table
        barred = np.zeros(len(reward), bool)
        barred[actions.transitions] = False if allowed is None else ~allowed
        values, sizes = self._values(reward, final, barred, self._sign)
        earned, target = reward[actions.transitions], table.transitions.target[actions.transitions]
        worth, size = earned + values[target], abs(earned) + sizes[target]
        sign = self._sign[table.choosing][actions.choice]
        wanted = np.where(barred[actions.transitions], -np.inf, sign * worth)
        best = actions.most(wanted)
        size = np.maximum(size, actions.most(np.where(wanted == best, size, 0)))
        return worth, best - wanted <= TIE * size

    def highest_chance(self, states: Bools) -> Floats:
        """Of being absorbed in one of these states, from each state, if both sides try to be."""
        none = np.zeros(len(self.table.transitions.target))
        return self._values(none, states.astype(float), none > 0, abs(self._sign))[0]

    def break_ties(self, is_best: Bools, step: int = 1) -> Bools:
        """One action at each choice: the first of the best, or with -1 the last, if play ends."""
        table, actions = self.table, self.actions
        picked, ended = (
            actions.first(is_best, step),
            table.absorbing & (table.status != Status.ENDLESS),
        )
        if (picked == is_best).all():
            return picked
        stuck = ~self.under(picked).can_reach(ended)[table.choosing][actions.choice]
        if not (stuck.any() and ended.any()):
            return picked
        from scipy.sparse.csgraph import dijkstra

        # Of the ways to an end that lose nothing, follow the one that departs least from the picks.
        cost = np.ones(len(table.transitions.target))
        cost[actions.transitions] = np.where(picked, 1, is_best * _UNPREFERRED)
        backward = table.transitions.graph(cost).T.tocsr()
        distance = dijkstra(backward, indices=ended.nonzero()[0].astype(np.int32), min_only=True)
        onward = (cost + distance[table.transitions.target])[actions.transitions]
        nearness = np.where(is_best, -onward, -np.inf)
        nearest = actions.most(nearness)
        return np.where(stuck & np.isfinite(nearest), actions.first(nearness == nearest), picked)

    def under(self, policy: Floats | Bools) -> Transitions:
        chance = self.table.transitions.chance.copy()
        chance[self.actions.transitions] = policy
        return replace(self.table.transitions, chance=chance)

    def _values(
        self, reward: Floats, final: Floats, barred: Bools, signs: NDArray[np.int8]
    ) -> tuple[Floats, Floats]:
        """Each state's value, and the size of the amounts that it adds up."""
        values, sizes = np.zeros((2, self.table.size))
        can_cancel = min(reward.min(), final.min()) < 0 < max(reward.max(), final.max())
        for block in self._chain.blocks():
            states, chance, earned = block.states, block.chance, reward[block.transitions]
            acts = self.table.choosing[states][block.source].nonzero()[0]
            actions, at = Actions.among(acts, block.source[acts]), states[block.source[acts]]
            is_open, sign, target = ~barred[block.transitions[acts]], signs[at], block.target[acts]
            beyond = earned + values[block.target], abs(earned) + sizes[block.target]
            may_earn = (earned[~block.leaves] > 0).any()
            # The first policy must end. Picking at random does, if any does, and so does picking
            # among the actions that leave the block. A strict improvement on it ends too, unless
            # it is a loop that earns.
            leaves = block.leaves[acts] & is_open
            picked = np.where(actions.total(leaves) > 0, leaves, is_open)
            chance[acts] = picked / actions.total(picked)
            for _ in range(MAX_IMPROVEMENTS):
                solve = block.factors(chance).solve
                values[states] = size = solve(block.mean(chance, beyond[0]) + final[states])
                if can_cancel:
                    size = solve(block.mean(chance, beyond[1]) + abs(final[states]))
                sizes[states] = abs(size)
                worth = np.where(is_open, sign * (earned[acts] + values[target]), -np.inf)
                best = actions.most(worth)
                size = np.maximum(abs(best), sizes[at])
                noise = _NOISE * np.maximum(size, _NOISE_OF_OTHERS * size.max(initial=0))
                wanted = actions.first(worth == best)
                improves = best - sign * values[at] > noise
                improves &= actions.total(chance[acts] != wanted) > 0
                if not improves.any():
                    break
                if (improves & (sign < 0)).any():
                    improves &= sign < 0
                chance[acts[improves]] = wanted[improves]
                if may_earn and not _ends(block, chance):
                    raise Unbounded
            else:
                raise TooLarge("the search for best play does not settle")
        return values, sizes


def _ends(block: Subchain, chance: Floats) -> bool:
    within = np.where(block.leaves, block.source, block.position)
    inner = Transitions(np.bincount(block.source), within, np.zeros((0, 0), np.int64), chance)
    return bool(inner.can_reach(block.exits(chance) > 0).all())
