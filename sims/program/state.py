"""The values of the variables: a column of whole numbers for each, with a row for each trial."""

from collections import ChainMap
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from sims.arrays import Bools, Ints
from sims.values import InputError


class State:
    """What a mechanic sees of many trials at once: `state.band`, or `state["band"]`.

    The dice that a step is given come the same way.
    """

    def __init__(self, columns: Mapping[str, Ints]) -> None:
        self._columns = columns

    def __getitem__(self, name: str) -> Ints:
        return self._columns[name]

    def __getattr__(self, name: str) -> Ints:
        if not name.startswith("_"):
            try:
                return self[name]
            except KeyError:
                pass
        raise AttributeError(f"there is no {name!r} in the state or the dice")

    def __or__(self, changes: dict[str, Ints]) -> "State":
        return State(ChainMap(changes, self._columns))  # type: ignore[arg-type]


class Watched(State):
    """Notes the names that are read."""

    def __init__(self, columns: Mapping[str, Ints]) -> None:
        self.read: set[str] = set()
        super().__init__(_Noting(columns, self.read))


class _Noting(dict[str, Ints]):
    def __init__(self, columns: Mapping[str, Ints], read: set[str]) -> None:
        self._columns, self._read = columns, read

    def __missing__(self, name: str) -> Ints:
        column = self._columns[name]
        self._read.add(name)
        return column


GOES_ON = "\b"  # Words of a replay that start with this carry on the line before.
MEMORY = ":memory"  # Among the dice that a replay tells: a dict that lasts for the whole trial.

Changes = Mapping[str, ArrayLike]
Step = Callable[[State, State], Changes]
Condition = Callable[[State], Bools]
Tell = Callable[[State, State, State], str]  # Given the state before, the dice and the state after.


def as_column(name: str, value: ArrayLike, rows: int) -> Ints:
    """What a step returned for `name`, as a new array of one whole number for each row."""
    column = np.asarray(value)
    if column.dtype.kind not in "biu":
        raise InputError(f"a step must give whole numbers, but {name!r} is {column.dtype}.")
    return np.full(rows, column, np.int64) if column.ndim == 0 else column.astype(np.int64)


def take(columns: Mapping[str, Ints], rows: Ints) -> dict[str, Ints]:
    return {name: column.take(rows) for name, column in columns.items()}


def undeclared(name: str) -> InputError:
    return InputError(f"a step changes {name!r}, which is not in `start` or `tallies`.")
