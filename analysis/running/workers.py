"""Doing jobs in this process, in worker processes, or on someone else's executor."""

import math
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from analysis.catalogue.limits import MAX_WORKERS
from analysis.running.progress import counted
from sims.repeats import without_repeats
from sims.values import about, whole

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_IN_FLIGHT = 1_024
_SECONDS_WORTH_A_SEND = 0.15
_SECONDS_WORTH_A_START = 1.2
_SECONDS_IN_A_BATCH = 0.5
_warm_until = -math.inf


@dataclass(frozen=True)
class Workers:
    """So many processes, or one for each core if `cores` is None, or an executor in their place."""

    cores: int | None = 1
    executor: Executor | None = None

    @staticmethod
    def of(workers: object, executor: Executor | None) -> "Workers":
        with about("workers"):
            cores = None if workers is None else whole(workers, 1, MAX_WORKERS)
        if cores and executor:
            warnings.warn("workers is not used, since there is an executor.", stacklevel=2)
        return Workers(cores, executor)

    @property
    def count(self) -> int:
        if self.cores:
            return self.cores
        import loky  # Slow to import, and a quick question never asks.

        return int(loky.cpu_count())

    def map(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], label: str = "Working"
    ) -> Iterator[Result]:
        """The result of each job, in order."""
        if self.executor:
            results = _submitted(self.executor, work, jobs, MAX_IN_FLIGHT)
        else:
            results = self._on_this_machine(work, jobs)
        return counted(label, results, len(jobs))

    def share_out(
        self,
        work: Callable[["Workers", Job], Result],
        jobs: Sequence[Job],
        label: str = "Working",
        parts: int = 1,
    ) -> Iterator[Result]:
        """The same for jobs that can each share out about so many `parts` of their own.

        An executor's size is unknown, so it is given whichever are more, the jobs or the parts.
        """
        if len(jobs) > 1 and len(jobs) >= (parts if self.executor else 2 * self.count):
            return self.map(partial(work, Workers()), jobs, label)
        return Workers().map(partial(work, self), jobs, label)

    def _on_this_machine(
        self, work: Callable[[Job], Result], jobs: Sequence[Job]
    ) -> Iterator[Result]:
        """In this process, until its pace shows that the rest will repay starting others."""
        spent = 0.0
        for done, job in enumerate(jobs):
            is_warm, left = time.monotonic() < _warm_until, len(jobs) - done
            worth = _SECONDS_WORTH_A_SEND if is_warm else _SECONDS_WORTH_A_START
            # The first jobs are slow with imports, so they alone do not decide.
            if spent > worth / 3 and left > 1 and spent / done * left > worth and self.count > 1:
                yield from _pooled(self.count, work, jobs[done:], spent / done)
                return
            began = time.process_time()  # Not the clock: more processes cannot help a busy machine.
            result = work(job)
            spent += time.process_time() - began
            yield result


def _pooled(
    count: int, work: Callable[[Job], Result], jobs: Sequence[Job], pace: float
) -> Iterator[Result]:
    global _warm_until
    from analysis.running import pool

    # Sending `work` can cost more than a job, so jobs go in batches: several for each process.
    size = max(1, min(int(_SECONDS_IN_A_BATCH / pace), len(jobs) // (4 * count)))
    batches = (jobs[first : first + size] for first in range(0, len(jobs), size))
    try:
        executor = pool.started(count)
    except OSError as error:
        warnings.warn(f"Using one core: no worker can start ({error.strerror}).", stacklevel=2)
        yield from map(work, jobs)
        return
    try:
        for results, warned in _submitted(executor, partial(_each, work), batches, 8 * count):
            _warm_until = time.monotonic() + pool.IDLE_SECONDS
            for warning in warned:
                warnings.warn(warning, stacklevel=2)
            yield from results
    except KeyboardInterrupt:
        _warm_until = -math.inf
        pool.stop()
        raise
    except BrokenExecutor as error:
        raise BrokenExecutor(
            "a worker process died, most likely for lack of memory. Try again with fewer workers."
        ) from error


def _each(
    work: Callable[[Job], Result], jobs: Sequence[Job]
) -> tuple[list[Result], list[Warning | str]]:
    """The results, and the warnings, which a notebook would not show from a worker."""
    with warnings.catch_warnings(record=True) as caught, without_repeats():
        return [work(job) for job in jobs], [each.message for each in caught]


def _submitted(
    executor: Executor, work: Callable[[Job], Result], jobs: Iterable[Job], most: int
) -> Iterator[Result]:
    """Like `executor.map`, but with few enough results waiting that memory stays flat."""
    waiting: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            waiting.append(executor.submit(work, job))
            if len(waiting) >= most:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
