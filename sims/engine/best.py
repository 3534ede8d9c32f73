"""Best play in a Markov decision process, by policy iteration (Howard, 1960).

Solves Bellman's equation v(s) = max over a of r(s, a) + v(next(s, a)) at choices, with the average
over the dice elsewhere. A policy is a chance for each move. Only policies that end are tried.
"""

from dataclasses import dataclass, replace

import numpy as np

from sims.arrays import Bools, Floats, Ints
from sims.engine.budget import TooLarge
from sims.engine.chain import Piece
from sims.engine.moves import Moves
from sims.engine.state import Fate
from sims.engine.table import Table

# Shares of a value's size, so that scaling a goal never changes the play.
TIE, _NOISE, _NOISE_OF_OTHERS = 1e-10, 1e-12, 1e-4
_MAX_ROUNDS = 500
_UNPREFERRED = 1e7


class Unbounded(Exception):
    """A loop earns for ever."""


@dataclass(frozen=True)
class Actions:
    """The `moves` out of every choice in turn, and the choice that each belongs to."""

    moves: Ints
    choice: Ints
    firsts: Ints

    @staticmethod
    def among(moves: Ints, source: Ints) -> "Actions":
        is_first = np.diff(source, prepend=-1) != 0
        return Actions(moves, is_first.cumsum() - 1, is_first.nonzero()[0])

    @staticmethod
    def of(table: Table) -> "Actions":
        return Actions.among(*table.moves.out_of(table.offered.nonzero()[0]))

    def most(self, values: Floats) -> Floats:
        """For each action, the largest value at its choice."""
        return np.maximum.reduceat(values, self.firsts)[self.choice]

    def total(self, values: Floats) -> Floats:
        return np.bincount(self.choice, values).astype(float)[self.choice]

    def first(self, marked: Bools, step: int = 1) -> Bools:
        """Only the first marked action of each choice, or with -1, the last."""
        some, kept = marked.nonzero()[0][::step], np.zeros(len(marked), bool)
        kept[some[np.diff(self.choice[some], prepend=-1) != 0]] = True
        return kept


def best_values(
    table: Table, reward: Floats, final: Floats, allowed: Bools | None = None
) -> tuple[Floats, Floats]:
    """The most that can be had from each state, and the size of the amounts that it adds up.

    Each move has a `reward`, and each stopped state a `final` value. Only `allowed` moves are used.
    """
    offered, values = table.offered, np.zeros(table.size)
    can_cancel = min(reward.min(), final.min()) < 0 < max(reward.max(), final.max())
    sizes = np.zeros(table.size)
    for piece in table.chain.pieces():
        states, chance, earned = piece.states, table.moves.chance[piece.move], reward[piece.move]
        moves = offered[states][piece.owner].nonzero()[0]
        actions, target = Actions.among(moves, piece.owner[moves]), piece.target[moves]
        barred = np.zeros(len(moves), bool) if allowed is None else ~allowed[piece.move[moves]]
        beyond = earned + values[piece.target], abs(earned) + sizes[piece.target]
        may_earn = (earned[~piece.leaves] > 0).any()
        # Picking at random ends wherever any policy does, and so does leaving the piece where one
        # can. A strict improvement on a policy that ends also ends, unless it is a loop that earns.
        leaves = piece.leaves[moves] & ~barred
        picked = np.where(actions.total(leaves * 1.0) > 0, leaves, ~barred) * 1.0
        chance[moves] = picked / actions.total(picked)
        for _ in range(_MAX_ROUNDS):
            factors = piece.factors(chance)
            values[states] = factors.solve(piece.mean(chance, beyond[0]) + final[states])
            sizes[states] = abs(
                factors.solve(piece.mean(chance, beyond[1]) + abs(final[states]))
                if can_cancel
                else values[states]
            )
            if not len(moves):
                break
            worth = np.where(barred, -np.inf, earned[moves] + values[target])
            best, now = actions.most(worth), values[states[piece.owner[moves]]]
            size = np.maximum(abs(best), sizes[states[piece.owner[moves]]])
            improves = best - now > _NOISE * np.maximum(size, _NOISE_OF_OTHERS * size.max())
            wanted = actions.first(worth == best)
            if not (chance[moves] != wanted)[improves].any():
                break
            chance[moves[improves]] = wanted[improves]
            if may_earn and not _ends(piece, chance):
                raise Unbounded
        else:
            raise TooLarge("the search for best play does not settle")
    return values, sizes


def action_values(
    table: Table, reward: Floats, final: Floats, allowed: Bools | None = None
) -> tuple[Floats, Bools]:
    """What each action is worth under best play, and whether it is as good as any."""
    values, sizes = best_values(table, reward, final, allowed)
    actions = Actions.of(table)
    earned, target = reward[actions.moves], table.moves.target[actions.moves]
    worth, size = earned + values[target], abs(earned) + sizes[target]
    open_worth = worth if allowed is None else np.where(allowed[actions.moves], worth, -np.inf)
    best = actions.most(open_worth)
    size = np.maximum(size, actions.most(np.where(open_worth == best, size, 0)))
    return worth, best - open_worth <= TIE * size


def highest_chance(table: Table, states: Bools) -> Floats:
    """Of stopping in one of these states, from each state, however the choices are played."""
    return best_values(table, np.zeros(len(table.moves.target)), states.astype(float))[0]


def break_ties(table: Table, is_best: Bools, step: int = 1) -> Bools:
    """One action at each choice: the first of the best, or with -1 the last, if play then ends."""
    actions, ended = Actions.of(table), table.stopped & (table.fate != Fate.ENDLESS)
    picked = actions.first(is_best, step)
    if (picked == is_best).all():
        return picked
    stuck = ~played(table, picked).leads_to(ended)[table.offered][actions.choice]
    if not (stuck.any() and ended.any()):
        return picked
    from scipy.sparse.csgraph import dijkstra

    # Of the ways to an end that lose nothing, follow the one that departs least from the picks.
    cost = np.ones(len(table.moves.target))
    cost[actions.moves] = np.where(picked, 1, is_best * _UNPREFERRED)
    backward = table.moves.graph(cost).T.tocsr()
    distance = dijkstra(backward, indices=ended.nonzero()[0].astype(np.int32), min_only=True)
    onward = cost[actions.moves] + distance[table.moves.target[actions.moves]]
    nearness = np.where(is_best, -onward, -np.inf)
    nearest = actions.most(nearness)
    return np.where(stuck & np.isfinite(nearest), actions.first(nearness == nearest), picked)


def played(table: Table, picked: Bools) -> Moves:
    """The moves when these actions are taken."""
    chance = table.moves.chance.copy()
    chance[Actions.of(table).moves] = picked
    return replace(table.moves, chance=chance)


def _ends(piece: Piece, chance: Floats) -> bool:
    within: Ints = np.where(piece.leaves, piece.owner, piece.position)
    moves = Moves(np.bincount(piece.owner), within, np.zeros((0, len(within)), np.int64), chance)
    return bool(moves.leads_to(piece.exits(chance) > 0).all())
