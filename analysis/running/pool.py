"""The worker processes on this machine, which are kept from one run to the next.

Threads would not do, because counting draws holds the interpreter's lock. loky's processes can run
a mechanic defined in a notebook, and need no guard on `__main__`.
"""

import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import Pipe, resource_tracker
from multiprocessing.connection import Connection

import loky

IDLE_SECONDS = 60

_started: set[Executor] = set()


def started(count: int) -> Executor:
    # loky takes a worker that holds a large table for a leak. Replacing it loses nothing.
    warnings.filterwarnings("ignore", "A worker (was restarted|stopped)", module="loky")
    their_end, _ = _lifeline()
    pool: Executor = loky.get_reusable_executor(
        count, timeout=IDLE_SECONDS, initializer=_serve, initargs=(their_end,)
    )
    with _deaf_to_ctrl_c():
        _started.add(pool)
        pool.submit(int)  # The processes start with the first job.
    return pool


def stop() -> None:
    """End the workers now, in the middle of their jobs."""
    _, our_end = _lifeline()
    _lifeline.cache_clear()
    our_end.close()
    while _started:
        _started.pop().shutdown()
    # loky leaves this thread freeing its locks, and warns of a leak if we exit before it is done.
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(0.2)


@cache
def _lifeline() -> tuple[Connection, Connection]:
    """The workers live while our end is open, and the system closes it however we die."""
    return Pipe(duplex=False)


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process that starts in here is too, even before it has run a line of ours."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # First, because starting it clears the mask.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_hold, args=[lifeline], daemon=True).start()


def _hold(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
