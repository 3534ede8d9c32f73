"""One leg of an Aether voyage, day by day."""

from dataclasses import dataclass
from functools import partial

from sims.aether.hazard import Hazard
from sims.aether.voyage.day import SailingDay
from sims.aether.voyage.resting import rest, rest_or_sail
from sims.aether.voyage.vessel import DAYS_BEGUN, AetherVessel
from sims.language.meetings import Facts
from sims.program.builder import Builder
from sims.program.state import Changes, State
from sims.voyage.leg import Leg, is_under_way
from sims.voyage.moments import DAY_START, HULL_DAMAGE


@dataclass(frozen=True)
class AetherLeg(Leg[AetherVessel]):
    day: SailingDay
    hazards: tuple[Hazard, ...]
    refuel: int | str
    rest_days: int

    @property
    def start(self) -> dict[str, int]:
        """The damage of each hazard is a plain column here, from which the hull takes it."""
        return self.day.start | {"unspent": 0, "hit": 0, "damage": 0}

    @property
    def facts(self) -> Facts:
        return {
            **super().facts,
            "off_lane": lambda state: self.day.passage.check is not None,
            "exhaustion": self.vessel.worst_exhaustion,
        }

    def sail(self, ships: Builder) -> None:
        if self.vessel.bunker:
            self.vessel.bunker.refuel(ships, self.refuel)
        if rota := self.vessel.rota:
            self.while_under_way(ships, partial(rest_or_sail, self.vessel, rota, self._day))
        else:
            self.while_under_way(ships, self._dawn)

    def make_port(self, ships: Builder) -> None:
        for hazard in self.hazards:
            ships.assign({"damage": 0})
            hazard.steer(ships, self._suffer)
        super().make_port(ships)

    def _suffer(self, ships: Builder) -> None:
        ships.apply(lambda state, roll: {HULL_DAMAGE: state.damage}, {})
        self.vessel.hull.take(ships, "damage")

    def lay_over(self, ships: Builder) -> None:
        for _ in range(self.rest_days):
            ships.new_round()
        if self.rest_days:
            rest(self.vessel.rota, self.rest_days, "in port", ships)

    def results(self, end: State) -> Changes:
        return {f"dead_on_leg_{self.number}": end.death_leg == self.number}

    def _dawn(self, ships: Builder) -> None:
        ships.new_round()
        self._day(ships)

    def _day(self, ships: Builder) -> None:
        rota = self.vessel.rota
        ships.apply(lambda state, roll: rota.sit(state) if rota else {}, {}, _tell_day)
        if self.vessel.house.has(DAY_START):
            self.start_day(ships)
            ships.when(is_under_way, self.day.make_way)
        else:
            self.day.make_way(ships)


def _tell_day(before: State, roll: State, after: State) -> str:
    return f"Day {before[DAYS_BEGUN] + 1}:"
