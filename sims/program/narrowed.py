"""A process cut down to some of its metrics, so that its tables keep only what those need."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sims.arrays import Bools
from sims.program.builder import Builder
from sims.program.metrics import metrics_at
from sims.program.process import Process
from sims.program.state import Changes, State
from sims.program.variables import ROUNDS_BEGUN, STATUS
from sims.program.wrapper import Wrapper


@dataclass(frozen=True)
class Narrowed(Wrapper):
    """Its `metrics` must depend only on the columns that are `read`.

    Any tally that is not read becomes a plain variable, which liveness then drops.
    """

    metrics: tuple[str, ...]
    read: frozenset[str]
    counts_rounds: bool = False

    @cached_property
    def start(self) -> Mapping[str, int]:
        return {**self.inner.start, **{t: 0 for t in self.inner.tallies if t not in self.read}}

    @property
    def kept(self) -> tuple[str, ...]:
        return tuple(name for name in self.inner.tallies if name in self.read)

    @property
    def tallies(self) -> tuple[str, ...]:
        return (*self.kept, ROUNDS_BEGUN) if self.counts_rounds else self.kept

    @property
    def overflows(self) -> Mapping[str, str]:
        return {name: words for name, words in self.inner.overflows.items() if name in self.read}

    def run(self, builder: Builder) -> None:
        builder.counts_rounds = self.counts_rounds
        self.inner.run(builder)

    def is_over(self, state: State) -> Bools:
        return Process.is_over(self, state)

    def results(self, end: State) -> Changes:
        rows = np.shape(end[STATUS])
        unread = {n: np.full(rows, v) for n, v in self.start.items() if n not in self.read}
        metrics = metrics_at(self.inner, end | unread)
        return {name: metrics[name] for name in self.metrics}
