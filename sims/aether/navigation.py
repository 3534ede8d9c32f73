"""A passage from one port to another: daily checks off the lanes, and the time they cost."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from types import MappingProxyType
from typing import Any

import numpy as np

from sims.aether.check import Bonus, Check, Roller, shortfall
from sims.aether.moments import NAVIGATION
from sims.aether.rules import AetherRules, NavigationRules
from sims.aether.terms import MAX_PLANNED_DAYS
from sims.arrays import Bools, Ints
from sims.engine.crowd import Crowd
from sims.engine.mechanic import Process
from sims.engine.state import GOES_ON, Changes, State
from sims.language.house import House, Names, Occasion
from sims.values import InputError

# Time is counted in ticks. With this many to a day, thirds, sevenths and thousandths are whole.
DAY = 504_000
_STRIDES_SHARED = 48  # Shorter trips share the table of one this long.
_HOPELESS_FAILURES = 300


def in_days(ticks: Ints | int) -> str:
    return f"{ticks / DAY:g} day{'' if ticks == DAY else 's'}"


def tell_sailing(sailed: Ints, left: Ints) -> str:
    ending = f", with {left / DAY:g} to go" if left else " and arrives"
    return f"{GOES_ON} Sails {in_days(sailed)}{ending}."


@dataclass(frozen=True)
class Passage:
    """Its state is the time `left`, and under one ruling the `checks` still to be made.

    "#lost" is the time that today's check has added.
    """

    rules: NavigationRules
    house: House
    planned: int
    check: Check | None
    dc: int

    @staticmethod
    def plan(
        rules: NavigationRules,
        house: House,
        lane_days: Fraction,
        navigator: Roller,
        *,
        off_lane: bool,
        charts: str,
        dark_rim: bool,
        weak_current: bool,
        roll: str = "normal",
    ) -> "Passage":
        days = lane_days * (rules.off_lane_factor if off_lane else 1)
        days *= rules.weak_current_factor if weak_current else 1
        if days > MAX_PLANNED_DAYS:
            raise InputError(f"the trip is past the limit of {MAX_PLANNED_DAYS:,} planned days.")
        charted = charts == "fresh" or (charts == "old" and not dark_rim)
        check = Check.asked("navigation", rules.dice, navigator, roll, advantage=charted)
        dc = rules.dark_rim_dc if dark_rim else rules.dc
        return Passage(rules, house, round(days * DAY), check if off_lane else None, dc)

    @property
    def start(self) -> dict[str, int]:
        checks = 0 if self.rules.added_days_roll else math.ceil(self.planned / DAY)
        return {"left": self.planned, "checks": checks, "#lost": 0}

    @property
    def stride(self) -> int:
        """What every time left is a multiple of, if those are few and nothing else matters."""
        stride = math.gcd(self.planned, DAY, self._loss)
        is_plain = self.check and self.rules.added_days_roll and not self.house.rules
        return stride if is_plain and stride >= DAY // 4 and self._loss <= DAY else 0

    def navigate(self, crowd: Crowd) -> None:
        """The day's check, if one is due. Its telling carries on the caller's line."""
        if self.check is None:
            return
        if self.rules.added_days_roll:
            self._check(crowd)
        else:
            crowd.when(lambda state: state.checks > 0, self._check, otherwise=self._skip_check)
        # Only a loss of more than a day can leave a ship ever further behind where it began.
        if self.rules.added_days_roll and self._loss > DAY and not self.house.rules:
            crowd.give_up(lambda state: state.left > self.planned + _HOPELESS_FAILURES * self._loss)

    def days_sail(self, state: State) -> Ints:
        """How long the ship sails today."""
        return np.minimum(state.left, DAY)

    def _check(self, crowd: Crowd) -> None:
        check = self.check
        assert check

        def rolled(state: State, roll: State) -> Names:
            return check.against(self.dc, state, roll) | {"@extra_days": 0}

        def tell_roll(now: State, roll: State) -> str:
            return f"{GOES_ON} Navigation {check.tell_against(now, roll)}"

        at = Occasion(NAVIGATION, check.dice, rolled, self._time_lost, tell_roll, self._tell_loss)
        self.house.meet(crowd, at)
        crowd.apply(self._fall_behind, {})

    def _skip_check(self, crowd: Crowd) -> None:
        crowd.assign({"#lost": 0}, lambda *_: f"{GOES_ON} No navigation check is needed.")

    def _time_lost(self, now: State) -> Changes:
        return {"#lost": (shortfall(now) > 0) * self._loss + now["@extra_days"] * DAY}

    def _fall_behind(self, state: State, roll: State) -> Changes:
        """A house rule may give time back, but no more than is left."""
        lost = np.maximum(state["#lost"], -state.left)
        counted = {} if self.rules.added_days_roll else {"checks": state.checks - 1}
        return {"left": state.left + lost, "#lost": lost, **counted}

    def _tell_loss(self, now: State, after: State) -> str:
        result, lost = "failure" if shortfall(now) > 0 else "success", after["#lost"]
        time = f", {in_days(abs(lost))} {'lost' if lost > 0 else 'gained'}" if lost else ""
        return f": {result}{time}."

    @property
    def _loss(self) -> int:
        return round(self.rules.days_lost * DAY)


@dataclass(frozen=True)
class Navigation(Process):
    """One step is a day."""

    passage: Passage

    tallies = ("days", "days_lost")
    divisors = MappingProxyType({"days": DAY, "days_lost": DAY})

    @property
    def start(self) -> dict[str, int]:
        return self.passage.start | {"late": 0}

    @property
    def archetype(self) -> "Navigation | None":
        passage = self.passage
        longest = replace(passage, planned=_STRIDES_SHARED * passage.stride)
        is_within = 0 < passage.planned <= longest.planned and longest.stride == passage.stride
        return Navigation(longest) if is_within else None

    def run(self, crowd: Crowd) -> None:
        if stride := self.passage.stride:
            left = np.arange(self.passage.planned, 0, -stride)
            crowd.other_starts = {"left": np.tile(left, 2), "late": np.arange(2).repeat(len(left))}
        crowd.repeat(lambda state: ~self.is_over(state), self._day)

    def is_over(self, state: State) -> Bools:
        return state.left <= 0

    def results(self, end: State) -> Changes:
        return {"on_time": self.is_over(end) & (end.late == 0)}

    def tell_sailing(self, before: State, roll: State, after: State) -> str:
        return tell_sailing(after.days - before.days, after.left)

    def _day(self, crowd: Crowd) -> None:
        lanes = "" if self.passage.check else " No navigation check is needed."
        crowd.assign({}, lambda before, roll, after: f"Day {before.days // DAY + 1}:{lanes}")
        self.passage.navigate(crowd)
        crowd.apply(self._sail, {}, self.tell_sailing)

    def _sail(self, state: State, roll: State) -> Changes:
        sailed, lost = self.passage.days_sail(state), state["#lost"]
        late = state.late | (lost > 0)
        return {"left": state.left - sailed, "late": late, "days": sailed, "days_lost": lost}


def passage_of(
    rules: AetherRules,
    *,
    lane_days: Fraction,
    nav_bonus: Bonus,
    charts: str,
    dark_rim: bool,
    weak_current: bool,
    off_lane: bool = True,
    nav_roll: str = "normal",
    **route: object,
) -> Passage:
    """The route and ship have already been turned into `lane_days` and `dark_rim`."""
    return Passage.plan(
        rules.navigation,
        House.of(rules.house_rules, NAVIGATION),
        lane_days,
        Roller((nav_bonus,)),
        off_lane=off_lane,
        charts=charts,
        dark_rim=dark_rim,
        weak_current=weak_current,
        roll=nav_roll,
    )


def set_up(rules: AetherRules, **trip: Any) -> Process:
    passage = passage_of(rules, **trip)
    return passage.house.around(Navigation(passage))
