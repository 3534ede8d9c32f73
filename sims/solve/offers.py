"""One yes-or-no choice as a player meets it, and what other ways of making it would get."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

from sims.arrays import Bools, Floats
from sims.explore.budget import TooLarge
from sims.explore.table import Location
from sims.program.metrics import Values
from sims.program.playing import GOAL
from sims.program.state import State
from sims.program.variables import Variable, VariableKind
from sims.solve.policy import Policy
from sims.solve.solution import solve


class Offers:
    """A row for each state in which the choice is offered.

    Its `sites` in the rules, what the player `sees` there (NaN where it does not matter), whether
    best play `takes` it, what taking would `gain` (exactly 0 on a tie), and best play's `visits`.
    """

    def __init__(self, policy: Policy, choice: str) -> None:
        self._policy, locations, table = policy, policy.locations_of(choice), policy.table
        states = np.concatenate([np.zeros(0, np.int64), *(at.states for at in locations)])
        kept, sizes = table.choosing[states], [len(at.states) for at in locations]
        views = [self._seen_at(location) for location in locations]
        self.sees: dict[str, Values] = {
            name: np.concatenate(
                [view.get(name, np.full(n, np.nan)) for view, n in zip(views, sizes, strict=True)]
            )[kept]
            for name in dict.fromkeys(name for view in views for name in view)
        }
        sites = np.array([at.choice.site for at in locations if at.choice], str)
        self.sites = sites.repeat(sizes)[kept]
        self.visits: Floats = policy.visits[states[kept]]
        self._declining = policy.decisions.actions.firsts[table.choosing.cumsum()[states[kept]] - 1]
        regret = policy.best.regret
        self.takes: Bools = policy.best.chance[self._declining + 1] > 0
        self.gain: Floats = regret[self._declining] - regret[self._declining + 1]

    def goal_with(self, takes: Bools) -> float:
        """The goal's mean if the choice follows `takes`, or NaN if that cannot be solved."""
        chance = self._policy.best.chance.copy()
        chance[self._declining], chance[self._declining + 1] = ~takes, takes
        return _goal_under(self._policy, chance)

    def best_goal_with(self, takes: Bools) -> float:
        """The same, but with the other choices played anew, to make the best of this one."""
        policy, each = self._policy, self._policy.table.transitions
        # Both of this choice's transitions become the one that is picked.
        declining = policy.decisions.actions.transitions[self._declining]
        used = np.arange(len(each.target))
        used[declining] = used[declining + 1] = declining + takes
        forced = replace(each, target=each.target[used], rewards=each.rewards[:, used])
        table = replace(policy.table, transitions=forced).with_endless()
        with suppress(TooLarge):
            other = Policy(policy.analysis, replace(policy.stage, table=table))
            return _goal_under(other, other.best.chance)
        return np.nan

    def _seen_at(self, location: Location) -> dict[str, Values]:
        """A game says what its player sees. A designer's own variables show by their names."""
        seen, sights = {}, self._policy.analysis.program.sights
        for name, sight in sights.items():
            with suppress(KeyError, AttributeError):  # It is no longer live here.
                seen[name] = np.broadcast_to(sight(State(location.columns)), len(location.states))
        labels = Counter(
            getattr(name, "label", name) for name in {*self._policy.analysis.start, *sights}
        )
        for name, column in location.columns.items():
            if not isinstance(name, Variable):
                seen |= {} if sights else {name: column}
            elif name.kind is not VariableKind.HIDDEN:
                is_ambiguous = name.owner and labels[name.label] > 1
                seen.setdefault(
                    f"{name.owner}.{name.label}" if is_ambiguous else name.label, column
                )
        return seen


def _goal_under(policy: Policy, chance: Floats) -> float:
    with suppress(TooLarge):
        return solve(policy.analysis.process, policy.chain_under(chance)).means.get(GOAL, np.nan)
    return np.nan
