"""The d20 roll behind every check and save: Advantage, bonus and Exhaustion."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sims.aether.rules import ExhaustionRules
from sims.aether.terms import ROLLS
from sims.arrays import Ints
from sims.dice.die import Die
from sims.language.house import Names, Occasion
from sims.language.moments import Moment
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import offered

_DIE = offered("die")
_BONUS = offered("bonus")
_EXHAUSTION = offered("exhaustion")
_TOTAL = offered("total")
_DC = offered("dc")
Bonus = int | str  # A number, or dice.


@dataclass(frozen=True)
class Roller:
    """Whoever makes a check: one of several people, each with a bonus.

    Those who can tire come first, and `levels` names the columns of their Exhaustion. If `seat`
    names a column, that says who rolls. Otherwise it is the first who is alive.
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
    """A check or save with the `usual` die. `edge` is added to whatever bonus the roller has.

    `roll` is a study's input: normal, advantage, disadvantage, or dice to roll instead.
    """

    name: str
    usual: str
    roller: Roller
    roll: str = "normal"
    edge: int = 0
    has_advantage: bool = False  # From the rules themselves, whatever the `roll`.
    is_save: bool = False

    @property
    def die(self) -> str:
        return self.usual if self.roll in ROLLS else self.roll

    @cached_property
    def dice(self) -> dict[str, Die]:
        die = Die.parse(self.die)
        bonuses = {self._bonus_die(b): Die.parse(b) for b in self.roller.bonuses if type(b) is str}
        if self.tires_at is not None:  # Which die is kept then differs from trial to trial.
            return {self.name: die, f"{self.name} again": die} | bonuses
        if lean := self.lean(0):
            die = die.pool(2, np.maximum if lean > 0 else np.minimum)
        return {self.name: die} | bonuses

    def rolled(self, state: State, roll: State) -> tuple[Ints, Ints | int, Ints | int]:
        """The kept die, all that is added to it, and the roller's level of Exhaustion."""
        level = self.roller.level(state)
        bonus = self.own_bonus(state, roll) + (self.edge - self.penalty(level))
        return self._kept(roll, level), bonus, level

    def at(
        self,
        moment: Moment,
        dc: int | Callable[[State], Ints],
        outcome: Callable[[State], Changes],
        title: str,
        tell_outcome: Callable[[State, State], str],
    ) -> Occasion:
        """This check against a DC, at a moment where house rules may step in before `outcome`.

        A replay tells it under its `title`, on the line already begun.
        """

        def rolled(state: State, roll: State) -> Names:
            die, bonus, level = self.rolled(state, roll)
            names: Names = {offered(name): 0 for name in moment.changes}
            names |= {_DIE: die, _BONUS: bonus, _EXHAUSTION: level, _TOTAL: die + bonus}
            return names | {_DC: dc(state) if callable(dc) else dc}

        def tell(now: State, roll: State) -> str:
            return f"{GOES_ON} {title} {tell_roll(self, now, roll)} against DC {now[_DC]}"

        return Occasion(moment, self.dice, rolled, outcome, tell, tell_outcome)

    @property
    def tires_at(self) -> int | None:
        """The level that brings Disadvantage, in the edition that works that way."""
        rules = self.roller.exhaustion
        if rules is None or rules.edition != "2014":
            return None
        return rules.save_disadvantage_level if self.is_save else rules.check_disadvantage_level

    def _bonus_die(self, bonus: str) -> str:
        return f"{self.name} bonus {bonus}"

    def own_bonus(self, state: State, roll: State) -> Ints | int:
        bonuses = self.roller.bonuses
        values = [
            each if isinstance(each, int) else roll[self._bonus_die(each)] for each in bonuses
        ]
        return values[0] if len(set(bonuses)) == 1 else picked(self.roller.who(state), values)

    def penalty(self, level: Ints | int) -> Ints | int:
        rules = self.roller.exhaustion
        return rules.penalty * level if rules and rules.edition == "2024" else 0

    def lean(self, level: Ints | int) -> Ints:
        """1 for Advantage and -1 for Disadvantage. They do not stack, and they cancel."""
        tired = self.tires_at is not None and level >= self.tires_at
        asked = ROLLS.get(self.roll, 0)
        return np.where(tired | (asked < 0), -1, 0) + (self.has_advantage or asked > 0)

    def _kept(self, roll: State, level: Ints | int) -> Ints:
        first = roll[self.name]
        if self.tires_at is None:
            return first
        second = roll[f"{self.name} again"]
        return np.where((second - first) * self.lean(level) > 0, second, first)


def shortfall(now: State) -> Ints:
    """How far a check's total is under its DC. It succeeds at 0 or less."""
    return now[_DC] - now[_TOTAL]


def picked(who: Ints | int, values: list[Ints | int]) -> Ints | int:
    if isinstance(who, int):
        return values[who]
    chosen: Ints = np.choose(who, np.broadcast_arrays(*values))
    return chosen


def tell_roll(check: Check, state: State, roll: State) -> str:
    """Such as "14 on 1d20 +5 -2 Exhaustion = 17"."""
    die, bonus, level = check.rolled(state, roll)
    lean, faces = int(check.lean(level)), list(roll[f"{check.name}:dice"])
    if lean and check.tires_at is not None:
        faces += list(roll[f"{check.name} again:dice"])
    words = f"{die} on {check.die}"
    words += {1: " with Advantage", 0: "", -1: " with Disadvantage"}[lean]
    words += f" ({', '.join(map(str, faces))})" if len(faces) > 1 else ""
    words += f" {int(bonus + check.penalty(level)):+}"
    if isinstance(own := check.roller.bonuses[int(check.roller.who(state))], str):
        words += f" ({check.own_bonus(state, roll)} on {own})"
    words += f" -{penalty} Exhaustion" if (penalty := check.penalty(level)) else ""
    return f"{words} = {die + bonus}"
