"""One leg of a voyage, from port to port."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from sims.arrays import Bools
from sims.language.meetings import Facts
from sims.program.builder import Body, Builder
from sims.program.state import Changes, State
from sims.program.variables import offered
from sims.voyage.moments import DAY_START, PORT
from sims.voyage.vessel import Vessel

_EXTRA_DAYS = offered("extra_days")
_TURNS_ALLOWED_PER_PLANNED_DAY = 20

VesselT = TypeVar("VesselT", bound=Vessel)


@dataclass(frozen=True)
class Leg(ABC, Generic[VesselT]):
    """A game subclasses it to say how the ship sails. The time `left` starts as `planned` ticks."""

    vessel: VesselT
    number: int
    title: str
    planned: int
    repair: int | str

    @property
    def start(self) -> dict[str, int]:
        """The columns that are set afresh as the ship leaves port."""
        return {"left": self.planned}

    @property
    def facts(self) -> Facts:
        """What a house rule on `day` or `port` may read."""
        return {"leg": lambda state: self.number}

    @abstractmethod
    def sail(self, ships: Builder) -> None:
        """Everything between leaving one port and reaching the next."""

    def make_port(self, ships: Builder) -> None:
        ships.assign({}, partial(_tell_port, self.vessel))
        self.vessel.hull.mend(ships, self.repair)
        if self.vessel.house.has(PORT):
            self.vessel.house.step_in(ships, PORT, self.facts)

    def lay_over(self, ships: Builder) -> None:
        """Any time spent in port, once its business is done."""

    def results(self, end: State) -> Changes:
        """The game's own metrics for this leg."""
        return {}

    def while_under_way(self, ships: Builder, body: Body) -> None:
        """Repeat `body` until no time is left. A ship that falls far behind is unresolved."""
        allowed = _TURNS_ALLOWED_PER_PLANNED_DAY * self.planned // self.vessel.day
        ships.repeat(is_under_way, body, patience=allowed)

    def start_day(self, ships: Builder) -> None:
        """The house rules on `day`, of which there must be one. They may change the time left."""

        def add_days(state: State, roll: State) -> Changes:
            return {"left": np.maximum(state.left + state[_EXTRA_DAYS] * self.vessel.day, 0)}

        self.vessel.house.step_in(ships, DAY_START, {**self.facts, "extra_days": lambda state: 0})
        ships.apply(add_days, {})


def is_under_way(state: State) -> Bools:
    return state.left > 0


def _tell_port(vessel: Vessel, before: State, roll: State, after: State) -> str:
    days = vessel.days_out(after)
    return f"In port after {days:g} {'day' if days == 1 else 'days'} out."
