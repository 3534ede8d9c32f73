"""A crowd of trials that moves through the rules together."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from copy import copy
from typing import Self

import numpy as np

from sims.engine.arrays import Ints
from sims.engine.dice import Die
from sims.engine.state import Changes, Condition, State, Step, Tell, as_column, take
from sims.values import InputError


class Crowd(ABC):
    """Rules drive a crowd with `apply`, `when` and `repeat`. Its kind decides what a roll does.

    Row order is not kept: a row carries its identity in a column.
    """

    def __init__(self, columns: dict[str, Ints], tallies: tuple[str, ...]) -> None:
        self.columns = columns
        self.tallies = tallies
        self.place: tuple[object, ...] = ()

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @abstractmethod
    def apply(self, step: Step, dice: Mapping[str, Die], tell: Tell | None = None) -> None:
        """Roll the dice for every trial and make the step's changes."""

    def when(self, condition: Condition, body: Callable[[Self], None], label: object = "") -> None:
        """Run `body` on the trials that meet the condition. A label gives it dice of its own."""
        chosen = condition(State(self.columns))
        rows = np.flatnonzero(chosen)
        if not len(rows):
            return
        everyone = len(rows) == len(self)
        part = copy(self)
        part.place = (*self.place, label)
        part.columns = dict(self.columns) if everyone else take(self.columns, rows)
        before = dict(part.columns)
        body(part)
        if everyone:
            self.columns = part.columns
        elif len(part) != len(rows):
            self._gather([take(self.columns, np.flatnonzero(~chosen)), part.columns])
        else:
            for name, column in part.columns.items():
                if column is not before[name]:
                    self.columns[name] = self.columns[name].copy()
                    self.columns[name][rows] = column

    def repeat(self, going: Condition, body: Callable[[Self], None], most: int) -> None:
        """Run `body` on each trial for as long as it is `going`, but at most `most` times."""
        outer, finished = self.place, []
        for turn in range(most):
            still = going(State(self.columns))
            if not still.all():
                finished.append(take(self.columns, np.flatnonzero(~still)))
                self.columns = take(self.columns, np.flatnonzero(still))
            if self._is_spent():
                break
            self.place = (*outer, turn)
            body(self)
        self.place = outer
        if finished:
            self._gather([*finished, self.columns])

    def _is_spent(self) -> bool:
        return not len(self)

    def _gather(self, parts: list[dict[str, Ints]]) -> None:
        self.columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _change(self, step: Step, rolls: Mapping[str, Ints]) -> None:
        changes = step(State(self.columns), State(rolls))
        self.columns = updated(self.columns, changes, self.tallies, len(self))


def updated(
    columns: Mapping[str, Ints], changes: Changes, tallies: tuple[str, ...], rows: int
) -> dict[str, Ints]:
    """The columns after a step, which gives new values for the state and amounts for tallies."""
    after = dict(columns)
    for name, value in changes.items():
        if name not in columns:
            raise InputError(f"a step changes {name!r}, which is not in `start` or `tallies`.")
        column = as_column(name, value, rows)
        after[name] = columns[name] + column if name in tallies else column
    return after
