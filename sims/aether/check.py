"""The d20 roll behind every check and save: Advantage, bonus and Exhaustion."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sims.aether.moments import LEANS
from sims.aether.rules import ExhaustionRules
from sims.aether.terms import ROLLS
from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.language.house import House
from sims.language.meetings import Facts, Names, Occasion, nothing
from sims.language.moments import BEFORE, Moment, prepared
from sims.program.builder import Body
from sims.program.nodes import Rolls, Varied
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

    `roll` is a study's input: normal, advantage, disadvantage, or dice to roll instead. `adjusted`
    are the names that house rules change before the roll, which they write with the `prefix`.
    """

    name: str
    usual: str
    roller: Roller
    roll: str = "normal"
    edge: int = 0
    has_advantage: bool = False  # From the rules themselves, whatever the `roll`.
    is_save: bool = False
    adjusted: frozenset[str] = frozenset()
    prefix: str = ""

    def under(self, house: House, moment: Moment, prefix: str = "") -> "Check":
        """This check as the house rules' `before` texts leave it."""
        if any(isinstance(bonus, str) for bonus in self.roller.bonuses):
            why = "this bonus has dice, which are not rolled yet, so it cannot be read or set."
            for rule in house.on(moment):
                rule.only_adds_to(f"{prefix}bonus", BEFORE, why)
        changed = (name for name in house.changes(moment, BEFORE) if name.startswith(prefix))
        adjusted = frozenset(name.removeprefix(prefix) for name in changed)
        return replace(self, adjusted=adjusted, prefix=prefix)

    @property
    def ready(self) -> Facts:
        """What is known of it before the roll."""
        return {
            f"{self.prefix}bonus": self._fixed_bonus,
            f"{self.prefix}advantage": lambda state: self._has_advantage,
            f"{self.prefix}disadvantage": self._has_disadvantage,
        }

    @property
    def die(self) -> str:
        return self.usual if self.roll in ROLLS else self.roll

    @cached_property
    def dice(self) -> Rolls:
        die = Die.parse(self.die)
        bonuses = {self._bonus_die(b): Die.parse(b) for b in self.roller.bonuses if type(b) is str}
        if self._is_swayed:
            return {self.name: Varied(self._lean_columns, self._die_with), **bonuses}
        if self.rolls_twice:
            return {self.name: die, f"{self.name} again": die} | bonuses
        asked = ROLLS.get(self.roll, 0)
        return {self.name: self._die_with(self._has_advantage, asked < 0)} | bonuses

    def _die_with(self, advantage: int, disadvantage: int) -> Die:
        die = Die.parse(self.die)
        if advantage == disadvantage:
            return die
        return die.pool(2, np.maximum if advantage else np.minimum)

    def rolled(self, state: State, roll: State) -> tuple[Ints, Ints | int, Ints | int]:
        """The kept die, all that is added to it, and the roller's level of Exhaustion."""
        level = self.roller.level(state)
        bonus = self.own_bonus(state, roll) + (self.edge - self.penalty(level))
        if "bonus" in self.adjusted:
            bonus = bonus + (state[prepared(f"{self.prefix}bonus")] - self._fixed_bonus(state))
        return self._kept(state, roll), bonus, level

    def at(
        self,
        house: House,
        moment: Moment,
        dc: int | Callable[[State], Ints],
        outcome: Callable[[State], Changes],
        title: str,
        tell_outcome: Callable[[State, State], str],
        then: Body = nothing,
    ) -> Occasion:
        """This check against a DC, at a moment where house rules may step in before `outcome`.

        A replay tells it under its `title`, on the line already begun.
        """
        check, usual_dc = self.under(house, moment), dc if callable(dc) else lambda state: dc

        def rolled(state: State, roll: State) -> Names:
            die, bonus, level = check.rolled(state, roll)
            names: Names = {offered(name): 0 for name in moment.changes}
            names |= {_DIE: die, _BONUS: bonus, _EXHAUSTION: level, _TOTAL: die + bonus}
            return names | {
                _DC: state[prepared("dc")] if "dc" in check.adjusted else usual_dc(state)
            }

        def tell(now: State, roll: State) -> str:
            return f"{GOES_ON} {title} {tell_roll(check, now, roll)} against DC {now[_DC]}"

        return Occasion(
            *(moment, check.dice, rolled, outcome, tell),
            _tell_bare_outcome if house.replaces(moment) else tell_outcome,
            then,
            ready={**check.ready, "dc": usual_dc, "exhaustion": self.roller.level},
            known={"failed": lambda now: shortfall(now) > 0, "exhaustion": self.roller.level},
        )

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

    def _fixed_bonus(self, state: State) -> Ints | int:
        """All of the bonus but its dice."""
        numbers: list[Ints | int] = [x if isinstance(x, int) else 0 for x in self.roller.bonuses]
        own = picked(self.roller.who(state), numbers)
        return own + self.edge - self.penalty(self.roller.level(state))

    def lean(self, state: State) -> Ints:
        """1 for Advantage and -1 for Disadvantage. They do not stack, and they cancel."""
        if self._is_swayed:
            advantage, disadvantage = (state[column] for column in self._lean_columns)
            return advantage - disadvantage
        return np.where(self._has_disadvantage(state), -1, 0) + self._has_advantage

    @property
    def _has_advantage(self) -> bool:
        return self.has_advantage or ROLLS.get(self.roll, 0) > 0

    def _has_disadvantage(self, state: State) -> Bools | bool:
        tired = self.tires_at is not None and self.roller.level(state) >= self.tires_at
        return tired | (ROLLS.get(self.roll, 0) < 0)

    @property
    def _is_swayed(self) -> bool:
        """Whether a house rule may give Advantage or Disadvantage."""
        return not self.adjusted.isdisjoint(LEANS)

    @property
    def _lean_columns(self) -> tuple[str, ...]:
        return tuple(prepared(self.prefix + name) for name in LEANS)

    @property
    def rolls_twice(self) -> bool:
        """Whether two dice are always rolled, since Exhaustion decides which of them counts."""
        return self.tires_at is not None and not self._is_swayed

    def _kept(self, state: State, roll: State) -> Ints:
        first = roll[self.name]
        if not self.rolls_twice:
            return first
        second = roll[f"{self.name} again"]
        return np.where((second - first) * self.lean(state) > 0, second, first)


