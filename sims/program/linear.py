"""Metrics that are linear in the tallies: m = base(e) + Σ slope(e) × tally, at each ending e.

The mean of such a metric needs only each tally's mean, which costs no states.
"""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import numpy as np

from sims.arrays import Floats, Ints
from sims.program.metrics import Values, measure
from sims.program.process import Process, starting_columns
from sims.program.state import State, Watched
from sims.program.variables import STATUS


class _Symbol(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands in for a tally, and allows only the operations that keep a formula linear in it."""

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: object, **_: object) -> Any:
        symbols = [isinstance(each, _Symbol) for each in inputs]
        scales = (ufunc is np.multiply and not all(symbols)) or (
            ufunc is np.divide and not symbols[1]
        )
        is_linear = scales or ufunc in (np.add, np.subtract, np.negative)
        return self if is_linear and method == "__call__" else NotImplemented

    def __array_function__(
        self, function: Callable[..., Any], _: Any, args: Any, kwargs: Any
    ) -> Any:
        return self if function is np.where and not isinstance(args[0], _Symbol) else NotImplemented

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError

    __bool__ = __array__

    def astype(self, kind: type) -> "_Symbol":
        return self if kind is float else self.__array__()


def tallies_read(process: Process) -> tuple[list[str], bool]:
    """The tallies that the results depend on, and whether they do so only linearly."""
    if not (tallies := process.tallies):
        return [], True
    end = starting_columns(process, 1) | dict.fromkeys(tallies, np.ones(1, np.int64))
    process.results(watched := Watched(end))
    if read := [name for name in tallies if name in watched.read]:
        try:
            process.results(State(end | dict.fromkeys(read, _Symbol())))  # type: ignore[arg-type]
        except (TypeError, AttributeError, IndexError):
            return read, False
    return read, True


class Linear:
    """Each metric at some endings: its `base` with no tallies, and its `slopes` in each tally.

    It `holds` unless the results `read` a tally in some other way.
    """

    def __init__(self, process: Process, tallies: tuple[str, ...], end: dict[str, Ints]) -> None:
        zeros = dict.fromkeys(tallies, np.zeros(len(end[STATUS]), np.int64))
        self.tallies, self.base = tallies, measure(process, end | zeros)
        read, is_linear = tallies_read(process)
        self.read = [name for name in read if name in tallies]
        self.holds = is_linear or not self.read
        self.slopes: dict[str, dict[str, Values]] = {name: {} for name in self.base}
        for tally in tallies:
            if tally in self.read and self.holds:
                moved = measure(process, end | zeros | {tally: zeros[tally] + 1})
                for name, values in moved.items():
                    slope = np.nan_to_num(np.subtract(values, self.base[name], dtype=float))
                    if slope.any():
                        self.slopes[name][tally] = slope
            elif tally in self.base and (
                self.holds or tally not in process.results(State(end | zeros))
            ):
                self.slopes[tally][tally] = np.array(1 / process.divisors.get(tally, 1))

    def added(self, metric: str, amounts: Mapping[str, Values]) -> Values:
        """What these amounts of the tallies add to a metric, at each ending."""
        return np.asarray(sum(s * amounts[tally] for tally, s in self.slopes[metric].items()))

    def reach(self, metric: str, sizes: Floats) -> float:
        """The most that tallies of these sizes could add to it or take from it."""
        slopes = self.slopes[metric].items()
        return float(sum(largest(slope) * sizes[self.tallies.index(t)] for t, slope in slopes))


def largest(values: Values) -> float:
    return float(np.fmax.reduce(np.abs(values, dtype=float), axis=None, initial=0))
