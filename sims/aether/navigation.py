"""A passage from one port to another: daily checks off the lanes, and the time they cost."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np

from sims.aether.check import Check, against_dc, shortfall
from sims.aether.moments import NAVIGATION
from sims.aether.roller import Bonus, Roller
from sims.aether.rules import AetherRules, NavigationRules
from sims.aether.terms import MAX_PLANNED_DAYS
from sims.arrays import Bools, Ints
from sims.language.house import House
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden, offered
from sims.values import InputError

_LOST = hidden("lost")
SAILED = hidden("sailed")
_EXTRA_DAYS = offered("extra_days")
# Time is counted in ticks. With this many to a day, thirds, sevenths and thousandths are whole.
DAY = 504_000
_HOPELESS_FAILURES = 300  # A ship this many failures behind where it began is unresolved.
_NO_CHECK = " No navigation check is needed."


@dataclass(frozen=True)
class Passage:
    """The way from one port to another. On the lanes there is no `check`.

    Its state is the time `left`, and the `checks` still due if only planned days are rolled for.
    _LOST and SAILED are the time that today's check added, and that the ship sailed.
    """

    rules: NavigationRules
    house: House
    planned: int
    check: Check | None
    dc: int

    @property
    def start(self) -> dict[str, int]:
        checks = 0 if self.rules.added_days_roll else math.ceil(self.planned / DAY)
        return {"left": self.planned, "checks": checks, _LOST: 0, SAILED: 0}

    def navigate(self, builder: Builder) -> None:
        """The day's check, if one is due. A replay tells it on the line already begun."""
        if self.check is None:
            return
        if self.rules.added_days_roll:
            self._check(builder)
        else:
            builder.assign({_LOST: 0}, _tell_no_check)
            builder.when(lambda state: state.checks > 0, self._check)
        _give_up_if_hopeless(self, builder)

    def _check(self, builder: Builder) -> None:
        assert self.check
        delay = partial(Builder.apply, step=self._fall_behind, dice={})
        check, house, title = self.check, self.house, "Navigation"
        at = against_dc(
            check, house, NAVIGATION, self.dc, self._time_lost, title, _tell_loss, delay
        )
        house.meet(builder, at)

    def _time_lost(self, now: State) -> Changes:
        return {_LOST: (shortfall(now) > 0) * self.loss + now[_EXTRA_DAYS] * DAY}

    def _fall_behind(self, state: State, roll: State) -> Changes:
        """A house rule may give time back, but no more than is left."""
        lost = np.maximum(state[_LOST], -state.left)
        counted = {} if self.rules.added_days_roll else {"checks": state.checks - 1}
        return {"left": state.left + lost, _LOST: lost, **counted}

    @property
    def loss(self) -> int:
        """The time that a failure costs."""
        return 0 if self.house.replaces(NAVIGATION) else round(self.rules.days_lost * DAY)


@dataclass(frozen=True)
class Navigation(Process):
    """One step is a day."""

    passage: Passage

    tallies = ("days", "days_lost")
    divisors = MappingProxyType({"days": DAY, "days_lost": DAY})

    @property
    def start(self) -> dict[str, int]:
        return self.passage.start | {"late": 0}

    def run(self, builder: Builder) -> None:
        builder.rounds(lambda state: ~self.is_over(state), self.day)

    def is_over(self, state: State) -> Bools:
        return state.left <= 0

    def results(self, end: State) -> Changes:
        return {"on_time": self.is_over(end) & (end.late == 0)}

    def day(self, builder: Builder) -> None:
        builder.assign({}, partial(_tell_day, self.passage))
        self.passage.navigate(builder)
        builder.apply(self._sail, {}, tell_sailing)

    def _sail(self, state: State, roll: State) -> Changes:
        sailed, lost = np.minimum(state.left, DAY), state[_LOST]
        return {
            "left": state.left - sailed,
            "late": state.late | (lost > 0),
            SAILED: sailed,
            "days": sailed,
            "days_lost": lost,
        }


def _give_up_if_hopeless(passage: Passage, builder: Builder) -> None:
    """Only a loss of more than a day can leave a ship ever further behind where it began."""
    if passage.rules.added_days_roll and passage.loss > DAY and not passage.house.rules:
        hopeless = passage.planned + _HOPELESS_FAILURES * passage.loss
        builder.give_up(lambda state: state.left > hopeless)


def plan_passage(
    rules: NavigationRules,
    house: House,
    navigator: Roller,
    lane_days: Fraction,
    *,
    charts: str,
    dark_rim: bool,
    weak_current: bool,
    off_lane: bool = True,
    nav_roll: str = "normal",
    **route: object,
) -> Passage:
    """Any route and ship have already been turned into `lane_days` and `dark_rim`."""
    days = lane_days * (rules.off_lane_factor if off_lane else 1)
    days *= rules.weak_current_factor if weak_current else 1
    if days > MAX_PLANNED_DAYS:
        raise InputError(f"the trip is past the limit of {MAX_PLANNED_DAYS:,} planned days.")
    charted = charts == "fresh" or (charts == "old" and not dark_rim)
    check = Check("navigation", rules.dice, navigator, nav_roll, has_advantage=charted)
    dc = rules.dark_rim_dc if dark_rim else rules.dc
    return Passage(rules, house, round(days * DAY), check if off_lane else None, dc)


def passage_of(rules: AetherRules, *, nav_bonus: Bonus, **trip: Any) -> Passage:
    house = House.of(rules.house_rules, NAVIGATION)
    return plan_passage(rules.navigation, house, Roller((nav_bonus,)), **trip)


def set_up(rules: AetherRules, **trip: Any) -> Process:
    passage = passage_of(rules, **trip)
    return passage.house.around(Navigation(passage))


def in_days(ticks: Ints | int) -> str:
    return f"{ticks / DAY:g} {'day' if ticks == DAY else 'days'}"


def tell_sailing(before: State, roll: State, after: State) -> str:
    ending = f", with {after.left / DAY:g} to go" if after.left else " and arrives"
    return f"{GOES_ON} Sails {in_days(after[SAILED])}{ending}."


def _tell_day(passage: Passage, before: State, roll: State, after: State) -> str:
    day = f"Day {before.days // DAY + 1}:"
    return day if passage.check else day + _NO_CHECK


def _tell_no_check(before: State, roll: State, after: State) -> str:
    return "" if before.checks else GOES_ON + _NO_CHECK


def _tell_loss(now: State, after: State) -> str:
    result, lost = "failure" if shortfall(now) > 0 else "success", after[_LOST]
    time = f", {in_days(abs(lost))} {'lost' if lost > 0 else 'gained'}" if lost else ""
    return f": {result}{time}."
