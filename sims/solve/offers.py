"""One choice as its side meets it, and what other ways of making it would get."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from sims.arrays import Bools, Floats, Ints, spread
from sims.explore.budget import TooLarge
from sims.explore.table import Location
from sims.program.metrics import Values
from sims.program.nodes import Pick, Side
from sims.program.playing import GOAL
from sims.program.state import State
from sims.program.variables import Variable, VariableKind
from sims.solve.actions import Strategies
from sims.solve.policy import Policy
from sims.solve.solution import solve


class Offers:
    """An offer is a state in which the choice comes up. Best play makes so many `visits` to it, at
    one of the choice's `sites`, and the side `sees` some values there (NaN if they do not matter).

    Each action belongs to an `offer`, and is an `amount` or has a `label`. It has a `chance` under
    best play, a `worth` in the goal, and a `regret`, which is exactly 0 if it is as good as any.
    """

    def __init__(self, policy: Policy, choice: str) -> None:
        self._policy, self._located, table = policy, policy.locations_of(choice), policy.table
        self.side = next((pick.side for _, pick in self._located), Side.PLAYER)
        self._side = list(Side).index(self.side)
        states = _joined([at.states for at, _ in self._located])
        kept, sizes = table.choosing[states], [len(at.states) for at, _ in self._located]
        views = [self._seen_at(at) for at, _ in self._located]
        self.sees: dict[str, Values] = {
            name: np.concatenate(
                [view.get(name, np.full(n, np.nan)) for view, n in zip(views, sizes, strict=True)]
            )[kept]
            for name in dict.fromkeys(name for view in views for name in view)
        }
        self.sites = np.array([pick.site for _, pick in self._located], str).repeat(sizes)[kept]
        self.visits: Floats = policy.visits[states[kept]]
        actions, number = (
            policy.decisions.choices.sides[self._side],
            policy.decisions.number[states[kept]],
        )
        self._actions, self.offer = spread(actions.firsts[number], actions.counts[number])
        self.chance: Floats = policy.best.strategies[self._side][self._actions]
        self.worth: Floats = policy.best.worth[self._side][self._actions]
        self.regret: Floats = policy.best.regret[self._side][self._actions]

    @cached_property
    def amount(self) -> Ints:
        return _joined([amounts for _, amounts in self._amounts()])

    @cached_property
    def label(self) -> Values:
        labels = (np.take(p.options, n) if p.options else n.astype(str) for p, n in self._amounts())
        return np.concatenate([np.zeros(0, str), *labels])

    @property
    def takes(self) -> Bools:
        """For each offer of a yes-or-no choice."""
        return self.chance[1::2] > 0

    @property
    def gain(self) -> Floats:
        """What its side gains by taking a yes-or-no choice, at each offer."""
        return self.regret[::2] - self.regret[1::2]

    def goal_with(self, chance: Floats) -> float:
        """The goal's mean if each action has this chance, or NaN if that cannot be solved."""
        return _goal_under(self._policy, self._strategies(chance))

    def best_goal_with(self, chance: Floats) -> float:
        """The same, but with all other choices played anew by sides that know this one's habit."""
        policy, own = self._policy, [at for at, _ in self._located]
        locations = [
            replace(at, fixed=self.side) if any(at is each for each in own) else at
            for at in policy.table.locations
        ]
        at_random = [1 / side.counts[side.choice] for side in policy.decisions.choices.sides]
        at_random[self._side][self._actions] = chance
        transitions = policy.decisions.under((at_random[0], at_random[1]))
        table = replace(policy.table, locations=locations, transitions=transitions).with_endless()
        with suppress(TooLarge):
            other = Policy(policy.analysis, replace(policy.stage, table=table))
            return _goal_under(other, other.best.strategies)
        return np.nan

    def _strategies(self, chance: Floats) -> Strategies:
        ours, theirs = (each.copy() for each in self._policy.best.strategies)
        (ours, theirs)[self._side][self._actions] = chance
        return ours, theirs

    def _amounts(self) -> Iterator[tuple[Pick, Ints]]:
        for at, pick in self._located:
            amounts, counts = pick.actions(State(at.columns), len(at.states))
            yield pick, amounts[self._policy.table.choosing[at.states].repeat(counts)]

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
                is_ambiguous = (
                    name.kind is VariableKind.WRITTEN and name.owner and labels[name.label] > 1
                )
                seen.setdefault(
                    f"{name.owner}.{name.label}" if is_ambiguous else name.label, column
                )
        return seen


def yes_or_no(takes: Bools) -> Floats:
    """The chances of declining and of taking, for each offer in turn."""
    return np.column_stack([~takes, takes]).ravel().astype(float)


def _joined(parts: list[Ints]) -> Ints:
    return np.concatenate([np.zeros(0, np.int64), *parts])


def _goal_under(policy: Policy, strategies: Strategies) -> float:
    with suppress(TooLarge):
        chain = policy.chain_under(strategies)
        return solve(policy.analysis.process, chain).means.get(GOAL, np.nan)
    return np.nan
