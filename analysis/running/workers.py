"""Sharing jobs among this process, helper processes, or someone else's executor."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

import loky

from analysis.catalogue.limits import MAX_WORKERS
from analysis.running.processes import Job, Result, Team
from sims.values import about, whole

Watcher = Callable[[Iterator[Any], int], Iterator[Any]]

# The command line sets this, to draw a progress bar around each run of jobs.
watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda results, total: results)

_MAX_SUBMITTED = 256


@dataclass(frozen=True)
class Workers:
    count: int = 1
    executor: Executor | None = None

    @staticmethod
    def of(workers: object, executor: Executor | None) -> "Workers":
        with about("workers"):
            count = loky.cpu_count() if workers is None else whole(workers, 1, MAX_WORKERS)
        return Workers(count, executor)

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
        """The result of each job, in order."""
        if self.executor:
            results = _submitted(self.executor, work, jobs)
        elif self.count > 1 and len(jobs) > 1:
            results = Team(self.count - 1, work, jobs).results()
        else:
            results = map(work, jobs)
        return watcher.get()(results, len(jobs))

    def share_out(
        self, work: Callable[["Workers", Job], Result], jobs: Sequence[Job]
    ) -> Iterator[Result]:
        """The same for jobs that can share out their own work, which they do if they are few."""
        if len(jobs) >= 2 * self.count:
            return self.map(partial(work, Workers()), jobs)
        return Workers().map(partial(work, self), jobs)


def _submitted(
    executor: Executor, work: Callable[[Job], Result], jobs: Sequence[Job]
) -> Iterator[Result]:
    """Like `executor.map`, but with few enough results waiting that memory stays flat."""
    waiting: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            waiting.append(executor.submit(work, job))
            if len(waiting) >= _MAX_SUBMITTED:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()
