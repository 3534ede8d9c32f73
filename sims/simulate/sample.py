"""Finished trials, counted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sims.arrays import Ints
from sims.program.measured import GIVEN, is_conditional
from sims.program.metrics import measure
from sims.program.process import Process
from sims.program.variables import STATUS, Status
from sims.solve.histogram import Histogram


@dataclass(frozen=True)
class Sample:
    """Sampled trials. `endless` of them can never end, and the work budget `cut` others short.

    Those that fail a question's condition are `left_out`, and are not counted as endless.
    """

    histograms: Mapping[str, Histogram]
    trials: int
    endless: int = 0
    cut: int = 0
    left_out: int = 0

    def __add__(self, other: "Sample") -> "Sample":
        merged = {name: mine + other.histograms[name] for name, mine in self.histograms.items()}
        trials, endless = self.trials + other.trials, self.endless + other.endless
        return Sample(merged, trials, endless, self.cut + other.cut, self.left_out + other.left_out)


def sample_of(process: Process, end: Mapping[str, Ints], counts: Ints | None = None) -> Sample:
    """From a row for each trial, or for so many alike."""
    weights = None if counts is None else counts.astype(float)
    metrics = measure(process, end)
    found = {name: Histogram.of(values, weights) for name, values in metrics.items()}
    trials = np.bincount(end[STATUS], weights, len(Status.ALL)).astype(int).tolist()
    counted = trials
    if is_conditional(process):
        holds = metrics[GIVEN] * (1 if weights is None else weights)
        counted = np.bincount(end[STATUS], holds, len(Status.ALL)).astype(int).tolist()
    left_out = sum(trials) - sum(counted)
    return Sample(found, sum(trials), counted[Status.ENDLESS], trials[Status.CUT], left_out)
