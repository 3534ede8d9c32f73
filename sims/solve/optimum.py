"""A goal as the rewards of a decision process, and the policy that gets the most of it.

The goal is linear, so it is a reward on each transition and a final value at each ending. A trial
that never ends scores the worst that the goal can be. Where that is minus infinity the objective is
lexicographic: first the least chance of never ending, then the most of the goal.
"""

from dataclasses import dataclass

import numpy as np

from sims.arrays import Bools, Floats
from sims.explore.budget import NEGLIGIBLE, TooLarge
from sims.program.linear import Linear
from sims.program.liveness import Analysis
from sims.program.playing import GOAL, Playing
from sims.program.variables import STATUS, Status
from sims.solve.decisions import DecisionProcess
from sims.solve.stages import Stage
from sims.values import InputError, Unplayable

_RUIN = 1e6  # In a `regret`, a loss without end counts as this many times the largest value.


@dataclass(frozen=True)
class Optimum:
    """For each action: the `chance` that best play takes it, the goal's `worth` from there on, and
    the `regret` of taking it, which is 0 exactly if it is as good as any.

    The goal gives the `weights` for one of each tally.
    """

    chance: Floats
    worth: Floats
    regret: Floats
    weights: dict[str, float]


def optimum(analysis: Analysis, stage: Stage, decisions: DecisionProcess) -> Optimum:
    playing, table, actions = analysis.process, stage.table, decisions.actions
    if not len(actions.choice):
        return Optimum(np.zeros(0), np.zeros(0), np.zeros(0), {})
    if not isinstance(playing, Playing) or isinstance(playing.goal, str):
        raise Unplayable(str(getattr(playing, "goal", "best play needs a goal.")))
    ends = table.absorbing.nonzero()[0]
    end = stage.ends_at(ends, np.zeros_like(ends), analysis.starts_at_the_end)
    linear, constant = Linear(playing, analysis.tallies, end), dict(playing.goal).get("", 0)
    for name, _ in playing.goal:
        if name and np.isnan(linear.base[name][end[STATUS] != Status.ENDLESS]).any():
            raise Unplayable(f"goal: some trials have no {name}, so it cannot be in a goal.")
    _check_halts(decisions)
    final, reward = np.zeros(table.size), np.zeros(len(table.transitions.target))
    final[ends] = np.nan_to_num(linear.base[GOAL]) - constant
    risk, endless = np.zeros(len(actions.choice)), table.status == Status.ENDLESS
    safest: Bools | None = None
    if endless.any() and np.isinf(playing.worst):
        safety, safest = decisions.action_values(reward, endless * -1.0)
        risk = -safety
    weights = {
        t: float(slope.flat[abs(slope).argmax()]) for t, slope in linear.slopes[GOAL].items()
    }
    for name, weight in weights.items():
        reward += weight * table.transitions.rewards[analysis.tallies.index(name)]
    worth, is_best = decisions.action_values(reward, final, safest)
    picked = decisions.break_ties(is_best, -1 if playing.play.takes_ties else 1)
    ranked = worth - _RUIN * (abs(worth).max() or 1) * risk
    regret = abs(actions.total(ranked * picked) - ranked) * ~is_best
    return Optimum(
        picked.astype(float), np.where(risk > 0, -np.inf, worth + constant), regret, weights
    )


def _check_halts(decisions: DecisionProcess) -> None:
    """A halt that any play could run into leaves the worth of the other plays unknown too."""
    table = decisions.table
    for location in table.locations:
        if halt := location.halt:
            states = np.isin(np.arange(table.size), location.states)
            if decisions.highest_chance(states)[table.starts.target[0]] > NEGLIGIBLE:
                raise InputError(halt.fault) if halt.fault else TooLarge("trials can stray")
