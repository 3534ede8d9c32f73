"""Reading the metrics from the last state of a trial."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sims.arrays import Ints
from sims.program.process import Process, starting_columns
from sims.program.state import State
from sims.program.variables import STATUS, Status, is_reported
from sims.values import MAX_VALUE, InputError

Values = NDArray[Any]
UNRESOLVED = "unresolved"


def metrics_at(process: Process, end: State) -> dict[str, ArrayLike]:
    divisors = process.divisors
    return {
        **{
            name: end[name] / divisors[name] if name in divisors else end[name]
            for name in filter(is_reported, process.tallies)
        },
        UNRESOLVED: ~process.is_over(end) | (end[STATUS] != Status.FINISHED),
        **process.results(end),
    }


def measure(process: Process, end: Mapping[str, Ints]) -> dict[str, Values]:
    """Each metric's value for each row."""
    for tally, refusal in process.overflows.items():
        if np.abs(end[tally]).max(initial=0) > MAX_VALUE:
            raise InputError(refusal)
    rows = end[STATUS].shape
    found = {name: np.asarray(value) for name, value in metrics_at(process, State(end)).items()}
    return {
        name: values if values.shape == rows else np.broadcast_to(values, rows)
        for name, values in found.items()
    }


def measure_with_status(process: Process, end: Mapping[str, Ints]) -> dict[str, Values]:
    """The metrics and the status. A tally that was not followed to the `end` counts as 0."""
    zeros = dict.fromkeys(process.tallies, np.zeros_like(end[STATUS]))
    return measure(process, {**zeros, **end}) | {STATUS: end[STATUS]}


def metric_names(process: Process) -> list[str]:
    return list(measure(process, starting_columns(process, 1)))
