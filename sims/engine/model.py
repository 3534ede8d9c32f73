"""Sampled and exact answers for one process, each by the best way open to it."""

import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial, reduce
from operator import add

from sims.engine import play, sample
from sims.engine.archetypes import chart_from
from sims.engine.budget import DEEPER_CUT, TooLarge
from sims.engine.course import Course, chart
from sims.engine.mechanic import Process, script_of
from sims.engine.outcomes import Histogram, Sample
from sims.engine.policy import policy_of, too_large
from sims.engine.sample import Sampler
from sims.engine.solve import Solution, distribution, solve

# Past this, looking a move up is slower than rolling its dice.
_MAX_SAMPLED_STATES = 250_000
# Long trials come in smaller blocks, so that workers can share them and progress shows.
_MOVES_IN_A_BLOCK, _MIN_BLOCK = 40_000_000, 4_096
# The last one made in this process. A worker is sent the same model again and again.
_samplers: dict[uuid.UUID, Sampler] = {}


class Model:
    """A process with its tables, if it is small enough to have them.

    It is quicker to make if it is told that it will be asked for few `trials`.
    """

    def __init__(self, process: Process, trials: float = 1e9) -> None:
        self.process, self._trials = process, trials
        self._course: Course | None = None
        self._why_not, self._is_sampled = "", False
        try:
            course = _charted(process)
        except TooLarge as refusal:
            self._why_not, self._block = str(refusal), play.BLOCK // 4
            return
        self._course = course
        largest = max(stage.table.size for stage in course.stages)
        self._is_sampled = not course.unknown and largest <= _MAX_SAMPLED_STATES
        self._block = sample.BLOCK if self._is_sampled else play.BLOCK
        while self._block > _MIN_BLOCK and self._block * course.steps > _MOVES_IN_A_BLOCK:
            self._block //= 2

    def __getstate__(self) -> dict[str, object]:
        """A copy is for sampling, so it leaves behind the tables that it would not draw from."""
        return {"_key": self._key} | self.__dict__ | ({} if self._is_sampled else {"_course": None})

    @cached_property
    def _key(self) -> uuid.UUID:
        return uuid.uuid4()

    @property
    def has_tables(self) -> bool:
        return self._course is not None

    @property
    def block(self) -> int:
        """Trials may be shared out among workers in any multiples of this."""
        return self._block

    def sample(self, seed: int, trials: range) -> Sample:
        run: Callable[[int, range], Sample] = partial(play.play, self.process)
        if self._course and self._is_sampled:
            if (sampler := _samplers.get(self._key)) is None:
                _samplers.clear()
                sampler = _samplers[self._key] = Sampler(self.process, self._course, self._trials)
            run = sampler.sample
        return reduce(add, (run(seed, block) for block in pieces(trials, self.block)))

    def solve(self) -> Solution:
        if self._course is None:
            return Solution(why_not=self._why_not)
        solution = solve(self.process, self._course)
        if solution.unsure and not (script := script_of(self.process)).choices:
            with suppress(TooLarge):
                deeper = solve(self.process, chart(self.process, script, DEEPER_CUT))
                return deeper if len(deeper.means) > len(solution.means) else solution
        return solution

    def tally_distribution(self, name: str) -> Histogram | None:
        """The exact distribution of a metric that depends on tallies."""
        with suppress(TooLarge):
            if self._course:
                return distribution(self.process, self._course, name)
        return None


def _charted(process: Process) -> Course:
    if archetype := process.archetype:
        return chart_from(archetype, process)
    if not (script := script_of(process)).choices:
        return chart(process, script)
    try:
        return policy_of(process).course
    except TooLarge as refusal:
        raise too_large(refusal) from None


def pieces(trials: range, size: int) -> list[range]:
    return [trials[first : first + size] for first in range(0, len(trials), size)]
