"""How many trials to run, and running them."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Protocol, Self, TypeVar

from analysis.catalogue import limits
from analysis.running.workers import Workers
from sims.simulate.model import pieces
from sims.simulate.sampler.sampler import BLOCK
from sims.values import InputError, about, quoted, share, whole

PILOT = 4_096
_SCOUTS = 100
_JOBS = 256
_MAX_BLOCKS_IN_A_JOB = 16


class _Batch(Protocol):
    @property
    def cut(self) -> int: ...

    def __add__(self, other: Self) -> Self: ...


Batch = TypeVar("Batch", bound=_Batch)


@dataclass(frozen=True)
class Sampling:
    """With a `precision`, `trials` is the cap."""

    trials: int
    precision: float | None
    seed: int

    @staticmethod
    def of(trials: object, precision: object, seed: object) -> "Sampling":
        with about("seed"):
            checked_seed = whole(seed, 0, limits.MAX_SEED)
        if precision is None:
            with about("trials"):
                count = str(limits.TRIALS if trials is None else trials)
                count = re.sub(r"(?<=\d)[,_](?=\d{3}(?!\d))", "", count)
                return Sampling(whole(count, 1, limits.MAX_TRIALS), None, checked_seed)
        with about("precision"):
            if trials is not None:
                raise InputError("give either this or a number of trials, not both.")
            if not (half_width := float(share(precision))):
                raise InputError(f"must be above 0, such as 0.001, not {quoted(precision)}.")
        return Sampling(limits.MAX_PRECISION_TRIALS, half_width, checked_seed)

    @property
    def parts(self) -> int:
        """About how many jobs the trials of one scenario make."""
        needed = self.trials if self.precision is None else min(self.precision**-2, self.trials)
        return math.ceil(needed / BLOCK)


def sample(
    run: Callable[[int, range], Batch],
    block: int,
    sampling: Sampling,
    workers: Workers,
    enough: Callable[[Batch], bool] | None = None,
    may_not_end: bool = False,
    fewest: int = 0,
) -> Batch:
    """All the trials, or doubling numbers of them until there are `enough`, from the `fewest` up.

    It stops after a small pilot if any of its trials was cut short: more would take far too long
    and tell no more. Where trials `may_not_end`, a few scouts go even before the pilot.
    """
    if may_not_end and sampling.trials > _SCOUTS:
        scouts = run(sampling.seed, range(_SCOUTS))
        if scouts.cut == _SCOUTS:
            return scouts
    for trials in _sizes(sampling.trials, fewest if enough else sampling.trials):
        job = block * min(max(trials // block // _JOBS, 1), _MAX_BLOCKS_IN_A_JOB)
        jobs = pieces(range(trials), job)
        batch = reduce(add, workers.map(partial(run, sampling.seed), jobs, "Rolling"))
        if (batch.cut and trials <= PILOT) or (enough and enough(batch)):
            break
    return batch


def _sizes(most: int, fewest: int) -> Iterator[int]:
    trials = PILOT
    while trials < most:
        yield trials
        trials = max(2 * trials, fewest)
    yield most
