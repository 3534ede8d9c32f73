"""A transition table: the states that one stage can reach, and the moves between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sims.arrays import Bools, Floats, Ints
from sims.engine.chain import Chain
from sims.engine.index import Index
from sims.engine.moves import Moves
from sims.engine.state import Fate


@dataclass(frozen=True)
class Place:
    """The states at one point of a script. The `index` numbers them, and `states` renumbers."""

    names: tuple[str, ...]
    index: Index
    states: Ints
    begins_step: bool
    is_exit: bool
    is_halt: bool
    fault: str
    choice: tuple[str, int] | None

    @property
    def columns(self) -> dict[str, Ints]:
        return dict(zip(self.names, self.index.block, strict=True))


@dataclass(frozen=True)
class Recurrent:
    """States that a trial comes back to for ever, each with its class and its mean gains."""

    states: Ints
    classes: Ints
    gains: Floats


@dataclass(frozen=True)
class Table:
    """`starts` has one move for each way into the stage. `fate` is that of a trial left in a state.

    A stopped state's one move leads back to itself and gains nothing. A choice has two moves:
    declining, then taking.
    """

    places: list[Place]
    starts: Moves
    moves: Moves
    fate: Ints
    recurrent: tuple[Recurrent, ...] = ()

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in self.__dict__.items() if name != "chain"}

    @cached_property
    def chain(self) -> Chain:
        return Chain(self.moves, self.stopped)

    @property
    def size(self) -> int:
        return len(self.fate)

    @cached_property
    def stopped(self) -> Bools:
        return np.not_equal(self.fate, Fate.OUT_OF_TURNS)

    @cached_property
    def mean_gains(self) -> Floats:
        """Of the move out of each state, with a row for each tally."""
        return np.add.reduceat(self.moves.gains * self.moves.chance, self.moves.firsts, axis=1)

    @property
    def exits(self) -> Bools:
        """The states from which a trial goes on to the next stage."""
        return self._marked([place for place in self.places if place.is_exit])

    @property
    def begins_step(self) -> Bools:
        return self._marked([place for place in self.places if place.begins_step])

    @property
    def offered(self) -> Bools:
        return self._marked([place for place in self.places if place.choice]) & ~self.stopped

    def columns_of(self, states: Ints, otherwise: Mapping[str, int]) -> dict[str, Ints]:
        """The columns named in `otherwise`, which gives a value for where one is not kept."""
        columns = {name: np.full(len(states), value) for name, value in otherwise.items()}
        owner, row = np.empty((2, self.size), np.int64)
        for number, place in enumerate(self.places):
            owner[place.states], row[place.states] = number, np.arange(len(place.states))
        owner, row = owner[states], row[states]
        for number in np.bincount(owner).nonzero()[0].tolist():
            here = (owner == number).nonzero()[0]
            for name, column in self.places[number].columns.items():
                if name in columns:
                    columns[name][here] = column[row[here]]
        return columns

    def _marked(self, places: list[Place]) -> Bools:
        marks = np.zeros(self.size, bool)
        for place in places:
            marks[place.states] = True
        return marks
