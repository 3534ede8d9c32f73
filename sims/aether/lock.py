"""Picking a helm lock, one try at a time."""

from dataclasses import dataclass

from sims.aether.check import Check
from sims.aether.rules import AetherRules
from sims.arrays import Bools
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State


@dataclass(frozen=True)
class Lock(Mechanic):
    check: Check
    dc: int
    bonus: int
    tries: int

    @property
    def start(self) -> dict[str, int]:
        return {"tried": 0, "opened": 0}

    @property
    def dice(self) -> dict[str, Die]:
        return self.check.dice

    def step(self, state: State, roll: State) -> Changes:
        return {"tried": state.tried + 1, "opened": self.check.total(roll, self.bonus) >= self.dc}

    def is_over(self, state: State) -> Bools:
        return (state.opened > 0) | (state.tried >= self.tries)

    def results(self, end: State) -> Changes:
        return {"opened": end.opened}

    def tell(self, before: State, roll: State, after: State) -> str:
        outcome = "the lock opens" if after.opened else "it holds"
        rolled = self.check.tell(roll, self.bonus)
        return f"Try {after.tried}: thieves' tools {rolled} against DC {self.dc}: {outcome}."


def set_up(rules: AetherRules, *, bonus: int, tries: int) -> Lock:
    return Lock(Check("thieves' tools", rules.lock.dice), rules.lock.dc, bonus, tries)
