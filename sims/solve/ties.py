"""From the values of best play to strategies that keep to one rule on ties.

An action is as good as any if it is within TIE of the best, as a share of the values' size. A side
takes the first such action. In a secret choice, earlier actions get a bonus of under that much,
which picks the mix that leans furthest toward them among all that are equally good.
"""

from dataclasses import dataclass

import numpy as np

from sims.arrays import Bools, Floats
from sims.explore.budget import Budget
from sims.program.variables import Status
from sims.solve.actions import Strategies
from sims.solve.decisions import SIGNS, TIE, DecisionProcess, Objective, Valued
from sims.solve.matrix_games import best_mixes

_UNPREFERRED = 1e7


@dataclass(frozen=True)
class Ranking:
    """For each action of a side: its `worth` as the other plays, and whether it `is_best`."""

    worth: Floats
    is_best: Bools


def rank(process: DecisionProcess, objective: Objective, found: Valued) -> list[Ranking]:
    payoffs, sizes = _payoffs(process, objective, found)
    rankings = []
    for side, actions in enumerate(process.choices.sides):
        worth, size = (process.choices.against(side, found.strategies, x) for x in (payoffs, sizes))
        wanted = SIGNS[side] * worth
        if side == 0 and objective.allowed is not None:
            wanted[~objective.allowed] = -np.inf
        best = actions.most(wanted)[actions.choice]
        size = np.maximum(size, actions.most(np.where(wanted == best, size, 0))[actions.choice])
        # What the solver's own strategy takes counts too, whatever the rounding, since it ends.
        is_best = (best - wanted <= TIE * size) | (found.strategies[side] == 1)
        rankings.append(Ranking(worth, is_best))
    return rankings


def break_ties(
    process: DecisionProcess,
    objective: Objective,
    found: Valued,
    rankings: list[Ranking],
    step: int,
) -> Strategies:
    """Toward the first actions, or with a `step` of -1 the last, as long as play then ends."""
    choices = process.choices
    ours, theirs = (
        np.where(free[actions.choice], actions.first(ranking.is_best, step), old)
        for actions, ranking, free, old in zip(
            choices.sides, rankings, process.free, found.strategies, strict=True
        )
    )
    if not (choices.widths > 1).any():
        return _ending(process, (ours, theirs), rankings[0].is_best), theirs
    payoffs, sizes = _payoffs(process, objective, found)
    for cells, rows, columns in choices.matrices(process.free[0] & process.free[1]):
        bonus = -step * TIE * sizes[cells].max(axis=(1, 2), keepdims=True)
        # Square roots, so that no two mixes come to the same bonus.
        down, across = (np.sqrt(np.linspace(0, 1, size)) for size in cells.shape[1:])
        ours[rows] = best_mixes(payoffs[cells] + bonus * down[:, np.newaxis], Budget())[0]
        theirs[columns] = best_mixes(payoffs[cells] - bonus * across, Budget())[1]
    return ours, theirs


def _payoffs(
    process: DecisionProcess, objective: Objective, found: Valued
) -> tuple[Floats, Floats]:
    """Of each transition out of a choice, and their sizes."""
    reward = objective.reward[process.transitions]
    target = process.table.transitions.target[process.transitions]
    return reward + found.values[target], abs(reward) + found.sizes[target]


def _ending(process: DecisionProcess, strategies: Strategies, is_best: Bools) -> Floats:
    """Where waiting costs nothing, ties can go round for ever. There the player takes the way to an
    end that loses nothing, and departs least from the rule.
    """
    table, actions, picked = process.table, process.choices.sides[0], strategies[0]
    ended = table.absorbing & (table.status != Status.ENDLESS)
    if (actions.total(is_best) == 1).all() or not ended.any():
        return picked
    stuck = ~process.under(strategies).can_reach(ended)[table.choosing] & process.free[0]
    if not stuck.any():
        return picked
    from scipy.sparse.csgraph import dijkstra

    cost = np.ones(len(table.transitions.target))
    is_open = is_best & process.free[0][actions.choice]
    cost[process.transitions] = np.where(picked > 0, 1, is_open * _UNPREFERRED)
    backward = table.transitions.graph(cost).T.tocsr()
    distance = dijkstra(backward, indices=ended.nonzero()[0].astype(np.int32), min_only=True)
    onward = (cost + distance[table.transitions.target])[process.transitions]
    nearness = np.where(is_best, -onward, -np.inf)
    nearest = actions.most(nearness)
    way_out = actions.first(nearness == nearest[actions.choice])
    return np.where((stuck & np.isfinite(nearest))[actions.choice], way_out, picked)
