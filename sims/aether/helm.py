"""What a day at a mage helm costs: past the free days, a save against Exhaustion."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.aether.check import Check, against_dc, shortfall
from sims.aether.mages import Mages
from sims.aether.moments import FATIGUE
from sims.aether.rules import FatigueRules
from sims.arrays import Bools, Ints
from sims.language.house import House
from sims.language.moments import RULE
from sims.program.builder import Builder
from sims.program.state import GOES_ON, Changes, State, Step
from sims.program.variables import hidden, offered

FAILED = hidden("failed")


@dataclass(frozen=True)
class Helm:
    rules: FatigueRules
    house: House
    mages: Mages
    roll: str = "normal"

    def end_day(self, builder: Builder, opening: str = "", log: Step | None = None) -> None:
        """The seated mage saves if a save is due, and the others have had a day of rest.

        A replay starts its line with `opening`. `log` notes what the day has done.
        """

        def wear(body: Builder) -> None:
            body.apply(self._wear, {}, partial(_tell_rest, self))
            body.apply(self._note_peak, {})
            if log:
                body.apply(log, {})

        builder.assign({FAILED: 0}, partial(_tell_day, self, opening))
        save = Check("helm save", self.rules.dice, self.mages.at_the_helm, self.roll, is_save=True)
        title, tell = "Constitution save", partial(_tell_save, self)
        at = against_dc(save, self.house, FATIGUE, self._dc, self._saved, title, tell, wear)
        builder.when(self.is_due, partial(self.house.meet, at=at), otherwise=wear)

    def is_due(self, state: State) -> Bools:
        return self._days_over(state) > 0

    def _days_over(self, state: State) -> Ints:
        resets = self.rules.nightly_rest == "resets"
        return (np.minimum(state.streak, 1) if resets else state.streak) - self.rules.free_days

    def _dc(self, state: State) -> Ints:
        return self.rules.base_dc + self.rules.dc_step * self._days_over(state)

    def _saved(self, now: State) -> Changes:
        """Whether the save costs a level, on top of any that a house rule has given or taken."""
        failed = (shortfall(now) > 0) & (not self.house.replaces(FATIGUE))
        if "exhaustion" not in self.house.changes(FATIGUE, RULE):
            return {FAILED: failed}
        level = np.clip(now[offered("exhaustion")], 0, self.mages.exhaustion.death_level)
        return {**self.mages.seated_at(now, level), FAILED: failed & self.mages.is_alive(level)}

    def _wear(self, state: State, roll: State) -> Changes:
        mages, level = self.mages, self.mages.seated(state) + state[FAILED]
        if len(mages.levels) == 1:
            return dict.fromkeys(mages.levels, level)
        return mages.seated_at(state | mages.rested(state, 1), level)

    def _note_peak(self, state: State, roll: State) -> Changes:
        return {"peak": np.maximum(state.peak, self.mages.worst(state))}


def _tell_day(helm: Helm, opening: str, before: State, roll: State, after: State) -> str:
    name, hours = helm.mages.names[int(after.seat)], helm.rules.helm_hours
    sat = f"{opening}{name} sits {hours} hours at the helm, day {after.streak} in a row."
    return sat if helm.is_due(after) else f"{sat} No save is due."


def _tell_save(helm: Helm, now: State, after: State) -> str:
    level = helm.mages.seated(after) + after[FAILED]
    dies = "" if helm.mages.is_alive(level) else f" {helm.mages.names[int(now.seat)]} dies."
    if shortfall(now) <= 0:
        return f": success.{dies}"
    return f": failure, Exhaustion {level}.{dies}"


def _tell_rest(helm: Helm, before: State, roll: State, after: State) -> str:
    healed = "".join(
        f" {name} rests, down to Exhaustion {after[level]}."
        for name, level in zip(helm.mages.names, helm.mages.levels, strict=True)
        if after[level] < before[level]
    )
    return GOES_ON + healed if healed else ""
