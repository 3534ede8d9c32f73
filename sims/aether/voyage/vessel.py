"""An Aether ship on a voyage: its helm, its clock, and what is counted at the end."""

from dataclasses import dataclass

from sims.aether.navigation import DAY
from sims.aether.rota import Rota
from sims.aether.voyage.bunker import BURNT, Bunker
from sims.arrays import Floats, Ints
from sims.program.ending import Ending
from sims.program.nodes import Sights
from sims.program.state import Changes, State
from sims.program.variables import hidden
from sims.voyage.moments import HULL_DAMAGE
from sims.voyage.vessel import Vessel

STRANDED, SEIZED = Ending("stranded"), Ending("seized")
DAYS_BEGUN = hidden("days")


@dataclass(frozen=True)
class AetherVessel(Vessel):
    """A mage helm has a `rota` of mages, who rest as `rest_when` says. A rune helm has a `bunker`.

    Wages are paid by the day and each leg starts in the morning. So the clock is the tally of days
    begun, less the part of the last day that is `unspent`.
    """

    rota: Rota | None
    rest_when: str
    bunker: Bunker | None
    daily_wages: float
    fines_cost: bool

    tallies = (DAYS_BEGUN, BURNT, "crowns", HULL_DAMAGE)  # Patrols add their fines to `crowns`.

    @property
    def start(self) -> dict[str, int]:
        helm = self.rota or self.bunker
        return super().start | {"death_leg": 0, "fined": 0} | (helm.start if helm else {})

    @property
    def sights(self) -> Sights:
        if self.rota:
            mage: Sights = {
                "exhaustion": self.rota.mages.seated,
                "streak": lambda state: state.streak,
            }
            return {**mage, **super().sights}
        assert self.bunker
        return {**super().sights, "crystals": self.bunker.aboard}

    def days_out(self, state: State) -> Floats:
        return state[DAYS_BEGUN] - state.unspent / DAY

    def worst_exhaustion(self, state: State) -> Ints | int:
        return self.rota.mages.worst(state) if self.rota else 0

    def results(self, end: State) -> Changes:
        fuel = self.bunker.used(end) * float(self.bunker.tank.price) if self.bunker else 0
        return {
            "dead": end.death_leg > 0,
            "exhaustion": self.worst_exhaustion(end),
            "peak_exhaustion": end.peak if self.rota else 0,
            "crowns": fuel + end.crowns + self.daily_wages * end[DAYS_BEGUN],
            "fined": end.fined if self.fines_cost else False,
        }
