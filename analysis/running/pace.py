"""What the picture of a scenario's pacing shows, as plain data that its table can carry."""

from typing import Any

import numpy as np

from sims.program.measured import Measured
from sims.simulate.following import traces
from sims.solve.pacing import pace_of

_TRIALS, _TRACED = 4_000, 4
_MAX_ROUNDS, _MAX_COLUMNS, _LEVELS = 500, 30, 40
_SHOWN = 0.95


def pace_facts(process: Measured, seed: int) -> dict[str, Any]:
    """A few `traces`, and `dots` of a round, some odds, and the share of the `trials` there.

    A trial that has ended stays at 0 or 1.
    """
    found = traces(pace_of(process), seed, _TRIALS, _MAX_ROUNDS)
    rounds = min(int(np.quantile(list(map(len, found)), _SHOWN, method="higher")), _MAX_ROUNDS)
    dots = []
    for played in range(0, rounds, -(-rounds // _MAX_COLUMNS)):
        odds = np.array([trace[min(played, len(trace) - 1)] for trace in found])
        _, level, counts = np.unique((odds * _LEVELS).round(), False, True, True)
        means = np.bincount(level, odds) / counts
        dots += [[played, float(p), float(n / _TRIALS)] for p, n in zip(means, counts, strict=True)]
    return {
        "metric": process.pacing,
        "trials": _TRIALS,
        "dots": dots,
        "traces": _few(found, rounds),
    }


def _few(found: list[list[float]], rounds: int) -> list[list[float]]:
    """The first that differ and fit the picture, with both outcomes if both came up."""
    distinct = list(dict.fromkeys(tuple(trace) for trace in found if len(trace) <= rounds))
    each = [[trace for trace in distinct if trace[-1] == end][: _TRACED // 2] for end in (1, 0)]
    picked = dict.fromkeys([*each[0], *each[1], *distinct[:_TRACED]])
    return [list(trace[:rounds]) for trace in list(picked or found)[:_TRACED]]
