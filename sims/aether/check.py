"""The d20 roll behind every check and save: Advantage, bonus and Exhaustion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sims.aether.rules import ExhaustionRules
from sims.arrays import Ints
from sims.dice.die import Die
from sims.engine.state import State


@dataclass(frozen=True)
class Check:
    """`advantage` is 1, or -1 for Disadvantage. Give `exhaustion` if the roller can be tired."""

    name: str
    die: str
    advantage: int = 0
    exhaustion: ExhaustionRules | None = None
    is_save: bool = False

    @cached_property
    def dice(self) -> dict[str, Die]:
        die = Die.parse(self.die)
        if self._tires_at is not None:  # Which die is kept then differs from trial to trial.
            return {self.name: die, f"{self.name} again": die}
        if self.advantage:
            die = die.pool(2, np.maximum if self.advantage > 0 else np.minimum)
        return {self.name: die}

    def total(self, roll: State, bonus: Ints | int, level: Ints | int = 0) -> Ints:
        return self._kept(roll, level) + (bonus - self._penalty(level))

    def tell(self, roll: State, bonus: Ints | int, level: Ints | int = 0) -> str:
        """Such as "14 on 1d20 +5 -2 Exhaustion = 17"."""
        lean = int(self._lean(level))
        real = [face for name in self.dice for face in roll[f"{name}:dice"]]
        if len(self.dice) > 1 and not lean:
            real = real[: len(real) // 2]
        words = f"{self._kept(roll, level)} on {self.die}"
        words += {1: " with Advantage", 0: "", -1: " with Disadvantage"}[lean]
        words += f" ({', '.join(map(str, real))})" if len(real) > 1 else ""
        words += f" {bonus:+}"
        words += f" -{penalty} Exhaustion" if (penalty := self._penalty(level)) else ""
        return f"{words} = {self.total(roll, bonus, level)}"

    @property
    def _tires_at(self) -> int | None:
        """The level that brings Disadvantage, in the edition that works that way."""
        rules = self.exhaustion
        if rules is None or rules.edition != "2014":
            return None
        return rules.save_disadvantage_level if self.is_save else rules.check_disadvantage_level

    def _penalty(self, level: Ints | int) -> Ints | int:
        rules = self.exhaustion
        return rules.penalty * level if rules and rules.edition == "2024" else 0

    def _lean(self, level: Ints | int) -> Ints:
        """Advantage and Disadvantage cancel."""
        tired = self._tires_at is not None and level >= self._tires_at
        return np.where(tired | (self.advantage < 0), -1, 0) + (self.advantage > 0)

    def _kept(self, roll: State, level: Ints | int) -> Ints:
        first = roll[self.name]
        if self._tires_at is None:
            return first
        second = roll[f"{self.name} again"]
        return np.where((second - first) * self._lean(level) > 0, second, first)
