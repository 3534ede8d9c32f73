"""One leg of an Aether voyage, day by day."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.aether.hazard import Hazard
from sims.aether.navigation import DAY, Passage, in_days, tell_sailing
from sims.aether.rota import Rota
from sims.aether.voyage.bunker import Bunker
from sims.aether.voyage.patrols import Patrols
from sims.aether.voyage.plan import BEST, NEVER, RESTING_NAMES
from sims.aether.voyage.vessel import DAYS_BEGUN, STRANDED, AetherVessel
from sims.arrays import Bools
from sims.language.conditions import Condition
from sims.language.meetings import Facts
from sims.program.builder import Builder
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden
from sims.voyage.leg import Leg, is_under_way
from sims.voyage.moments import DAY_START, HULL_DAMAGE

_DRY = hidden("dry")
_SAILED = hidden("sailed")


@dataclass(frozen=True)
class AetherLeg(Leg[AetherVessel]):
    passage: Passage
    patrols: Patrols | None
    hazards: tuple[Hazard, ...]
    refuel: int | str
    rest_days: int

    @property
    def start(self) -> dict[str, int]:
        """The damage of each hazard is a plain column here, from which the hull takes it."""
        patrols = self.patrols.start if self.patrols else {}
        return self.passage.start | patrols | {"unspent": 0, "hit": 0, "damage": 0, _DRY: 0}

    @property
    def facts(self) -> Facts:
        return {
            **super().facts,
            "off_lane": lambda state: self.passage.check is not None,
            "exhaustion": self.vessel.worst_exhaustion,
        }

    def sail(self, ships: Builder) -> None:
        if self.vessel.bunker:
            self.vessel.bunker.refuel(ships, self.refuel)
        rota = self.vessel.rota
        self.while_under_way(ships, partial(self._mages_morning, rota) if rota else self._dawn)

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
            self._rest(self.rest_days, "in port", ships)

    def results(self, end: State) -> Changes:
        return {f"dead_on_leg_{self.number}": end.death_leg == self.number}

    def _dawn(self, ships: Builder) -> None:
        ships.new_round()
        self._day(ships)

    def _mages_morning(self, rota: Rota, ships: Builder) -> None:
        """The ship rests for the day if its rota demands it, and otherwise as `rest_when` says."""
        adrift = partial(STRANDED.befall, words="No mage is left alive: stranded.")
        ships.when(lambda state: rota.living(state) == 0, adrift)
        ships.new_round()
        ships.apply(lambda state, roll: rota.hand_over(state), {})
        if rota.rest_every:
            ships.when(rota.must_rest, self._rest_day, otherwise=self._rest_or_sail)
        else:
            self._rest_or_sail(ships)

    def _rest_or_sail(self, ships: Builder) -> None:
        if self.vessel.rest_when == BEST:
            ships.may("rest", self._rest_day, self._day)
        elif self.vessel.rest_when == NEVER:
            self._day(ships)
        else:
            ships.when(self._wants_rest, self._rest_day, otherwise=self._day)

    def _wants_rest(self, state: State) -> Bools:
        habit, sights = Condition(self.vessel.rest_when, RESTING_NAMES), self.vessel.sights
        return habit({name: np.asarray(sights[name](state)) for name in habit.reads})

    def _rest_day(self, ships: Builder) -> None:
        self._rest(1, "with the ship still", ships)

    def _rest(self, days: int, where: str, ships: Builder) -> None:
        rota = self.vessel.rota

        def rest(state: State, roll: State) -> Changes:
            return {**(rota.rest(state, days) if rota else {}), DAYS_BEGUN: days}

        ships.apply(rest, {}, partial(_tell_rest, rota, days, where))

    def _day(self, ships: Builder) -> None:
        rota = self.vessel.rota
        ships.apply(lambda state, roll: rota.sit(state) if rota else {}, {}, _tell_day)
        if self.vessel.house.has(DAY_START):
            self.start_day(ships)
            ships.when(is_under_way, self._make_way)
        else:
            self._make_way(ships)

    def _make_way(self, ships: Builder) -> None:
        rota, bunker = self.vessel.rota, self.vessel.bunker
        self.passage.navigate(ships)
        ships.apply(self._sail_and_burn, {}, partial(_tell_way, bunker))
        if bunker and bunker.tank.can_run_dry:
            dry = partial(STRANDED.befall, words=f"{GOES_ON} The tank is empty: stranded.")
            ships.when(lambda state: state[_DRY] == 1, dry)
        if self.patrols:
            ships.aside(self.patrols.meet)
        if rota:
            ships.aside(partial(rota.end_day, log=partial(self._log_death, rota)))

    def _sail_and_burn(self, state: State, roll: State) -> Changes:
        wanted, bunker = np.minimum(state.left, DAY), self.vessel.bunker
        sailed, burning = bunker.burn(state, wanted) if bunker else (wanted, {})
        clock = {DAYS_BEGUN: sailed > 0, "unspent": -sailed % DAY, _SAILED: sailed}
        return {"left": state.left - sailed, _DRY: sailed < wanted, **clock, **burning}

    def _log_death(self, rota: Rota, state: State, roll: State) -> Changes:
        is_first = ~rota.is_alive(rota.worst(state)) & (state.death_leg == 0)
        return {"death_leg": np.where(is_first, self.number, state.death_leg)}


def _tell_day(before: State, roll: State, after: State) -> str:
    return f"Day {before[DAYS_BEGUN] + 1}:"


def _tell_way(bunker: Bunker | None, before: State, roll: State, after: State) -> str:
    fuel = f" Crystals used: {bunker.used(after):.4g}." if bunker else ""
    return tell_sailing(before, roll, after) + fuel


def _tell_rest(
    rota: Rota | None, days: int, where: str, before: State, roll: State, after: State
) -> str:
    level = f" Exhaustion is now {rota.worst(after)}." if rota else ""
    return f"Rest for {in_days(days * DAY)} {where}.{level}"
