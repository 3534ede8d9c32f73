"""Sampled and exact answers for one process, each by the best way open to it."""

from contextlib import suppress
from functools import reduce
from operator import add

from sims.engine.branch import branch
from sims.engine.mechanic import Mechanic, Process
from sims.engine.outcomes import Histogram, Sample
from sims.engine.play import blocks, play
from sims.engine.sample import Sampler
from sims.engine.solve import Solution, follow, solve, tallies_read
from sims.engine.table import Table, TooLarge, tabulate


class Model:
    """A process with its transition table, if it is a mechanic small enough to have one."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self._tabulated: tuple[Mechanic, Table] | None = None
        self._sampler: Sampler | None = None
        if isinstance(process, Mechanic):
            with suppress(TooLarge):
                self._tabulated = process, tabulate(process)

    @property
    def is_fast(self) -> bool:
        return self._tabulated is not None

    def sample(self, seed: int, trials: range) -> Sample:
        if self._tabulated is None:
            return reduce(add, (play(self.process, seed, block) for block in blocks(trials)))
        self._sampler = self._sampler or Sampler(*self._tabulated)
        return self._sampler.sample(seed, trials)

    def solve(self) -> Solution:
        """The exact answers; none at all where the chain is too large."""
        with suppress(TooLarge):
            if self._tabulated:
                return solve(*self._tabulated)
            if not isinstance(self.process, Mechanic):
                return branch(self.process)
        return Solution()

    def tally_distribution(self, name: str) -> Histogram | None:
        """The exact distribution of a tally, which costs more than its mean."""
        with suppress(TooLarge):
            if self._tabulated and name in self.process.tallies:
                mechanic, table = self._tabulated
                return follow(mechanic, table, [name, *tallies_read(mechanic, table)])[name]
        return None
