"""What the engine asks of a rule."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.crowd import Crowd
from sims.engine.state import Changes, State, as_column

MAX_PLAYED_STEPS = 10_000


class Process(ABC):
    """Anything that takes trials from a start to an end: one mechanic, or a chain of them."""

    @property
    @abstractmethod
    def start(self) -> Mapping[str, int]:
        """The state that every trial begins in."""

    @property
    def tallies(self) -> tuple[str, ...]:
        """Totals that steps add to but never read. Each is a metric."""
        return ()

    @property
    def divisors(self) -> Mapping[str, int]:
        """For a tally kept in fractions of its unit, how many of them make one."""
        return {}

    @property
    def limit(self) -> int | None:
        """The number of steps after which the rules themselves leave a trial unresolved."""
        return None

    @property
    def has_dice(self) -> bool:
        return True

    @property
    def note(self) -> str:
        """Anything that a reader of the results should know."""
        return ""

    @abstractmethod
    def run(self, crowd: Crowd) -> None:
        """Take the crowd from the start to the end."""

    @abstractmethod
    def is_over(self, state: State) -> Bools:
        """Which trials have reached an ending."""

    def results(self, end: State) -> Mapping[str, ArrayLike]:
        """Metrics read from the last state. NaN leaves a trial out of that metric."""
        return {}


class Mechanic(Process):
    """A rule as one pure, vectorised step. Subclass it as a frozen dataclass of its inputs.

    Give it `start`, `dice`, `step` and `is_over`, and `results` or `tallies` for its metrics.
    The engine can then play, sample, solve and replay it.
    """

    @property
    @abstractmethod
    def dice(self) -> Mapping[str, Die]:
        """What is rolled for each step, by name."""

    @abstractmethod
    def step(self, state: State, roll: State) -> Changes:
        """New values for the state, and amounts to add to the tallies."""

    def is_remote(self, state: State) -> Bools:
        """Where to stop following a state that can grow without end. Such trials are unresolved."""
        return np.zeros_like(self.is_over(state))

    def tell(self, before: State, roll: State, after: State) -> str:
        """One step of one trial in words. `roll["name:dice"]` holds a die's real faces."""
        rolled = ", ".join(f"{name} {roll[name]}" for name in self.dice)
        now = ", ".join(f"{name} {after[name]}" for name in [*self.start, *self.tallies])
        return f"Rolled {rolled or 'nothing'}. Now {now}."

    @property
    def has_dice(self) -> bool:
        return bool(self.dice)

    def run(self, crowd: Crowd) -> None:
        crowd.repeat(
            lambda state: ~(self.is_over(state) | self.is_remote(state)),
            lambda going: going.apply(self.step, self.dice, self.tell),
            MAX_PLAYED_STEPS if self.limit is None else self.limit,
        )


def starting_columns(process: Process, rows: int) -> dict[str, Ints]:
    start = {**process.start, **dict.fromkeys(process.tallies, 0)}
    return {name: as_column(name, value, rows) for name, value in start.items()}
