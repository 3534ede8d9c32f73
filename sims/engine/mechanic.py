"""What the engine asks of a rule."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools, Ints
from sims.dice.die import Die
from sims.engine.crowd import Crowd, record
from sims.engine.script import Script
from sims.engine.state import FATE, Changes, State, as_column


class Process(ABC):
    """Anything that takes trials from a start to an end: one mechanic, or a chain of them."""

    @property
    @abstractmethod
    def start(self) -> Mapping[str, int]:
        """The state that every trial begins in."""

    @property
    def tallies(self) -> tuple[str, ...]:
        """Totals that steps add to but never read. Each that has a plain name is a metric."""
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
        return script_of(self).has_dice

    @property
    def results_are_linear(self) -> bool:
        """Whether results are linear in the tallies, so that their means follow from the means."""
        return False

    @property
    def archetype(self) -> "Process | None":
        """A process that differs only in its start, and has this start among its `other_starts`.

        All that have the same archetype share its table.
        """
        return None

    @property
    def extra_units(self) -> Mapping[str, str]:
        """The units of metrics that a designer's rules add to those of the study."""
        return {}

    @property
    def extremes(self) -> Mapping[str, tuple[int, int]]:
        """How low and how high a metric could go, where the rule shows that without being run."""
        return {}

    @property
    def stated_goals(self) -> tuple[tuple[str, str], ...]:
        """Who states a goal for the player, and its text."""
        return ()

    @property
    def note(self) -> str:
        """Anything that a reader of the results should know."""
        return ""

    @abstractmethod
    def run(self, crowd: Crowd) -> None:
        """Take the crowd from the start to the end."""

    def is_over(self, state: State) -> Bools:
        """Which trials have reached an ending."""
        return np.ones(np.shape(state[FATE]), bool)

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

    @abstractmethod
    def is_over(self, state: State) -> Bools:
        """Which trials have reached an ending."""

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
        crowd.is_opaque = True
        crowd.repeat(
            lambda state: ~(self.is_over(state) | self.is_remote(state)),
            lambda going: going.apply(self.step, self.dice, self.tell),
            self.limit,
        )
        crowd.give_up(lambda state: self.is_remote(state) & ~self.is_over(state))


def script_of(process: Process) -> Script:
    return record(process.run, process.start, process.tallies)


def starting_columns(source: Process | Script, rows: int) -> dict[str, Ints]:
    start = {**source.start, **dict.fromkeys([*source.tallies, FATE], 0)}
    return {name: as_column(name, value, rows) for name, value in start.items()}
