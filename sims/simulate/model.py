"""Sampled and exact answers for one process, each by the best way open to it."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial, reduce
from operator import add

from sims.explore.budget import DEEPER_CUT, MAX_SAMPLED_STATES, MAX_WORK, TooLarge
from sims.program.measured import Measured, is_paced, unmeasured
from sims.program.process import Process, program_of
from sims.simulate import interpreter
from sims.simulate.following import sample_pace
from sims.simulate.sample import Sample
from sims.simulate.sampler import sampler
from sims.solve.histogram import Histogram
from sims.solve.measures import MeasureSolver
from sims.solve.pacing import PACING_ROWS, pace_of
from sims.solve.playbook import Playbook
from sims.solve.policy import policy_of, too_large
from sims.solve.solution import Solution, distribution, solve
from sims.solve.stages import StagedChain, chain_of

# Long trials come in smaller blocks, so that workers can share them and progress shows.
_STEPS_IN_A_BLOCK, _MIN_BLOCK = 40_000_000, 4_096
_Run = Callable[[int, range], Sample]
# The last one made in this process. A worker is sent the same model again and again.
_runs: dict[uuid.UUID, _Run] = {}


class Model:
    """A process with its tables, if it is small enough to have them.

    It is quicker to make if it is told that it will be asked for few `trials`. Trials may be shared
    out among workers in any multiples of its `block`.
    """

    def __init__(self, process: Process, trials: float = 1e9) -> None:
        self.process, self._trials, self._key = process, trials, uuid.uuid4()
        self.chain: StagedChain | None = None
        self._why_not, self._is_sampled = "", False
        self._pace = pace_of(process) if is_paced(process) else None
        try:
            self.chain = chain = _chain_of(unmeasured(process))
        except TooLarge as refusal:
            self._why_not, self.block = str(refusal), interpreter.BLOCK // 4
            return
        largest = max(stage.table.size for stage in chain.stages)
        self._is_sampled = not chain.unknown and largest <= MAX_SAMPLED_STATES
        self.block = sampler.BLOCK if self._is_sampled else interpreter.BLOCK
        while self.block > _MIN_BLOCK and self.block * chain.steps > _STEPS_IN_A_BLOCK:
            self.block //= 2

    def __getstate__(self) -> dict[str, object]:
        """A copy is for sampling. It takes the tables or the playbook, whichever that needs."""
        played = {} if self._is_sampled else {"chain": None, "_playbook": self._playbook}
        return self.__dict__ | played

    @cached_property
    def _playbook(self) -> Playbook | None:
        return interpreter.playbook_of(self.process)

    def sample(self, seed: int, trials: range) -> Sample:
        if (run := _runs.get(self._key)) is None:
            _runs.clear()
            run = _runs[self._key] = self._run()
        return reduce(add, (self._block(run, seed, each) for each in pieces(trials, self.block)))

    def _block(self, run: _Run, seed: int, trials: range) -> Sample:
        drawn = run(seed, trials)
        if self._pace is None:
            return drawn
        return replace(
            drawn, histograms={**drawn.histograms, **sample_pace(self._pace, seed, trials)}
        )

    def _run(self) -> _Run:
        if self.chain and self._is_sampled:
            with suppress(TooLarge):
                return sampler.Sampler(self.process, self.chain, self._trials).sample
        return partial(interpreter.play, self.process, playbook=self._playbook)

    def solve(self) -> Solution:
        work = sum(stage.work for stage in self.chain.stages) if self.chain else MAX_WORK
        solution = replace(self._solve(), work=work)
        if self._pace is None:
            return solution
        why_not = solution.why_not or self._pace.why_not
        return replace(solution, means={**solution.means, **self._pace.means}, why_not=why_not)

    def _solve(self) -> Solution:
        if self.chain is None:
            return Solution(why_not=self._why_not)
        chain, solution = _solved(unmeasured(self.process), self.chain)
        if isinstance(self.process, Measured):
            return MeasureSolver(self.process, chain, solution).solution()
        return solution

    def tally_distribution(self, name: str) -> Histogram | None:
        """The exact distribution of a metric that depends on tallies."""
        with suppress(TooLarge):
            if self._pace and name in PACING_ROWS:
                return self._pace.distribution(name)
            if self.chain and isinstance(self.process, Measured):
                solver = MeasureSolver(self.process, *_solved(self.process.inner, self.chain))
                return solver.distribution(name)
            if self.chain:
                return distribution(self.process, self.chain, name)
        return None


def _solved(process: Process, chain: StagedChain) -> tuple[StagedChain, Solution]:
    """With a chain that is cut deeper, if that gives more of the means."""
    solution = solve(process, chain)
    if solution.unsure and not (program := program_of(process)).choices:
        with suppress(TooLarge):
            better = solve(process, deeper := chain_of(process, program, DEEPER_CUT))
            if len(better.means) > len(solution.means):
                return deeper, better
    return chain, solution


def _chain_of(process: Process) -> StagedChain:
    if not (program := program_of(process)).choices:
        return chain_of(process, program)
    try:
        return policy_of(process).chain
    except TooLarge as refusal:
        raise too_large(refusal) from None


def pieces(trials: range, size: int) -> list[range]:
    return [trials[first : first + size] for first in range(0, len(trials), size)]
