"""Helm fatigue over so many days at a mage helm."""

from dataclasses import dataclass
from functools import partial

from sims.aether.helm import Helm
from sims.aether.mages import Mages
from sims.aether.moments import FATIGUE
from sims.aether.roller import Bonus
from sims.aether.rota import Rota
from sims.aether.rules import AetherRules
from sims.arrays import Bools, Ints
from sims.language.house import House
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State


@dataclass(frozen=True)
class Fatigue(Process):
    """One step is a helm day, with the rest day before it if one is due."""

    rota: Rota
    days: int

    @property
    def start(self) -> dict[str, int]:
        return {"day": 0, **self.rota.start}

    def run(self, builder: Builder) -> None:
        builder.rounds(lambda state: ~self.is_over(state), self._helm_day)

    def is_over(self, state: State) -> Bools:
        return (state.day >= self.days) | self.rota.mages.has_a_death(state)

    def results(self, end: State) -> Changes:
        rota, worst = self.rota, self.rota.mages.worst(end)
        alone = len(rota.mages.names) == 1
        rest_days = max(0, self.days - 1) // rota.rest_every if rota.rest_every and alone else 0
        return {
            "exhaustion": worst,
            "exhausted": worst > 0,
            "dead": rota.mages.has_a_death(end),
            "calendar_days": self.days + rest_days,
            "peak_exhaustion": end.peak,
        }

    def _helm_day(self, builder: Builder) -> None:
        builder.apply(self._morning, {}, partial(_tell_morning, self.rota))
        self.rota.helm.end_day(builder, f"{GOES_ON} ")

    def _morning(self, state: State, roll: State) -> dict[str, Ints]:
        rota, changes = self.rota, self.rota.hand_over(state)
        if rota.rest_every:
            changes |= rota.rest(state | changes, rota.must_rest(state | changes))
        return changes | rota.sit(state | changes) | {"day": state.day + 1}


def set_up(
    rules: AetherRules,
    *,
    days: int,
    con_save: Bonus,
    rest_every: int | None,
    mages: int,
    con_roll: str = "normal",
) -> Process:
    names = ("The mage",) if mages == 1 else tuple(f"Mage {n + 1}" for n in range(mages))
    house = House.of(rules.house_rules, FATIGUE)
    helm = Helm(rules.fatigue, house, Mages(rules.exhaustion, names, (con_save,) * mages), con_roll)
    return house.around(Fatigue(Rota(helm, rest_every), days))


def _tell_morning(rota: Rota, before: State, roll: State, after: State) -> str:
    lines = []
    if rota.must_rest(before | rota.hand_over(before)):
        lines.append("A rest day: the ship stands still.")
    if any(after[level] < before[level] for level in rota.mages.levels):
        lines.append(f"Rest brings Exhaustion down to {rota.mages.worst(after)}.")
    return "\n".join([*lines, f"Helm day {after.day}:"])
