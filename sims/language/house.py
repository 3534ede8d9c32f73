"""The house rules in force, and how they step in at a mechanic's moments.

Without a house rule a moment's names are never stored: rolling and reading the outcome are one
step.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from sims.language.moments import Moment
from sims.program.builder import Builder
from sims.program.metrics import metric_names, metrics_at
from sims.program.nodes import Rolls
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden, offered
from sims.program.wrapper import Wrapper
from sims.values import InputError

if TYPE_CHECKING:  # The parser is slow to import, and most questions have no house rule.
    from sims.language.house_rules import HouseRule

Names = dict[str, Any]
Facts = Mapping[str, Callable[[State], ArrayLike]]


class Toll(Protocol):
    """What follows when a house rule adds to one of a moment's names."""

    @property
    def name(self) -> str: ...

    def take(self, builder: Builder, column: str) -> None: ...


@dataclass(frozen=True)
class Occasion:
    """One kind of roll at a moment.

    `rolled` gives the moment's names from the dice, and `outcome` reads its changes from them.
    `facts` are further names that only a house rule could want, and `later` are those that a rule
    may change but the outcome does not read. The two tellings make one line.
    """

    moment: Moment
    dice: Rolls
    rolled: Callable[[State, State], Names]
    outcome: Callable[[State], Changes]
    tell_roll: Callable[[State, State], str]
    tell_outcome: Callable[[State, State], str]
    facts: Facts = field(default_factory=dict)
    later: tuple[str, ...] = ()


@dataclass(frozen=True)
class House:
    rules: tuple[HouseRule, ...] = ()
    toll: Toll | None = None

    @staticmethod
    def of(rules: Iterable[HouseRule], *moments: Moment, toll: Toll | None = None) -> House:
        """Those of the rules that step in at any of these moments."""
        kept = tuple(rule for rule in rules if not set(moments).isdisjoint(rule.moments))
        return House(kept, toll if kept else None)

    def has(self, moment: Moment) -> bool:
        return any(moment in rule.moments for rule in self.rules)

    def around(self, process: Process) -> Process:
        """The process with these rules' variables and metrics."""
        return Housed(process, self.rules) if self.rules else process

    def meet(self, builder: Builder, at: Occasion) -> None:
        if not self.has(at.moment):
            builder.apply(partial(_at_once, at), at.dice, partial(_tell_at_once, at))
            return
        rules = (rule for rule in self.rules if at.moment in rule.moments)
        # If no rule can alter the outcome, it is read at once, which merges most of the rolls.
        is_settled = all(name in at.later for rule in rules for name in rule.changes)
        builder.apply(
            partial(_with_outcome, at) if is_settled else at.rolled,
            at.dice,
            lambda before, roll, after: at.tell_roll(before | at.rolled(before, roll), roll),
        )
        self.step_in(builder, at.moment, at.facts)
        if not is_settled:
            builder.apply(lambda state, roll: at.outcome(state), {})
        builder.assign({}, lambda before, roll, after: _going_on(at.tell_outcome(before, after)))

    def step_in(self, builder: Builder, moment: Moment, facts: Facts) -> None:
        rules = [rule for rule in self.rules if moment in rule.moments]
        added = [name for name in moment.adds if any(name in rule.adds for rule in rules)]
        # A step for each, so that one that no rule reads keeps no column alive.
        for name, fact in facts.items():
            builder.apply(partial(_state_fact, offered(name), fact), {})
        if added:
            builder.assign({offered(name): 0 for name in added})
        for rule in rules:
            builder.aside(rule.run)
        if added:
            builder.apply(
                lambda state, roll: {hidden(name, "added"): state[offered(name)] for name in added},
                {},
            )
        if self.toll and self.toll.name in added:
            builder.aside(partial(self.toll.take, column=offered(self.toll.name)))


@dataclass(frozen=True)
class Housed(Wrapper):
    rules: tuple[HouseRule, ...]

    def __post_init__(self) -> None:
        taken = dict.fromkeys(metric_names(self.inner), "this study")
        for rule in self.rules:
            for name in rule.units:
                if name in taken:
                    raise InputError(
                        f"house rule {rule.name}: {taken[name]} already has a metric called "
                        f"{name}. Give this one another name."
                    )
                taken[name] = f"the house rule {rule.name}"

    @property
    def start(self) -> Mapping[str, int]:
        start = dict(self.inner.start)
        for rule in self.rules:
            start |= rule.start
            for moment in rule.moments:
                start |= {
                    offered(name): 0 for name in (*moment.reads, *moment.changes, *moment.adds)
                }
        return start

    @property
    def tallies(self) -> tuple[str, ...]:
        own = (name for rule in self.rules for name in rule.tallies)
        return (*self.inner.tallies, *own, *(hidden(name, "added") for name in self._added))

    @property
    def overflows(self) -> Mapping[str, str]:
        return {tally: words for rule in self.rules for tally, words in rule.overflows.items()}

    @property
    def extra_units(self) -> Mapping[str, str]:
        return self._added | {
            name: unit for rule in self.rules for name, unit in rule.units.items()
        }

    @property
    def stated_goals(self) -> tuple[tuple[str, str], ...]:
        ours = ((f"the house rule {rule.name}", rule.goal) for rule in self.rules if rule.goal)
        return self.inner.stated_goals or tuple(ours)

    def results(self, end: State) -> Changes:
        metrics = dict(self.inner.results(end))
        if self._added:
            known = metrics_at(self.inner, end)
            metrics |= {
                name: np.add(known.get(name, 0), end[hidden(name, "added")]) for name in self._added
            }
        for rule in self.rules:
            metrics |= rule.results(end)
        return metrics

    @property
    def _added(self) -> dict[str, str]:
        return {
            name: unit
            for rule in self.rules
            for name, unit in zip(rule.moments[0].adds, rule.moments[0].units, strict=True)
            if name in rule.adds
        }


def _state_fact(
    column: str, fact: Callable[[State], ArrayLike], state: State, roll: State
) -> Changes:
    return {column: fact(state)}


def _at_once(at: Occasion, state: State, roll: State) -> Changes:
    return at.outcome(state | at.rolled(state, roll))


def _with_outcome(at: Occasion, state: State, roll: State) -> Changes:
    names = at.rolled(state, roll)
    return {**names, **at.outcome(state | names)}


def _tell_at_once(at: Occasion, before: State, roll: State, after: State) -> str:
    now = before | at.rolled(before, roll)
    return at.tell_roll(now, roll) + at.tell_outcome(now, after)


def _going_on(words: str) -> str:
    return words and GOES_ON + words
