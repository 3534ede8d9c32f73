"""Questions about a process's outcomes: further metrics, a condition on the trials, and pacing.

None of them changes how a trial is played. They are worked out from its metrics at the end, in
floating point, where NaN stands for a value that the trial does not have.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeGuard

import numpy as np

from sims.dice.arithmetic import COMPARISONS, FUNCTIONS, Operator
from sims.dice.expression import Chain, Expression, Name, Number, Operation, names_in
from sims.program.metrics import metrics_at
from sims.program.process import Process
from sims.program.state import Changes, State
from sims.program.variables import STATUS, Status, hidden
from sims.program.wrapper import Wrapper

GIVEN = "given"
_ROUNDING = 1e-13


def lacking(name: str) -> str:
    """A hidden metric: whether a trial has no value for this measure, or for the condition."""
    return hidden(name, "lacking")


@dataclass(frozen=True)
class Measured(Wrapper):
    """Only the trials in which `given` holds have values. `pacing` names a chance to follow.

    Each measure may use those before it. Formulas name metrics in lower case. A trial that never
    ends has no value for the metrics in `needing_an_end`.
    """

    measures: tuple[tuple[str, Expression], ...] = ()
    given: Expression | None = None
    pacing: str | None = None
    needing_an_end: tuple[str, ...] = ()

    def results(self, end: State) -> Changes:
        metrics: dict[str, Any] = metrics_at(self.inner, end)
        known = {name.casefold(): value for name, value in metrics.items()}
        for name in self.needing_an_end:
            known[name.casefold()] = np.where(end[STATUS] == Status.ENDLESS, np.nan, metrics[name])
        with np.errstate(all="ignore"):
            for name, formula in self.measures:
                metrics[name] = known[name] = _value(formula, known)
                metrics[lacking(name)] = np.isnan(metrics[name])
            if self.given is None:
                return metrics
            test = _truth(_value(self.given, known))
        counted = {name: np.where(test == 1, value, np.nan) for name, value in metrics.items()}
        return counted | {GIVEN: test == 1, lacking(GIVEN): np.isnan(test)}

    def sources(self, formula: Expression) -> set[str]:
        """The metrics of the process itself that a formula rests on, in lower case."""
        found = set(names_in(formula))
        for name, each in reversed(self.measures):
            if name in found:
                found = (found - {name}) | set(names_in(each))
        return found

    def sources_of(self, metric: str) -> set[str]:
        """The same for one of its metrics, which all rest on the condition too."""
        condition = set() if self.given is None else self.sources(self.given)
        return condition | self.sources(Name(metric.casefold()))


def unmeasured(process: Process) -> Process:
    return process.inner if isinstance(process, Measured) else process


def is_conditional(process: Process) -> bool:
    return isinstance(process, Measured) and process.given is not None


def is_paced(process: Process) -> TypeGuard[Measured]:
    return isinstance(process, Measured) and process.pacing is not None


def _value(formula: Expression, metrics: Mapping[str, Any]) -> Any:
    if isinstance(formula, Number):
        return np.float64(formula.value)
    if isinstance(formula, Name):
        return np.asarray(metrics[formula.name], float)
    assert isinstance(formula, Operation | Chain)
    values = [_value(each, metrics) for each in formula.operands]
    if isinstance(formula, Chain):
        return _all(*map(_compared, formula.operators, values, values[1:]))
    found = _applied(formula.operator, *values)
    return np.where(np.isfinite(found), found, np.nan)


def _applied(operator: Operator, first: Any, *rest: Any) -> Any:
    match operator:
        case Operator.ADD:
            return _difference(first, -rest[0])
        case Operator.SUBTRACT:
            return _difference(first, *rest)
        case Operator.DIVIDE:
            return np.divide(first, *rest)
        case Operator.NOT:
            return 1 - _truth(first)
        case Operator.AND:
            return _all(first, *rest)
        case Operator.OR:
            return 1 - _all(*(1 - _truth(each) for each in (first, *rest)))
        case Operator.IN:
            return 1 - _all(*(_compared(Operator.UNEQUAL, first, each) for each in rest))
    if operator in COMPARISONS:
        return _compared(operator, first, *rest)
    return FUNCTIONS[operator](first, *rest)


def _difference(left: Any, right: Any) -> Any:
    """Exactly 0 where only rounding parts them, so that 3 * 0.1 is 0.3."""
    return np.where(abs(left - right) <= _ROUNDING * abs(left), 0.0, left - right)


def _compared(operator: Operator, left: Any, right: Any) -> Any:
    lead = _difference(left, right)
    return np.where(np.isnan(lead), np.nan, FUNCTIONS[operator](lead, 0))


def _truth(value: Any) -> Any:
    return abs(np.sign(value))


def _all(*values: Any) -> Any:
    """One that is false decides it, even if another has no value (Kleene's logic)."""
    truths = list(map(_truth, values))
    return np.where(reduce(np.fmin, truths) == 0, 0.0, reduce(np.minimum, truths))
