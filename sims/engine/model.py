"""Sampled and exact answers for one process, each by the best way open to it."""

from contextlib import suppress
from functools import partial, reduce
from operator import add

from sims.engine import play, sample
from sims.engine.branch import branch
from sims.engine.mechanic import Mechanic, Process
from sims.engine.outcomes import Histogram, Sample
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

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | {"_sampler": None}  # Quicker to build again than to send.

    @property
    def block(self) -> int:
        """Trials may be shared out among workers in any multiples of this."""
        return sample.BLOCK if self._tabulated else play.BLOCK

    def sample(self, seed: int, trials: range) -> Sample:
        if self._tabulated:
            self._sampler = self._sampler or Sampler(*self._tabulated)
        run = self._sampler.sample if self._sampler else partial(play.play, self.process)
        return reduce(add, (run(seed, block) for block in pieces(trials, self.block)))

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


def pieces(trials: range, size: int) -> list[range]:
    return [trials[first : first + size] for first in range(0, len(trials), size)]
