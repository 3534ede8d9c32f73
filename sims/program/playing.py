"""How the choices of a process are played, and for what goal."""

import math
from dataclasses import dataclass

import numpy as np

from sims.program.builder import Builder
from sims.program.metrics import metrics_at
from sims.program.process import Process, program_of
from sims.program.state import Changes, State
from sims.program.variables import STATUS, Status
from sims.program.wrapper import Wrapper
from sims.values import InputError, bare, choose, quoted

GOAL = "goal"
Goal = tuple[tuple[str, float], ...]

_HABITS = {"always": 1.0, "never": 0.0}
_COIN = 0.5


@dataclass(frozen=True)
class Play:
    """The chance of taking each choice that is fixed. The others are played best.

    Where the goal cannot tell taking from declining, a player declines, unless one `takes_ties`.
    """

    habits: tuple[tuple[str, float], ...] = ()
    takes_ties: bool = False

    @staticmethod
    def parse(text: str, choices: tuple[str, ...]) -> "Play":
        """`best`, `random`, or `always:NAME` and `never:NAME` with slashes between."""
        if bare(text) == "best":
            return Play()
        if bare(text) == "random":
            return Play(tuple((name, _COIN) for name in choices))
        habits: dict[str, float] = {}
        for part in text.split("/"):
            habit, colon, name = part.partition(":")
            if not colon or bare(habit) not in _HABITS:
                listed = f" The choices are: {', '.join(choices)}." if choices else ""
                raise InputError(
                    f"must be best, random, always:NAME or never:NAME, not {quoted(text)}.{listed}"
                )
            if not choices:
                raise InputError(f"there is no choice {quoted(name.strip())} here, nor any other.")
            if (known := choose(name, choices, "choice")) in habits:
                raise InputError(f"the choice {quoted(known)} is fixed twice.")
            habits[known] = _HABITS[bare(habit)]
        return Play(tuple(habits.items()))

    def __str__(self) -> str:
        words = {chance: word for word, chance in _HABITS.items()}
        if any(chance == _COIN for _, chance in self.habits):
            return "random"
        return "/".join(f"{words[chance]}:{name}" for name, chance in self.habits) or "best"


@dataclass(frozen=True)
class Playing(Wrapper):
    """`goal` gives each metric a weight, with "" for a constant; or it says why there is none.

    A trial that never ends scores the `worst` that the goal can be.
    """

    goal: Goal | str
    play: Play = Play()
    worst: float = -math.inf

    def run(self, builder: Builder) -> None:
        builder.habits = dict(self.play.habits)
        self.inner.run(builder)

    def results(self, end: State) -> Changes:
        if isinstance(self.goal, str):
            return self.inner.results(end)
        metrics = {**metrics_at(self.inner, end), "": 1}
        goal = sum(np.multiply(metrics[name], float(weight)) for name, weight in self.goal)
        if math.isfinite(self.worst):
            goal = np.where(end[STATUS] == Status.ENDLESS, self.worst, goal)
        return {**self.inner.results(end), GOAL: goal}


def choices_in(process: Process) -> tuple[str, ...]:
    """The names of its choices, however they are played."""
    return program_of(process.inner if isinstance(process, Playing) else process).choices
