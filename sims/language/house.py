"""The house rules in force, and what they add to a process."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TYPE_CHECKING

import numpy as np

from sims.arrays import Bools
from sims.language.meetings import ENDED, Facts, Meeting, Occasion, Toll
from sims.language.moments import AFTER, BEFORE, Moment, prepared
from sims.program.builder import Builder
from sims.program.ending import Ending
from sims.program.metrics import metric_names, metrics_at
from sims.program.process import Process
from sims.program.state import Changes, State
from sims.program.variables import hidden, offered
from sims.program.wrapper import Wrapper
from sims.values import InputError

if TYPE_CHECKING:  # The parser is slow to import, and most questions have no house rule.
    from sims.language.house_rules import HouseRule


@dataclass(frozen=True)
class House:
    rules: tuple[HouseRule, ...] = ()
    toll: Toll | None = None

    @staticmethod
    def of(rules: Iterable[HouseRule], *moments: Moment, toll: Toll | None = None) -> House:
        """Those of the rules that step in at any of these moments."""
        kept = tuple(rule for rule in rules if not set(moments).isdisjoint(rule.moments))
        return House(kept, toll if kept else None)

    def on(self, moment: Moment) -> tuple[HouseRule, ...]:
        return tuple(rule for rule in self.rules if moment in rule.moments)

    def has(self, moment: Moment) -> bool:
        return bool(self.on(moment))

    def replaces(self, moment: Moment) -> bool:
        """Whether the book's own outcome is left out."""
        return any(rule.replaces for rule in self.on(moment))

    def changes(self, moment: Moment, part: str) -> set[str]:
        """The moment's names that this text of some rule may change."""
        return {name for rule in self.on(moment) for name in rule.changes_in(part)}

    @property
    def endings(self) -> tuple[str, ...]:
        """The names with which these rules end a whole trial."""
        final = (rule for rule in self.rules if not rule.parts.verdicts)
        return tuple(dict.fromkeys(name for rule in final for name in rule.endings))

    def around(self, process: Process) -> Process:
        """The process with these rules' variables and metrics."""
        return Housed(process, self.rules) if self.rules else process

    def meet(self, builder: Builder, at: Occasion) -> None:
        if self.has(at.moment):
            Meeting(at.moment, self.on(at.moment), self.toll).around(builder, at)
        else:
            at.without_rules(builder)

    def step_in(self, builder: Builder, moment: Moment, facts: Facts) -> None:
        """At a moment that has no dice."""
        Meeting(moment, self.on(moment), self.toll).without_dice(builder, facts)

    def afresh(self, contest: Moment) -> dict[str, int]:
        """The variables that start again with each contest of this kind."""
        return {name: value for rule in self.on(contest) for name, value in rule.afresh.items()}


@dataclass(frozen=True)
class Housed(Wrapper):
    rules: tuple[HouseRule, ...]

    def __post_init__(self) -> None:
        taken = dict.fromkeys(metric_names(self.inner), "this study")
        # Rules may share an ending with each other or with the study, if it ends the same thing.
        kinds = dict.fromkeys(self.inner.ending_names, "")
        for rule in self.rules:
            own = {name: verdict for name, verdict in rule.ends if name != verdict}
            for name in (*rule.units, *own):
                if name in taken and (name not in own or kinds.get(name) != own[name]):
                    raise InputError(
                        f"house rule {rule.name}: {taken[name]} already has a metric called "
                        f"{name}. Give this one another name."
                    )
                taken.setdefault(name, f"the house rule {rule.name}")
            kinds |= own

    @cached_property
    def start(self) -> Mapping[str, int]:
        start = {**self.inner.start, **{Ending(name).column: 0 for name in self.own_endings}}
        for rule in self.rules:
            start |= {**rule.start, ENDED: 0}
            for moment in rule.moments:
                before = moment.offer(BEFORE).names
                names = *moment.reads, *moment.changes, *moment.adds, *moment.offer(AFTER).names
                start |= dict.fromkeys([*map(offered, names + before), *map(prepared, before)], 0)
        return start

    @property
    def tallies(self) -> tuple[str, ...]:
        own = (name for rule in self.rules for name in rule.tallies)
        return (*self.inner.tallies, *own, *(hidden(name, "added") for name in self._added))

    @property
    def overflows(self) -> Mapping[str, str]:
        return {tally: words for rule in self.rules for tally, words in rule.overflows.items()}

    @property
    def note(self) -> str:
        return " ".join(filter(None, [self.inner.note, *(rule.note for rule in self.rules)]))

    @property
    def extra_units(self) -> Mapping[str, str]:
        endings = dict.fromkeys(self.own_endings, "chance")
        own = {name: unit for rule in self.rules for name, unit in rule.units.items()}
        return {**self.inner.extra_units, **endings, **self._added, **own}

    @property
    def ending_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.inner.ending_names, *House(self.rules).endings)))

    @property
    def stated_goals(self) -> tuple[tuple[str, str], ...]:
        ours = ((f"the house rule {rule.name}", rule.goal) for rule in self.rules if rule.goal)
        return self.inner.stated_goals or tuple(ours)

    def is_over(self, state: State) -> Bools:
        ended = (Ending(name).befell(state) for name in House(self.rules).endings)
        return reduce(np.logical_or, ended, self.inner.is_over(state))

    def results(self, end: State) -> Changes:
        metrics = dict(self.inner.results(end))
        if self._added:
            known = metrics_at(self.inner, end)
            metrics |= {
                name: np.add(known.get(name, 0), end[hidden(name, "added")]) for name in self._added
            }
        metrics |= self._endings_at(end, metrics)
        for rule in self.rules:
            metrics |= rule.results(end)
        return metrics

    def _endings_at(self, end: State, inner: Changes) -> Changes:
        """A trial has one ending. A study that runs on past an ending of its own keeps that one."""
        ended = {name: Ending(name).befell(end) for name in self.own_endings}
        for name in House(self.rules).endings:
            others = (np.asarray(inner[x], bool) for x in self.inner.ending_names if x != name)
            is_taken = reduce(np.logical_or, others, np.zeros((), bool))
            ended[name] = np.logical_or(inner.get(name, False), ended[name] & ~is_taken)
        return ended

    @property
    def own_endings(self) -> Mapping[str, str]:
        ends = (end for rule in self.rules for end in rule.ends)
        return {name: verdict for name, verdict in ends if name != verdict}

    @property
    def _added(self) -> dict[str, str]:
        return {
            name: unit
            for rule in self.rules
            for name, unit in zip(rule.moments[0].adds, rule.moments[0].units, strict=True)
            if name in rule.adds
        }


def house_rules_of(process: Process) -> tuple[HouseRule, ...]:
    while isinstance(process, Wrapper) and not isinstance(process, Housed):
        process = process.inner
    return process.rules if isinstance(process, Housed) else ()
