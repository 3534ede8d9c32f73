"""What the engine asks of a rule."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools, Ints
from sims.program.builder import Builder
from sims.program.linking import link
from sims.program.nodes import Program
from sims.program.state import State, as_column
from sims.program.variables import STATUS
from sims.repeats import Memo

_PROGRAMS = Memo(512)


class Process(ABC):
    """Anything that takes trials from a start to an end: one mechanic, or a chain of them."""

    @property
    @abstractmethod
    def start(self) -> Mapping[str, int]:
        """The state that every trial begins in."""

    @property
    def tallies(self) -> tuple[str, ...]:
        """Totals that steps add to but never read. Each is a metric, unless it is hidden."""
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
        return program_of(self).has_dice

    @property
    def overflows(self) -> Mapping[str, str]:
        """For each tally that might pass the limit on values, the refusal if it does."""
        return {}

    @property
    def extra_units(self) -> Mapping[str, str]:
        """The units of metrics that a designer's rules add to those of the study."""
        return {}

    @property
    def ending_names(self) -> tuple[str, ...]:
        """The metrics that say how a trial ended. At most one of them holds."""
        return ()

    @property
    def own_endings(self) -> Mapping[str, str]:
        """The endings that a designer's rules name, each with any other that it counts as."""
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
    def run(self, builder: Builder) -> None:
        """Write the program that takes a trial from the start to the end."""

    def is_over(self, state: State) -> Bools:
        """Which trials have reached an ending."""
        return np.ones(np.shape(state[STATUS]), bool)

    def results(self, end: State) -> Mapping[str, ArrayLike]:
        """Metrics read from the last state. NaN leaves a trial out of that metric."""
        return {}


def program_of(process: Process) -> Program:
    return _PROGRAMS.once(process, lambda: link(process.run, process.start, process.tallies))


def starting_columns(source: Process | Program, rows: int) -> dict[str, Ints]:
    start = {**source.start, **dict.fromkeys([*source.tallies, STATUS], 0)}
    return {name: as_column(name, value, rows) for name, value in start.items()}
