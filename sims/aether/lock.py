"""Picking a helm lock, one try at a time."""

from dataclasses import dataclass, replace

from sims.aether.check import Check, against_dc, shortfall
from sims.aether.moments import LOCK
from sims.aether.roller import Bonus, Roller
from sims.aether.rules import AetherRules
from sims.arrays import Bools
from sims.language.house import House
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import Changes, State


@dataclass(frozen=True)
class Lock(Process):
    house: House
    check: Check
    dc: int
    tries: int

    ending_names = ("opened",)

    @property
    def start(self) -> dict[str, int]:
        return {"tried": 0, "opened": 0}

    def run(self, builder: Builder) -> None:
        builder.repeat(lambda state: ~self.is_over(state), self._try)

    def is_over(self, state: State) -> Bools:
        return (state.opened > 0) | (state.tried >= self.tries)

    def results(self, end: State) -> Changes:
        return {"opened": end.opened}

    def _try(self, builder: Builder) -> None:
        builder.apply(lambda state, roll: {"tried": state.tried + 1}, {}, _tell_try)
        check = self.check
        at = against_dc(check, self.house, LOCK, self.dc, self._opens, check.name, _tell_result)
        self.house.meet(builder, replace(at, undone={"opened": 0}))

    def _opens(self, now: State) -> Changes:
        """A success opens it, unless a house rule replaces that with its own `end opened`."""
        is_replaced = self.house.replaces(LOCK) and "opened" in self.house.endings
        return {"opened": (shortfall(now) <= 0) & (not is_replaced)}


def set_up(rules: AetherRules, *, bonus: Bonus, tries: int, lock_roll: str = "normal") -> Process:
    house = House.of(rules.house_rules, LOCK)
    check = Check("thieves' tools", rules.lock.dice, Roller((bonus,)), lock_roll)
    return house.around(Lock(house, check, rules.lock.dc, tries))


def _tell_try(before: State, roll: State, after: State) -> str:
    return f"Try {after.tried}:"


def _tell_result(now: State, after: State) -> str:
    return ": the lock opens." if after.opened else ": it holds."
