"""How the choices of a process are played, and for what goal."""

import math
from dataclasses import dataclass, field

import numpy as np

from sims.program.builder import Builder
from sims.program.habits import Habit, Way
from sims.program.metrics import metrics_at
from sims.program.nodes import Pick, picks_in
from sims.program.process import Process, program_of
from sims.program.state import Changes, State
from sims.program.variables import STATUS, Status
from sims.program.wrapper import Wrapper
from sims.values import InputError, bare, choose, quoted

GOAL = "goal"
Goal = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Play:
    """The `habits` of the choices that are fixed. The others are played best.

    Where the goal cannot tell actions apart a side takes the first, which is to decline, unless it
    `takes_ties`. Then it takes the last.
    """

    habits: tuple[Habit, ...] = ()
    takes_ties: bool = False
    is_all_random: bool = field(default=False, compare=False)

    @staticmethod
    def parse(text: str, choices: tuple[str, ...]) -> "Play":
        """`best`, `random`, or habits such as `always:rest/never:move=jink/random:answer`."""
        if bare(text) == "best":
            return Play()
        if bare(text) == "random":
            return Play(tuple(Habit(Way.RANDOM, name) for name in choices), is_all_random=True)
        habits: list[Habit] = []
        for part in text.split("/"):
            way, colon, fixed = part.partition(":")
            name, _, option = (each.strip() for each in fixed.partition("="))
            if not colon or bare(way) not in list(Way) or (option and bare(way) == Way.RANDOM):
                listed = f" The choices are: {', '.join(choices)}." if choices else ""
                raise InputError(
                    "must be best, random, always:NAME, never:NAME, always:NAME=OPTION, "
                    f"never:NAME=OPTION or random:NAME, not {quoted(text)}.{listed}"
                )
            if not choices:
                raise InputError(f"there is no choice {quoted(name)} here, nor any other.")
            habits.append(new := Habit(Way(bare(way)), choose(name, choices, "choice"), option))
            same = [habit for habit in habits if habit.choice == new.choice]
            if same[1:] and not all(habit.is_a_ban for habit in same):
                raise InputError(f"the choice {quoted(new.choice)} is fixed twice.")
        return Play(tuple(habits))

    def __str__(self) -> str:
        return "random" if self.is_all_random else "/".join(map(str, self.habits)) or "best"


@dataclass(frozen=True)
class Playing(Wrapper):
    """`goal` gives each metric a weight, with "" for a constant; or it says why there is none.

    A trial that never ends scores the `worst` that the goal can be.
    """

    goal: Goal | str
    play: Play = Play()
    worst: float = -math.inf

    def run(self, builder: Builder) -> None:
        builder.habits = self.play.habits
        self.inner.run(builder)

    def results(self, end: State) -> Changes:
        if isinstance(self.goal, str):
            return self.inner.results(end)
        metrics = {**metrics_at(self.inner, end), "": 1}
        goal = sum(np.multiply(metrics[name], float(weight)) for name, weight in self.goal)
        if math.isfinite(self.worst):
            goal = np.where(end[STATUS] == Status.ENDLESS, self.worst, goal)
        return {**self.inner.results(end), GOAL: goal}


def playing_in(process: Process) -> Playing | None:
    """The process itself or one that it wraps, if any says how its choices are played."""
    while isinstance(process, Wrapper) and not isinstance(process, Playing):
        process = process.inner
    return process if isinstance(process, Playing) else None


def picks_of(process: Process) -> list[Pick]:
    """Its picks as they are written, however they are played."""
    playing = playing_in(process)
    return picks_in(program_of(playing.inner if playing else process).body)
