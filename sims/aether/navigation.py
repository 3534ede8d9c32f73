"""A passage from one port to another: daily checks off the lanes, and the time they cost."""

import math
from dataclasses import dataclass
from fractions import Fraction
from types import MappingProxyType

import numpy as np

from sims.aether.check import Check
from sims.aether.rules import AetherRules, ExhaustionRules, NavigationRules
from sims.aether.terms import MAX_PLANNED_DAYS
from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State
from sims.values import InputError

# Time is counted in ticks. With this many to a day, thirds, sevenths and thousandths are whole.
DAY = 504_000
_HOPELESS_FAILURES = 300


def in_days(ticks: Ints | int) -> str:
    return f"{ticks / DAY:g} day{'' if ticks == DAY else 's'}"


def tell_sailing(sailed: Ints, left: Ints) -> str:
    return f"Sails {in_days(sailed)}{f', with {left / DAY:g} to go' if left else ' and arrives'}."


@dataclass(frozen=True)
class Passage:
    """Its state is the time `left`, and under one ruling the `checks` still to be made."""

    rules: NavigationRules
    planned: int
    check: Check | None
    dc: int

    @staticmethod
    def plan(
        rules: NavigationRules,
        lane_days: Fraction,
        *,
        off_lane: bool,
        charts: str,
        dark_rim: bool,
        weak_current: bool,
        exhaustion: ExhaustionRules | None = None,
    ) -> "Passage":
        days = lane_days * (rules.off_lane_factor if off_lane else 1)
        days *= rules.weak_current_factor if weak_current else 1
        if days > MAX_PLANNED_DAYS:
            raise InputError(f"the trip is past the limit of {MAX_PLANNED_DAYS:,} planned days.")
        charted = charts == "fresh" or (charts == "old" and not dark_rim)
        check = Check("navigation", rules.dice, int(charted), exhaustion) if off_lane else None
        return Passage(rules, round(days * DAY), check, rules.dark_rim_dc if dark_rim else rules.dc)

    @property
    def start(self) -> dict[str, int]:
        checks = 0 if self.rules.added_days_roll else math.ceil(self.planned / DAY)
        return {"left": self.planned, "checks": checks}

    @property
    def dice(self) -> dict[str, Die]:
        return self.check.dice if self.check else {}

    def navigate(
        self, state: State, roll: State, bonus: Ints | int, level: Ints | int = 0
    ) -> dict[str, Ints]:
        """The day's check: a failure adds to the time left."""
        if self.check is None:
            return {}
        failed = self.check.total(roll, bonus, level) < self.dc
        if self.rules.added_days_roll:
            return {"left": state.left + failed * self._loss}
        due = state.checks > 0
        return {"left": state.left + (failed & due) * self._loss, "checks": state.checks - due}

    def days_sail(self, state: State) -> Ints:
        """How long the ship sails today."""
        return np.minimum(state.left, DAY)

    def is_hopeless(self, state: State) -> Bools:
        """Only a loss of more than a day can leave a ship this far behind where it began."""
        behind = state.left > self.planned + _HOPELESS_FAILURES * self._loss
        return behind & self.rules.added_days_roll

    def tell(self, before: State, roll: State, bonus: Ints | int, level: Ints | int = 0) -> str:
        if self.check is None or not (self.rules.added_days_roll or before.checks):
            return "No navigation check is needed."
        failed = self.check.total(roll, bonus, level) < self.dc
        outcome = f"failure, {in_days(self._loss)} lost" if failed else "success"
        return f"Navigation {self.check.tell(roll, bonus, level)} against DC {self.dc}: {outcome}."

    @property
    def _loss(self) -> int:
        return round(self.rules.days_lost * DAY)


@dataclass(frozen=True)
class Navigation(Mechanic):
    """One step is a day."""

    passage: Passage
    nav_bonus: int

    tallies = ("days", "days_lost")
    divisors = MappingProxyType({"days": DAY, "days_lost": DAY})

    @property
    def start(self) -> dict[str, int]:
        return self.passage.start | {"late": 0}

    @property
    def dice(self) -> dict[str, Die]:
        return self.passage.dice

    def step(self, state: State, roll: State) -> Changes:
        checked = state | self.passage.navigate(state, roll, self.nav_bonus)
        lost, sailed = checked.left - state.left, self.passage.days_sail(checked)
        return {
            "left": checked.left - sailed,
            "checks": checked.checks,
            "late": state.late | (lost > 0),
            "days": sailed,
            "days_lost": lost,
        }

    def is_over(self, state: State) -> Bools:
        return state.left <= 0

    def is_remote(self, state: State) -> Bools:
        return self.passage.is_hopeless(state)

    def results(self, end: State) -> Changes:
        return {"on_time": self.is_over(end) & (end.late == 0)}

    def tell(self, before: State, roll: State, after: State) -> str:
        checked = self.passage.tell(before, roll, self.nav_bonus)
        sailed = tell_sailing(after.days - before.days, after.left)
        return f"Day {before.days // DAY + 1}: {checked} {sailed}"


def set_up(
    rules: AetherRules,
    *,
    lane_days: Fraction,
    nav_bonus: int,
    charts: str,
    dark_rim: bool,
    weak_current: bool,
    off_lane: bool = True,
    **route: object,
) -> Navigation:
    """The route and ship have already been turned into `lane_days` and `dark_rim`."""
    passage = Passage.plan(
        rules.navigation,
        lane_days,
        off_lane=off_lane,
        charts=charts,
        dark_rim=dark_rim,
        weak_current=weak_current,
    )
    return Navigation(passage, nav_bonus)
