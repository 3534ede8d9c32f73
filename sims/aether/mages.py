"""The mages of one ship, and their Exhaustion."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from sims.aether.roller import Bonus, Roller
from sims.aether.rules import ExhaustionRules
from sims.arrays import Bools, Ints
from sims.program.state import State


@dataclass(frozen=True)
class Mages:
    """Each has a column in `levels`. The `seat` says which of them has the helm."""

    exhaustion: ExhaustionRules
    names: tuple[str, ...]
    con_saves: tuple[Bonus, ...]

    @cached_property
    def levels(self) -> tuple[str, ...]:
        return tuple(f"level {mage}" for mage in range(len(self.names)))

    @cached_property
    def at_the_helm(self) -> Roller:
        return Roller(self.con_saves, self.levels, self.exhaustion, "seat")

    def is_alive(self, level: Ints) -> Bools:
        return level < self.exhaustion.death_level

    def living(self, state: State) -> Ints:
        return reduce(np.add, (self.is_alive(state[level]).astype(int) for level in self.levels))

    def worst(self, state: State) -> Ints:
        return reduce(np.maximum, (state[level] for level in self.levels))

    def has_a_death(self, state: State) -> Bools:
        return ~self.is_alive(self.worst(state))

    def seated(self, state: State) -> Ints:
        """The Exhaustion of the mage who has the helm."""
        return np.asarray(self.at_the_helm.level(state))

    def seated_at(self, state: State, level: Ints) -> dict[str, Ints]:
        """Everyone's Exhaustion, if that of the mage who has the helm becomes `level`."""
        seats = enumerate(self.levels)
        return {each: np.where(state.seat == mage, level, state[each]) for mage, each in seats}

    def rested(self, state: State, days: Bools | int) -> dict[str, Ints]:
        return {level: self.healed(state[level], days) for level in self.levels}

    def healed(self, level: Ints, rests: Bools | int) -> Ints:
        healing = self.exhaustion.healed_by_rest * rests * self.is_alive(level)
        return np.maximum(level - healing, 0)