def shortfall(now: State) -> Ints:
    """How far a check's total is under its DC. It succeeds at 0 or less."""
    return now[_DC] - now[_TOTAL]


def picked(who: Ints | int, values: list[Ints | int]) -> Ints | int:
    if isinstance(who, int):
        return values[who]
    chosen: Ints = np.choose(who, np.broadcast_arrays(*values))
    return chosen


def _tell_bare_outcome(now: State, after: State) -> str:
    return ": failure." if shortfall(now) > 0 else ": success."


def tell_roll(check: Check, state: State, roll: State) -> str:
    """Such as "14 on 1d20 +5 -2 Exhaustion = 17"."""
    die, bonus, level = check.rolled(state, roll)
    lean, faces = int(check.lean(state)), list(roll[f"{check.name}:dice"])
    if lean and check.rolls_twice:
        faces += list(roll[f"{check.name} again:dice"])
    words = f"{die} on {check.die}"
    words += {1: " with Advantage", 0: "", -1: " with Disadvantage"}[lean]
    words += f" ({', '.join(map(str, faces))})" if len(faces) > 1 else ""
    words += f" {int(bonus + check.penalty(level)):+}"
    if isinstance(own := check.roller.bonuses[int(check.roller.who(state))], str):
        words += f" ({check.own_bonus(state, roll)} on {own})"
    words += f" -{penalty} Exhaustion" if (penalty := check.penalty(level)) else ""
    return f"{words} = {die + bonus}"
