"""Whoever makes a check or save: their bonus, and what Exhaustion does to them."""

from dataclasses import dataclass

import numpy as np

from sims.aether.rules import ExhaustionRules
from sims.arrays import Ints
from sims.program.state import State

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

    def penalty(self, level: Ints | int) -> Ints | int:
        rules = self.exhaustion
        return rules.penalty * level if rules and rules.edition == "2024" else 0

    def tires_at(self, is_save: bool) -> int | None:
        """The level that brings Disadvantage, in the edition that works that way."""
        rules = self.exhaustion
        if rules is None or rules.edition != "2014":
            return None
        return rules.save_disadvantage_level if is_save else rules.check_disadvantage_level

    def fixed_bonus(self, state: State) -> Ints | int:
        """With the penalty, but without any dice."""
        numbers: list[Ints | int] = [x if isinstance(x, int) else 0 for x in self.bonuses]
        return picked(self.who(state), numbers) - self.penalty(self.level(state))

    def rolled_bonus(self, check: str, state: State, roll: State) -> Ints | int:
        """Before the penalty."""
        values = [x if isinstance(x, int) else roll[bonus_die(check, x)] for x in self.bonuses]
        return values[0] if len(set(self.bonuses)) == 1 else picked(self.who(state), values)


def bonus_die(check: str, bonus: str) -> str:
    return f"{check} bonus {bonus}"


def picked(who: Ints | int, values: list[Ints | int]) -> Ints | int:
    if isinstance(who, int):
        return values[who]
    chosen: Ints = np.choose(who, np.broadcast_arrays(*values))
    return chosen
