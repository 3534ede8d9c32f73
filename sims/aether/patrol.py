"""Being stopped by a patrol and asked for a helm licence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sims.aether.check import Check
from sims.aether.rules import AetherRules, ExhaustionRules, PatrolRules
from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State


@dataclass(frozen=True)
class Patrol(Mechanic):
    """One step is a stop. A ship that is seized meets no more."""

    rules: PatrolRules
    licence: str
    deception_bonus: int
    stops: int = 1
    exhaustion: ExhaustionRules | None = None

    tallies = ("crowns",)

    @property
    def start(self) -> dict[str, int]:
        return {"stopped": 0, "fined": 0, "seized": 0}

    @cached_property
    def dice(self) -> dict[str, Die]:
        if self.licence == "real":
            return {}
        seizure = {"seizure": Die.coin(float(self.rules.seizure_chance))}
        return seizure | (self._deception.dice if self.licence == "fake" else {})

    def inspect(self, roll: State, bonus: Ints | int, level: Ints | int = 0) -> tuple[Bools, Bools]:
        """Who is fined, and who is seized."""
        if self.licence == "real":
            return np.array(False), np.array(False)
        unlicensed = np.array(True)
        if self.licence == "fake":
            unlicensed = self._deception.total(roll, bonus, level) < self.rules.fake_dc
        return unlicensed & (roll.seizure == 0), unlicensed & (roll.seizure == 1)

    def step(self, state: State, roll: State) -> Changes:
        fined, seized = self.inspect(roll, self.deception_bonus)
        return {
            "stopped": state.stopped + 1,
            "fined": state.fined | fined,
            "seized": seized,
            "crowns": fined * self.rules.fine,
        }

    def is_over(self, state: State) -> Bools:
        return (state.seized > 0) | (state.stopped >= self.stops)

    def results(self, end: State) -> Changes:
        return {"fined": end.fined, "seized": end.seized}

    def tell(self, before: State, roll: State, after: State) -> str:
        return f"Stop {after.stopped}: {self.tell_inspection(roll, self.deception_bonus)}"

    def tell_inspection(self, roll: State, bonus: Ints | int, level: Ints | int = 0) -> str:
        fined, seized = self.inspect(roll, bonus, level)
        shown = "The licence is real" if self.licence == "real" else "There is no licence"
        if self.licence == "fake":
            rolled = self._deception.tell(roll, bonus, level)
            shown = f"A fake licence, Deception {rolled} against DC {self.rules.fake_dc}"
        if seized:
            return f"{shown}: the ship is seized."
        return f"{shown}: {f'fined {self.rules.fine:,} Crowns' if fined else 'waved on'}."

    @property
    def _deception(self) -> Check:
        return Check("deception", self.rules.dice, exhaustion=self.exhaustion)


def set_up(rules: AetherRules, *, licence: str, deception_bonus: int, stops: int) -> Patrol:
    return Patrol(rules.patrol, licence, deception_bonus, stops)
