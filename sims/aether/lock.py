"""Picking a helm lock, one try at a time."""

from dataclasses import dataclass
from functools import partial

from sims.aether.check import Bonus, Check, Roller, shortfall
from sims.aether.moments import LOCK
from sims.aether.rules import AetherRules
from sims.arrays import Bools
from sims.engine.crowd import Crowd
from sims.engine.mechanic import Process
from sims.engine.state import Changes, State
from sims.language.house import House, Occasion


@dataclass(frozen=True)
class Lock(Process):
    house: House
    check: Check
    dc: int
    tries: int

    @property
    def start(self) -> dict[str, int]:
        return {"tried": 0, "opened": 0}

    def run(self, crowd: Crowd) -> None:
        one_try = Occasion(
            LOCK,
            self.check.dice,
            partial(self.check.against, self.dc),
            lambda now: {"tried": now.tried + 1, "opened": shortfall(now) <= 0},
            self._tell_try,
            lambda now, after: ": the lock opens." if after.opened else ": it holds.",
        )
        crowd.repeat(lambda state: ~self.is_over(state), partial(self.house.meet, at=one_try))

    def is_over(self, state: State) -> Bools:
        return (state.opened > 0) | (state.tried >= self.tries)

    def results(self, end: State) -> Changes:
        return {"opened": end.opened}

    def _tell_try(self, now: State, roll: State) -> str:
        return f"Try {now.tried + 1}: thieves' tools {self.check.tell_against(now, roll)}"


def set_up(rules: AetherRules, *, bonus: Bonus, tries: int, lock_roll: str = "normal") -> Process:
    house = House.of(rules.house_rules, LOCK)
    check = Check.asked("thieves' tools", rules.lock.dice, Roller((bonus,)), lock_roll)
    return house.around(Lock(house, check, rules.lock.dc, tries))
