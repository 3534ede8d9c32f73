"""A transition table: the states that one stage can reach, and the transitions between them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sims.arrays import Bools, Floats, Ints, distinct, spread
from sims.explore.transitions import Transitions
from sims.program.nodes import Choose, Halt, Side
from sims.program.variables import Status


@dataclass(frozen=True)
class Location:
    """The states at one point of a program: the `block` has a line for each of the variables in
    `names`.

    At a choice, a side that is `fixed` keeps the chances that the table gives its actions.
    """

    names: tuple[str, ...]
    block: Ints
    states: Ints
    begins_step: bool
    is_exit: bool
    halt: Halt | None
    choice: Choose | None
    fixed: Side | None = None

    @property
    def columns(self) -> dict[str, Ints]:
        return dict(zip(self.names, self.block.astype(np.int64), strict=True))

    def __getstate__(self) -> dict[str, object]:
        """A copy is for sampling, and a choice's functions cannot be pickled."""
        return self.__dict__ | {"choice": None}


@dataclass(frozen=True)
class Recurrent:
    """States that a trial comes back to for ever, each with its class and its mean rewards."""

    states: Ints
    classes: Ints
    rewards: Floats


@dataclass(frozen=True)
class TransitionTable:
    """`starts` has a transition for each way into the stage, and `status` is each state's.

    A state that is not running is absorbing. A choice has a transition for each action, in order.

    The table of a counted loop is of one turn, from its head back to its head, where it absorbs. A
    trial goes through it so many `turns`, and starts each by its state's one transition in `again`.
    """

    locations: list[Location]
    starts: Transitions
    transitions: Transitions
    status: Ints
    again: Transitions | None = None
    turns: int = 1
    recurrent: tuple[Recurrent, ...] = ()

    @property
    def size(self) -> int:
        return len(self.status)

    @cached_property
    def absorbing(self) -> Bools:
        return np.not_equal(self.status, Status.RUNNING)

    @cached_property
    def at_rest(self) -> Bools:
        """The absorbing states that a further turn would not leave either."""
        if self.again is None:
            return self.absorbing
        stays = (self.again.target == np.arange(self.size)) & ~self.again.rewards.any(axis=0)
        return np.where(stays, self.absorbing, False)

    @cached_property
    def choosing(self) -> Bools:
        return self.where(lambda location: location.choice) & ~self.absorbing

    @property
    def exits(self) -> Bools:
        """The states from which a trial goes on to the next stage."""
        return self.where(lambda location: location.is_exit)

    def where(self, test: Callable[[Location], object]) -> Bools:
        marks = np.zeros(self.size, bool)
        for location in filter(test, self.locations):
            marks[location.states] = True
        return marks

    def columns_of(self, states: Ints, otherwise: Mapping[str, int]) -> dict[str, Ints]:
        """The variables named in `otherwise`, which gives a value for where one is not live."""
        columns = {name: np.full(len(states), value) for name, value in otherwise.items()}
        owner, row = np.empty((2, self.size), np.int64)
        for number, location in enumerate(self.locations):
            owner[location.states], row[location.states] = number, np.arange(len(location.states))
        owner, row = owner[states], row[states]
        for number in np.bincount(owner).nonzero()[0].tolist():
            here = (owner == number).nonzero()[0]
            at = self.locations[number]
            for name, column in zip(at.names, at.block, strict=True):
                if name in columns:
                    columns[name][here] = column[row[here]]
        return columns

    def reached(self) -> "TransitionTable":
        """With only the states and transitions that a trial can meet. Not for counted loops."""
        each, kept = self.transitions, self.transitions.reached_from(self.starts.target)
        number = kept.cumsum() - 1
        used = (kept.repeat(each.counts) & (each.chance > 0)).nonzero()[0]
        counts = np.add.reduceat(each.chance > 0, each.firsts, dtype=np.int64)[kept]
        return TransitionTable(
            [
                replace(at, block=at.block[:, here], states=number[at.states[here]], choice=None)
                for at in self.locations
                if (here := kept[at.states]).any()
            ],
            replace(self.starts, target=number[self.starts.target]),
            Transitions(
                counts, number[each.target[used]], each.rewards[:, used], each.chance[used]
            ),
            self.status[kept],
            recurrent=tuple(
                Recurrent(number[it.states[here]], it.classes[here], it.rewards[:, here])
                for it in self.recurrent
                if (here := kept[it.states]).any()
            ),
        )

    def must_end(self) -> bool:
        """Whether every trial ends, whichever actions are taken.

        It works back from the ends, adding a roll once any of its outcomes has been added, and a
        choice once all of its actions have. What is left over can be kept up for ever.
        """
        backward = self.transitions.graph(self.transitions.chance > 0).T.tocsr()
        counts, added = np.diff(backward.indptr), self.absorbing & (self.status != Status.ENDLESS)
        lacking = np.where(self.choosing, np.bincount(backward.indices, minlength=self.size), 1)
        new = added.nonzero()[0]
        while len(new):
            sources = backward.indices[spread(backward.indptr[new], counts[new])[0]]
            np.subtract.at(lacking, sources, 1)
            new = distinct(sources[(lacking[sources] <= 0) & ~added[sources]])
            added[new] = True
        return bool(added.all())

    def with_endless(self) -> "TransitionTable":
        """With recurrent classes made absorbing: a trial in one has nothing new ahead of it."""
        each = self.transitions
        if not (endless := each.recurrent(self.absorbing)).any():
            return self
        states = endless.nonzero()[0]
        mean_rewards = np.add.reduceat(each.rewards * each.chance, each.firsts, axis=1)
        found = Recurrent(states, each.components[states], mean_rewards[:, states])
        return replace(
            self,
            transitions=each.absorbing(endless),
            status=np.where(endless, Status.ENDLESS, self.status),
            recurrent=(*self.recurrent, found),
        )
