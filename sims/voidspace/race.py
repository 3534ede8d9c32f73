"""A race along a line of hexes, both ships pushing. The book has no chase, so this is ours."""

from dataclasses import dataclass

import numpy as np

from sims.arrays import Bools
from sims.dice.die import Die
from sims.engine.mechanic import Mechanic
from sims.engine.state import Changes, State
from sims.values import InputError
from sims.voidspace.push import Effort, Push
from sims.voidspace.rules import VoidspaceRules


@dataclass(frozen=True)
class Race(Mechanic):
    runner: Effort
    chaser: Effort
    runner_speed: int
    chaser_speed: int
    gap: int
    escape_gap: int
    round_limit: int | None

    tallies = ("rounds",)
    note = Push.note

    @property
    def start(self) -> dict[str, int]:
        return {"gap": self.gap}

    @property
    def dice(self) -> dict[str, Die]:
        return {"runner": self.runner.die, "chaser": self.chaser.die}

    @property
    def limit(self) -> int | None:
        return self.round_limit

    def step(self, state: State, roll: State) -> Changes:
        ahead = self.runner.pushed(self.runner_speed, roll.runner)
        behind = self.chaser.pushed(self.chaser_speed, roll.chaser)
        return {"gap": np.clip(state.gap + ahead - behind, 0, self.escape_gap), "rounds": 1}

    def is_over(self, state: State) -> Bools:
        return (state.gap <= 0) | (state.gap >= self.escape_gap)

    def results(self, end: State) -> Changes:
        return {"escaped": end.gap == self.escape_gap, "caught": end.gap == 0}

    def tell(self, before: State, roll: State, after: State) -> str:
        endings = {0: "Caught.", self.escape_gap: "The runner escapes."}
        return (
            f"Round {after.rounds}. Runner: {self.runner.tell(roll, 'runner')}, "
            f"speed {self.runner.pushed(self.runner_speed, roll.runner)}. "
            f"Chaser: {self.chaser.tell(roll, 'chaser')}, "
            f"speed {self.chaser.pushed(self.chaser_speed, roll.chaser)}. "
            + endings.get(int(after.gap), f"The gap is {after.gap}.")
        )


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
) -> Race:
    if gap >= escape_gap:
        raise InputError(f"gap: must be less than escape-gap ({escape_gap}), not {gap}.")
    runner = Effort(rules.d100, rules.push, runner_skill, runner_helpers, runner_skill)
    chaser = Effort(rules.d100, rules.push, chaser_skill, chaser_helpers, chaser_skill)
    return Race(runner, chaser, runner_speed, chaser_speed, gap, escape_gap, round_limit)
