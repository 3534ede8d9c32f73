"""One choice as its side meets it, and what other ways of making it would get."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from sims.arrays import Bools, Floats, Ints, spread
from sims.explore.budget import TooLarge
from sims.explore.table import Location
from sims.program.metrics import Values
from sims.program.nodes import YES_OR_NO, Pick, Place, Side, picks_in
from sims.program.playing import GOAL
from sims.program.state import State
from sims.program.variables import Variable, VariableKind
from sims.solve.actions import Strategies
from sims.solve.margins import margins
from sims.solve.policy import SAME_MIX, Policy
from sims.solve.solution import solve

Key = TypeVar("Key")


class Offers:
    """An offer is a state in which the choice comes up. Best play makes so many `visits` to it, at
    one of the choice's `sites`, and the side `sees` some values there (NaN if they do not matter).
    Of those, some have `names` for their values, some are `places` and some are `counters`.

    Each action belongs to an `offer`, and is an `amount` or has a `label`. It has a `chance` under
    best play, a `worth` in the goal, and a `regret`, which is exactly 0 if it is as good as any.
    """

    def __init__(self, policy: Policy, choice: str) -> None:
        self._policy, self._located, table = policy, policy.locations_of(choice), policy.table
        every = picks_in(policy.analysis.program.body)
        self.choice, self._picks = choice, [pick for pick in every if pick.name == choice]
        self.side = self._picks[0].side
        self.is_yes_or_no = self._picks[0].options == YES_OR_NO
        self.is_an_amount = not self._picks[0].options
        self.is_alone = len(self._picks) == len(every)
        self.is_in_a_game = any(pick.side is Side.OPPONENT for pick in every)
        self.names: dict[str, tuple[str, ...]] = {}
        self.places, self.counters = set[str](), set[str]()
        self._side = list(Side).index(self.side)
        states = _joined([at.states for at, _ in self._located])
        kept, sizes = table.choosing[states], [len(at.states) for at, _ in self._located]
        self._kept, self._states = kept, states[kept]
        self.sees = self._gathered([self._seen_at(at) for at, _ in self._located])
        self.sites = np.array([pick.site for _, pick in self._located], str).repeat(sizes)[kept]
        self.visits: Floats = policy.visits[states[kept]]
        actions = policy.decisions.choices.sides[self._side]
        number = policy.decisions.number[self._states]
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

    @cached_property
    def options(self) -> tuple[str, ...]:
        """Every name as written, or every amount that is ever offered."""
        if self.is_an_amount:
            return tuple(map(str, np.unique(self.amount).tolist()))
        return tuple({name: None for pick in self._picks for name in pick.options})

    @cached_property
    def option(self) -> Ints:
        """Each action's place among the `options`."""
        if self.is_an_amount:
            return np.unique(self.amount, return_inverse=True)[1]
        return _joined(
            [np.take([*map(self.options.index, p.options)], n) for p, n in self._amounts()]
        )

    def nearest(self, option: Ints) -> Ints:
        """For each offer, the action that is this option, else the closest amount or first name."""
        gaps = abs(self.option - option[self.offer])
        gaps = gaps if self.is_an_amount else np.sign(gaps)
        firsts = np.flatnonzero(np.diff(self.offer, prepend=-1))
        closest = np.flatnonzero(gaps == np.minimum.reduceat(gaps, firsts)[self.offer])
        return closest[np.diff(self.offer[closest], prepend=-1) > 0]

    def are_always_offered(self, options: Collection[str]) -> bool:
        offered = np.isin(self.option, [*map(self.options.index, options)])
        return bool(offered.sum() == len(options) * len(self.visits))

    @cached_property
    def margins(self) -> dict[tuple[str, int], Floats]:
        """For a variable that is seen and a sign: how much of that changes the result."""
        views = (margins(self._policy.analysis, at) for at, _ in self._located)
        found = self._gathered(
            [{(self._name_of(name), sign): it for name, sign, it in view} for view in views]
        )
        return {key: it.astype(float) for key, it in found.items() if key[0] in self.sees}

    @cached_property
    def leeway(self) -> Floats:
        """The share of each offer's mix that could change at no cost. It is 0 unless secret."""
        policy = self._policy
        actions = policy.decisions.choices.sides[self._side]
        is_secret = policy.decisions.choices.is_secret[actions.choice[self._actions]]
        moved = abs(self.chance - policy.best.others[self._side][self._actions])
        return np.bincount(self.offer, is_secret * moved, len(self.visits)) / 2

    @property
    def has_equal_mixes(self) -> bool:
        """Whether best play meets a secret choice in which other mixes are just as good."""
        return bool((self.leeway[self.visits > 0] > SAME_MIX).any())

    @property
    def takes(self) -> Bools:
        """For each offer of a yes-or-no choice."""
        return self.chance[1::2] > 0

    @property
    def gain(self) -> Floats:
        """What its side gains by taking a yes-or-no choice, at each offer."""
        return self.regret[::2] - self.regret[1::2]

    def visits_with(self, chance: Floats) -> Floats:
        """To each offer, if each action has this chance. They are 0 if that cannot be solved."""
        with suppress(TooLarge):
            return self._policy.visits_under(self._strategies(chance))[self._states]
        return 0 * self.visits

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
            other = Policy.of(policy.analysis, replace(policy.stage, table=table))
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

    def _gathered(self, views: list[dict[Key, Values]]) -> dict[Key, Values]:
        """From a view of each location to a column for all offers."""
        blanks = [np.full(len(at.states), np.nan) for at, _ in self._located]
        return {
            key: np.concatenate(
                [view.get(key, it) for view, it in zip(views, blanks, strict=True)]
            )[self._kept]
            for key in dict.fromkeys(key for view in views for key in view)
        }

    def _seen_at(self, location: Location) -> dict[str, Values]:
        """A game says what its player sees. A designer's own variables show by their names."""
        seen, sights = {}, self._policy.analysis.program.sights
        for name, sight in sights.items():
            with suppress(KeyError, AttributeError):  # It is no longer live here.
                seen[name] = np.broadcast_to(sight(State(location.columns)), len(location.states))
            if isinstance(sight, Place):
                self.names[name] = sight.names
                self.places.add(name)
        for name, column in location.columns.items():
            if not isinstance(name, Variable):
                seen |= {} if sights else {name: column}
            elif name.kind is not VariableKind.HIDDEN:
                seen.setdefault(label := self._name_of(name), column)
                if name.names:
                    self.names[label] = name.names
                if name.kind is VariableKind.COUNTER:
                    self.counters.add(label)
        return seen

    def _name_of(self, name: str) -> str:
        """With its house rule's name, if another variable is called the same."""
        if not isinstance(name, Variable):
            return name
        analysis = self._policy.analysis
        labels = [getattr(it, "label", it) for it in {*analysis.start, *analysis.program.sights}]
        is_own = name.kind is VariableKind.WRITTEN and name.owner
        return (
            f"{name.owner}.{name.label}" if is_own and labels.count(name.label) > 1 else name.label
        )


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
