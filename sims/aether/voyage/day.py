"""A day of an Aether voyage under way: navigation, fuel, patrols and the helm, in that order."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.aether.mages import Mages
from sims.aether.navigation import DAY, SAILED, Passage, tell_sailing
from sims.aether.voyage.bunker import Bunker
from sims.aether.voyage.patrols import Patrols
from sims.aether.voyage.vessel import DAYS_BEGUN, STRANDED, AetherVessel
from sims.program.builder import Builder
from sims.program.state import GOES_ON, Changes, State
from sims.program.variables import hidden

_DRY = hidden("dry")


@dataclass(frozen=True)
class SailingDay:
    vessel: AetherVessel
    leg: int
    passage: Passage
    patrols: Patrols | None

    @property
    def start(self) -> dict[str, int]:
        return self.passage.start | (self.patrols.start if self.patrols else {}) | {_DRY: 0}

    def make_way(self, ships: Builder) -> None:
        rota, bunker = self.vessel.rota, self.vessel.bunker
        self.passage.navigate(ships)
        ships.apply(self._sail_and_burn, {}, partial(_tell_way, bunker))
        if bunker and bunker.tank.can_run_dry:
            dry = partial(STRANDED.befall, words=f"{GOES_ON} The tank is empty: stranded.")
            ships.when(lambda state: state[_DRY] == 1, dry)
        if self.patrols:
            ships.aside(self.patrols.meet)
        if rota:
            ships.aside(partial(rota.helm.end_day, log=partial(self._log_death, rota.mages)))

    def _sail_and_burn(self, state: State, roll: State) -> Changes:
        wanted, bunker = np.minimum(state.left, DAY), self.vessel.bunker
        sailed, burning = bunker.burn(state, wanted) if bunker else (wanted, {})
        clock = {DAYS_BEGUN: sailed > 0, "unspent": -sailed % DAY, SAILED: sailed}
        return {"left": state.left - sailed, _DRY: sailed < wanted, **clock, **burning}

    def _log_death(self, mages: Mages, state: State, roll: State) -> Changes:
        is_first = mages.has_a_death(state) & (state.death_leg == 0)
        return {"death_leg": np.where(is_first, self.leg, state.death_leg)}


def _tell_way(bunker: Bunker | None, before: State, roll: State, after: State) -> str:
    fuel = f" Crystals used: {bunker.used(after):.4g}." if bunker else ""
    return tell_sailing(before, roll, after) + fuel
