"""A whole voyage: its legs in order, and what is counted at its end."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sims.program.builder import Builder
from sims.program.ending import Ending
from sims.program.process import Process
from sims.program.state import Changes, State
from sims.voyage.ending import ARRIVED, WRECKED
from sims.voyage.leg import Leg
from sims.voyage.vessel import Vessel


@dataclass(frozen=True)
class Voyage(Process):
    """The ship arrives if it gets through every leg. `endings` are the ways to stop short."""

    vessel: Vessel
    legs: tuple[Leg[Any], ...]
    goal: str | None
    notes: tuple[str, ...] = ()
    endings: tuple[Ending, ...] = (WRECKED,)

    @property
    def start(self) -> dict[str, int]:
        start = {ending.column: 0 for ending in (ARRIVED, *self.endings, *self._house_endings)}
        for leg in reversed(self.legs):
            start |= leg.start
        return start | self.vessel.start

    @property
    def tallies(self) -> tuple[str, ...]:
        return self.vessel.tallies

    @property
    def ending_names(self) -> tuple[str, ...]:
        return tuple(ending.name for ending in (ARRIVED, *self.endings))

    @property
    def extra_units(self) -> dict[str, str]:
        on_legs = (_on_leg(end, leg) for leg in self.legs for end in self._house_endings)
        return self.vessel.extra_units | dict.fromkeys(on_legs, "chance")

    @property
    def _house_endings(self) -> list[Ending]:
        return [Ending(name) for name in self.vessel.house.endings if name not in self.ending_names]

    @property
    def note(self) -> str:
        return " ".join(dict.fromkeys(filter(None, self.notes)))

    @property
    def stated_goals(self) -> tuple[tuple[str, str], ...]:
        return (("the voyage", self.goal),) if self.goal else ()

    def run(self, builder: Builder) -> None:
        builder.sights = self.vessel.sights
        # Sailing and making port tend to use different columns, so they are separate stages.
        for last, leg in zip((None, *self.legs), self.legs, strict=False):
            builder.stage(partial(_set_out, last, leg), f"leg {leg.number}")
            builder.stage(partial(Builder.aside, body=leg.make_port), f"port {leg.number}")
        builder.aside(self.legs[-1].lay_over)
        ARRIVED.befall(builder, "Arrived.")

    def results(self, end: State) -> Changes:
        arrived, days_out = ARRIVED.befell(end), self.vessel.days_out(end)
        lost = {ending.name: ending.befell(end) for ending in self.endings}
        metrics: dict[str, ArrayLike] = {
            "arrived": arrived,
            **lost,
            "days": np.where(arrived, days_out, np.nan),
            "days_out": days_out,
            **self.vessel.results(end),
        }
        for leg in self.legs:
            here = end.leg == leg.number
            for ending in (*self.endings, *self._house_endings):
                metrics[_on_leg(ending, leg)] = here & ending.befell(end)
            metrics |= leg.results(end)
        return metrics


def _on_leg(ending: Ending, leg: Leg[Any]) -> str:
    return f"{ending.name}_on_leg_{leg.number}"


def _set_out(last: Leg[Any] | None, leg: Leg[Any], ships: Builder) -> None:
    if last:
        ships.aside(last.lay_over)
    ships.assign({**leg.start, "leg": leg.number}, lambda *_: f"Leg {leg.number}, {leg.title}.")
    ships.aside(leg.sail)
