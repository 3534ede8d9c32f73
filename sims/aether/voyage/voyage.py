"""A whole voyage: its legs in order, and what is counted at its end."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from sims.aether.navigation import DAY
from sims.aether.voyage.bunker import BURNT
from sims.aether.voyage.crew import UNDER_WAY
from sims.aether.voyage.ending import Ending
from sims.aether.voyage.leg import DAYS_BEGUN, Leg, Vessel
from sims.engine.crowd import Crowd
from sims.engine.mechanic import Process
from sims.engine.state import FATE, Changes, Fate, State
from sims.voyaging.hull import UNREPAIRED


@dataclass(frozen=True)
class Voyage(Process):
    vessel: Vessel
    legs: tuple[Leg, ...]
    daily_wages: float
    fines_cost: bool
    goal: str | None
    remarks: tuple[str, ...]

    # Patrols add their fines to `crowns`.
    tallies = (DAYS_BEGUN, BURNT, "crowns", "hull_damage")
    results_are_linear = True

    @property
    def start(self) -> dict[str, int]:
        log = dict.fromkeys(("ending", "leg", "unspent", "death_leg", "fined", UNREPAIRED), 0)
        for part in *reversed(self.legs), self.vessel.rota, self.vessel.bunker:
            log |= part.start if part else {}
        return log

    @property
    def note(self) -> str:
        hazards = (hazard.note for leg in self.legs for hazard in leg.hazards)
        return " ".join(dict.fromkeys(filter(None, [*self.remarks, *hazards])))

    @property
    def stated_goals(self) -> tuple[tuple[str, str], ...]:
        return (("the voyage", self.goal),) if self.goal else ()

    def run(self, crowd: Crowd) -> None:
        vessel = self.vessel
        crowd.sights = {
            **(vessel.resting.sights if vessel.resting else UNDER_WAY),
            **({"damage": lambda state: state[UNREPAIRED]} if vessel.hull.points else {}),
            **({"crystals": vessel.bunker.aboard} if vessel.bunker else {}),
        }
        has_patrols = any(leg.patrols for leg in self.legs)
        crowd.logs = {
            **({"peak": "peak_exhaustion"} if vessel.rota else {}),
            **({"fined": "fined"} if has_patrols else {}),
        }
        # The hull matters only in port and the helm only under way, so they are separate stages.
        for before, leg in zip((None, *self.legs), self.legs, strict=False):
            crowd.stage(partial(_set_out, before, leg), f"leg {leg.number}")
            crowd.stage(partial(Crowd.aside, body=leg.make_port), f"port {leg.number}")
        crowd.aside(self.legs[-1].rest_in_port)
        crowd.assign({}, lambda *_: "Arrived.")

    def results(self, end: State) -> Changes:
        rota, bunker = self.vessel.rota, self.vessel.bunker
        lost = {each.name.lower(): end.ending == each for each in Ending}
        arrived = lost.pop("arrived") & (end[FATE] == Fate.FINISHED)
        days_out = end[DAYS_BEGUN] - end.unspent / DAY
        fuel = bunker.used(end) * float(bunker.tank.price) if bunker else 0
        metrics: dict[str, ArrayLike] = {
            "arrived": arrived,
            **lost,
            "dead": end.death_leg > 0,
            "days": np.where(arrived, days_out, np.nan),
            "days_out": days_out,
            "exhaustion": self.vessel.worst(end),
            "peak_exhaustion": end.peak if rota else 0,
            "crowns": fuel + end.crowns + self.daily_wages * end[DAYS_BEGUN],
            "fined": (end.fined > 0) & self.fines_cost,
        }
        for leg in self.legs:
            here = end.leg == leg.number
            metrics |= {f"{name}_on_leg_{leg.number}": here & lost[name] for name in lost}
            metrics[f"dead_on_leg_{leg.number}"] = end.death_leg == leg.number
        return metrics


def _set_out(before: Leg | None, leg: Leg, ships: Crowd) -> None:
    if before:
        ships.aside(before.rest_in_port)
    leg.sail(ships)
