"""What a rune helm burns, and what that costs."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np

from sims.aether.navigation import DAY, SAILED, Navigation, passage_of
from sims.aether.rules import AetherRules
from sims.arrays import Bools, Floats, Ints
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import STATUS, Status
from sims.values import choose


@dataclass(frozen=True)
class Tank:
    """A ship's fuel, reckoned from its time under way. No `crystals` means as many as it needs."""

    burn: Fraction
    price: Fraction
    rounds_up: bool
    crystals: int | None

    @staticmethod
    def of(rules: AetherRules, ship: str, crystals: int | None) -> "Tank":
        fuel = rules.fuel
        burn = fuel.burn[choose(rules.ships[ship].size, fuel.burn, "size")]
        return Tank(burn, fuel.crystal_price, fuel.rounding == "trip", crystals)

    @property
    def can_run_dry(self) -> bool:
        return self.crystals is not None and self.burn > 0

    def runs_dry(self, under_way: Ints) -> Bools:
        if self.crystals is None or not self.burn:
            return np.zeros_like(under_way, bool)
        return under_way > int(self.crystals * DAY / self.burn)

    def whole_crystals(self, under_way: Ints) -> Ints:
        return -(-under_way * self.burn.numerator // (DAY * self.burn.denominator))

    def used(self, under_way: Ints) -> Floats:
        if self.rounds_up:
            return self.whole_crystals(under_way).astype(float)
        return under_way * self.burn.numerator / (DAY * self.burn.denominator)


@dataclass(frozen=True)
class Fuel(Navigation):
    """The whole trip is sailed even when the tank would run dry, to find what it needs.

    A mage could sit `safe_days` in a row with no save, or any number if that is None.
    """

    tank: Tank
    safe_days: int | None

    ending_names = ("stranded",)

    def day(self, builder: Builder) -> None:
        super().day(builder)
        builder.assign({}, partial(_tell_fuel, self.tank))

    def results(self, end: State) -> Changes:
        tank, under_way = self.tank, end.days
        crowns = tank.used(under_way) * tank.price.numerator / tank.price.denominator
        never_arrives = (end[STATUS] != Status.FINISHED) & tank.can_run_dry
        return {
            "crystals_needed": tank.used(under_way),
            "crystals_to_carry": tank.whole_crystals(under_way),
            "crowns": crowns,
            "stranded": tank.runs_dry(under_way) | never_arrives,
            "break_even_wage": crowns / self._days_paid(under_way),
        }

    def _days_paid(self, under_way: Ints) -> Floats:
        """To a lone mage who takes a day off rather than risk a save. NaN if no rest avoids one."""
        helm_days: Floats = np.maximum(np.ceil(under_way / DAY), 1)
        if self.safe_days is None:
            return helm_days
        return helm_days + (helm_days - 1) // (self.safe_days or np.nan)


def set_up(rules: AetherRules, *, ship: str, crystals: int | None, **trip: Any) -> Process:
    passage = passage_of(rules, **trip)
    free_days, resets = rules.fatigue.free_days, rules.fatigue.nightly_rest == "resets"
    safe_days = None if resets and free_days else free_days
    return passage.house.around(Fuel(passage, Tank.of(rules, ship, crystals), safe_days))


def _tell_fuel(tank: Tank, before: State, roll: State, after: State) -> str:
    words = f"{GOES_ON} Crystals needed so far: {tank.used(after.days):.4g}."
    if tank.runs_dry(after.days) and not tank.runs_dry(after.days - after[SAILED]):
        words += " The tank runs dry: stranded. The rest shows what the whole trip would need."
    return words
