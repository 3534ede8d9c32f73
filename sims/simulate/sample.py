"""Finished trials, counted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from sims.arrays import Ints
from sims.program.metrics import measure
from sims.program.process import Process
from sims.program.variables import STATUS, Status
from sims.solve.histogram import Histogram


@dataclass(frozen=True)
class Sample:
    """Sampled trials. `endless` of them can never end, and the work budget `cut` others short."""

    histograms: Mapping[str, Histogram]
    trials: int
    endless: int = 0
    cut: int = 0

    def __add__(self, other: "Sample") -> "Sample":
        merged = {name: mine + other.histograms[name] for name, mine in self.histograms.items()}
        return Sample(
            merged, self.trials + other.trials, self.endless + other.endless, self.cut + other.cut
        )


def sample_of(process: Process, end: Mapping[str, Ints], counts: Ints | None = None) -> Sample:
    """From a row for each trial, or for so many alike."""
    weights = None if counts is None else counts.astype(float)
    found = {name: Histogram.of(values, weights) for name, values in measure(process, end).items()}
    trials = np.bincount(end[STATUS], weights, len(Status.ALL)).astype(int).tolist()
    return Sample(found, sum(trials), trials[Status.ENDLESS], trials[Status.CUT])
