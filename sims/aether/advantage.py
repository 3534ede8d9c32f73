"""The die of a check, under Advantage and Disadvantage. They do not stack, and they cancel."""

from dataclasses import dataclass

import numpy as np

from sims.aether.roller import Roller
from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.program.nodes import Rolls, Varied
from sims.program.state import State


@dataclass(frozen=True)
class KeptDie:
    """The `roller` also has Disadvantage from the level of Exhaustion at which they tire.

    If a house rule may give either, `swayed_by` names the two columns that have the last word.
    """

    name: str
    notation: str
    roller: Roller
    advantage: bool
    disadvantage: bool
    tires_at: int | None
    swayed_by: tuple[str, ...]

    @property
    def dice(self) -> Rolls:
        if self.swayed_by:
            return {self.name: Varied(self.swayed_by, self._die_with)}
        if self.rolls_twice:
            return dict.fromkeys((self.name, f"{self.name} again"), Die.parse(self.notation))
        return {self.name: self._die_with(self.advantage, self.disadvantage)}

    @property
    def rolls_twice(self) -> bool:
        """Whether two dice are always rolled, since Exhaustion decides which of them counts."""
        return self.tires_at is not None and not self.swayed_by

    def has_disadvantage(self, state: State) -> Bools | bool:
        tired = self.tires_at is not None and self.roller.level(state) >= self.tires_at
        return tired | self.disadvantage

    def lean(self, state: State) -> Ints:
        """1 for Advantage and -1 for Disadvantage."""
        if self.swayed_by:
            advantage, disadvantage = (state[column] for column in self.swayed_by)
            return advantage - disadvantage
        return np.where(self.has_disadvantage(state), -1, 0) + self.advantage

    def face(self, state: State, roll: State) -> Ints:
        first = roll[self.name]
        if not self.rolls_twice:
            return first
        second = roll[f"{self.name} again"]
        return np.where((second - first) * self.lean(state) > 0, second, first)

    def _die_with(self, advantage: int, disadvantage: int) -> Die:
        die = Die.parse(self.notation)
        if advantage == disadvantage:
            return die
        return die.pool(2, np.maximum if advantage else np.minimum)
