"""The days of a Voidspace leg, which count down `to_dawn`."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from sims.program.builder import Builder
from sims.program.state import Changes, State
from sims.voidspace.effects import DELAY
from sims.voyage.leg import Leg
from sims.voyage.moments import DAY_START
from sims.voyage.vessel import CLOCK


@dataclass(frozen=True)
class Dawns:
    leg: Leg[Any]

    def matter(self, ships: Builder) -> bool:
        """Unless something turns on each day, the ship skips from one challenge to the next."""
        return self.leg.vessel.house.has(DAY_START) or ships.counts_rounds

    def greet(self, ships: Builder) -> None:
        """Begin a new day, if one is due."""
        ships.when(lambda state: state.to_dawn == 0, self._dawn)

    def wait(self, ships: Builder) -> None:
        """The days that a complication adds. Each has its dawn, but brings no challenge nearer."""
        day = self.leg.vessel.day
        if not self.matter(ships):
            ships.apply(lambda state, roll: {CLOCK: state[DELAY] * day}, {})
            return

        def until_dawn(state: State, roll: State) -> Changes:
            ticks = np.minimum(state[DELAY], state.to_dawn)
            return {DELAY: state[DELAY] - ticks, "to_dawn": state.to_dawn - ticks, CLOCK: ticks}

        def drift(ships: Builder) -> None:
            self.greet(ships)
            ships.apply(until_dawn, {})

        ships.apply(lambda state, roll: {DELAY: state[DELAY] * day}, {})
        ships.repeat(lambda state: state[DELAY] > 0, drift)

    def _dawn(self, ships: Builder) -> None:
        day = self.leg.vessel.day
        ships.new_round()
        ships.assign({"to_dawn": day}, partial(_tell_dawn, day))
        if self.leg.vessel.house.has(DAY_START):
            self.leg.start_day(ships)


def _tell_dawn(day: int, before: State, roll: State, after: State) -> str:
    return f"Day {after[CLOCK] // day + 1}."
