"""Timing functions and whole commands."""

import subprocess
import sys
import time
from contextlib import suppress
from itertools import product
from pathlib import Path

import psutil

from analysis.running import ties
from sims.language import pool_steps
from sims.repeats import forget
from sims.solve.policy import policy_of

HELMSIM = Path(sys.executable).with_name("helmsim")
_KEPT = policy_of, ties._taking_ties, ties._with_equal_mixes, pool_steps._answers_die


def fastest(*runs, repeats=5, clock=time.perf_counter):
    """The best seconds of each. They take turns, so that a busy moment favours none."""
    best = [float("inf")] * len(runs)
    for _, (number, run) in product(range(repeats), enumerate(runs)):
        began = clock()
        run()
        best[number] = min(best[number], clock() - began)
    return best


def on_one_core(*runs, repeats=5):
    """In the processor's seconds, so that a second thread would gain nothing."""
    return fastest(*runs, repeats=repeats, clock=time.process_time)


def afresh(ask, *arguments, **options):
    """A call that finds no answer kept from an earlier one."""

    def run():
        forget()
        for kept in _KEPT:
            kept.cache_clear()
        return ask(*arguments, **options)

    return run


def helmsim(line, env=None):
    return subprocess.check_output([HELMSIM, *line.split()], env=env, stderr=subprocess.DEVNULL)


def measured(line):
    """A whole command's seconds, and the peak MB of all its processes together."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen([HELMSIM, *line.split()], stdout=subprocess.DEVNULL) as running:
        while running.poll() is None:
            with suppress(psutil.Error):
                family = [running, *running.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            with suppress(psutil.TimeoutExpired):
                running.wait(0.02)
    assert running.returncode == 0, line
    return time.perf_counter() - began, peak / 1e6
