"""The crystals of a rune helm, from leg to leg."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.aether.fuel import Tank
from sims.aether.navigation import DAY
from sims.arrays import Floats, Ints
from sims.program.builder import Builder
from sims.program.state import State
from sims.program.variables import hidden

BURNT = hidden("burnt")


@dataclass(frozen=True)
class Bunker:
    """`aboard` is the fuel left, in parts of a crystal so small that each tick burns whole parts.

    The tally BURNT counts whole crystals if they are rounded up, and otherwise ticks under way.
    For the rounding, `under_way` is the time since a crystal was last used up exactly.
    """

    tank: Tank

    @property
    def start(self) -> dict[str, int]:
        return {"aboard": (self.tank.crystals or 0) * self._parts, "under_way": 0}

    def burn(self, state: State, ticks: Ints) -> tuple[Ints, dict[str, Ints]]:
        """How much of this time the crystals last, and what burning them changes."""
        tank, changes = self.tank, {}
        if tank.can_run_dry:
            ticks = np.minimum(ticks, state.aboard // tank.burn.numerator)
            changes["aboard"] = state.aboard - ticks * tank.burn.numerator
        if not tank.rounds_up:
            return ticks, changes | {BURNT: ticks}
        opened = tank.whole_crystals(state.under_way + ticks) - tank.whole_crystals(state.under_way)
        return ticks, changes | {BURNT: opened, "under_way": (state.under_way + ticks) % self._even}

    def refuel(self, ships: Builder, amount: int | str) -> None:
        if not (amount and self.tank.can_run_dry):
            return
        full = self.start["aboard"]

        def refuel(state: State, roll: State) -> dict[str, Ints]:
            if isinstance(amount, int):
                return {"aboard": state.aboard + amount * self._parts}
            return {"aboard": np.maximum(state.aboard, full)}

        ships.apply(refuel, {}, partial(_tell_refuel, self))

    def aboard(self, state: State) -> Floats:
        return state.aboard / self._parts

    def used(self, state: State) -> Floats:
        return state[BURNT] / 1 if self.tank.rounds_up else self.tank.used(state[BURNT])

    @property
    def _parts(self) -> int:
        return DAY * self.tank.burn.denominator

    @property
    def _even(self) -> int:
        """The fewest ticks that burn a whole number of crystals."""
        return (DAY / self.tank.burn).numerator if self.tank.burn else 1


def _tell_refuel(bunker: Bunker, before: State, roll: State, after: State) -> str:
    return f"Refuels, to {bunker.aboard(after):.4g} crystals."
