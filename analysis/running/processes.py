"""Working through jobs in this process, joined by helper processes if they take long.

Threads would not do, because counting draws holds the interpreter's lock. A helper takes about a
second to start, so short work is over before one is asked for, and long work never waits for one.
"""

import importlib
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from multiprocessing import resource_tracker
from typing import Any, Generic, TypeVar

import loky

Job = TypeVar("Job")
Result = TypeVar("Result")

_SECONDS_BEFORE_STARTING = 0.2
_SECONDS_IN_A_BATCH = 0.3
_IDLE_SECONDS = 60
_pools: dict[int, Any] = {}  # By size, kept from one run to the next.
_starting = threading.Lock()


class Team(Generic[Job, Result]):
    def __init__(self, helpers: int, work: Callable[[Job], Result], jobs: Sequence[Job]) -> None:
        self._helpers, self._work = helpers, work
        self._queue = deque(enumerate(jobs))
        self._results: dict[int, Future[Result]] = {n: Future() for n in range(len(jobs))}
        self._finished = threading.Event()

    def results(self) -> Iterator[Result]:
        for _ in range(2 * self._helpers):  # Two each, so that the next batch is always on its way.
            threading.Thread(target=self._feed, daemon=True).start()
        try:
            for wanted in list(self._results):
                while not self._results[wanted].done() and (taken := self._take(1)):
                    for number, job in taken.items():
                        self._results[number].set_result(self._work(job))
                yield self._results[wanted].result()
                del self._results[wanted]
        except KeyboardInterrupt:
            self._finished.set()
            stop_helpers()
            raise
        finally:
            self._finished.set()

    def _take(self, most: int) -> dict[int, Job]:
        taken: dict[int, Job] = {}
        with suppress(IndexError):
            while len(taken) < most:
                number, taken[number] = self._queue.popleft()
        return taken

    def _feed(self) -> None:
        if self._finished.wait(0 if self._helpers in _pools else _SECONDS_BEFORE_STARTING):
            return
        try:
            pool = _ready_pool(self._helpers)
        except (OSError, RuntimeError):  # No helper can start, so this process does it all.
            return
        size = 1
        while not self._finished.is_set() and (taken := self._take(size)):
            began, slots = time.monotonic(), [self._results[number] for number in taken]
            try:
                results = pool.submit(_each, self._work, list(taken.values())).result()
            except BaseException as error:  # On Windows, a helper gets Ctrl-C too.
                slots[0].set_exception(error)
                return
            for slot, result in zip(slots, results, strict=True):
                slot.set_result(result)
            # Each hand-over stalls this process, so batches are long, until the end is near.
            size = int(len(taken) * 2 * _SECONDS_IN_A_BATCH / (time.monotonic() - began + 0.001))
            size = max(1, min(size, len(self._queue) // (3 * self._helpers + 2)))


def stop_helpers() -> None:
    with _starting:
        while _pools:
            _pools.popitem()[1].shutdown(kill_workers=True)
    # loky leaves this thread freeing its locks, and warns of a leak if we exit before it is done.
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(0.2)


def _ready_pool(helpers: int) -> Executor:
    """loky's helpers can run a mechanic defined in a notebook, and need no guard on `__main__`."""
    with _starting:
        if helpers not in _pools:
            _pools[helpers] = loky.ProcessPoolExecutor(helpers, timeout=_IDLE_SECONDS)
        pool: Executor = _pools[helpers]
        if sys.platform != "win32":  # Helpers inherit this, and leave Ctrl-C to us.
            resource_tracker.ensure_running()  # First, because starting it clears the mask.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        warm = pool.submit(_warm_up)
    warm.result()
    return pool


def _warm_up() -> None:
    importlib.import_module("analysis.running.estimates")


def _each(work: Callable[[Job], Result], jobs: list[Job]) -> list[Result]:
    return [work(job) for job in jobs]
