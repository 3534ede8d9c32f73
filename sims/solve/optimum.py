"""A goal as the rewards of a decision process, and the strategies of best play.

The goal is linear, so it is a reward on each transition and a final value at each ending. A trial
that never ends scores the worst that the goal can be. Where that is minus infinity the objective is
lexicographic: first the least chance of never ending, then the most of the goal.

A game's answer is proved each time. Its value lies between what the opponent's best reply leaves of
the player's strategy and what the player's best reply gets from the opponent's, so those must
agree.
"""

from dataclasses import dataclass, replace

import numpy as np

from sims.arrays import Floats
from sims.explore.budget import NEGLIGIBLE, TooLarge
from sims.explore.table import TransitionTable
from sims.program.linear import Linear
from sims.program.liveness import Analysis
from sims.program.playing import GOAL, Playing
from sims.program.variables import STATUS, Status
from sims.solve.actions import Strategies
from sims.solve.decisions import DecisionProcess, Objective, highest_chance
from sims.solve.stages import Stage
from sims.solve.ties import break_ties, rank
from sims.values import InputError, Unplayable

PROVED_TO = 1e-8  # Of the goal's size.
_RUIN = 1e6  # In a `regret`, a loss without end counts as this many times the largest value.


@dataclass(frozen=True)
class Optimum:
    """For each side and action: its chance under best play, the goal's `worth` from there on, and
    the side's `regret` at taking it, which is exactly 0 if it is as good as any.

    `others` are the strategies with ties broken the other way. The goal gives the `weights` for one
    of each tally.
    """

    strategies: Strategies
    others: Strategies
    worth: list[Floats]
    regret: list[Floats]
    weights: dict[str, float]


def optimum(
    analysis: Analysis, stage: Stage, process: DecisionProcess, takes_ties: bool = False
) -> Optimum:
    playing, table, sides = analysis.process, stage.table, process.choices.sides
    if not isinstance(playing, Playing) or isinstance(playing.goal, str):
        if any(free.any() for free in process.free):
            raise Unplayable(str(getattr(playing, "goal", "best play needs a goal.")))
        only = np.ones(len(process.transitions))
        return Optimum((only, only), (only, only), [np.nan * only] * 2, [0 * only] * 2, {})
    objective, weights = _objective(analysis, stage, playing)
    is_game = bool((process.choices.widths > 1).any())
    if is_game and not table.must_end():
        raise Unplayable(
            "best play cannot be worked out: with an opponent, every way of playing must end, but "
            "here the two sides could go on for ever. Give the rule a limit, such as a last round."
        )
    risk, endless = np.zeros(len(sides[0].choice)), table.status == Status.ENDLESS
    if endless.any() and np.isinf(playing.worst):
        danger = Objective(0 * objective.reward, endless * -1.0)
        safety = rank(process, danger, process.solve(danger))[0]
        risk, objective = -safety.worth, replace(objective, allowed=safety.is_best)
    rankings = rank(process, objective, found := process.solve(objective))
    step = -1 if takes_ties else 1
    strategies, others = (break_ties(process, objective, found, rankings, s) for s in (step, -step))
    worth, regret = [], []
    both = risk, np.zeros(len(sides[1].choice))
    for actions, ranking, mix, risks in zip(sides, rankings, strategies, both, strict=True):
        ranked = ranking.worth - _RUIN * (abs(ranking.worth).max(initial=0) or 1) * risks
        regret.append(abs(actions.total(ranked * mix)[actions.choice] - ranked) * ~ranking.is_best)
        worth.append(np.where(risks > 0, -np.inf, ranking.worth + dict(playing.goal).get("", 0)))
    # Policy iteration stopped because each of its own strategies is the best reply to the other.
    is_proved = not process.choices.is_secret.any() and all(
        map(np.array_equal, strategies, found.strategies)
    )
    if is_game and not is_proved:
        _prove(process, objective, strategies)
    return Optimum(strategies, others, worth, regret, weights)


def _objective(
    analysis: Analysis, stage: Stage, playing: Playing
) -> tuple[Objective, dict[str, float]]:
    """Without the goal's constant, which would only blur the ties."""
    assert not isinstance(playing.goal, str)
    table, ends = stage.table, stage.table.absorbing.nonzero()[0]
    end = stage.ends_at(ends, np.zeros_like(ends), analysis.starts_at_the_end)
    linear = Linear(playing, analysis.tallies, end)
    if table.choosing.any():
        for name, _ in playing.goal:
            if name and np.isnan(linear.base[name][end[STATUS] != Status.ENDLESS]).any():
                raise Unplayable(f"goal: some trials have no {name}, so it cannot be in a goal.")
        _check_halts(table)
    final, reward = np.zeros(table.size), np.zeros(len(table.transitions.target))
    final[ends] = np.nan_to_num(linear.base[GOAL]) - dict(playing.goal).get("", 0)
    slopes = linear.slopes[GOAL].items()
    weights = {tally: float(slope.flat[abs(slope).argmax()]) for tally, slope in slopes}
    for tally, weight in weights.items():
        reward += np.float64(weight) * table.transitions.rewards[analysis.tallies.index(tally)]
    return Objective(reward, final), weights


def _check_halts(table: TransitionTable) -> None:
    """A halt that any play could run into leaves the worth of the other plays unknown too."""
    for location in table.locations:
        if halt := location.halt:
            states = np.isin(np.arange(table.size), location.states)
            if highest_chance(table, states)[table.starts.target[0]] > NEGLIGIBLE:
                raise InputError(halt.fault) if halt.fault else TooLarge("trials can stray")


def _prove(process: DecisionProcess, objective: Objective, strategies: Strategies) -> None:
    start = process.table.starts.target[0]
    most, least = (process.solve(objective, strategies, only=side) for side in (0, 1))
    gap = float(most.values[start] - least.values[start])
    if gap > PROVED_TO * max(most.sizes[start], least.sizes[start], abs(objective.final).max()):
        raise TooLarge("the arithmetic is too coarse to prove the two sides' strategies best")
