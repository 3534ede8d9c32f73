"""The d20 roll behind every check and save: Advantage, bonus and Exhaustion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sims.aether.rules import ExhaustionRules
from sims.aether.terms import ROLLS
from sims.arrays import Ints
from sims.dice.die import Die
from sims.engine.state import State
from sims.language.house import Names

Bonus = int | str  # A number, or dice.


@dataclass(frozen=True)
class Roller:
    """Whoever makes a check: one of several people, each with a bonus.

    The first of them can tire, and have their Exhaustion in the columns `levels`. The one who rolls
    is the one in the `seat`, if that names a column, and otherwise the first who is alive.
    """

    bonuses: tuple[Bonus, ...]
    levels: tuple[str, ...] = ()
    exhaustion: ExhaustionRules | None = None
    seat: str = ""

    def who(self, state: State) -> Ints | int:
        if len(self.bonuses) == 1:
            return 0
        if self.seat:
            return state[self.seat]
        assert self.exhaustion
        who: Ints | int = len(self.levels)
        for number, level in reversed(list(enumerate(self.levels))):
            who = np.where(state[level] < self.exhaustion.death_level, number, who)
        return who

    def level(self, state: State) -> Ints | int:
        if not self.levels:
            return 0
        untiring = [0] * (len(self.bonuses) - len(self.levels))
        return picked(self.who(state), [*(state[level] for level in self.levels), *untiring])


@dataclass(frozen=True)
class Check:
    """`edge` is added to whatever bonus the roller has."""

    name: str
    die: str
    roller: Roller
    advantage: bool = False
    disadvantage: bool = False
    edge: int = 0
    is_save: bool = False

    @staticmethod
    def asked(
        name: str, die: str, roller: Roller, roll: str, *, advantage: bool = False, edge: int = 0
    ) -> "Check":
        """`roll` is a study's input: normal, advantage, disadvantage, or dice to roll instead."""
        lean = ROLLS.get(roll, 0)
        return Check(
            name, die if roll in ROLLS else roll, roller, advantage or lean > 0, lean < 0, edge
        )

    @cached_property
    def dice(self) -> dict[str, Die]:
        die = Die.parse(self.die)
        bonuses = {self._bonus_die(b): Die.parse(b) for b in self.roller.bonuses if type(b) is str}
        if self._tires_at is not None:  # Which die is kept then differs from trial to trial.
            return {self.name: die, f"{self.name} again": die} | bonuses
        if self.advantage != self.disadvantage:
            die = die.pool(2, np.maximum if self.advantage else np.minimum)
        return {self.name: die} | bonuses

    def rolled(self, state: State, roll: State) -> tuple[Ints, Ints | int, Ints | int]:
        """The kept die, all that is added to it, and the roller's level of Exhaustion."""
        level = self.roller.level(state)
        bonus = self._own_bonus(state, roll) + (self.edge - self._penalty(level))
        return self._kept(roll, level), bonus, level

    def against(self, dc: Ints | int, state: State, roll: State) -> Names:
        """The names of a check's moment."""
        die, bonus, level = self.rolled(state, roll)
        return {
            "@die": die,
            "@bonus": bonus,
            "@exhaustion": level,
            "@total": die + bonus,
            "@dc": dc,
        }

    def tell(self, state: State, roll: State) -> str:
        """Such as "14 on 1d20 +5 -2 Exhaustion = 17"."""
        die, bonus, level = self.rolled(state, roll)
        lean, real = int(self._lean(level)), list(roll[f"{self.name}:dice"])
        if lean and self._tires_at is not None:
            real += list(roll[f"{self.name} again:dice"])
        words = f"{die} on {self.die}"
        words += {1: " with Advantage", 0: "", -1: " with Disadvantage"}[lean]
        words += f" ({', '.join(map(str, real))})" if len(real) > 1 else ""
        words += f" {int(bonus + self._penalty(level)):+}"
        if isinstance(own := self.roller.bonuses[int(self.roller.who(state))], str):
            words += f" ({self._own_bonus(state, roll)} on {own})"
        words += f" -{penalty} Exhaustion" if (penalty := self._penalty(level)) else ""
        return f"{words} = {die + bonus}"

    def tell_against(self, now: State, roll: State) -> str:
        return f"{self.tell(now, roll)} against DC {now['@dc']}"

    @property
    def _tires_at(self) -> int | None:
        """The level that brings Disadvantage, in the edition that works that way."""
        rules = self.roller.exhaustion
        if rules is None or rules.edition != "2014":
            return None
        return rules.save_disadvantage_level if self.is_save else rules.check_disadvantage_level

    def _bonus_die(self, bonus: str) -> str:
        return f"{self.name} bonus {bonus}"

    def _own_bonus(self, state: State, roll: State) -> Ints | int:
        bonuses = self.roller.bonuses
        values = [
            each if isinstance(each, int) else roll[self._bonus_die(each)] for each in bonuses
        ]
        return values[0] if len(set(bonuses)) == 1 else picked(self.roller.who(state), values)

    def _penalty(self, level: Ints | int) -> Ints | int:
        rules = self.roller.exhaustion
        return rules.penalty * level if rules and rules.edition == "2024" else 0

    def _lean(self, level: Ints | int) -> Ints:
        """Advantage and Disadvantage do not stack, and they cancel."""
        tired = self._tires_at is not None and level >= self._tires_at
        return np.where(tired | self.disadvantage, -1, 0) + self.advantage

    def _kept(self, roll: State, level: Ints | int) -> Ints:
        first = roll[self.name]
        if self._tires_at is None:
            return first
        second = roll[f"{self.name} again"]
        return np.where((second - first) * self._lean(level) > 0, second, first)


def shortfall(now: State) -> Ints:
    """How far a check's total is under its DC. It succeeds at 0 or less."""
    return now["@dc"] - now["@total"]


def picked(who: Ints | int, values: list[Ints | int]) -> Ints | int:
    if isinstance(who, int):
        return values[who]
    chosen: Ints = np.choose(who, np.broadcast_arrays(*values))
    return chosen
