"""A race along a line of hexes, both ships pushing. The book has no chase, so this is ours."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sims.arrays import Bools, Ints
from sims.language.house import House
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import GOES_ON, Changes, State
from sims.values import InputError, as_typed
from sims.voidspace.effort import Effort
from sims.voidspace.moments import PUSH
from sims.voidspace.push import Push
from sims.voidspace.rules import VoidspaceRules


@dataclass(frozen=True)
class Race(Process):
    runner: Effort
    chaser: Effort
    runner_speed: int
    chaser_speed: int
    gap: int
    escape_gap: int
    limit: int | None = None

    tallies = ("rounds",)
    ending_names = ("escaped", "caught")
    note = Push.note

    @property
    def start(self) -> dict[str, int]:
        return {"gap": self.gap, **self.runner.start, **self.chaser.start}

    def run(self, builder: Builder) -> None:
        builder.rounds(lambda state: ~self.is_over(state), self._round, self.limit)

    def is_over(self, state: State) -> Bools:
        return (state.gap <= 0) | (state.gap >= self.escape_gap)

    def results(self, end: State) -> Changes:
        return {"escaped": end.gap == self.escape_gap, "caught": end.gap == 0}

    def _round(self, builder: Builder) -> None:
        self.runner.push(builder, _tell_runner)
        self.chaser.push(builder, _tell_chaser)
        builder.apply(self._move, {}, partial(_tell_move, self))

    def speeds(self, state: State) -> tuple[Ints, Ints]:
        ahead = self.runner.pushed(self.runner_speed, state)
        return ahead, self.chaser.pushed(self.chaser_speed, state)

    def _move(self, state: State, roll: State) -> Changes:
        ahead, behind = self.speeds(state)
        return {"gap": np.clip(state.gap + ahead - behind, 0, self.escape_gap), "rounds": 1}


def set_up(
    rules: VoidspaceRules,
    *,
    runner_speed: int,
    chaser_speed: int,
    runner_skill: int,
    chaser_skill: int,
    runner_helpers: int,
    chaser_helpers: int,
    gap: int,
    escape_gap: int,
    round_limit: int | None,
) -> Process:
    if gap >= escape_gap:
        raise InputError(
            f"gap: must be less than {as_typed('escape_gap')} ({escape_gap}), not {gap}."
        )
    house = House.of(rules.house_rules, PUSH)
    shared = rules.d100, rules.push, house
    runner = Effort("runner", *shared, runner_skill, runner_helpers, runner_skill)
    chaser = Effort("chaser", *shared, chaser_skill, chaser_helpers, chaser_skill)
    return house.around(
        Race(runner, chaser, runner_speed, chaser_speed, gap, escape_gap, round_limit)
    )


def _tell_runner(now: State) -> str:
    return f"Round {now.rounds + 1}. Runner: "


def _tell_chaser(now: State) -> str:
    return f"{GOES_ON} Chaser: "


def _tell_move(race: Race, before: State, roll: State, after: State) -> str:
    ahead, behind = race.speeds(after)
    endings = {0: "Caught.", race.escape_gap: "The runner escapes."}
    ending = endings.get(int(after.gap), f"The gap is {after.gap}.")
    return f"{GOES_ON} Speeds {ahead} and {behind}. {ending}"
