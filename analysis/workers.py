"""Sharing jobs among this process, helper processes, or someone else's executor."""

import importlib
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import loky

from analysis.limits import MAX_WORKERS
from sims.values import about, whole

Job = TypeVar("Job")
Result = TypeVar("Result")
Watcher = Callable[[Iterator[Any], int], Iterator[Any]]

# The command line sets this, to draw a progress bar around each run of jobs.
watcher: ContextVar[Watcher] = ContextVar("watcher", default=lambda results, total: results)

_SECONDS_BEFORE_HELPERS = 0.25
_MAX_SUBMITTED = 256
_helpers: list[Any] = []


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
            results = _shared(self.count - 1, work, jobs)
        else:
            results = map(work, jobs)
        return watcher.get()(results, len(jobs))

    def nest(
        self, work: Callable[["Workers", Job], Result], jobs: Sequence[Job]
    ) -> Iterator[Result]:
        """The same for jobs that can share out their own work, which they do if they are few."""
        if len(jobs) >= 2 * self.count:
            return self.map(partial(work, Workers()), jobs)
        return Workers().map(partial(work, self), jobs)


def stop_helpers() -> None:
    while _helpers:
        _helpers.pop().shutdown(kill_workers=True)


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


def _shared(helpers: int, work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """Work through the jobs here, joined by helper processes if they take long.

    Threads would not do: counting draws holds the interpreter's lock. A helper takes half a second
    to start, so short work is over before one is asked for, and long work never waits for one.
    """
    results: dict[int, Future[Result]] = {number: Future() for number in range(len(jobs))}
    queue = deque(enumerate(jobs))
    finished = threading.Event()

    def feed() -> None:
        if finished.wait(0 if _helpers else _SECONDS_BEFORE_HELPERS):
            return
        # If helpers cannot start or the queue is empty, this process does whatever is left.
        with suppress(IndexError, OSError, RuntimeError):
            pool = _ready_pool(helpers)
            while not finished.is_set():
                number, job = queue.popleft()
                try:
                    results[number].set_result(pool.submit(work, job).result())
                except Exception as error:
                    results[number].set_exception(error)

    for _ in range(2 * helpers):  # Two each, so that a helper's next job is always on its way.
        threading.Thread(target=feed, daemon=True).start()
    try:
        for wanted in range(len(jobs)):
            while not results[wanted].done():
                try:
                    number, job = queue.popleft()
                except IndexError:
                    break
                results[number].set_result(work(job))
            yield results[wanted].result()
            del results[wanted]
    except KeyboardInterrupt:
        finished.set()
        stop_helpers()
        raise
    finally:
        finished.set()


def _ready_pool(helpers: int) -> Executor:
    pool: Executor = loky.get_reusable_executor(helpers, timeout=60)
    _helpers[:] = [pool]
    if sys.platform != "win32":  # Helpers inherit this, and leave Ctrl-C to us.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    pool.submit(_warm_up).result()
    return pool


def _warm_up() -> None:
    importlib.import_module("analysis.estimates")
