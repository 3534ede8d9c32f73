"""A process that adds something to another."""

from collections.abc import Mapping
from dataclasses import dataclass

from sims.arrays import Bools
from sims.program.builder import Builder
from sims.program.process import Process
from sims.program.state import State


@dataclass(frozen=True)
class Wrapper(Process):
    inner: Process

    @property
    def start(self) -> Mapping[str, int]:
        return self.inner.start

    @property
    def tallies(self) -> tuple[str, ...]:
        return self.inner.tallies

    @property
    def divisors(self) -> Mapping[str, int]:
        return self.inner.divisors

    @property
    def limit(self) -> int | None:
        return self.inner.limit

    @property
    def note(self) -> str:
        return self.inner.note

    @property
    def overflows(self) -> Mapping[str, str]:
        return self.inner.overflows

    @property
    def extra_units(self) -> Mapping[str, str]:
        return self.inner.extra_units

    @property
    def ending_names(self) -> tuple[str, ...]:
        return self.inner.ending_names

    @property
    def extremes(self) -> Mapping[str, tuple[int, int]]:
        return self.inner.extremes

    @property
    def stated_goals(self) -> tuple[tuple[str, str], ...]:
        return self.inner.stated_goals

    def run(self, builder: Builder) -> None:
        self.inner.run(builder)

    def is_over(self, state: State) -> Bools:
        return self.inner.is_over(state)
