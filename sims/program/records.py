"""Records: variables of a game that steer nothing, and are reported just as they are.

A mage's highest Exhaustion is one. Records multiply the states, so best play is found without them,
and a table that is too large does without them.
"""

from typing import NoReturn

import numpy as np

from sims.program.liveness import Analysis
from sims.program.metrics import metrics_at
from sims.program.nodes import Program
from sims.program.process import Process
from sims.program.state import State
from sims.program.variables import STATUS, Variable


class _Sealed:
    """Stands in for a column. It can be passed on, but nothing can be worked out from it."""

    def __array__(self, *other: object, **options: object) -> NoReturn:
        raise TypeError

    __eq__ = __ne__ = __array__


def reported_plainly(process: Process, program: Program) -> dict[str, str]:
    """The game's variables that one metric reports unchanged, each with that metric."""
    if program.is_opaque:
        return {}
    end = {name: np.zeros(0, np.int64) for name in (*program.start, *program.tallies, STATUS)}
    names = {id(end[name]): name for name in program.start if not isinstance(name, Variable)}
    metrics = metrics_at(process, State(end)).items()
    return {names[id(column)]: metric for metric, column in metrics if id(column) in names}


def records_in(process: Process, program: Program) -> dict[str, str]:
    """Each record, with its metric."""
    found = reported_plainly(process, program)
    found = {name: metric for name, metric in found.items() if _feeds_one(process, program, name)}
    points = Analysis(process, program, dropped=found).points if found else []
    return {name: each for name, each in found.items() if all(name not in p.live for p in points)}


def _feeds_one(process: Process, program: Program, variable: str) -> bool:
    end = dict.fromkeys((*program.start, *program.tallies, STATUS), np.zeros(0, np.int64))
    try:
        metrics = metrics_at(process, State(end | {variable: _Sealed()}))  # type: ignore[arg-type]
    except (TypeError, AttributeError):
        return False
    return sum(isinstance(value, _Sealed) for value in metrics.values()) == 1
