"""One leg of a voyage, day by day."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.aether.hazard import Hazard
from sims.aether.navigation import DAY, Passage, in_days, tell_sailing
from sims.aether.rota import Rota
from sims.aether.voyage.bunker import Bunker
from sims.aether.voyage.crew import Resting
from sims.aether.voyage.ending import Ending
from sims.aether.voyage.patrols import Patrols
from sims.arrays import Ints
from sims.engine.crowd import Crowd
from sims.engine.script import MAX_PLAYED_STEPS
from sims.engine.state import GOES_ON, Changes, State
from sims.language.house import Facts, House
from sims.voyaging.hull import Hull
from sims.voyaging.moments import DAY_START, PORT

# The clock is the tally of days begun, less the part of the last that is `unspent`.
DAYS_BEGUN = "#days"
_DAYS_ALLOWED_PER_PLANNED_DAY = 20


@dataclass(frozen=True)
class Vessel:
    """What goes from leg to leg. It has `resting` mages at a mage helm, or else a `bunker`."""

    house: House
    hull: Hull
    resting: Resting | None
    bunker: Bunker | None

    @property
    def rota(self) -> Rota | None:
        return self.resting.rota if self.resting else None

    def worst(self, state: State) -> Ints | int:
        return self.rota.worst(state) if self.rota else 0


@dataclass(frozen=True)
class Leg:
    number: int
    title: str
    vessel: Vessel
    passage: Passage
    patrols: Patrols | None
    hazards: tuple[Hazard, ...]
    refuel: int | str
    repair: int | str
    rest_days: int

    @property
    def start(self) -> dict[str, int]:
        """The damage of each hazard is a plain column here, from which the hull takes it."""
        patrols = self.patrols.start if self.patrols else {}
        return self.passage.start | patrols | {"hit": 0, "damage": 0, "#sailed": 0, "#dry": 0}

    def sail(self, ships: Crowd) -> None:
        ships.assign({**self.passage.start, "leg": self.number, "unspent": 0}, self._tell_departure)
        if bunker := self.vessel.bunker:
            ships.aside(partial(bunker.refuel, amount=self.refuel))
        days = MAX_PLAYED_STEPS + _DAYS_ALLOWED_PER_PLANNED_DAY * self.passage.planned // DAY
        ships.repeat(lambda state: state.left > 0, lambda s: s.aside(self._morning), patience=days)

    def make_port(self, ships: Crowd) -> None:
        for hazard in self.hazards:
            ships.assign({"damage": 0})
            hazard.run(ships)
            ships.apply(lambda state, roll: {self.vessel.hull.name: state.damage}, {})
            self.vessel.hull.take(ships, "damage")
        self.vessel.hull.mend(ships, self.repair)
        if self.vessel.house.has(PORT):
            ships.assign({}, lambda *_: "In port.")
            self.vessel.house.step_in(ships, PORT, self._facts)

    def rest_in_port(self, ships: Crowd) -> None:
        if self.rest_days:
            self._rest(self.rest_days, "in port", ships)

    @property
    def _facts(self) -> Facts:
        return {
            "leg": lambda state: self.number,
            "off_lane": lambda state: self.passage.check is not None,
            "exhaustion": self.vessel.worst,
        }

    def _morning(self, ships: Crowd) -> None:
        if (resting := self.vessel.resting) is None:
            self._day_under_way(ships)
            return
        adrift = partial(Ending.STRANDED.befall, tell=lambda *_: "No mage is left alive: stranded.")
        ships.when(lambda state: resting.rota.living(state) == 0, adrift)
        if len(resting.rota.names) > 1:
            ships.apply(lambda state, roll: resting.rota.hand_over(state), {})
        resting.decide(ships, partial(self._rest, 1, "with the ship still"), self._day_under_way)

    def _rest(self, days: int, where: str, ships: Crowd) -> None:
        rota = self.vessel.rota

        def rest(state: State, roll: State) -> Changes:
            return {**(rota.rest(state, days) if rota else {}), DAYS_BEGUN: days}

        def tell(before: State, roll: State, after: State) -> str:
            level = f" Exhaustion is now {rota.worst(after)}." if rota else ""
            return f"Rest for {in_days(days * DAY)} {where}.{level}"

        ships.apply(rest, {}, tell)

    def _day_under_way(self, ships: Crowd) -> None:
        rota = self.vessel.rota
        ships.apply(
            lambda state, roll: rota.sit(state) if rota else {},
            {},
            lambda before, roll, after: f"Day {before[DAYS_BEGUN] + 1}:",
        )
        if self.vessel.house.has(DAY_START):
            facts = {**self._facts, "extra_days": lambda state: 0}
            self.vessel.house.step_in(ships, DAY_START, facts)
            ships.apply(_add_extra_days, {})
            ships.when(lambda state: state.left > 0, self._make_way)
        else:
            self._make_way(ships)

    def _make_way(self, ships: Crowd) -> None:
        self.passage.navigate(ships)
        ships.apply(self._sail_and_burn, {}, self._tell_way)
        if self.vessel.bunker and self.vessel.bunker.can_run_dry:
            dry = partial(
                Ending.STRANDED.befall, tell=lambda *_: f"{GOES_ON} The tank is empty: stranded."
            )
            ships.when(lambda state: state["#dry"] == 1, dry)
        if self.patrols:
            ships.aside(self.patrols.meet)
        if rota := self.vessel.rota:
            ships.aside(rota.end_day)
            ships.apply(partial(self._log_death, rota), {})

    def _sail_and_burn(self, state: State, roll: State) -> Changes:
        wanted, bunker = self.passage.days_sail(state), self.vessel.bunker
        sailed, burning = bunker.burn(state, wanted) if bunker else (wanted, {})
        clock = {DAYS_BEGUN: sailed > 0, "unspent": -sailed % DAY, "#sailed": sailed}
        return {"left": state.left - sailed, "#dry": sailed < wanted, **clock, **burning}

    def _log_death(self, rota: Rota, state: State, roll: State) -> Changes:
        first = ~rota.is_alive(rota.worst(state)) & (state.death_leg == 0)
        return {"death_leg": state.death_leg + first * self.number}

    def _tell_departure(self, before: State, roll: State, after: State) -> str:
        lanes = "off the lanes" if self.passage.check else "on the lanes"
        return f"Leg {self.number}, {self.title}: {in_days(self.passage.planned)} planned, {lanes}."

    def _tell_way(self, before: State, roll: State, after: State) -> str:
        bunker = self.vessel.bunker
        fuel = f" Crystals used: {bunker.used(after):.4g}." if bunker else ""
        return tell_sailing(after["#sailed"], after.left) + fuel


def _add_extra_days(state: State, roll: State) -> Changes:
    return {"left": np.maximum(state.left + state["@extra_days"] * DAY, 0)}
